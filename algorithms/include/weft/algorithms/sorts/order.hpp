// The orders that sorts and searches use.
#pragma once

#include <weft/core/values/operators.hpp>

namespace weft::detail {

// A comparator that, where it leaves NaN unordered, puts it last. So even a plain `<` is a strict weak order.
template <class Before>
struct NanLast {
  Before before;

  template <class A, class B>
  WEFT_INLINE bool operator()(const A& a, const B& b) const {
    if constexpr (Arithmetic<A, B> && std::is_floating_point_v<B>) {
      if (__builtin_expect(b != b, 0) && a == a) return !before(b, a);
    }
    return before(a, b);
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
