// Stores that go past the host's caches, and so do not first read the lines that they overwrite. backends/cpu
// supplies them, as plain stores where the processor has no others.
#pragma once

#include <cstddef>

namespace weft::detail {

inline constexpr std::size_t streamed_line = 64;

// Both addresses and the size are multiples of a line.
void stream_lines(void* to, const void* from, std::size_t bytes) noexcept;

// Other threads may read what this thread streamed only after this.
void finish_streaming() noexcept;

}  // namespace weft::detail
