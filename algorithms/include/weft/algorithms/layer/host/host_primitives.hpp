// Loops that every back end's host supplies ready compiled, in backends/cpu. They pick their vector
// instructions at run time, and give the same results as the portable code that they stand in for.
#pragma once

#include <weft/core/launch/launch_state.hpp>

namespace weft::detail {

// Calls work(context, worker) for each worker from 0, side by side as far as threads are granted, without
// the scheduler's weighing of costs. The calls may also come one after the other.
void run_workers(Launch& launch, int workers, void (*work)(const void*, int), const void* context);

// How one piece of a long pass over memory should treat the caches.
struct Streaming {
  // Memory that the caller reads next, as long as this piece's input; or null.
  const void* ahead = nullptr;
  // Whether the output goes straight to memory, which saves reading it first.
  bool past_cache = false;
};

// Whether so many bytes of output would have left the caches before anything could read them.
bool outgrows_cache(Index bytes);

// Words are integers, or for `compress_words` any elements, of 4 or 8 bytes. Sums wrap around.
struct Words {
  const void* data;
  Index count;
  std::size_t size;
};

std::uint64_t sum_words(Words in);
// Running sums from `start`, which `out` may receive in place. Returns the total.
std::uint64_t scan_words(Words in, void* out, std::uint64_t start, bool exclusive, Streaming streaming);
// Copies the words whose flags are 1, and writes nothing beyond them. The other flags are 0.
void compress_words(Words in, const unsigned char* flags, void* out, Streaming streaming);

// The length of the runs that the next two functions take, or 0 for a type that they lack.
template <class T>
inline constexpr int vector_run = std::is_same_v<T, float>    ? 15
                                  : std::is_same_v<T, double> ? 11
                                                              : 0;

// For a multiple of 16 runs, each added from left to right: their sums, or their running sums from `starts`.
// They return false, with nothing done, on a processor that they have no code for.
template <class T>
bool sum_runs(const T* in, int runs, T* sums);
template <class T>
bool scan_runs(const T* in, int runs, const T* starts, T* out, bool exclusive, Streaming streaming);

// Elements at a regular distance in host memory. Both figures are in bytes.
struct Column {
  std::byte* data = nullptr;
  Index size = 0;
  Index step = 0;
};

enum class KeyKind { unsigned_integer, signed_integer, floating };

// A sort of keys of 1, 2, 4 or 8 bytes, with NaN last.
struct KeySort {
  Index count;
  KeyKind kind;
  Column keys;
  Column values{};  // of any size, or none
  bool descending = false;
  // Without this, floats ascend by their `total_order`, and there are no values.
  bool stable = true;
  // The keys are only read, and the values, of type Index, receive their positions in sorted order.
  bool positions = false;
};

// Takes one copy of the keys and values from the host's pool. If that fails it throws, and they are intact.
void sort_keys(Launch& launch, const KeySort& sort);

// The bits of a float or double as an integer that rises from -inf through -0 and +0 to +inf and then NaN.
template <class Bits>
WEFT_INLINE constexpr Bits total_order(Bits bits) {
  constexpr int last = 8 * sizeof(Bits) - 1;
  constexpr Bits negative_nans = (Bits{1} << (last == 31 ? 23 : 52)) - 1;
  return (bits ^ ((Bits{0} - (bits >> last)) | (Bits{1} << last))) - negative_nans;
}

}  // namespace weft::detail
