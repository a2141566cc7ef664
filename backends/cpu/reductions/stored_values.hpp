// The values of a `reduce`'s items, between their kernel and their combination.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <weft/core/contract/reduce_tree.hpp>
#include <weft/core/values/vec.hpp>

#include "../loops/walk.hpp"

namespace weft::detail::cpu {

template <class T>
inline constexpr bool is_split = std::is_class_v<T> && (alignof(T) == 4 || alignof(T) == 8) &&
                                 sizeof(T) > alignof(T) && sizeof(T) <= 16 * alignof(T);

// How many values a stored leaf takes up. Columns must not all lie in one set of the cache.
template <class T>
inline constexpr Index leaf_room = leaf_size + (is_split<T> ? 16 : 0);

// Values side by side.
template <class T>
class WholeValues {
 public:
  explicit WholeValues(const ValueSink& results) : values_(static_cast<T*>(results.data)) {}

  [[gnu::always_inline]] T get(Index place) const { return values_[place]; }
  template <class Value>
  [[gnu::always_inline]] void set(Index place, const Value& value) const {
    values_[place] = static_cast<T>(value);
  }

 private:
  T* __restrict values_;
};

template <class T>
using WordOf = std::conditional_t<alignof(T) == 4, std::uint32_t, std::uint64_t>;

// These are taken apart member by member. Cast as a whole, one that a kernel loads or chooses stays in
// memory.
template <class T>
inline constexpr bool is_vec_of_words = false;
template <class T, int N>
inline constexpr bool is_vec_of_words<Vec<T, N>> = std::is_same_v<T, float> || std::is_same_v<T, double>;

// Values that have several members, with a column of `Room` places for each word. Loops over them then need
// no shuffles.
template <class T, Index Room, class = std::make_index_sequence<sizeof(T) / sizeof(WordOf<T>)>>
class SplitValues;

template <class T, Index Room, std::size_t... K>
class SplitValues<T, Room, std::index_sequence<K...>> {
  using Word = WordOf<T>;
  using Member = std::conditional_t<alignof(T) == 4, float, double>;

 public:
  explicit SplitValues(const ValueSink& results) : words_(static_cast<Word*>(results.data)) {}

  [[gnu::always_inline]] T get(Index place) const {
    if constexpr (is_vec_of_words<T>) {
      return T{__builtin_bit_cast(Member, words_[Index{K} * Room + place])...};
    } else {
      return __builtin_bit_cast(T, SplitWords{{words_[Index{K} * Room + place]...}});
    }
  }
  template <class Value>
  [[gnu::always_inline]] void set(Index place, const Value& value) const {
    if constexpr (is_vec_of_words<T> && std::is_same_v<Value, T>) {
      ((words_[Index{K} * Room + place] = __builtin_bit_cast(Word, value.elements[K])), ...);
    } else {
      const auto split = __builtin_bit_cast(SplitWords, static_cast<T>(value));
      ((words_[Index{K} * Room + place] = split.word[K]), ...);
    }
  }

  // A value as if it had been stored: no multiply that made it fuses with an add that takes it. The compiler
  // must not know that `zero` is zero.
  [[gnu::always_inline]] static T rounded(const T& value, Word zero) {
    if constexpr (is_vec_of_words<T>) {
      return T{__builtin_bit_cast(Member, __builtin_bit_cast(Word, value.elements[K]) ^ zero)...};
    } else {
      const auto split = __builtin_bit_cast(SplitWords, value);
      return __builtin_bit_cast(T, SplitWords{{(split.word[K] ^ zero)...}});
    }
  }

 private:
  struct SplitWords {
    Word word[sizeof...(K)];
  };
  Word* __restrict words_;
};

template <class T>
using StoredValues = std::conditional_t<is_split<T>, SplitValues<T, leaf_room<T>>, WholeValues<T>>;

}  // namespace weft::detail::cpu
