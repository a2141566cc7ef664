// The compiler's vector types at the processor's full width, and the helpers that their users write.
#pragma once

#include <cmath>
#include <cstring>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace by_hand {

#if defined(__AVX512F__)
inline constexpr int bytes = 64;
#elif defined(__AVX2__)
inline constexpr int bytes = 32;
#else
inline constexpr int bytes = 16;
#endif
inline constexpr int doubles = bytes / 8, floats = bytes / 4;

using Doubles [[gnu::vector_size(bytes)]] = double;
using Floats [[gnu::vector_size(bytes)]] = float;
using Longs = decltype(Doubles{} < Doubles{});
using Ints [[gnu::vector_size(bytes / 2)]] = int;

template <class Vector, class T>
[[gnu::always_inline]] inline Vector load(const T* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class Vector, class T>
[[gnu::always_inline]] inline void store(T* to, const Vector& vector) {
  std::memcpy(to, &vector, sizeof vector);
}

/// The vector of value(0), value(1) and so on, for as many lanes as Doubles has.
template <class Vector, class Value>
[[gnu::always_inline]] inline Vector gather(const Value& value) {
  Vector vector{};
#pragma GCC unroll 8
  for (int lane = 0; lane < doubles; ++lane) vector[lane] = value(lane);
  return vector;
}

[[gnu::always_inline]] inline Floats sqrt(Floats x) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_ps(0xFFFF, x);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(x);
#else
  for (int lane = 0; lane < floats; ++lane) x[lane] = std::sqrt(x[lane]);
  return x;
#endif
}

[[gnu::always_inline]] inline bool any(Longs mask) {
#if defined(__AVX512F__)
  return _mm512_test_epi64_mask(__builtin_bit_cast(__m512i, mask), __builtin_bit_cast(__m512i, mask)) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_pd(__builtin_bit_cast(__m256d, mask)) != 0;
#else
  return (mask[0] | mask[1]) != 0;
#endif
}

/// Where the k-th vector of a row starts. The last one overlaps its neighbour, which is the fastest way to
/// end a row, and which these kernels allow.
[[gnu::always_inline]] inline long start(long first, long lanes, long length) {
  return first + lanes <= length ? first : length - lanes;
}

}  // namespace by_hand
