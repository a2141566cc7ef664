// pow, cbrt and hypot on the CPU.
#pragma once

#include "exponential.hpp"
#include "logarithm.hpp"

WEFT_DETAIL_BEGIN_AS_WRITTEN
namespace weft::detail::cpu_math {

/// x^y for a positive finite x and a finite y. A double holds the logarithm with bits to spare.
WEFT_CPU_INLINE float positive_power(float x, float y) {
  const Binade<float> parts = split_binade(x);
  const double f = parts.fraction, s = f / (2 + f);
  // 2 atanh(s) / (s ln 2) in s^2 on [0, 0.02944].
  const double logarithm = fma(s,
                               polynomial(s * s, 2.8853900817900695, 0.9617966733601315, 0.5770835818210827,
                                          0.4116728913043135, 0.3407271578512064),
                               double{parts.exponent});
  const double exponent = limit_magnitude(logarithm * double{y}, 200.0);
  const double shifted = add(exponent, shifter<double>);
  // 2^r on [-0.5, 0.5].
  const double power =
      polynomial(subtract(exponent, subtract(shifted, shifter<double>)), 1.0, 0.6931471805459305,
                 0.24022651084149668, 0.055504109412154126, 0.009618035958600904, 0.0013333450560412074,
                 0.0001546736497289471, 1.5310081137407205e-05);
  return static_cast<float>(power * power_of_two(shifted));
}

/// An unevaluated sum, with about twice a double's precision.
struct DoubleDouble {
  double high, low;
};

WEFT_CPU_INLINE DoubleDouble wide_product(double a, double b) {
  const double high = times(a, b);
  return {high, fma(a, b, -high)};
}

/// Exact where |large| >= |small|, or large is zero.
WEFT_CPU_INLINE DoubleDouble wide_sum(double large, double small) {
  const double high = add(large, small);
  return {high, add(subtract(large, high), small)};
}

/// log x to about 64 bits, as e ln 2 + 2 s + 2 s^3 / 3 + s^5 P(s^2) with s = f / (2 + f).
WEFT_CPU_INLINE DoubleDouble wide_log(double x) {
  const auto [e, f] = split_binade(x);
  const DoubleDouble divisor = wide_sum(2, f);
  const double inverse = 1 / divisor.high;
  const double s = times(f, inverse);
  const double s_low = times(fma(-s, divisor.low, fma(-s, divisor.high, f)), inverse);

  constexpr double two_thirds = 2.0 / 3, two_thirds_low = 0x1p-53 / 3;
  const DoubleDouble square = wide_product(s, s);
  const double z = square.high;
  const DoubleDouble cube = wide_product(z, s);
  // P is (2 atanh s - 2 s - 2 s^3 / 3) / s^5, in z = s^2 on [0, 0.02944].
  const double series = polynomial(z, two_thirds_low, 0.39999999999999974, 0.2857142857144668,
                                   0.22222222217218018, 0.18181818903897076, 0.1538455486183784,
                                   0.13336386262319214, 0.11673558526028352, 0.11998568882230881);
  const DoubleDouble factor = wide_sum(two_thirds, series);
  const DoubleDouble tail = wide_product(cube.high, factor.high);
  double low = fma(fma(square.low, s, cube.low), factor.high, fma(cube.high, factor.low, tail.low));
  low = fma(s_low, polynomial(z, 2.0, 2.0, 2.0), low);

  const DoubleDouble whole = wide_product(e, ln2<double>.high);
  const DoubleDouble fraction = wide_sum(s + s, tail.high);
  const DoubleDouble total = wide_sum(whole.high, fraction.high);
  return {total.high, (total.low + fma(e, ln2<double>.low, whole.low)) + (fraction.low + low)};
}

WEFT_CPU_INLINE double positive_power(double x, double y) {
  const DoubleDouble logarithm = wide_log(x);
  const DoubleDouble exponent = wide_product(logarithm.high, y);
  const double low = select(abs(exponent.high) < exp_limit<double>, fma(logarithm.low, y, exponent.low), 0.0);
  const double limited = limit_magnitude(exponent.high, exp_limit<double>);
  const double shifted = fma(limited, log2_e<double>.high, shifter<double>);
  const double k = subtract(shifted, shifter<double>);
  const DoubleDouble rest = wide_sum(fma(k, -ln2<double>.high, limited), fma(k, -ln2<double>.low, low));
  // The sum is rounded once, so that a power that is exactly a double comes out exactly.
  const double r = rest.high;
  const DoubleDouble head = wide_sum(1, r);
  return scale(head.high + fma(r * r, exp_tail(r), fma(rest.low, head.high, head.low)), shifted);
}

template <class T>
WEFT_CPU_INLINE T pow(T x, T y) {
  // Compilers do the like for std::pow, and programs rely on it.
  if (__builtin_constant_p(y)) {
    if (y == 1) return x;
    if (y == 2) return times(x, x);
    if (y == 3) return times(x * x, x);
    if (y == 4) return times(x * x, x * x);
    if (y == -1) return 1 / x;
    if (y == T(0.5)) return select(x == -infinity<T>, infinity<T>, sqrt(x + T(0)));
  }
  const T a = abs(x);
  // Any y this large is even and gives 0, 1 or infinity, as an infinite one does.
  T result = positive_power(a, limit_magnitude(y, T(0x1p70)));
  const bool whole = rint(y) == y;
  const T half = y * T(0.5);
  const bool odd = whole & (rint(half) != half);
  result = select((x < 0) & !whole, not_a_number<T>, result);
  const T extreme = select(y < 0, select(a == 0, infinity<T>, T(0)), a);
  result = select((a == 0) | (a == infinity<T>), extreme, result);
  result = select((x != x) | (y != y), not_a_number<T>, result);
  result = select(odd, flip_sign(result, sign_of(x)), result);
  return select((x == 1) | (y == 0), T(1), result);
}

template <class T>
WEFT_CPU_INLINE T cbrt(T x) {
  const T a = abs(x);
  const auto [e, f] = split_binade(a);
  const T shifted = fma(e, T(1.0 / 3), shifter<T>);
  const T left = fma(subtract(shifted, shifter<T>), T(-3), e);  // -1, 0 or 1
  const T target = (1 + f) * power_of_two(add(left, shifter<T>));
  // A first guess: the parabola through 2^(left / 3), times cbrt(1 + f) on [-0.293, 0.4143].
  T y = polynomial(left, T(1), T(0.23311026195538672), T(0.026810787939486451));
  if constexpr (is_float<T>) {
    y = times(y, polynomial(f, 1.00006127f, 0.333756f, -0.115440689f, 0.0566279031f));
  } else {
    y = times(
        y, polynomial(f, 0.9999998520548375, 0.33333504978252876, -0.11108241479039578, 0.061590990635457005,
                      -0.04191457395909068, 0.033206110608656476, -0.01966025670051067));
  }
  // One step of Halley's method triples the digits.
  const T square = times(y, y);
  const T excess = fma(fma(y, y, -square), y, fma(square, y, -target));
  y = fma(-y, excess / fma(T(3), target, excess + excess), y);
  return select((a > 0) & (a < infinity<T>), flip_sign(y * power_of_two(shifted), sign_of(x)), x);
}

template <class T>
WEFT_CPU_INLINE T hypot(T x, T y) {
  constexpr T edge = T(is_float<T> ? 0x1p40 : 0x1p400), step = T(is_float<T> ? 0x1p88 : 0x1p700);
  const T a = abs(x), b = abs(y), size = at_least(a, b);
  const T in = select(size > edge, 1 / step, select(size < 1 / edge, step, T(1)));
  const T out = from_bits<T>(2 * to_bits(T(1)) - to_bits(in));
  const T u = times(x, in), v = times(y, in), squares = fma(v, v, u * u);
  // An infinity wins over a NaN.
  const bool infinite = (a == infinity<T>) | (b == infinity<T>);
  return select(infinite, infinity<T>, times(sqrt(squares), out));
}

}  // namespace weft::detail::cpu_math
WEFT_DETAIL_END_AS_WRITTEN
