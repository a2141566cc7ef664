// The values of a `reduce`'s items, between their kernel and their combination.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "walk.hpp"

namespace weft::detail::cpu {

// Values side by side.
template <class T>
class WholeValues {
 public:
  explicit WholeValues(const Results& results) : values_(static_cast<T*>(results.data)) {}

  [[gnu::always_inline]] T get(Index place) const { return values_[place]; }
  template <class Value>
  [[gnu::always_inline]] void set(Index place, const Value& value) const {
    values_[place] = static_cast<T>(value);
  }

 private:
  T* __restrict values_;
};

// Values that have several members, with a column for each word. Loops over them then need no shuffles.
template <class T, class Word, class = std::make_index_sequence<sizeof(T) / sizeof(Word)>>
class SplitValues;

template <class T, class Word, std::size_t... K>
class SplitValues<T, Word, std::index_sequence<K...>> {
 public:
  explicit SplitValues(const Results& results)
      : words_(static_cast<Word*>(results.data)), capacity_(results.capacity) {}

  [[gnu::always_inline]] T get(Index place) const {
    return __builtin_bit_cast(T, Words{{words_[Index{K} * capacity_ + place]...}});
  }
  template <class Value>
  [[gnu::always_inline]] void set(Index place, const Value& value) const {
    const auto split = __builtin_bit_cast(Words, static_cast<T>(value));
    ((words_[Index{K} * capacity_ + place] = split.word[K]), ...);
  }

 private:
  struct Words {
    Word word[sizeof...(K)];
  };
  Word* __restrict words_;
  Index capacity_;
};

template <class T>
inline constexpr bool is_split = std::is_class_v<T> && (alignof(T) == 4 || alignof(T) == 8) &&
                                 sizeof(T) > alignof(T) && sizeof(T) <= 16 * alignof(T);

template <class T>
using StoredValues =
    std::conditional_t<is_split<T>,
                       SplitValues<T, std::conditional_t<alignof(T) == 4, std::uint32_t, std::uint64_t>>,
                       WholeValues<T>>;

}  // namespace weft::detail::cpu
