// A short vector of fixed length, for states, positions and colours.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <type_traits>
#include <utility>

#include <weft/core/index.hpp>
#include <weft/core/macros.hpp>
#include "vec_elements.hpp"

namespace weft {

#ifdef WEFT_DETAIL_CHECKS_VEC
namespace detail {
// The checked back end reports the index, and gives a stand-in for the element.
void* vec_stand_in(Index index, Index size, std::size_t element_size);
}  // namespace detail
#endif

/// N values of T with no padding. An aggregate: `Vec<float, 3>{1, 2, 3}`, and `Vec<float, 3>{}` is zero.
/// Arithmetic works element by element. A scalar on either side meets every element. Beside floats it
/// converts to T. Integers compute in the common type, and keep T unless the scalar is floating. Two Vecs
/// give their common type.
template <class T, int N>
struct Vec {
  static_assert(N > 0, "A weft::Vec needs at least one element.");
  using value_type = T;

  T elements[static_cast<std::size_t>(N)];

  WEFT_INLINE static constexpr int size() { return N; }
#ifdef WEFT_DETAIL_CHECKS_VEC
  WEFT_INLINE constexpr T& operator[](Index i) { return const_cast<T&>(std::as_const(*this)[i]); }
  WEFT_INLINE constexpr const T& operator[](Index i) const {
    return i >= 0 && i < N ? elements[i] : *static_cast<const T*>(detail::vec_stand_in(i, N, sizeof(T)));
  }
#else
  WEFT_INLINE constexpr T& operator[](Index i) { return elements[i]; }
  WEFT_INLINE constexpr const T& operator[](Index i) const { return elements[i]; }
#endif
  WEFT_INLINE constexpr T* data() { return elements; }
  WEFT_INLINE constexpr const T* data() const { return elements; }
  WEFT_INLINE constexpr T* begin() { return elements; }
  WEFT_INLINE constexpr const T* begin() const { return elements; }
  WEFT_INLINE constexpr T* end() { return elements + N; }
  WEFT_INLINE constexpr const T* end() const { return elements + N; }

  /// Element by element. It is implicit from floats to integers, so that `v = v * 0.5` does what it does
  /// for one integer.
  template <detail::Mixable<T> U>
    requires(detail::AnyPacked<U> || !detail::AnyPacked<T>)
  WEFT_INLINE constexpr explicit(!detail::OfFloats<T> || !detail::OfIntegers<U>) operator Vec<U, N>() const {
    return detail::elements_as<Vec<U, N>>(*this);
  }

  /// For structured bindings.
  template <std::size_t I>
  WEFT_INLINE constexpr T& get() & {
    return elements[I];
  }
  template <std::size_t I>
  WEFT_INLINE constexpr const T& get() const& {
    return elements[I];
  }
  template <std::size_t I>
  WEFT_INLINE constexpr T&& get() && {
    return static_cast<T&&>(elements[I]);
  }
};

template <class T, class... Rest>
WEFT_DETAIL_GUIDE Vec(T, Rest...) -> Vec<T, 1 + static_cast<int>(sizeof...(Rest))>;

// Results are built element by element: g++ does not vectorise a loop that copies a whole struct.
#define WEFT_VEC_OF(Element, ...)                                            \
  Vec<Element, N> result{};                                                  \
  WEFT_UNROLL                                                                \
  for (int i = 0; i < N; ++i) result[i] = static_cast<Element>(__VA_ARGS__); \
  return result
#define WEFT_VEC_OPERATOR(op)                                                                                \
  template <class T, int N>                                                                                  \
  WEFT_INLINE constexpr Vec<T, N> operator op(const Vec<T, N>& a, const Vec<T, N>& b) {                      \
    WEFT_VEC_OF(T, a[i] op b[i]);                                                                            \
  }                                                                                                          \
  template <class A, detail::Mixable<A> B, int N, class T = detail::CommonElement<A, B>>                     \
  WEFT_INLINE constexpr Vec<T, N> operator op(const Vec<A, N>& a, const Vec<B, N>& b) {                      \
    WEFT_VEC_OF(T, static_cast<T>(a[i]) op static_cast<T>(b[i]));                                            \
  }                                                                                                          \
  template <class T, int N, detail::ScalarFor<T> S, class As = detail::WithScalar<T, S>>                     \
  WEFT_INLINE constexpr Vec<typename As::Result, N> operator op(const Vec<T, N>& a, S b) {                   \
    WEFT_VEC_OF(typename As::Result,                                                                         \
                static_cast<typename As::Element>(a[i]) op static_cast<typename As::Scalar>(b));             \
  }                                                                                                          \
  template <class T, int N, detail::ScalarFor<T> S, class As = detail::WithScalar<T, S>>                     \
  WEFT_INLINE constexpr Vec<typename As::Result, N> operator op(S a, const Vec<T, N>& b) {                   \
    WEFT_VEC_OF(typename As::Result,                                                                         \
                static_cast<typename As::Scalar>(a) op static_cast<typename As::Element>(b[i]));             \
  }                                                                                                          \
  template <class T, int N>                                                                                  \
  WEFT_INLINE constexpr Vec<T, N>& operator op##=(Vec<T, N>& a, const Vec<T, N>& b) {                        \
    WEFT_UNROLL                                                                                              \
    for (int i = 0; i < N; ++i) a[i] = static_cast<T>(a[i] op b[i]);                                         \
    return a;                                                                                                \
  }                                                                                                          \
  template <class A, detail::Mixable<A> B, int N, class T = detail::CommonElement<A, B>>                     \
  WEFT_INLINE constexpr Vec<A, N>& operator op##=(Vec<A, N>& a, const Vec<B, N>& b) {                        \
    WEFT_UNROLL                                                                                              \
    for (int i = 0; i < N; ++i) a[i] = static_cast<A>(static_cast<T>(a[i]) op static_cast<T>(b[i]));         \
    return a;                                                                                                \
  }                                                                                                          \
  template <class T, int N, detail::ScalarFor<T> S, class As = detail::WithScalar<T, S>>                     \
  WEFT_INLINE constexpr Vec<T, N>& operator op##=(Vec<T, N>& a, S b) {                                       \
    WEFT_UNROLL                                                                                              \
    for (int i = 0; i < N; ++i)                                                                              \
      a[i] = static_cast<T>(static_cast<typename As::Element>(a[i]) op static_cast<typename As::Scalar>(b)); \
    return a;                                                                                                \
  }
