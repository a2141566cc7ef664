// exp and the functions built on it, on the CPU.
#pragma once

#include "bits.hpp"

WEFT_DETAIL_BEGIN_AS_WRITTEN
namespace weft::detail::cpu_math {

/// x = k ln 2 + rest, with |rest| <= 0.347; `shifted` is k + shifter.
template <class T>
struct Doublings {
  T shifted, rest;
};

template <class T>
WEFT_CPU_INLINE Doublings<T> split_doublings(T x) {
  const T shifted = fma(x, log2_e<T>.high, shifter<T>);
  const T k = subtract(shifted, shifter<T>);
  return {shifted, fma(k, -ln2<T>.low, fma(k, -ln2<T>.high, x))};
}

/// (e^r - 1 - r) / r^2 on [-0.347, 0.347].
WEFT_CPU_INLINE float exp_tail(float r) {
  return polynomial(r, 0.5f, 0.166665405f, 0.0416664779f, 0.00836684275f, 0.00139337149f);
}
WEFT_CPU_INLINE double exp_tail(double r) {
  return polynomial(r, 0.5, 0.16666666666666677, 0.04166666666666668, 0.008333333333321421,
                    0.0013888888888877427, 0.0001984126988666152, 2.4801587340689588e-05,
                    2.755724366192461e-06, 2.7557259114436734e-07, 2.5109231494845007e-08,
                    2.091953776429303e-09);
}

/// value * 2^k, given k + shifter. Two factors reach the subnormals and infinity with one rounding.
template <class T>
WEFT_CPU_INLINE T scale(T value, T shifted) {
  const Bits<T> both = to_bits(shifted) - to_bits(shifter<T>) + 2 * bias<T>;
  const Bits<T> half = both >> 1;
  return times(value * from_bits<T>(half << fraction_bits<T>),
               from_bits<T>((both - half) << fraction_bits<T>));
}

/// e^x has overflowed at this x, and rounds to zero at its negative.
template <class T>
inline constexpr T exp_limit = is_float<T> ? 105 : 746;

template <class T>
WEFT_CPU_INLINE T limit_magnitude(T x, T limit) {
  return flip_sign(at_most(abs(x), limit), sign_of(x));
}

template <class T>
WEFT_CPU_INLINE T exp_near_zero(T r) {
  return fma(fma(exp_tail(r), r, T(1)), r, T(1));
}

template <class T>
WEFT_CPU_INLINE T exp(T x) {
  const Doublings<T> parts = split_doublings(limit_magnitude(x, exp_limit<T>));
  return scale(exp_near_zero(parts.rest), parts.shifted);
}

template <class T>
WEFT_CPU_INLINE T exp2(T x) {
  const T limited = limit_magnitude(x, T(is_float<T> ? 152 : 1077));
  const T shifted = add(limited, shifter<T>);
  return scale(exp_near_zero(subtract(limited, subtract(shifted, shifter<T>)) * ln2<T>.high), shifted);
}

/// (e^x - 1) / 2 for x in [-40, 89] (710 for double). Halving keeps the power of two finite at the top.
template <class T>
WEFT_CPU_INLINE T half_expm1(T x) {
  const Doublings<T> parts = split_doublings(x);
  const T r = parts.rest, power = power_of_two(parts.shifted, -1);
  return fma(power, fma(r * r, exp_tail(r), r), power - T(0.5));
}

/// Below this, an odd function with slope 1 rounds to its argument.
template <class T>
inline constexpr T negligible = T(0x1p-60);

template <class T>
WEFT_CPU_INLINE T expm1(T x) {
  const T half = half_expm1(at_least(at_most(x, T(is_float<T> ? 89 : 710)), T(-40)));
  return select(abs(x) < negligible<T>, x, half + half);
}

template <class T>
WEFT_CPU_INLINE T tanh(T x) {
  const T a = at_most(abs(x), T(20));
  const T half = half_expm1(a + a);
  return flip_sign(select(a < negligible<T>, a, half / (half + 1)), sign_of(x));
}

template <class T>
struct Hyperbolic {
  T sinh, cosh;
};

/// Both functions of x >= 0, by the addition formulas on k ln 2 and the rest: there is no division.
template <class T>
WEFT_CPU_INLINE Hyperbolic<T> hyperbolic(T x) {
  const Doublings<T> parts = split_doublings(at_most(x, T(is_float<T> ? 89.5 : 710.6)));
  const T r = parts.rest, z = r * r;
  // sinh r and cosh r - 1, by (sinh r - r) / r^3 and (cosh r - 1) / r^2 in z = r^2 on [0, 0.1205].
  T odd, even;
  if constexpr (is_float<T>) {
    odd = fma(r * z, polynomial(z, 0.166665405f, 0.0083668502f), r);
    even = z * polynomial(z, 0.5f, 0.0416664556f, 0.0013935786f);
  } else {
    odd = fma(r * z,
              polynomial(z, 0.16666666666666677, 0.00833333333332141, 0.00019841269886707673,
                         2.7557243599166257e-06, 2.5109258232808663e-08),
              r);
    even = z * polynomial(z, 0.5000000000000013, 0.04166666666651104, 0.0013888888948103105,
                          2.480148884965339e-05, 2.763166396307142e-07);
  }
  const T up = power_of_two(parts.shifted, -2);
  const T down = power_of_two(subtract(2 * shifter<T>, at_most(parts.shifted, shifter<T> + 60)), -2);
  const T difference = subtract(up, down), sum = add(up, down);
  return {times(T(2), difference + fma(sum, odd, difference * even)),
          times(T(2), sum + fma(difference, odd, sum * even))};
}

template <class T>
WEFT_CPU_INLINE T sinh(T x) {
  const T a = abs(x);
  return flip_sign(select(a < negligible<T>, a, hyperbolic(a).sinh), sign_of(x));
}

template <class T>
WEFT_CPU_INLINE T cosh(T x) {
  return hyperbolic(abs(x)).cosh;
}

template <class T>
WEFT_CPU_INLINE T erf(T x) {
  const T a = at_most(abs(x), T(is_float<T> ? 4 : 6));
  // erf(a) / a - 1 in a^2 on [0, 1]; and log erfc(a) in a - 1 from 0 up to where erf rounds to 1.
  T inner, outer;
  if constexpr (is_float<T>) {
    inner = polynomial(a * a, 0.128379166f, -0.376126289f, 0.112836182f, -0.0268551242f, 0.0051907259f,
                       -0.000803065137f, 7.91988423e-05f);
    outer = polynomial(a - 1, -1.84960556f, -2.63896513f, -0.84313488f, -0.0414377972f, 0.0097843837f,
                       -0.00174594333f, 0.000163854958f);
  } else {
    inner =
        polynomial(a * a, 0.1283791670955126, -0.37612638903183876, 0.11283791670958783,
                   -0.026866170645631897, 0.00522397762924565, -0.0008548327199358301, 0.00012055338161402357,
                   -1.4925748180263297e-05, 1.6463247308282152e-06, -1.637237190617396e-07,
                   1.4798357345126292e-08, -1.1876556064934921e-09, 6.762802504727901e-11);
    outer = polynomial(a - 1, -1.8496055099332482, -2.638967514234774, -0.8431072563597376,
                       -0.04156109801615207, 0.010033825069986483, -0.0019779004667164284,
                       0.00023731320938213507, 2.6305619676645073e-05, -2.7217629496929098e-05,
                       9.698156295203999e-06, -2.1598321777518343e-06, 2.2601600824052674e-07,
                       4.628317625502637e-08, -2.8735490075146248e-08, 7.229844825202628e-09,
                       -1.0833670590232406e-09, 9.378029923837122e-11, -3.625237852926826e-12);
  }
  const Doublings<T> parts = split_doublings(outer);
  const T far = fma(-exp_near_zero(parts.rest), power_of_two(parts.shifted), T(1));
  return flip_sign(select(a < 1, fma(a, inner, a), far), sign_of(x));
}

}  // namespace weft::detail::cpu_math
WEFT_DETAIL_END_AS_WRITTEN
