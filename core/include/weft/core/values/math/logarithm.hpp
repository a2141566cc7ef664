// log and the functions built on it, on the CPU.
#pragma once

#include "bits.hpp"

WEFT_DETAIL_BEGIN_AS_WRITTEN
namespace weft::detail::cpu_math {

/// x = 2^exponent (1 + fraction), with 1 + fraction in [sqrt(1/2), sqrt(2)).
template <class T>
struct Binade {
  T exponent, fraction;
};

/// For a positive normal x.
template <class T>
WEFT_CPU_INLINE Binade<T> split_normal(T x) {
  const Bits<T> start = to_bits(T(0.70710678118654752));
  const Bits<T> moved = to_bits(x) + (to_bits(T(1)) - start);
  const T exponent =
      subtract(from_bits<T>(to_bits(shifter<T>) + (moved >> fraction_bits<T>)), shifter<T> + T(bias<T>));
  return {exponent, subtract(from_bits<T>((moved & ((Bits<T>{1} << fraction_bits<T>)-1)) + start), 1)};
}

/// For a positive finite x.
template <class T>
WEFT_CPU_INLINE Binade<T> split_binade(T x) {
  const bool small = x < T(0x1p-120);
  const Binade<T> parts = split_normal(select(small, at_most(x, T(0x1p-120)) * T(0x1p60), x));
  return {parts.exponent - select(small, T(60), T(0)), parts.fraction};
}

/// log(1 + f) - f for a Binade's fraction. With s = f / (2 + f), the logarithm is 2 atanh s, and 2 s = f - s
/// f.
template <class T>
WEFT_CPU_INLINE T log_tail(T f) {
  const T s = f / (2 + f), z = s * s;
  // (2 atanh s - 2 s) / s^3 in z = s^2 on [0, 0.02944].
  if constexpr (is_float<T>) {
    return times(s, polynomial(z, -f, 0.666667759f, 0.399775863f, 0.298706949f));
  } else {
    return times(
        s, polynomial(z, -f, 0.6666666666666736, 0.3999999999940539, 0.28571428744097693, 0.22222198421269884,
                      0.1818357136433957, 0.1531388667560232, 0.14797464964874937));
  }
}

/// `value` where x is positive and finite; elsewhere what every logarithm of x is.
template <class T>
WEFT_CPU_INLINE T with_log_edges(T x, T value) {
  const T not_positive = select(x == 0, -infinity<T>, not_a_number<T>);
  return select(x > 0, select(x < infinity<T>, value, x), not_positive);
}

template <class T>
WEFT_CPU_INLINE T log(T x) {
  const auto [e, f] = split_binade(x);
  return with_log_edges(x, fma(e, ln2<T>.high, f + fma(e, ln2<T>.low, log_tail(f))));
}

template <class T>
WEFT_CPU_INLINE T log2(T x) {
  const auto [e, f] = split_binade(x);
  return with_log_edges(x, e + fma(f, log2_e<T>.high, fma(f, log2_e<T>.low, log_tail(f) * log2_e<T>.high)));
}

template <class T>
WEFT_CPU_INLINE T log10(T x) {
  constexpr SplitConstant<T> of_two{0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59};
  constexpr SplitConstant<T> of_e{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
  const auto [e, f] = split_binade(x);
  const T low = fma(e, of_two.low, fma(f, of_e.low, log_tail(f) * of_e.high));
  return with_log_edges(x, fma(e, of_two.high, fma(f, of_e.high, low)));
}

/// log(1 + x) + doublings * ln 2. The quotient puts back what rounding 1 + x lost.
template <class T>
WEFT_CPU_INLINE T log1p_doubled(T x, T doublings) {
  const T sum = add(x, 1);
  const Binade<T> parts = split_normal(sum);
  const T e = parts.exponent + doublings, f = parts.fraction;
  const T low = fma(e, ln2<T>.low, subtract(x, subtract(sum, 1)) / sum) + log_tail(f);
  return with_log_edges(sum, fma(e, ln2<T>.high, add(f, low)));
}

template <class T>
WEFT_CPU_INLINE T log1p(T x) {
  return select(x == 0, x, log1p_doubled(x, T(0)));
}

/// Above this, asinh x and acosh x are log(2 x), and x^2 is near a float's overflow.
template <class T>
inline constexpr T enormous = T(0x1p60);

template <class T>
WEFT_CPU_INLINE T asinh(T x) {
  const T a = abs(x);
  const bool large = a > enormous<T>;
  const T b = at_most(a, enormous<T>);
  const T above_one = fma(b, b / (1 + sqrt(fma(b, b, T(1)))), b);
  return flip_sign(log1p_doubled(select(large, a, above_one), select(large, T(1), T(0))), sign_of(x));
}

template <class T>
WEFT_CPU_INLINE T acosh(T x) {
  const bool large = x > enormous<T>;
  const T t = subtract(at_most(x, enormous<T>), 1);
  const T above_one = t + sqrt(fma(t, t, t + t));
  return select(x < 1, not_a_number<T>,
                log1p_doubled(select(large, x, above_one), select(large, T(1), T(0))));
}

template <class T>
WEFT_CPU_INLINE T atanh(T x) {
  // Near zero, 2 a / (1 - a) is better as 2 a + 2 a^2 / (1 - a): the roundings fall on the small term.
  const T a = abs(x), twice = a + a;
  const T result = T(0.5) * log1p_doubled(fma(twice, a / (1 - a), twice), T(0));
  return select(a > 1, not_a_number<T>, flip_sign(result, sign_of(x)));
}

}  // namespace weft::detail::cpu_math
WEFT_DETAIL_END_AS_WRITTEN