WEFT_VEC_OPERATOR(+)
WEFT_VEC_OPERATOR(-)
WEFT_VEC_OPERATOR(*)
WEFT_VEC_OPERATOR(/)
#undef WEFT_VEC_OPERATOR

template <class T, int N>
WEFT_INLINE constexpr Vec<T, N> operator+(const Vec<T, N>& a) {
  return a;
}

template <class T, int N>
WEFT_INLINE constexpr Vec<T, N> operator-(const Vec<T, N>& a) {
  WEFT_VEC_OF(T, -a[i]);
}
#undef WEFT_VEC_OF

/// True if all elements are equal.
template <class T, int N>
  requires(!detail::AnyPacked<T>)
WEFT_INLINE constexpr bool operator==(const Vec<T, N>& a, const Vec<T, N>& b) {
  bool equal = true;
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) equal &= a[i] == b[i];
  return equal;
}

template <class A, detail::Mixable<A> B, int N, class Both = Vec<detail::CommonElement<A, B>, N>>
  requires(!detail::AnyPacked<A, B>)
WEFT_INLINE constexpr bool operator==(const Vec<A, N>& a, const Vec<B, N>& b) {
  return detail::elements_as<Both>(a) == detail::elements_as<Both>(b);
}

/// The sum of the products, first element first. Short integers give an int, as their product does. Complex
/// elements are not conjugated.
template <class T, int N>
WEFT_INLINE constexpr auto dot(const Vec<T, N>& a, const Vec<T, N>& b) {
  using Sum = std::conditional_t<detail::OfIntegers<T>, decltype(a[0] * b[0]), T>;
  Sum sum = static_cast<Sum>(a[0] * b[0]);
  WEFT_UNROLL
  for (int i = 1; i < N; ++i) sum = static_cast<Sum>(sum + a[i] * b[i]);
  return sum;
}

template <class A, detail::Mixable<A> B, int N, class Both = Vec<detail::CommonElement<A, B>, N>>
WEFT_INLINE constexpr auto dot(const Vec<A, N>& a, const Vec<B, N>& b) {
  return weft::dot(detail::elements_as<Both>(a), detail::elements_as<Both>(b));
}

/// The Euclidean length, which overflows only where the result does. Integers give a double.
template <detail::Arithmetic T, int N>
WEFT_INLINE detail::Promoted<T> norm(const Vec<T, N>& a) {
  using Real = detail::Promoted<T>;
  Vec<Real, N> real{};
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) real[i] = static_cast<Real>(a[i]);
  Real square = weft::dot(real, real), back = 1;
  if constexpr (std::is_floating_point_v<T>) {
    constexpr Real step = detail::SquareLimits<Real>::step;
    const bool is_large = square > detail::SquareLimits<Real>::most;
    if (is_large | (square < detail::SquareLimits<Real>::least)) [[unlikely]] {
      real *= is_large ? 1 / step : step;
      back = is_large ? step : 1 / step;
      square = weft::dot(real, real);
    }
  }
  return weft::sqrt(square) * back;
}

template <class T>
WEFT_INLINE constexpr Vec<T, 3> cross(const Vec<T, 3>& a, const Vec<T, 3>& b) {
  return {static_cast<T>(a[1] * b[2] - a[2] * b[1]), static_cast<T>(a[2] * b[0] - a[0] * b[2]),
          static_cast<T>(a[0] * b[1] - a[1] * b[0])};
}

template <class A, detail::Mixable<A> B, class Both = Vec<detail::CommonElement<A, B>, 3>>
WEFT_INLINE constexpr Both cross(const Vec<A, 3>& a, const Vec<B, 3>& b) {
  return weft::cross(detail::elements_as<Both>(a), detail::elements_as<Both>(b));
}

/// Prints `(1, 2, 3)`. The stream's width applies to each element.
template <class Char, class Traits, class T, int N>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const Vec<T, N>& a) {
  const auto width = out.width(0);
  for (int i = 0; i < N; ++i) {
    out << (i == 0 ? "(" : ", ");
    out.width(width);
    if constexpr (std::is_integral_v<T>) {
      out << +a[i];  // a byte prints as a number
    } else {
      out << a[i];
    }
  }
  return out << ')';
}

}  // namespace weft

template <class A, weft::detail::Mixable<A> B, int N>
struct std::common_type<weft::Vec<A, N>, weft::Vec<B, N>> {
  using type = weft::Vec<weft::detail::CommonElement<A, B>, N>;
};

template <class T, int N>
struct std::tuple_size<weft::Vec<T, N>> : std::integral_constant<std::size_t, static_cast<std::size_t>(N)> {};

template <std::size_t I, class T, int N>
struct std::tuple_element<I, weft::Vec<T, N>> {
  using type = T;
};
