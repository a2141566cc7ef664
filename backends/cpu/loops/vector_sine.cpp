// sin and cos of one number and of whole vectors, under the names by which g++ calls them on x86-64.
//
// Arguments of ordinary size take a short reduction. The long one runs only for a vector that holds a larger
// argument, and only that lane takes its result, so a value's bits do not depend on its neighbours.
// batch: no
#ifdef __x86_64__

#define WEFT_DEFINES_VECTOR_SINE
#include <immintrin.h>

#include <cstring>
#include <weft/core/values/math/trigonometric.hpp>

// Only code that was compiled for these instructions calls in here, whatever the library was compiled for.
#ifdef __clang__
#define WEFT_AVX2 __attribute__((target("avx2,fma")))
#define WEFT_AVX512 __attribute__((target("avx512f,fma"), min_vector_width(512)))
#else
// g++ would turn one of two equal variants into a jump to the other.
#define WEFT_AVX2 __attribute__((target("avx2,fma"), no_icf))
#define WEFT_AVX512 __attribute__((target("avx512f,fma,prefer-vector-width=512")))
#endif

namespace weft::detail::cpu_math {
namespace {

/// Up to here, rounding the quotient leaves a rest that the polynomials still cover.
template <class T>
constexpr T ordinary_limit = T(is_float<T> ? 0x1p17 : 0x1p40);

template <class T>
struct ReducedAngle {
  Bits<T> count;
  T rest;
};

/// x >= 0 as a count of steps of so many quarter turns, and the rest. The first subtraction is exact.
template <int Quarters, class T>
WEFT_CPU_INLINE ReducedAngle<T> reduce_ordinary(T x) {
  constexpr T first = Quarters * half_pi<T>.high;
  constexpr T second = Quarters * T(is_float<T> ? -0x1.777a5cp-25 : 0x1.1a62633145c07p-54);
  constexpr T third = Quarters * T(is_float<T> ? -0x1.ee59dap-50 : -0x1.f1976b7ed8fbcp-110);
  const T shifted = fma(x, T(0.63661977236758134 / Quarters), shifter<T>);
  const T count = shifted - shifter<T>;
  return {to_bits(shifted), fma(count, -third, fma(count, -second, fma(count, -first, x)))};
}

struct Sine {
  WEFT_CPU_INLINE static float ordinary(float x) {
    const ReducedAngle<float> halves = reduce_ordinary<2>(abs(x));
    return flip_sign(sine_in_half_turn(halves.rest), sign_of(x) ^ (halves.count << 31));
  }
  WEFT_CPU_INLINE static double ordinary(double x) {
    const ReducedAngle<double> quarters = reduce_ordinary<1>(abs(x));
    return flip_sign(sine_of(angle_at(quarters.count, quarters.rest), 0), sign_of(x));
  }
  template <class T>
  WEFT_CPU_INLINE static T any(T x) {
    return sin_of_any(x);
  }
};

struct Cosine {
  template <class T>
  WEFT_CPU_INLINE static T ordinary(T x) {
    const ReducedAngle<T> quarters = reduce_ordinary<1>(abs(x));
    return sine_of(angle_at(quarters.count, quarters.rest), 1);
  }
  template <class T>
  WEFT_CPU_INLINE static T any(T x) {
    return cos_of_any(x);
  }
};

template <class Function, class T, bool MayBeLarge, class Vector>
WEFT_CPU_INLINE void apply(Vector& vector) {
  constexpr int lanes = sizeof vector / sizeof(T);
  T x[lanes], y[lanes];
  std::memcpy(x, &vector, sizeof x);
#ifndef __clang__
#pragma GCC unroll 1
#endif
  for (int lane = 0; lane < lanes; ++lane) {
    if constexpr (MayBeLarge) {
      const T ordinary =
          Function::ordinary(flip_sign(at_most(abs(x[lane]), ordinary_limit<T>), sign_of(x[lane])));
      y[lane] = select(abs(x[lane]) > ordinary_limit<T>, Function::any(x[lane]), ordinary);
    } else {
      y[lane] = Function::ordinary(x[lane]);
    }
  }
  std::memcpy(&vector, y, sizeof y);
}

// A NaN counts as ordinary: either path passes it on.
WEFT_AVX2 WEFT_CPU_INLINE bool any_large(__m256 x) {
  const __m256 size = _mm256_andnot_ps(_mm256_set1_ps(-0.0f), x);
  return _mm256_movemask_ps(_mm256_cmp_ps(size, _mm256_set1_ps(ordinary_limit<float>), _CMP_GT_OQ)) != 0;
}
WEFT_AVX2 WEFT_CPU_INLINE bool any_large(__m256d x) {
  const __m256d size = _mm256_andnot_pd(_mm256_set1_pd(-0.0), x);
  return _mm256_movemask_pd(_mm256_cmp_pd(size, _mm256_set1_pd(ordinary_limit<double>), _CMP_GT_OQ)) != 0;
}
WEFT_AVX2 WEFT_CPU_INLINE bool any_large(__m128 x) { return any_large(_mm256_set_m128(x, x)); }
WEFT_AVX2 WEFT_CPU_INLINE bool any_large(__m128d x) { return any_large(_mm256_set_m128d(x, x)); }
WEFT_AVX512 WEFT_CPU_INLINE bool any_large(__m512 x) {
  return _mm512_cmp_ps_mask(_mm512_abs_ps(x), _mm512_set1_ps(ordinary_limit<float>), _CMP_GT_OQ) != 0;
}
WEFT_AVX512 WEFT_CPU_INLINE bool any_large(__m512d x) {
  return _mm512_cmp_pd_mask(_mm512_abs_pd(x), _mm512_set1_pd(ordinary_limit<double>), _CMP_GT_OQ) != 0;
}

}  // namespace

// The x86-64 vector function ABI names a variant by its instructions (b to e) and its count of lanes.
// The long path is a function of its own, so that the short one needs no stack frame.
#define WEFT_VARIANT(instructions, variant, name, Function, T, Vector)                     \
  instructions __attribute__((noinline)) static Vector name##_large_##variant(Vector x) {  \
    apply<Function, T, true>(x);                                                           \
    return x;                                                                              \
  }                                                                                        \
  instructions Vector name##_##variant(Vector x) noexcept asm("_ZGV" #variant "v_" #name); \
  instructions Vector name##_##variant(Vector x) noexcept {                                \
    if (any_large(x)) return name##_large_##variant(x);                                    \
    apply<Function, T, false>(x);                                                          \
    return x;                                                                              \
  }

#define WEFT_VARIANTS(name, Function, T, suffix, lanes_128, lanes_256, lanes_512) \
  extern "C" WEFT_AVX2 T name(T x) noexcept {                                     \
    return abs(x) > ordinary_limit<T> ? Function::any(x) : Function::ordinary(x); \
  }                                                                               \
  WEFT_VARIANT(WEFT_AVX2, bN##lanes_128, name, Function, T, __m128##suffix)       \
  WEFT_VARIANT(WEFT_AVX2, cN##lanes_256, name, Function, T, __m256##suffix)       \
  WEFT_VARIANT(WEFT_AVX2, dN##lanes_256, name, Function, T, __m256##suffix)       \
  WEFT_VARIANT(WEFT_AVX512, eN##lanes_512, name, Function, T, __m512##suffix)

WEFT_VARIANTS(weft_sin_float, Sine, float, , 4, 8, 16)
WEFT_VARIANTS(weft_cos_float, Cosine, float, , 4, 8, 16)
WEFT_VARIANTS(weft_sin_double, Sine, double, d, 2, 4, 8)
WEFT_VARIANTS(weft_cos_double, Cosine, double, d, 2, 4, 8)

}  // namespace weft::detail::cpu_math

#endif
