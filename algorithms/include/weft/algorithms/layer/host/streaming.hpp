// Stores that go past the host's caches, and so do not first read the lines that they overwrite. They are
// plain stores where the processor has no others.
#pragma once

#include <cstddef>
#include <weft/core/index.hpp>

namespace weft::detail {

inline constexpr std::size_t streamed_line = 64;

// How one piece of a long pass over memory should treat the caches.
struct Streaming {
  // Memory that the caller reads next, as long as this piece's input; or null.
  const void* ahead = nullptr;
  // Whether the output goes straight to memory, which saves reading it first.
  bool past_cache = false;
};

// Whether so many bytes of output would have left the caches before anything could read them.
bool outgrows_cache(Index bytes);

// Both addresses and the size are multiples of a line.
void stream_bytes(void* to, const void* from, std::size_t bytes) noexcept;

// Other threads may read what this thread streamed only after this.
void finish_streaming() noexcept;

}  // namespace weft::detail
