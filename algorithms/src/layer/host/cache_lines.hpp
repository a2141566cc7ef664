// Cache lines, and stores that pass the caches by. For the library's own source files.
#pragma once

#include <cstddef>
#include <cstring>
#include <weft/algorithms/layer/host/streaming.hpp>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace weft::detail::cpu {

inline constexpr Index line_bytes = 64;

inline Index bytes_to_next_line(const void* at) {
  return static_cast<Index>(-reinterpret_cast<std::uintptr_t>(at) % line_bytes);
}

inline void copy_bytes(void* to, const void* from, Index bytes) {
  std::memcpy(to, from, static_cast<std::size_t>(bytes));
}

// Into the second-level cache, which can have more requests under way than the first. g++ drops a call
// to a function that only prefetches, so all such are inlined.
[[gnu::always_inline]] inline void fetch_line(const void* at) { __builtin_prefetch(at, 0, 2); }

// Memory to be fetched while as much other memory is worked through. Four places are read in turn, since the
// processor runs only so far ahead in each: one alone gets a fifth less from memory.
struct Quarters {
  Quarters(const void* first, Index bytes)
      : data(static_cast<const std::byte*>(first)), quarter(bytes / 256 * 64) {}

  // For each line of the work, with its distance from the start.
  [[gnu::always_inline]] void fetch(Index done) const {
    fetch_line(data + (done >> 6 & 3) * quarter + (done >> 8 << 6));
  }

  const std::byte* data;
  Index quarter;
};

// Stores leave a core in order, so scattered ones wait for their lines one after another. Asking for the line
// first lets those waits overlap, which halves the cost of dealing into a thousand places.
template <class T>
[[gnu::always_inline]] inline T* claimed(T* at) {
  __builtin_prefetch(at, 1, 3);
  return at;
}

// Lines that will be needed soon, for loops that leave the memory bus idle to fetch as they go.
struct Lookahead {
  const std::byte* const* next = nullptr;
  const std::byte* const* end = nullptr;

  void fetch() {
    if (next != end) fetch_line(*next++);
  }
};

// Copies multiples of 16 bytes to such a boundary. Other threads may see them only after `finish_streaming`.
[[gnu::always_inline]] inline void stream_pieces(void* to, const void* from, Index bytes) {
#ifdef __x86_64__
  for (Index piece = 0; piece < bytes / 16; ++piece)
    _mm_stream_si128(static_cast<__m128i*>(to) + piece,
                     _mm_loadu_si128(static_cast<const __m128i*>(from) + piece));
#else
  copy_bytes(to, from, bytes);
#endif
}

// The same for whole lines.
inline void stream_lines(void* to, const void* from, Index lines) {
  for (Index at = 0; at < lines * line_bytes; at += line_bytes)
    stream_pieces(static_cast<std::byte*>(to) + at, static_cast<const std::byte*>(from) + at, line_bytes);
}

}  // namespace weft::detail::cpu
