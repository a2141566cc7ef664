// The orders that sorts and searches use.
#pragma once

#include <weft/core/values/operators.hpp>

namespace weft::detail {

// A float as a double, also where the processor takes subnormal operands for zero.
template <class Real, class T>
WEFT_INLINE Real exactly(const T& x) {
  if constexpr (std::is_same_v<T, float> && std::is_same_v<Real, double>) {
    const int bits = magnitude_bits(x);
    if (bits < 1 << 23) return (__builtin_bit_cast(int, x) < 0 ? -bits : bits) * 0x1p-149;
  }
  return static_cast<Real>(x);
}

// An integer that rises, or falls, with a float's value, and is greatest for a NaN. The zeros are equal.
template <bool Falls, class T>
WEFT_INLINE auto rank_of(const T& x) {
  const auto size = magnitude_bits(x);
  const bool negative = __builtin_bit_cast(decltype(size), x) < 0;
  return size > infinity_bits<T> ? infinity_bits<T> + 1 : negative != Falls ? -size : size;
}

template <class Before, class A, class B>
concept ComparesReals = (std::is_same_v<Before, Less> || std::is_same_v<Before, Greater>) &&
                        Arithmetic<A, B> && FloatOrDouble<std::common_type_t<A, B>>;

// A comparator that, where it leaves NaN unordered, puts it last. So even a plain `<` is a strict weak order.
template <class Before>
struct NanLast {
  Before before;

  template <class A, class B>
  WEFT_INLINE bool operator()(const A& a, const B& b) const {
    if constexpr (ComparesReals<Before, A, B>) {
      // By bits, which no floating-point mode or flag changes.
      using Real = std::common_type_t<A, B>;
      constexpr bool falls = std::is_same_v<Before, Greater>;
      return rank_of<falls>(exactly<Real>(a)) < rank_of<falls>(exactly<Real>(b));
    } else {
      if constexpr (Arithmetic<A, B> && std::is_floating_point_v<B>) {
        if (__builtin_expect(weft::isnan(b), 0) && !weft::isnan(a)) return !before(b, a);
      }
      return before(a, b);
    }
  }
};

// The bits of a float or double as an integer that rises from -inf through -0 and +0 to +inf and then NaN.
template <class Bits>
WEFT_INLINE constexpr Bits total_order(Bits bits) {
  constexpr int last = 8 * sizeof(Bits) - 1;
  constexpr Bits negative_nans = (Bits{1} << (last == 31 ? 23 : 52)) - 1;
  return (bits ^ ((Bits{0} - (bits >> last)) | (Bits{1} << last))) - negative_nans;
}

// The order of a plain `sort` of floats. No two bit patterns tie, so every method of sorting agrees.
struct TotalOrder {
  template <class T>
  WEFT_INLINE bool operator()(T a, T b) const {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    return total_order(__builtin_bit_cast(Bits, a)) < total_order(__builtin_bit_cast(Bits, b));
  }
};

}  // namespace weft::detail
