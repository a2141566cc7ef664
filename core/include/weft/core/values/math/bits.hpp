// The steps from which the CPU's math functions are built.
//
// Those functions have no branch and no call, so a loop around them vectorises. They also give the same
// bits in scalar and vector code: a product that reaches a sum or leaves a function is written with `fma` or
// `times`, which leaves the compiler nothing to contract.
//
// They keep their accuracy under -ffast-math: a sum whose rounding matters is written with `add` or
// `subtract`, and a product whose order does with `times`. And they raise no trap that the result does not
// deserve: the side of a choice that is not taken gets harmless operands.
#pragma once

#include <cstdint>
#include <type_traits>
#include <weft/core/macros.hpp>

// Host code alone: a GPU has its vendor's functions.
#define WEFT_CPU_INLINE inline __attribute__((always_inline))

WEFT_DETAIL_BEGIN_AS_WRITTEN
namespace weft::detail::cpu_math {

template <class T>
inline constexpr bool is_float = sizeof(T) == 4;
template <class T>
using Bits = std::conditional_t<is_float<T>, std::uint32_t, std::uint64_t>;

template <class T>
inline constexpr int fraction_bits = is_float<T> ? 23 : 52;
template <class T>
inline constexpr int sign_position = is_float<T> ? 31 : 63;
template <class T>
inline constexpr Bits<T> bias = is_float<T> ? 127 : 1023;
template <class T>
inline constexpr T infinity = T(__builtin_huge_val());
template <class T>
inline constexpr T not_a_number = T(__builtin_nan(""));

/// Adding this rounds a number to an integer, and leaves that integer in the sum's low bits. AVX2 has no
/// conversion between doubles and 64-bit integers, so this stands in for both directions.
template <class T>
inline constexpr T shifter = T(is_float<T> ? 0x1.8p23 : 0x1.8p52);

/// A constant as the nearest T and what that leaves out.
template <class T>
struct SplitConstant {
  T high, low;
  constexpr SplitConstant(double first, double second)
      : high(T(first)), low(T(first - double(T(first)) + second)) {}
};
template <class T>
inline constexpr SplitConstant<T> half_pi{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54};
template <class T>
inline constexpr SplitConstant<T> ln2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
template <class T>
inline constexpr SplitConstant<T> log2_e{0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56};

template <class T>
WEFT_CPU_INLINE Bits<T> to_bits(T x) {
  return __builtin_bit_cast(Bits<T>, x);
}
template <class T>
WEFT_CPU_INLINE T from_bits(Bits<T> bits) {
  return __builtin_bit_cast(T, bits);
}

WEFT_CPU_INLINE float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
WEFT_CPU_INLINE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
WEFT_CPU_INLINE float abs(float x) { return __builtin_fabsf(x); }
WEFT_CPU_INLINE double abs(double x) { return __builtin_fabs(x); }
WEFT_CPU_INLINE float sqrt(float x) { return __builtin_sqrtf(x); }
WEFT_CPU_INLINE double sqrt(double x) { return __builtin_sqrt(x); }
WEFT_CPU_INLINE float rint(float x) { return __builtin_rintf(x); }
WEFT_CPU_INLINE double rint(double x) { return __builtin_rint(x); }

/// a * b, in a form that is not fused with a later addition.
template <class T>
WEFT_CPU_INLINE T times(T a, T b) {
  return fma(a, b, T(-0.0));
}

/// a + b and a - b, rounded there and then. g++ has no pragma for that, but never looks into an fma.
template <class T>
WEFT_CPU_INLINE T add(T a, std::type_identity_t<T> b) {
#if defined(__ASSOCIATIVE_MATH__) || defined(__FAST_MATH__)
  return fma(a, T(1), b);
#else
  return a + b;
#endif
}
template <class T>
WEFT_CPU_INLINE T subtract(T a, std::type_identity_t<T> b) {
#if defined(__ASSOCIATIVE_MATH__) || defined(__FAST_MATH__)
  return fma(b, T(-1), a);
#else
  return a - b;
#endif
}

/// `condition ? a : b`. g++ threads jumps through a run of `?:` and then cannot vectorise what it made,
/// so it gets masks instead.
template <class T>
WEFT_CPU_INLINE T select(bool condition, T a, T b) {
#ifdef __clang__
  return condition ? a : b;
#else
  const Bits<T> mask = Bits<T>{0} - Bits<T>{condition};
  return from_bits<T>((to_bits(a) & mask) | (to_bits(b) & ~mask));
#endif
}

/// These two let a NaN through.
template <class T>
WEFT_CPU_INLINE T at_most(T x, T limit) {
  return select(x > limit, limit, x);
}
template <class T>
WEFT_CPU_INLINE T at_least(T x, T limit) {
  return select(x < limit, limit, x);
}

template <class T>
WEFT_CPU_INLINE Bits<T> sign_of(T x) {
  return to_bits(x) & (Bits<T>{1} << sign_position<T>);
}
template <class T>
WEFT_CPU_INLINE T flip_sign(T x, Bits<T> sign) {
  return from_bits<T>(to_bits(x) ^ sign);
}

/// 2^(k + offset), given k + shifter. The result must be a normal number.
template <class T>
WEFT_CPU_INLINE T power_of_two(T shifted, int offset = 0) {
  return from_bits<T>((to_bits(shifted) + bias<T> + static_cast<Bits<T>>(offset)) << fraction_bits<T>);
}

/// c0 + c1 x + c2 x^2 + ... The coefficients in these headers are weighted least-squares fits on Chebyshev
/// nodes.
template <class T, class... Rest>
WEFT_CPU_INLINE T polynomial(T x, T c0, T c1, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return fma(c1, x, c0);
  } else {
    return fma(polynomial(x, c1, rest...), x, c0);
  }
}

}  // namespace weft::detail::cpu_math
WEFT_DETAIL_END_AS_WRITTEN
