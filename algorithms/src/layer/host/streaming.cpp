#include <weft/algorithms/layer/host/streaming.hpp>

#include "cache_lines.hpp"

namespace weft::detail {

static_assert(streamed_line == cpu::line_bytes);

void stream_bytes(void* to, const void* from, std::size_t bytes) noexcept {
  cpu::stream_lines(to, from, static_cast<Index>(bytes / streamed_line));
}

void finish_streaming() noexcept {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

}  // namespace weft::detail
