// Which bin of a histogram a value falls in.
#pragma once

#include <weft/algorithms/expressions/operands.hpp>
#include <weft/algorithms/random/distributions.hpp>

namespace weft::detail::expressions {

__extension__ using Signed128 = __int128;

// Integers between integer ends are binned exactly, by the cheapest of the first three rules that can.
enum class BinRule : std::uint8_t { shift, narrow, wide, multiply, divide };

struct Bins {
  // These throw for a count or ends that make no sense. `least` and `most` are the limits of the values'
  // type.
  Bins(const View& array, Index bins, Signed128 from, Signed128 to, Signed128 least, Signed128 most);
  Bins(const View& array, Index bins, double from, double to);

  BinRule rule;
  std::uint32_t count;
  // For integers: the first and last values that count, the low end and the range, all modulo 2^64.
  std::uint64_t first = 0, last = 0, origin = 0, range = 0;
  int shift = 0;
  bool ends_fit = false;  // so that no value outside them wraps around into a bin
  double low = 0, high = 0, scale = 0;

  // `count` for a value that is outside every bin.
  template <BinRule Rule, class T>
  WEFT_INLINE std::uint32_t of(T value) const {
    if constexpr (Rule == BinRule::multiply || Rule == BinRule::divide) {
      const auto x = static_cast<double>(value);
      const bool inside = (x >= low) & (x < high) & !(finite_math_only && weft::isnan(x));
      // A huge outlier would overflow below.
      const double distance = x - low, capped = distance < high - low ? distance : high - low;
      const double offset = capped > 0 ? capped : 0;
      double place = Rule == BinRule::multiply ? offset * scale : offset * count / (high - low);
      if constexpr (Rule == BinRule::divide && may_use_reciprocals) {
        const double next = weft::floor(place) + 1;  // a value on that edge may have come out just below it
        place = next * (high - low) <= offset * count ? next : place;
      }
      const double top = count - 1;  // rounding can carry a value just below `high` past it
      const std::uint32_t bin = whole(inside ? (place < top ? place : top) : count);
      return infinity_is_undefined && bin > count ? count : bin;
    } else {
      const bool inside = (value >= static_cast<T>(first)) & (value <= static_cast<T>(last));
      using Offset =
          std::conditional_t<sizeof(T) <= 4 && Rule == BinRule::shift, std::uint32_t, std::uint64_t>;
      const Offset offset = static_cast<Offset>(value) - static_cast<Offset>(origin);
      if constexpr (Rule == BinRule::shift) {
        return inside ? static_cast<std::uint32_t>(offset >> shift) : count;
      } else if constexpr (Rule == BinRule::narrow) {
        // The half keeps the quotient further from any integer than rounding can move it.
        const double distance =
            sizeof(T) <= 4 ? static_cast<double>(value) - low : static_cast<double>(offset);
        return whole(inside ? (distance * count + 0.5) * scale : count);
      } else {
        if (!inside) return count;
        const std::uint32_t guess = whole(static_cast<double>(offset) * count * scale);
        const Unsigned128 scaled = Unsigned128{offset} * count, edge = Unsigned128{range} * guess;
        return scaled < edge ? guess - 1 : scaled - edge >= range ? guess + 1 : guess;
      }
    }
  }

  // Calls `use` with the rule as a std::integral_constant.
  WEFT_CALLS_ANY_CODE
  template <bool Exact, class Use>
  WEFT_INLINE auto with_rule(const Use& use) const {
    if constexpr (Exact) {
      if (rule == BinRule::shift) return use(std::integral_constant<BinRule, BinRule::shift>{});
      if (rule == BinRule::narrow) return use(std::integral_constant<BinRule, BinRule::narrow>{});
      return use(std::integral_constant<BinRule, BinRule::wide>{});
    } else {
      if (rule == BinRule::multiply) return use(std::integral_constant<BinRule, BinRule::multiply>{});
      return use(std::integral_constant<BinRule, BinRule::divide>{});
    }
  }

 private:
  WEFT_INLINE static std::uint32_t whole(double place) {
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(place));
  }
};

}  // namespace weft::detail::expressions
