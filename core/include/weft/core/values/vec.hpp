// A short vector of fixed length, for states, positions and colours.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <type_traits>
#include <utility>

#include <weft/core/index.hpp>
#include <weft/core/macros.hpp>
#include "math.hpp"
#include "pack/traits.hpp"

namespace weft {

#ifdef WEFT_DETAIL_CHECKS_VEC
namespace detail {
// The checked back end reports the index, and gives a stand-in for the element.
void* vec_stand_in(Index index, Index size, std::size_t element_size);
}  // namespace detail
#endif

/// N values of T with no padding. An aggregate: `Vec<float, 3>{1, 2, 3}`, and `Vec<float, 3>{}` is zero.
/// Arithmetic works element by element. A scalar on either side converts to T and meets every element.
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

namespace detail {

template <class S, class T>
concept ScalarFor = Arithmetic<S> || std::is_same_v<S, T> || (PackLike<S> && AnyPacked<T>);

}  // namespace detail

// Results are built element by element: g++ does not vectorise a loop that copies a whole struct.
#define WEFT_VEC_OPERATOR(op)                                                           \
  template <class T, int N>                                                             \
  WEFT_INLINE constexpr Vec<T, N> operator op(const Vec<T, N>& a, const Vec<T, N>& b) { \
    Vec<T, N> result{};                                                                 \
    WEFT_UNROLL                                                                         \
    for (int i = 0; i < N; ++i) result[i] = static_cast<T>(a[i] op b[i]);               \
    return result;                                                                      \
  }                                                                                     \
  template <class T, int N, detail::ScalarFor<T> S>                                     \
  WEFT_INLINE constexpr Vec<T, N> operator op(const Vec<T, N>& a, S b) {                \
    Vec<T, N> result{};                                                                 \
    WEFT_UNROLL                                                                         \
    for (int i = 0; i < N; ++i) result[i] = static_cast<T>(a[i] op static_cast<T>(b));  \
    return result;                                                                      \
  }                                                                                     \
  template <class T, int N, detail::ScalarFor<T> S>                                     \
  WEFT_INLINE constexpr Vec<T, N> operator op(S a, const Vec<T, N>& b) {                \
    Vec<T, N> result{};                                                                 \
    WEFT_UNROLL                                                                         \
    for (int i = 0; i < N; ++i) result[i] = static_cast<T>(static_cast<T>(a) op b[i]);  \
    return result;                                                                      \
  }                                                                                     \
  template <class T, int N>                                                             \
  WEFT_INLINE constexpr Vec<T, N>& operator op##=(Vec<T, N>& a, const Vec<T, N>& b) {   \
    WEFT_UNROLL                                                                         \
    for (int i = 0; i < N; ++i) a[i] = static_cast<T>(a[i] op b[i]);                    \
    return a;                                                                           \
  }                                                                                     \
  template <class T, int N, detail::ScalarFor<T> S>                                     \
  WEFT_INLINE constexpr Vec<T, N>& operator op##=(Vec<T, N>& a, S b) {                  \
    WEFT_UNROLL                                                                         \
    for (int i = 0; i < N; ++i) a[i] = static_cast<T>(a[i] op static_cast<T>(b));       \
    return a;                                                                           \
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
  Vec<T, N> result{};
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) result[i] = static_cast<T>(-a[i]);
  return result;
}

/// True if all elements are equal.
template <class T, int N>
  requires(!detail::AnyPacked<T>)
WEFT_INLINE constexpr bool operator==(const Vec<T, N>& a, const Vec<T, N>& b) {
  bool equal = true;
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) equal &= a[i] == b[i];
  return equal;
}

/// The sum of the products, first element first. Complex elements are not conjugated.
template <class T, int N>
WEFT_INLINE constexpr T dot(const Vec<T, N>& a, const Vec<T, N>& b) {
  T sum = static_cast<T>(a[0] * b[0]);
  WEFT_UNROLL
  for (int i = 1; i < N; ++i) sum = static_cast<T>(sum + a[i] * b[i]);
  return sum;
}

/// The Euclidean length, as the root of the sum of squares. Integers give a double.
template <detail::Arithmetic T, int N>
WEFT_INLINE detail::Promoted<T> norm(const Vec<T, N>& a) {
  Vec<detail::Promoted<T>, N> real{};
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) real[i] = static_cast<detail::Promoted<T>>(a[i]);
  return weft::sqrt(weft::dot(real, real));
}

template <class T>
WEFT_INLINE constexpr Vec<T, 3> cross(const Vec<T, 3>& a, const Vec<T, 3>& b) {
  return {static_cast<T>(a[1] * b[2] - a[2] * b[1]), static_cast<T>(a[2] * b[0] - a[0] * b[2]),
          static_cast<T>(a[0] * b[1] - a[1] * b[0])};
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

template <class T, int N>
struct std::tuple_size<weft::Vec<T, N>> : std::integral_constant<std::size_t, static_cast<std::size_t>(N)> {};

template <std::size_t I, class T, int N>
struct std::tuple_element<I, weft::Vec<T, N>> {
  using type = T;
};
