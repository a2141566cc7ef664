// sin, cos and tan on the CPU. Inline, every argument, however large, takes the same path.
#pragma once

#include "bits.hpp"
#include "turn_table.hpp"

WEFT_DETAIL_BEGIN_AS_WRITTEN
namespace weft::detail::cpu_math {

/// An angle as a count of quarter turns (right in its last two bits), and the sine and cosine of the rest.
template <class T>
struct Angle {
  Bits<T> quarters;
  T sine, cosine;
};

/// An angle as a count of half turns (right in its last bit) and a rest of at most about half of one.
struct HalfTurns {
  std::uint32_t count;
  double rest;
};

/// x >= limit, for x >= 0. As integers, or clang compares a widened float as a float and then widens the
/// mask.
WEFT_CPU_INLINE bool reaches(double x, double limit) {
  return static_cast<std::int64_t>(to_bits(x)) >= static_cast<std::int64_t>(to_bits(limit));
}

/// Splits x >= 0 by multiplying it with 106 bits of 1 / pi. A float from 2^e up is a multiple of 2^(e - 23),
/// so multiples of 2^(24 - e) in the factor add only whole turns. Each of the three upper ranges drops those,
/// which keeps the product below 2^50.
WEFT_CPU_INLINE HalfTurns split_half_turns(float x) {
  const double wide = x;
  const bool second = reaches(wide, 0x1p50), third = reaches(wide, 0x1p77), fourth = reaches(wide, 0x1p102);
  const double high = select(third, select(fourth, -0x1.505c1596447e5p-82, 0x1.4a7f09d5f47d5p-55),
                             select(second, -0x1.1b1bbead603d9p-29, 0x1.45f306dc9c883p-2));
  const double low = select(third, select(fourth, 0x1.b14acc9e21c82p-136, -0x1.6447e493ad4cep-110),
                            select(second, 0x1.5f47d4d377037p-83, -0x1.6b01ec5417056p-56));
  const double shifted = fma(wide, high, shifter<double>);
  return {static_cast<std::uint32_t>(to_bits(shifted)),
          fma(wide, low, fma(wide, high, subtract(shifter<double>, shifted)))};
}

/// The angle that is r beyond some quarter turns, for |r| up to about pi / 4.
WEFT_CPU_INLINE Angle<float> angle_at(std::uint32_t quarters, float r) {
  // (sin r - r) / r^3 and (cos r - 1 + r^2 / 2) / r^4, in z = r^2 on [0, 0.63].
  const float z = r * r;
  const float odd = polynomial(z, -0.166666538f, 0.00833210908f, -0.000195083703f);
  return {quarters, fma(r * z, odd, r),
          polynomial(z, 1.0f, -0.5f, 0.0416666456f, -0.00138873013f, 2.44306648e-05f)};
}

WEFT_CPU_INLINE Angle<double> angle_at(std::uint64_t quarters, double r, double r_low = 0) {
  const double z = r * r;
  const double odd = polynomial(z, -0.16666666666666627, 0.008333333333321116, -0.00019841269828747575,
                                2.755731331649385e-06, -2.505069818108593e-08, 1.5893258609351891e-10);
  const double even = polynomial(z, -0.5, 0.04166666666666659, -0.001388888888887214, 2.4801587288235308e-05,
                                 -2.755731398867444e-07, 2.0875673312699215e-09, -1.1357032721750638e-11);
  return {quarters, r + fma(r * z, odd, r_low), 1 + fma(z, even, -r * r_low)};
}

/// sin r for |r| up to about pi / 2. One polynomial is a third faster than choosing between two.
WEFT_CPU_INLINE float sine_in_half_turn(float r) {
  // (sin r - r) / r^3 in z = r^2 on [0, 2.70].
  const float z = r * r;
  return fma(r * z, polynomial(z, -0.166666567f, 0.00833298918f, -0.000198037567f, 2.59260196e-06f), r);
}

WEFT_CPU_INLINE Angle<float> split_angle(float x) {
  constexpr double half_shifter = shifter<double> / 2;
  const HalfTurns halves = split_half_turns(x);
  const double shifted = add(halves.rest, half_shifter);
  const auto r =
      static_cast<float>(subtract(halves.rest, subtract(shifted, half_shifter)) * (2 * half_pi<double>.high));
  return angle_at(2 * halves.count + static_cast<std::uint32_t>(to_bits(shifted)), r);
}

/// Splits x >= 0 by multiplying it with 212 bits of 1 / (2 pi). Each fused step is exact whenever the next
/// one cancels it, so the rest keeps its precision even where x is within 2^-61 of a multiple of pi / 2.
WEFT_CPU_INLINE Angle<double> split_angle(double x) {
  const std::uint64_t top = to_bits(x) >> 57;
  const std::uint64_t row = top & 31 & (0 - (top >> 5));
  const double scaled = from_bits<double>(to_bits(x) - (row << 57));
  const double c0 = turn_table[row][0], c1 = turn_table[row][1];
  const double c2 = turn_table[row][2], c3 = turn_table[row][3];

  constexpr double quarter_shifter = shifter<double> / 4;
  const double first = fma(scaled, c0, -rint(scaled * c0));
  const double shifted = add(fma(scaled, c1, first), quarter_shifter);
  const double second = fma(scaled, c1, subtract(first, subtract(shifted, quarter_shifter)));
  const double product = times(scaled, c2);
  const double third = add(second, product);
  const double third_low =
      add(add(subtract(second, third), product), fma(scaled, c3, fma(scaled, c2, -product)));
  const double turns = add(third, third_low);
  const double turns_low = add(subtract(third, turns), third_low);

  constexpr double two_pi = 4 * half_pi<double>.high, two_pi_low = 4 * half_pi<double>.low;
  const double r = times(turns, two_pi);
  const double r_low = fma(turns_low, two_pi, fma(turns, two_pi_low, fma(turns, two_pi, -r)));

  const Angle<double> angle = angle_at(to_bits(shifted), r, r_low);
  // An infinity's exponent was scaled away above; x - x brings its NaN back.
  const double tiny_or_nan = x + (x - x);
  const bool ordinary = (x >= 0x1p-30) & (x < infinity<double>);
  return {angle.quarters, select(ordinary, angle.sine, tiny_or_nan), angle.cosine + (x - x)};
}

/// The sine of the angle `ahead` quarter turns further on.
template <class T>
WEFT_CPU_INLINE T sine_of(Angle<T> angle, Bits<T> ahead) {
  const Bits<T> quarters = angle.quarters + ahead;
  const Bits<T> odd = 0 - (quarters & 1);
  const Bits<T> value = (to_bits(angle.cosine) & odd) | (to_bits(angle.sine) & ~odd);
  return from_bits<T>(value ^ ((quarters >> 1) << sign_position<T>));
}

WEFT_CPU_INLINE float sin_of_any(float x) {
  const HalfTurns halves = split_half_turns(abs(x));
  const auto r = static_cast<float>(halves.rest * (2 * half_pi<double>.high));
  return flip_sign(sine_in_half_turn(r), sign_of(x) ^ (halves.count << 31));
}

WEFT_CPU_INLINE double sin_of_any(double x) { return flip_sign(sine_of(split_angle(abs(x)), 0), sign_of(x)); }

template <class T>
WEFT_CPU_INLINE T cos_of_any(T x) {
  return sine_of(split_angle(abs(x)), 1);
}

// Most of that work is for huge arguments, and a loop that the compiler vectorises cannot branch around it.
// But g++ can call a function that takes a whole vector, and that can; see
// backends/cpu/loops/vector_sine.cpp.
#if defined(__x86_64__) && defined(__AVX2__) && !defined(__clang__) && !defined(WEFT_DEFINES_VECTOR_SINE) && \
    !defined(WEFT_DETAIL_PLAIN_HOST)
extern "C" {
__attribute__((simd("notinbranch"), const)) float weft_sin_float(float x) noexcept;
__attribute__((simd("notinbranch"), const)) float weft_cos_float(float x) noexcept;
__attribute__((simd("notinbranch"), const)) double weft_sin_double(double x) noexcept;
__attribute__((simd("notinbranch"), const)) double weft_cos_double(double x) noexcept;
}
WEFT_CPU_INLINE float sin(float x) { return weft_sin_float(x); }
WEFT_CPU_INLINE float cos(float x) { return weft_cos_float(x); }
WEFT_CPU_INLINE double sin(double x) { return weft_sin_double(x); }
WEFT_CPU_INLINE double cos(double x) { return weft_cos_double(x); }
#else
template <class T>
WEFT_CPU_INLINE T sin(T x) {
  return sin_of_any(x);
}
template <class T>
WEFT_CPU_INLINE T cos(T x) {
  return cos_of_any(x);
}
#endif

template <class T>
WEFT_CPU_INLINE T tan(T x) {
  const Angle<T> angle = split_angle(abs(x));
  return flip_sign(sine_of(angle, 0) / sine_of(angle, 1), sign_of(x));
}

}  // namespace weft::detail::cpu_math
WEFT_DETAIL_END_AS_WRITTEN
