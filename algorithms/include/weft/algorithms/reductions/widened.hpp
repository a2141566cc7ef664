// The types in which integers are summed and averaged, alone or in a Vec.
#pragma once

#include <concepts>
#include <weft/core/values/vec.hpp>

namespace weft::detail::expressions {

// A Vec of W that was computed from Vecs of T. As a 64-bit sum does with an int, it converts back to those,
// and so does what is computed from it.
template <class W, class T, int N>
struct Widened : Vec<W, N> {
  using Narrow = Vec<T, N>;
  using Base = Vec<W, N>;

  Widened() = default;
  WEFT_INLINE constexpr Widened(const Base& wide) : Base(wide) {}
  WEFT_INLINE constexpr explicit Widened(const Narrow& narrow) : Base(elements_as<Base>(narrow)) {}
  WEFT_INLINE constexpr operator Narrow() const { return elements_as<Narrow>(*this); }

  template <class Result>
  using Kept = std::conditional_t<std::is_same_v<Result, Base>, Widened, Result>;

#define WEFT_MIXED_OPERATOR(op)                                                                   \
  template <class Other>                                                                          \
    requires Arithmetic<Other> || std::is_base_of_v<Base, Other> || std::is_same_v<Other, Narrow> \
  friend WEFT_INLINE constexpr auto operator op(const Widened& a, const Other& b) {               \
    const Base& wide = a;                                                                         \
    if constexpr (std::is_base_of_v<Base, Other>) {                                               \
      return Widened(wide op static_cast<const Base&>(b));                                        \
    } else {                                                                                      \
      return Kept<decltype(wide op b)>(wide op b);                                                \
    }                                                                                             \
  }                                                                                               \
  template <std::same_as<Narrow> Other>                                                           \
  friend WEFT_INLINE constexpr Widened operator op(const Other& a, const Widened& b) {            \
    return a op static_cast<const Base&>(b);                                                      \
  }
  WEFT_MIXED_OPERATOR(+)
  WEFT_MIXED_OPERATOR(-)
  WEFT_MIXED_OPERATOR(*)
  WEFT_MIXED_OPERATOR(/)
#undef WEFT_MIXED_OPERATOR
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
