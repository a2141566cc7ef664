// asin, acos, atan and atan2 on the CPU.
#pragma once

#include "bits.hpp"

WEFT_DETAIL_BEGIN_AS_WRITTEN
namespace weft::detail::cpu_math {

/// asin a for a <= 1/2; above that, asin sqrt((1 - a) / 2), which is half of acos a.
template <class T>
WEFT_CPU_INLINE T folded_asin(T a) {
  const bool outer = a > T(0.5);
  const T z = select(outer, fma(a, T(-0.5), T(0.5)), a * a);
  const T s = select(outer, sqrt(z), a);
  // (asin s - s) / s^3 in z = s^2 on [0, 0.25].
  if constexpr (is_float<T>) {
    return fma(s * z, polynomial(z, 0.166667536f, 0.0749527663f, 0.0454714522f, 0.0241787955f, 0.0421625003f),
               s);
  } else {
    return fma(
        s * z,
        polynomial(z, 0.16666666666665406, 0.07500000000335101, 0.04464285683105815, 0.03038195899692208,
                   0.0223717618113127, 0.01735964424884182, 0.013885856581682446, 0.012165040900542901,
                   0.00654623564375996, 0.01947802207051166, -0.016145358394544968, 0.03185833708924173),
        s);
  }
}

/// quarters * pi / 2 + angle.
template <class T>
WEFT_CPU_INLINE T add_quarters(T quarters, T angle) {
  return fma(quarters, half_pi<T>.high, fma(quarters, half_pi<T>.low, angle));
}

template <class T>
WEFT_CPU_INLINE T asin(T x) {
  const T a = abs(x), folded = folded_asin(a);
  return flip_sign(select(a > T(0.5), fma(T(-2), folded, half_pi<T>.high) + half_pi<T>.low, folded),
                   sign_of(x));
}

template <class T>
WEFT_CPU_INLINE T acos(T x) {
  const T a = abs(x), folded = flip_sign(folded_asin(a), sign_of(x));
  const bool outer = a > T(0.5);
  return add_quarters(select(outer, select(x < 0, T(2), T(0)), T(1)),
                      select(outer, folded + folded, -folded));
}

/// atan t for t in [0, 1], by (atan t - t) / t^3 in z = t^2.
template <class T>
WEFT_CPU_INLINE T atan_to_one(T t) {
  const T z = t * t;
  if constexpr (is_float<T>) {
    return fma(t * z,
               polynomial(z, -0.333332956f, 0.199984536f, -0.14263308f, 0.109475791f, -0.0839061067f,
                          0.057746198f, -0.0309740379f, 0.0108082397f, -0.00177042081f),
               t);
  } else {
    return fma(
        t * z,
        polynomial(z, -0.3333333333333305, 0.19999999999948692, -0.14285714282430603, 0.11111111003070195,
                   -0.09090906936789253, 0.07692279100140817, -0.06666398235336686, 0.05880494215123442,
                   -0.05253372740216575, 0.047218377828142026, -0.04217932602098024, 0.03661692743040119,
                   -0.029864802875187908, 0.0219374527293768, -0.013856385758047315, 0.007165514597410266,
                   -0.0028690958208531132, 0.0008257741001170208, -0.00015096690920584285,
                   1.310619450562993e-05),
        t);
  }
}

template <class T>
WEFT_CPU_INLINE T atan(T x) {
  const T a = abs(x);
  const bool steep = a > 1;
  const T angle = atan_to_one(at_most(a, T(1)) / at_least(a, T(1)));
  return flip_sign(select(steep, subtract(half_pi<T>.high, subtract(angle, half_pi<T>.low)), angle),
                   sign_of(x));
}

template <class T>
WEFT_CPU_INLINE T atan2(T y, T x) {
  const T rise = abs(y), run = abs(x);
  const bool steep = rise > run;
  const T longer = select(steep, rise, run);
  const T ratio =
      select(steep, run, rise) / from_bits<T>(to_bits(longer) | to_bits(select(longer == 0, T(1), T(0))));
  // Two zeros lie on the axis and two infinities on the diagonal.
  const T angle = atan_to_one(select(rise == run, select(rise == 0, T(0), T(1)), ratio));
  const T quarters = select(steep, T(1), 1 - flip_sign(T(1), sign_of(x)));
  return flip_sign(add_quarters(quarters, flip_sign(select(steep, -angle, angle), sign_of(x))), sign_of(y));
}

}  // namespace weft::detail::cpu_math
WEFT_DETAIL_END_AS_WRITTEN
