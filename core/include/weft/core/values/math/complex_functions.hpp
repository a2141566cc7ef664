// The functions of <complex> for weft::Complex, with the same branch cuts: the sign of a zero picks the side.
// complex.hpp includes this file after the class.
#pragma once

#include <concepts>

#include "../complex.hpp"

namespace weft {

template <class T>
WEFT_INLINE constexpr T real(const Complex<T>& z) {
  return z.real();
}

template <class T>
WEFT_INLINE constexpr T imag(const Complex<T>& z) {
  return z.imag();
}

/// The modulus, with no overflow on the way.
template <std::floating_point T>
WEFT_INLINE T abs(const Complex<T>& z) {
  return weft::hypot(z.real(), z.imag());
}

template <std::floating_point T>
WEFT_INLINE T arg(const Complex<T>& z) {
  return weft::atan2(z.imag(), z.real());
}

/// The *squared* modulus, as in <complex>.
template <class T>
WEFT_INLINE constexpr T norm(const Complex<T>& z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

template <class T>
WEFT_INLINE constexpr Complex<T> conj(const Complex<T>& z) {
  return {z.real(), -z.imag()};
}

template <std::floating_point T>
WEFT_INLINE Complex<T> proj(const Complex<T>& z) {
  if (weft::isinf(z.real()) || weft::isinf(z.imag())) return {T(HUGE_VAL), weft::copysign(T(0), z.imag())};
  return z;
}

template <class T, class U = T>
  requires detail::Arithmetic<T, U>
WEFT_INLINE auto polar(T modulus, U angle = 0) {
  using R = detail::Promoted<T, U>;
  const R r = static_cast<R>(modulus), a = static_cast<R>(angle);
  return Complex<R>(r * weft::cos(a), r * weft::sin(a));
}

namespace detail {

template <class T>
WEFT_INLINE constexpr Complex<T> times_i(const Complex<T>& z) {
  return {-z.imag(), z.real()};
}

template <class T>
WEFT_INLINE constexpr Complex<T> over_i(const Complex<T>& z) {
  return {z.imag(), -z.real()};
}

/// size * factor, where a zero factor stays zero though the size has overflowed.
template <class T>
WEFT_INLINE T keep_zero(T size, T factor) {
  return (factor == 0 ? weft::copysign(T(1), size) : size) * factor;
}

/// sinh x and cosh x, each as a product with `gain`, since a part of them can be finite where they are not.
template <class T>
struct Hyperbolics {
  T sinh, cosh, gain;

  WEFT_INLINE explicit Hyperbolics(T x) {
    // Out there, cosh x is 2 cosh^2 (x / 2).
    const bool far = weft::fabs(x) > T(sizeof(T) == 4 ? 88 : 709);
    const T part = far ? x / 2 : x;
    sinh = weft::sinh(part);
    cosh = weft::cosh(part);
    gain = 2 * (far ? cosh : T(0.5));
  }
};

/// Beyond this size, 1 is lost beside a number's square.
template <class T>
inline constexpr T dwarfs_one = T(0x1p40);

}  // namespace detail

template <std::floating_point T>
WEFT_INLINE Complex<T> exp(const Complex<T>& z) {
  // In two factors, since a part can be finite where the modulus is not.
  const T root = weft::exp(z.real() / 2);
  return {root * weft::cos(z.imag()) * root,
          detail::keep_zero(root, detail::keep_zero(root, weft::sin(z.imag())))};
}

template <std::floating_point T>
WEFT_INLINE Complex<T> log(const Complex<T>& z) {
  const T x = weft::fabs(z.real()), y = weft::fabs(z.imag());
  const T large = x < y ? y : x, small = x < y ? x : y;
  // Near the unit circle log1p keeps the digits; elsewhere the ratio avoids overflow.
  const bool near = (large > T(0.5)) & (large < 2);
  const T ratio = large == small ? T(1) : small / large;
  const T a = large < 2 ? large : T(2), b = small < 2 ? small : T(2);
  const T excess = near ? weft::fma(b, b, (a - 1) * (a + 1)) : ratio * ratio;
  return {weft::log(near ? T(1) : large) + weft::log1p(excess) / 2, weft::arg(z)};
}

template <std::floating_point T>
WEFT_INLINE Complex<T> log10(const Complex<T>& z) {
  return weft::log(z) * T(0.43429448190325182765);
}

template <std::floating_point T>
WEFT_INLINE Complex<T> sqrt(const Complex<T>& z) {
  const T x = weft::fabs(z.real()), y = weft::fabs(z.imag());
  const bool large = x / 2 + y / 2 > T(0.5);  // scaled away from overflow, or from the subnormals
  const T in = large ? T(0.25) : T(0x1p60), out = large ? T(2) : T(0x1p-30);
  const T root = weft::sqrt((x * in + weft::hypot(x * in, y * in)) / 2) * out;
  const T major = weft::isinf(y) ? y : root;
  const T minor = weft::isinf(y) || y == 0 ? y : y / (2 * root + T(root == 0));
  const bool left = z.real() < 0;
  return {left ? minor : major, weft::copysign(left ? major : minor, z.imag())};
}

/// Any number to the power zero is 1, and zero to a power with a positive real part is 0.
template <std::floating_point T, std::floating_point U>
WEFT_INLINE auto pow(const Complex<T>& z, const Complex<U>& exponent) {
  using C = Complex<detail::Promoted<T, U>>;
  const bool is_one = exponent == Complex<U>(), is_zero = z == Complex<T>() && exponent.real() > 0;
  const C power = weft::exp(C(exponent) * weft::log(is_one || is_zero ? C(1) : C(z)));
  return is_one ? C(1) : is_zero ? C() : power;
}

/// An integer exponent multiplies, so that small powers of whole numbers are exact.
template <std::floating_point T, detail::Arithmetic S>
WEFT_INLINE Complex<T> pow(const Complex<T>& z, S exponent) {
  if constexpr (std::is_integral_v<S>) {
    Complex<T> power(1), square = z;
    if constexpr (std::is_signed_v<S>) {
      if (exponent < 0) square = 1 / z;
    }
    for (auto left = +exponent; left != 0; left /= 2) {
      if (left % 2 != 0) power *= square;
      if (left / 2 != 0) square *= square;
    }
    return power;
  } else {
    return weft::pow(z, Complex<T>(static_cast<T>(exponent)));
  }
}

template <std::floating_point T, detail::Arithmetic S>
WEFT_INLINE Complex<T> pow(S base, const Complex<T>& exponent) {
  return weft::pow(Complex<T>(static_cast<T>(base)), exponent);
}

template <std::floating_point T>
WEFT_INLINE Complex<T> sinh(const Complex<T>& z) {
  const detail::Hyperbolics<T> x(z.real());
  return {x.sinh * weft::cos(z.imag()) * x.gain,
          detail::keep_zero(x.gain, detail::keep_zero(x.cosh, weft::sin(z.imag())))};
}

template <std::floating_point T>
WEFT_INLINE Complex<T> cosh(const Complex<T>& z) {
  const detail::Hyperbolics<T> x(z.real());
  return {x.cosh * weft::cos(z.imag()) * x.gain,
          detail::keep_zero(x.gain, detail::keep_zero(x.sinh, weft::sin(z.imag())))};
}

template <std::floating_point T>
WEFT_INLINE Complex<T> tanh(const Complex<T>& z) {
  // The real part has long since reached 1 at the limit, and the squares below are still finite.
  constexpr T limit = sizeof(T) == 4 ? 44 : 354;
  const T x = weft::clamp(z.real(), -limit, limit);
  const T sinh_x = weft::sinh(x), cos_y = weft::cos(z.imag());
  const T divisor = sinh_x * sinh_x + cos_y * cos_y;
  const bool far = weft::fabs(z.real()) > limit;
  return {far ? weft::copysign(T(1), x) : sinh_x * weft::cosh(x) / divisor,
          (far ? T(0) : cos_y) * weft::sin(z.imag()) / divisor};
}

template <std::floating_point T>
WEFT_INLINE Complex<T> sin(const Complex<T>& z) {
  return detail::over_i(weft::sinh(detail::times_i(z)));
}

template <std::floating_point T>
WEFT_INLINE Complex<T> cos(const Complex<T>& z) {
  return weft::cosh(detail::times_i(z));
}

template <std::floating_point T>
WEFT_INLINE Complex<T> tan(const Complex<T>& z) {
  return detail::over_i(weft::tanh(detail::times_i(z)));
}

// The inverse functions work from sqrt(1 - z) and sqrt(1 + z), which keeps the digits near the branch points.

template <std::floating_point T>
WEFT_FUNCTION Complex<T> asin(const Complex<T>& z) {
  const Complex<T> a = weft::sqrt(1 - z), b = weft::sqrt(1 + z);
  return {weft::atan2(z.real(), a.real() * b.real() - a.imag() * b.imag()),
          weft::asinh(a.real() * b.imag() - a.imag() * b.real())};
}

template <std::floating_point T>
WEFT_FUNCTION Complex<T> acos(const Complex<T>& z) {
  const Complex<T> a = weft::sqrt(1 - z), b = weft::sqrt(1 + z);
  return {2 * weft::atan2(a.real(), b.real()), weft::asinh(b.real() * a.imag() - b.imag() * a.real())};
}

template <std::floating_point T>
WEFT_FUNCTION Complex<T> asinh(const Complex<T>& z) {
  return detail::over_i(weft::asin(detail::times_i(z)));
}

template <std::floating_point T>
WEFT_FUNCTION Complex<T> acosh(const Complex<T>& z) {
  const Complex<T> angle = weft::acos(z);
  return {weft::fabs(angle.imag()), weft::copysign(angle.real(), z.imag())};
}

template <std::floating_point T>
WEFT_FUNCTION Complex<T> atanh(const Complex<T>& z) {
  const T x = weft::fabs(z.real()), y = z.imag();
  const T distance = weft::hypot(1 - x, y);
  // The real part is log(|1 + z| / |1 - z|) / 2. Next to the pole, the square of that ratio would overflow.
  const T real = distance < 1 / detail::dwarfs_one<T> ? (weft::log(1 + x) - weft::log(distance)) / 2
                                                      : weft::log1p(4 * (x / distance) / distance) / 4;
  const T imag = distance > detail::dwarfs_one<T> ? weft::atan2(weft::copysign(T(0), y), T(-1))
                                                  : weft::atan2(2 * y, (1 - x) * (1 + x) - y * y);
  return {weft::copysign(real, z.real()), imag / 2};
}

template <std::floating_point T>
WEFT_FUNCTION Complex<T> atan(const Complex<T>& z) {
  return detail::over_i(weft::atanh(detail::times_i(z)));
}

}  // namespace weft
