// The compiled loops of the host's scans and selections. They pick their vector instructions at run time, and
// give the same results as the portable code that they stand in for.
#pragma once

#include <cstdint>
#include <type_traits>
#include <weft/algorithms/layer/host/streaming.hpp>

namespace weft::detail {

// Words are integers, or for `compress_words` any elements, of 4 or 8 bytes. Sums wrap around.
struct Words {
  const void* data;
  Index count;
  std::size_t size;
};

std::uint64_t sum_words(Words in);
// Running sums from `start`, which `out` may receive in place. Returns the total.
std::uint64_t scan_words(Words in, void* out, std::uint64_t start, bool exclusive, Streaming streaming);
// Turns a multiple of 64 words into a bit each. Returns false at once if one is neither 0 nor 1.
bool pack_flags(Words in, std::uint64_t* bits);
// Copies the words whose flags are 1, and writes nothing beyond them. The other flags are 0.
void compress_words(Words in, const unsigned char* flags, void* out, Streaming streaming);

// The length of the runs that the next two functions take, or 0 for a type that they lack.
template <class T>
inline constexpr int vector_run = std::is_same_v<T, float>    ? 15
                                  : std::is_same_v<T, double> ? 11
                                                              : 0;

// For a multiple of 16 runs, each added from left to right: their sums, or their running sums from `starts`.
template <class T>
void sum_runs(const T* in, int runs, T* sums);
template <class T>
void scan_runs(const T* in, int runs, const T* starts, T* out, bool exclusive, Streaming streaming);

}  // namespace weft::detail
