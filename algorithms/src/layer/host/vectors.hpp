// The vectors of the compiled loops, and the one choice of their instructions. For the library's own source
// files and their tests.
//
// A loop is written once, for any width, on the compiler's vector types that also hold a Pack's lanes. A Pack
// has the width of its file's flags, while these loops take that of the processor on which they run.
#pragma once

#include <cstring>
#include <type_traits>
#include <utility>
#include <weft/core/values/pack/vector.hpp>

// No vector is passed by value to a function that stays one.
#pragma GCC diagnostic ignored "-Wpsabi"

// After a lambda's parameters, and before a function, that a loop calls with vectors.
#define WEFT_IN_VECTORS __attribute__((always_inline))

// Before a function that has the instructions of a level.
#define WEFT_AVX2 [[gnu::target("avx2,bmi2,popcnt")]]
#define WEFT_AVX512 [[gnu::target("avx512f,avx512bw,avx512vl,bmi2,popcnt")]]
#define WEFT_AVX512_BYTES [[gnu::target("avx512f,avx512bw,avx512vl,avx512vbmi2,bmi2,popcnt")]]

namespace weft::detail::cpu {

// `plain` has the 16 bytes of SSE2 or NEON.
enum class VectorLevel { plain, avx2, avx512, avx512_bytes };

// Starts as the best that this processor has. Tests lower it to reach the other versions.
VectorLevel& vector_level();

template <class T, int Bytes>
using Vector = typename VectorOf<T, Bytes / sizeof(T)>::type;

template <class V>
inline constexpr int lanes_of = sizeof(V) / sizeof(std::declval<V>()[0]);

template <class V>
WEFT_IN_VECTORS inline V load_vector(const void* from) {
  V values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

template <class V>
WEFT_IN_VECTORS inline void store_vector(void* to, const V& values) {
  std::memcpy(to, &values, sizeof values);
}

template <class Source, class V, int... Lanes>
WEFT_IN_VECTORS inline auto pick(const V& a, const V& b, std::integer_sequence<int, Lanes...> /*lanes*/) {
  return __builtin_shufflevector(a, b, Source{}(Lanes)...);
}

// The vector whose lane k is lane source(k) of `a`, followed by `b`. The function captures nothing.
template <int Count = 0, class V, class Source>
WEFT_IN_VECTORS inline auto pick(const V& a, const V& b, Source /*source*/) {
  return pick<Source>(a, b, std::make_integer_sequence < int, Count == 0 ? lanes_of<V> : Count > {});
}

// g++ fills `V{} + value` lane by lane if the file's own flags have no such vectors.
template <class V, class T>
WEFT_IN_VECTORS inline V in_all_lanes(T value) {
  V first{};
  first[0] = value;
  return pick(first, first, [](int /*k*/) { return 0; });
}

// Within each 16 bytes, interleaves the first or the second halves of two vectors.
template <int Half, class V>
WEFT_IN_VECTORS inline V zip(const V& a, const V& b) {
  return pick(a, b, [](int k) {
    constexpr int lanes = lanes_of<V>, each = 16 * lanes / static_cast<int>(sizeof(V));
    return k / each * each + Half * each / 2 + k % each / 2 + k % 2 * lanes;
  });
}

template <int Bytes>
using Width = std::integral_constant<int, Bytes>;

#ifdef __x86_64__
template <class Loop>
WEFT_AVX2 [[gnu::flatten]] auto with_avx2(Loop loop) {
  return loop(Width<32>{});
}
template <class Loop>
WEFT_AVX512 [[gnu::flatten]] auto with_avx512(Loop loop) {
  return loop(Width<64>{});
}
#endif

// Returns loop(width), compiled for the widest vectors that this processor has, of at most `Most` bytes.
template <int Most = 32, class Loop>
auto with_vectors(Loop loop) {
#ifdef __x86_64__
  if constexpr (Most == 64) {
    if (vector_level() >= VectorLevel::avx512) return with_avx512(loop);
  }
  if (vector_level() >= VectorLevel::avx2) return with_avx2(loop);
#endif
  return loop(Width<16>{});
}

// For loops that may fuse a product with a sum: the bytes of their vectors, and a call of a loop that is
// written for that many.
inline int fused_vector_bytes() { return vector_level() >= VectorLevel::avx2 ? 32 : 16; }

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_fma(const Loop& loop) {
  loop();
}
#endif

template <int Bytes, class Loop>
void with_fused_vectors(const Loop& loop) {
#ifdef __x86_64__
  if constexpr (Bytes == 32) return with_fma(loop);
#endif
  if constexpr (Bytes == 16) loop();
}

// `with_vectors` for a plain loop, which the compiler vectorises.
template <class Loop>
void vectorised(Loop loop) {
#ifdef __AVX2__
  loop();
#else
  with_vectors([loop](auto /*width*/) WEFT_IN_VECTORS { loop(); });
#endif
}

}  // namespace weft::detail::cpu
