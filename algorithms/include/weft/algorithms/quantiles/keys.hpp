// What the versions of a quantile's selection share. They see numbers as keys: unsigned integers in the same
// order.
#pragma once

#include <weft/core/values/math.hpp>

namespace weft::detail::quantiles {

using Key = std::uint64_t;

template <class T>
struct Keys {
  static constexpr int bits = 8 * sizeof(T);
  static constexpr Key sign = Key{1} << (bits - 1), last = sign | (sign - 1);
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  // Every NaN has the last key.
  WEFT_INLINE static Key of(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      const Key word = __builtin_bit_cast(Word, value);
      const Key flipped = word ^ (sign | (last & (Key{0} - (word >> (bits - 1)))));
      return (word & ~sign) > static_cast<Key>(infinity_bits<T>) ? last : flipped;
    } else {
      return static_cast<Key>(value) +
             (std::is_signed_v<T> ? sign : 0);  // NOLINT(bugprone-signed-char-misuse)
    }
  }

  WEFT_INLINE static T value(Key key) {
    if constexpr (std::is_floating_point_v<T>) {
      return __builtin_bit_cast(T, static_cast<Word>(key ^ (key >= sign ? sign : last)));
    } else {
      return static_cast<T>(key - (std::is_signed_v<T> ? sign : 0));
    }
  }
};

// Of one line: the key that a sort would put at the wanted place, the one after it if there is one, and the
// last.
struct Picked {
  Key wanted, next, greatest;
};

}  // namespace weft::detail::quantiles
