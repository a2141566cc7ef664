// A complex number for kernels. Its functions are in math/complex_functions.hpp.
#pragma once

#include <iosfwd>
#include <type_traits>

#include <weft/core/macros.hpp>
#include "math.hpp"

namespace weft {

template <class T>
class Complex;

namespace detail {

template <class C>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<Complex<T>> = true;

/// std::complex, recognised by its members so that <complex> need not be included.
template <class C>
concept ForeignComplex = !is_complex<C> && std::is_floating_point_v<typename C::value_type> &&
                         requires(C c, typename C::value_type part) {
                           c.real(c.imag());
                           C(part, part);
                         };

}  // namespace detail

/// std::complex's interface and layout, usable in kernels. It converts to and from std::complex on the
/// host, implicitly unless precision is lost. A scalar of any arithmetic type converts to T.
template <class T>
class Complex {
  static_assert(std::is_floating_point_v<T>, "The parts of a weft::Complex must be float or double.");

 public:
  using value_type = T;

  WEFT_INLINE constexpr Complex(T real = 0, T imag = 0) : real_(real), imag_(imag) {}

  template <class U>
  WEFT_INLINE constexpr explicit(sizeof(U) > sizeof(T)) Complex(const Complex<U>& z)
      : real_(static_cast<T>(z.real())), imag_(static_cast<T>(z.imag())) {}

  template <detail::ForeignComplex C>
  constexpr explicit(sizeof(C) > 2 * sizeof(T)) Complex(const C& z)
      : real_(static_cast<T>(z.real())), imag_(static_cast<T>(z.imag())) {}

  template <detail::ForeignComplex C>
    requires std::is_same_v<typename C::value_type, T>
  constexpr operator C() const {
    return C(real_, imag_);
  }

  WEFT_INLINE constexpr T real() const { return real_; }
  WEFT_INLINE constexpr T imag() const { return imag_; }
  WEFT_INLINE constexpr void real(T value) { real_ = value; }
  WEFT_INLINE constexpr void imag(T value) { imag_ = value; }

  template <class U>
  WEFT_INLINE constexpr Complex& operator+=(const U& other) {
    return set(*this + operand(other));
  }
  template <class U>
  WEFT_INLINE constexpr Complex& operator-=(const U& other) {
    return set(*this - operand(other));
  }
  template <class U>
  WEFT_INLINE constexpr Complex& operator*=(const U& other) {
    return set(*this * operand(other));
  }
  template <class U>
  WEFT_INLINE constexpr Complex& operator/=(const U& other) {
    return set(*this / operand(other));
  }

  friend WEFT_INLINE constexpr Complex operator+(const Complex& z) { return z; }
  friend WEFT_INLINE constexpr Complex operator-(const Complex& z) { return {-z.real_, -z.imag_}; }
  friend WEFT_INLINE constexpr bool operator==(const Complex& a, const Complex& b) {
    return a.real_ == b.real_ && a.imag_ == b.imag_;
  }

