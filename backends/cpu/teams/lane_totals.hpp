// A value for each lane, laid out so that the compiler can keep them in vectors.
#pragma once

#include <weft/core/launch/groups/tile.hpp>
#include <weft/core/values/vec.hpp>

#include "../loops/vector_hints.hpp"
#include "../reductions/stored_values.hpp"

namespace weft::detail::cpu {

// The words that a value is held in, each in a vector of its own.
template <class T>
struct LaneWord : std::conditional<!is_split<T>, T, WordOf<T>> {};
template <class T, int N>
  requires is_split<Vec<T, N>> && std::is_arithmetic_v<T>
struct LaneWord<Vec<T, N>> : std::type_identity<T> {};

// The running totals of a team's `reduce`, one for each lane. Their number depends on the type alone, and so
// does the order of combination.
template <class T, class Word = typename LaneWord<T>::type,
          class = std::make_index_sequence<sizeof(T) / sizeof(Word)>>
class LaneTotals;

template <class T, class Word, std::size_t... K>
class LaneTotals<T, Word, std::index_sequence<K...>> {
 public:
  static constexpr int lanes = sizeof(Word) <= 4 ? 16 : 8;

  [[gnu::always_inline]] T get(int lane) const {
    if constexpr (std::is_same_v<T, Word>) {
      return words_[lane];
    } else if constexpr (std::is_floating_point_v<Word>) {
      return T{words_[int{K} * lanes + lane]...};
    } else {
      return __builtin_bit_cast(T, Words{{words_[int{K} * lanes + lane]...}});
    }
  }
  [[gnu::always_inline]] void set(int lane, const T& value) {
    if constexpr (std::is_same_v<T, Word>) {
      words_[lane] = value;
    } else if constexpr (std::is_floating_point_v<Word>) {
      ((words_[int{K} * lanes + lane] = value.elements[K]), ...);
    } else {
      const auto split = __builtin_bit_cast(Words, value);
      ((words_[int{K} * lanes + lane] = split.word[K]), ...);
    }
  }

  // Each of the first `Half` takes in the one so much further on.
  template <int Half, class Op>
  WEFT_IN_LOOP void halve(Op& op) {
    WEFT_UNROLL_AS_VECTORS
    for (int lane = 0; lane < Half; ++lane) set(lane, static_cast<T>(op(get(lane), get(lane + Half))));
  }

  template <int Half, class Op>
  WEFT_IN_LOOP T fold(Op& op) {
    halve<Half>(op);
    if constexpr (Half == 1) {
      return get(0);
    } else {
      return fold<Half / 2>(op);
    }
  }

 private:
  struct Words {
    Word word[sizeof...(K)];
  };
  alignas(64) alignas(Word) Storage<Word, int{sizeof...(K)} * lanes> words_;
};

}  // namespace weft::detail::cpu
