// A Complex whose parts are packs.
#pragma once

#include "each_lane.hpp"

namespace weft {

/// A complex number for each of N items. Numbers, packs and plain Complex values mix with it.
template <class T, int N>
class Complex<Pack<T, N>> : public detail::packs::Base {
  static_assert(std::is_floating_point_v<T>, "The parts of a weft::Complex must be float or double.");
  using Part = Pack<T, N>;

 public:
  using value_type = Part;

  WEFT_INLINE Complex() : real_(0), imag_(0) {}
  template <class Real>
    requires detail::packs::Combinable<Part, Real>
  WEFT_INLINE Complex(Real real) : real_(real), imag_(0) {}
  WEFT_INLINE Complex(const Part& real, const Part& imag) : real_(real), imag_(imag) {}
  template <class U>
  WEFT_INLINE explicit(sizeof(detail::packs::Lane<U>) > sizeof(T)) Complex(const Complex<U>& z)
      : real_(z.real()), imag_(z.imag()) {}

  Complex(const Complex&) = default;
  Complex& operator=(const Complex&) & = default;
  ~Complex() = default;

  WEFT_INLINE Part real() const { return real_; }
  WEFT_INLINE Part imag() const { return imag_; }
  WEFT_INLINE void real(const Part& value) { real_ = value; }
  WEFT_INLINE void imag(const Part& value) { imag_ = value; }

 private:
  Part real_, imag_;
};

namespace detail::packs {

template <class T>
concept ComplexValue = Value<T> && is_complex<ItemOf<T>>;

template <class A, class B>
concept ComplexOperands =
    AnyPacked<A, B> && (ComplexValue<A> || ComplexValue<B>) && !is_vec<ItemOf<A>> && !is_vec<ItemOf<B>>;

// As with a plain Complex, a real operand takes the type of the complex one's parts, and of two complex ones
// the wider decides.
template <class A, class B>
using PartBeside = typename ItemOf<std::conditional_t<ComplexValue<A>, A, B>>::value_type;
template <class A, class B>
using ComplexPart = Pack<std::common_type_t<PartBeside<A, B>, PartBeside<B, A>>, width_among<A, B>>;

template <class Part, class T>
WEFT_INLINE auto complex_operand(const T& value) {
  return static_cast<std::conditional_t<ComplexValue<T>, Complex<Part>, Part>>(value);
}

#define WEFT_DETAIL_COMPLEX(op, if_both, if_first, if_second)                    \
  template <class A, class B>                                                    \
    requires ComplexOperands<A, B>                                               \
  WEFT_INLINE Complex<ComplexPart<A, B>> operator op(A first, B second) {        \
    const auto a = complex_operand<ComplexPart<A, B>>(first);                    \
    const auto b = complex_operand<ComplexPart<A, B>>(second);                   \
    if constexpr (!ComplexValue<B>) {                                            \
      return Complex<ComplexPart<A, B>> if_first;                                \
    } else if constexpr (!ComplexValue<A>) {                                     \
      return Complex<ComplexPart<A, B>> if_second;                               \
    } else {                                                                     \
      return Complex<ComplexPart<A, B>> if_both;                                 \
    }                                                                            \
  }                                                                              \
  template <class T, int N, class B>                                             \
    requires ComplexOperands<Complex<Pack<T, N>>, B>                             \
  WEFT_INLINE Complex<Pack<T, N>>& operator op##=(Complex<Pack<T, N>>& a, B b) { \
    return a = a op complex_operand<Pack<T, N>>(b);                              \
  }

template <class A, class B>
WEFT_INLINE auto complex_quotient(const A& a, const B& b) {
  return each_lane([](const auto& x, const auto& y) WEFT_DETAIL_PART { return x / y; }, a, b);
}

WEFT_DETAIL_COMPLEX(+, (a.real() + b.real(), a.imag() + b.imag()), (a.real() + b, a.imag()),
                    (a + b.real(), b.imag()))
WEFT_DETAIL_COMPLEX(-, (a.real() - b.real(), a.imag() - b.imag()), (a.real() - b, a.imag()),
                    (a - b.real(), -b.imag()))
WEFT_DETAIL_COMPLEX(*, (a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()),
                    (a.real() * b, a.imag() * b), (a * b.real(), a* b.imag()))
WEFT_DETAIL_COMPLEX(/, (complex_quotient(a, b)), (a.real() / b, a.imag() / b), (complex_quotient(a, b)))
#undef WEFT_DETAIL_COMPLEX

template <class T, int N>
WEFT_INLINE Complex<Pack<T, N>> operator+(const Complex<Pack<T, N>>& z) {
  return z;
}
template <class T, int N>
WEFT_INLINE Complex<Pack<T, N>> operator-(const Complex<Pack<T, N>>& z) {
  return {-z.real(), -z.imag()};
}

template <class A, class B>
  requires ComplexOperands<A, B>
WEFT_INLINE auto operator==(A first, B second) {
  const Complex<ComplexPart<A, B>> a(first), b(second);
  return a.real() == b.real() && a.imag() == b.imag();
}
template <class A, class B>
  requires ComplexOperands<A, B>
WEFT_INLINE auto operator!=(A a, B b) {
  return !(a == b);
}

}  // namespace detail::packs
}  // namespace weft
