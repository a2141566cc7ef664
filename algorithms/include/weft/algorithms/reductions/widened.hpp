// The types in which integers are summed and averaged, alone or in a Vec.
#pragma once

#include <concepts>
#include <weft/core/values/vec.hpp>

namespace weft::detail::expressions {

// Each component cast to another type.
template <class To, class From, int N>
WEFT_INLINE constexpr Vec<To, N> components_as(const Vec<From, N>& from) {
  Vec<To, N> result{};
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) result[i] = static_cast<To>(from[i]);
  return result;
}

// A Vec of W that was computed from Vecs of T. As a 64-bit sum does with an int, it converts back to those
// and mixes with them.
template <class W, class T, int N>
struct Widened : Vec<W, N> {
  using Narrow = Vec<T, N>;
  using Base = Vec<W, N>;

  Widened() = default;
  WEFT_INLINE constexpr Widened(const Base& wide) : Base(wide) {}
  WEFT_INLINE constexpr explicit Widened(const Narrow& narrow) : Base(components_as<W>(narrow)) {}
  WEFT_INLINE constexpr operator Narrow() const { return components_as<T>(*this); }

#define WEFT_MIXED_OPERATOR(op)                                                          \
  friend WEFT_INLINE constexpr Widened operator op(const Widened& a, const Widened& b) { \
    return static_cast<const Base&>(a) op static_cast<const Base&>(b);                   \
  }                                                                                      \
  friend WEFT_INLINE constexpr Widened operator op(const Widened& a, const Narrow& b) {  \
    return a op Widened(b);                                                              \
  }                                                                                      \
  friend WEFT_INLINE constexpr Widened operator op(const Narrow& a, const Widened& b) {  \
    return Widened(a) op b;                                                              \
  }                                                                                      \
  template <Arithmetic S>                                                                \
  friend WEFT_INLINE constexpr Widened operator op(const Widened& a, S b) {              \
    return static_cast<const Base&>(a) op b;                                             \
  }                                                                                      \
  friend WEFT_INLINE constexpr Narrow& operator op##=(Narrow & a, const Widened & b) { return a = a op b; }
  WEFT_MIXED_OPERATOR(+)
  WEFT_MIXED_OPERATOR(-)
  WEFT_MIXED_OPERATOR(*)
  WEFT_MIXED_OPERATOR(/)
#undef WEFT_MIXED_OPERATOR

  friend WEFT_INLINE constexpr bool operator==(const Widened& a, const Widened& b) {
    return static_cast<const Base&>(a) == static_cast<const Base&>(b);
  }
  friend WEFT_INLINE constexpr bool operator==(const Widened& a, const Narrow& b) { return a == Widened(b); }
};

template <class T>
struct Widths {
  // Integers widen to 64 bits; a bool counts as a signed 0 or 1.
  using Sum = std::conditional_t<
      std::is_integral_v<T>,
      std::conditional_t<std::is_signed_v<T> || std::is_same_v<T, bool>, Index, std::uint64_t>, T>;
  using Mean = std::conditional_t<std::is_integral_v<T>, double, T>;
  using Stored = T;
};
template <std::integral T, int N>
struct Widths<Vec<T, N>> {
  using Sum = std::conditional_t<sizeof(T) == 8, Vec<T, N>, Widened<typename Widths<T>::Sum, T, N>>;
  using Mean = Widened<double, T, N>;
  using Stored = Vec<T, N>;
};
template <class W, class T, int N>
struct Widths<Widened<W, T, N>> {
  using Sum = Widened<W, T, N>;
  using Mean = Sum;
  using Stored = Vec<W, N>;
};

template <class T>
using Wide = typename Widths<T>::Sum;
template <class T>
using Fractional = typename Widths<T>::Mean;
// The elements of a new array of results.
template <class Result>
using StoredAs = typename Widths<Result>::Stored;

}  // namespace weft::detail::expressions

template <class W, class T, int N>
struct std::tuple_size<weft::detail::expressions::Widened<W, T, N>> : std::tuple_size<weft::Vec<W, N>> {};

template <std::size_t Number, class W, class T, int N>
struct std::tuple_element<Number, weft::detail::expressions::Widened<W, T, N>> {
  using type = W;
};