  friend WEFT_INLINE constexpr Complex operator+(const Complex& a, const Complex& b) {
    return {a.real_ + b.real_, a.imag_ + b.imag_};
  }
  friend WEFT_INLINE constexpr Complex operator-(const Complex& a, const Complex& b) {
    return {a.real_ - b.real_, a.imag_ - b.imag_};
  }
  /// The four-product formula: an infinite operand may give NaN parts.
  friend WEFT_INLINE constexpr Complex operator*(const Complex& a, const Complex& b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  /// Overflows only where the quotient does. Dividing by zero gives infinite or NaN parts, as for reals.
  friend WEFT_INLINE constexpr Complex operator/(const Complex& a, const Complex& b) {
    // Smith's method, with selects for its branches. Operands near either end of the range are scaled first.
    const T a_scale = safe_scale(a), b_scale = safe_scale(b);
    const bool turned = magnitude(b.real_) < magnitude(b.imag_);
    const T large = (turned ? b.imag_ : b.real_) * b_scale, small = (turned ? -b.real_ : b.imag_) * b_scale;
    const T x = (turned ? a.imag_ : a.real_) * a_scale, y = (turned ? -a.real_ : a.imag_) * a_scale;
    const T ratio = small / (large == 0 ? T(1) : large);
    const T divisor = large + small * ratio, back = b_scale / a_scale;
    return {(x + y * ratio) / divisor * back, (y - x * ratio) / divisor * back};
  }

  template <detail::Arithmetic S>
  friend WEFT_INLINE constexpr Complex operator+(const Complex& z, S s) {
    return {z.real_ + static_cast<T>(s), z.imag_};
  }
  template <detail::Arithmetic S>
  friend WEFT_INLINE constexpr Complex operator+(S s, const Complex& z) {
    return z + s;
  }
  template <detail::Arithmetic S>
  friend WEFT_INLINE constexpr Complex operator-(const Complex& z, S s) {
    return {z.real_ - static_cast<T>(s), z.imag_};
  }
  template <detail::Arithmetic S>
  friend WEFT_INLINE constexpr Complex operator-(S s, const Complex& z) {
    return {static_cast<T>(s) - z.real_, -z.imag_};
  }
  template <detail::Arithmetic S>
  friend WEFT_INLINE constexpr Complex operator*(const Complex& z, S s) {
    return {z.real_ * static_cast<T>(s), z.imag_ * static_cast<T>(s)};
  }
  template <detail::Arithmetic S>
  friend WEFT_INLINE constexpr Complex operator*(S s, const Complex& z) {
    return z * s;
  }
  template <detail::Arithmetic S>
  friend WEFT_INLINE constexpr Complex operator/(const Complex& z, S s) {
    return {z.real_ / static_cast<T>(s), z.imag_ / static_cast<T>(s)};
  }
  template <detail::Arithmetic S>
  friend WEFT_INLINE constexpr Complex operator/(S s, const Complex& z) {
    return Complex(static_cast<T>(s)) / z;
  }

 private:
  template <class U>
  WEFT_INLINE static constexpr auto operand(const U& value) {
    return static_cast<std::conditional_t<detail::Arithmetic<U>, T, Complex>>(value);
  }

  // Part by part: g++ does not vectorise a loop that copies a whole struct.
  WEFT_INLINE constexpr Complex& set(const Complex& z) {
    real_ = z.real_;
    imag_ = z.imag_;
    return *this;
  }

  WEFT_INLINE static constexpr T magnitude(T x) { return x < -x ? -x : x; }

  WEFT_INLINE static constexpr T safe_scale(const Complex& z) {
    constexpr T edge = T(sizeof(T) == 4 ? 0x1p100 : 0x1p960), step = T(sizeof(T) == 4 ? 0x1p30 : 0x1p60);
    const T size = magnitude(z.real_) + magnitude(z.imag_);
    return (size > edge ? 1 / step : T(1)) * (size < 1 / edge ? step : T(1));
  }

  T real_, imag_;
};

template <detail::ForeignComplex C>
WEFT_DETAIL_GUIDE Complex(const C&) -> Complex<typename C::value_type>;

/// Prints `(real,imag)`, as std::complex does. The stream's width applies to each part.
template <class Char, class Traits, class T>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const Complex<T>& z) {
  const auto width = out.width(0);
  out << '(';
  out.width(width);
  out << z.real() << ',';
  out.width(width);
  return out << z.imag() << ')';
}

/// Reads `real`, `(real)` or `(real,imag)`. Anything else fails the stream and leaves z as it was.
template <class Char, class Traits, class T>
std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, Complex<T>& z) {
  T real = 0, imag = 0;
  Char mark{};
  if (!(in >> mark)) return in;
  if (mark != in.widen('(')) {
    in.putback(mark) >> real;
  } else {
    if (in >> real >> mark && mark == in.widen(',')) in >> imag >> mark;
    if (mark != in.widen(')')) in.setstate(in.failbit);
  }
  if (in) z = {real, imag};
  return in;
}

}  // namespace weft

#include "math/complex_functions.hpp"
