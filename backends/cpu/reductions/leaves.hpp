// The tree of <weft/core/contract/reduce_tree.hpp>, with a leaf's 32 lanes in vector registers.
#pragma once

#include <weft/core/contract/reduce_tree.hpp>
#include <weft/core/launch/groups/tile.hpp>
#include <weft/core/values/operators.hpp>
#include <weft/core/values/results.hpp>

#include "../loops/escape.hpp"
#include "stored_values.hpp"

namespace weft::detail::cpu {

// Where a row starts. Clang is kept from working that out: it would make an OR of a later sum and then
// gather, or test at run time that the sum does not wrap, and then hold the lanes in memory.
template <class Counter>
[[gnu::always_inline]] inline Counter row_start(Counter first) {
#ifdef __clang__
  asm("" : "+r"(first));
#endif
  return first;
}

// Combines the lanes with the 32 values from value(first) on, or starts them with two such rows. One alone
// could become a `memcpy`, whose narrow stores stall the wide loads after it.
template <bool Starts, class T, class Op, class Value, class Counter>
WEFT_IN_LOOP void take_row(T* __restrict lanes, Op& op, const Value& value, Counter first) {
  const Counter row = row_start(first), next = Starts ? row_start(first + row_lanes) : 0;
  const auto take = [&](int lane) WEFT_LAMBDA_IN_LOOP {
    if constexpr (Starts) {
      const T top = value(row + lane);
      lanes[lane] = static_cast<T>(op(top, value(next + lane)));
    } else {
      lanes[lane] = static_cast<T>(op(lanes[lane], value(row + lane)));
    }
  };
  Escape escape;
  WEFT_ACROSS_LANES(row_lanes)
  for (int lane = 0; lane < row_lanes; ++lane) escape.call(take, lane);
  escape.pass_on();
}

// `fold_row` of a whole row, in vectors for as long as its halves fill one.
template <int Half = row_lanes / 2, class T, class Op>
[[gnu::always_inline]] inline T fold_lanes(T* __restrict lanes, Op& op) {
  if constexpr (Half < 8) {
    return fold_row<Half>(lanes, 2 * Half, op);
  } else {
    WEFT_AS_VECTORS(Half)
    for (int lane = 0; lane < Half; ++lane) lanes[lane] = static_cast<T>(op(lanes[lane], lanes[lane + Half]));
    return fold_lanes<Half / 2>(lanes, op);
  }
}

// The first `rows` rows of a leaf, at least two, whose values are those from value(first) on.
template <class T, class Op, class Value, class Counter>
WEFT_IN_LOOP void take_rows(T* __restrict lanes, Op& op, const Value& value, Counter first, int rows) {
  take_row<true>(lanes, op, value, first);
  WEFT_AROUND_LANES
  for (int row = 2 * row_lanes; row < rows * row_lanes; row += row_lanes) {
    WEFT_ONE_ROW_A_STEP;
    take_row<false>(lanes, op, value, first + row);
  }
}

// An operator that only wraps one of weft's names it as `weft_operator`.
template <class Op, class Known>
concept ActsAs =
    std::is_same_v<std::remove_cv_t<Op>, Known> || std::is_same_v<typename Op::weft_operator, Known>;

// Whether lanes can start from a value that changes no other. `take_rows` holds the kernel three times, which
// g++ is slow to compile.
template <class T, class Op>
concept StartsNeutral =
    flattens_deeply && ((ActsAs<Op, Plus> && (FloatOrDouble<T> || std::is_integral_v<T>)) ||
                        (ActsAs<Op, Min> && FloatOrDouble<T> && !infinity_is_undefined));

// `take_rows` of a whole leaf, which holds the kernel once.
template <class T, class Op, class Value, class Counter>
WEFT_IN_LOOP void take_rows_from_neutral(T* __restrict lanes, Op& op, const Value& value, Counter first) {
  T neutral = 0;
  if constexpr (FloatOrDouble<T>) neutral = ActsAs<Op, Min> ? cpu_math::infinity<T> : -T{0};
  WEFT_ACROSS_LANES(row_lanes)
  for (int lane = 0; lane < row_lanes; ++lane) lanes[lane] = neutral;
  WEFT_AROUND_LANES
  for (int row = 0; row < leaf_rows; ++row) {
    WEFT_ONE_ROW_A_STEP;
    take_row<false>(lanes, op, value, first + row * row_lanes);
  }
}

// The sign must not move into the arithmetic that made the value, which a rounding mode would notice. After
// a flip of the bit, g++ would choose between integers, and not use the instruction for a minimum.
template <class T>
[[gnu::always_inline]] inline T negated(T value) {
#if !defined(__clang__) && !defined(WEFT_GPU_COMPILER) && __GNUC__ >= 12
  return -__builtin_assoc_barrier(value);
#else
  using Bits = cpu_math::Bits<T>;
  return __builtin_bit_cast(T, __builtin_bit_cast(Bits, value) ^ ~(~Bits{0} >> 1));
#endif
}

// A whole leaf, whose values are those from value(first) on.
template <class T, class Op, class Value, class Counter>
WEFT_IN_LOOP T fold_whole_leaf(Op& op, const Value& value, Counter first) {
  if constexpr (FloatOrDouble<T> && ActsAs<Op, Max>) {
    // The same bits, as a minimum takes half the instructions.
    Min least;
    const auto opposite = [&](Counter at) WEFT_LAMBDA_IN_LOOP { return negated<T>(value(at)); };
    return negated(fold_whole_leaf<T>(least, opposite, first));
  } else {
    Storage<T, row_lanes> lanes;
    if constexpr (StartsNeutral<T, Op>) {
      take_rows_from_neutral(lanes.data(), op, value, first);
    } else {
      take_rows(lanes.data(), op, value, first, leaf_rows);
    }
    return fold_lanes(lanes.data(), op);
  }
}

template <class T>
inline constexpr int words_in_vector = WEFT_DETAIL_VECTOR_BYTES / sizeof(WordOf<T>);

// Not a loop, around which g++ would leave an operator that chooses scalar.
template <int Count, class T, class Values, class Op>
WEFT_IN_LOOP T down_column(const T above, const Values& values, int place, Op& op) {
  const T next = values.get(place);
  if constexpr (Count == 1) {
    return static_cast<T>(op(above, next));
  } else {
    return down_column<Count - 1, T>(static_cast<T>(op(above, next)), values, place + row_lanes, op);
  }
}

// Combines each of the first `Lanes` stored values with `Count` more, from `first` on and a row apart.
template <int Lanes, int Count, class T, class Values, class Op>
WEFT_IN_LOOP void gather_stored(const Values& values, int first, Op& op) {
  const auto gather = [&](int lane) WEFT_LAMBDA_IN_LOOP {
    values.set(lane, down_column<Count, T>(values.get(lane), values, first + lane, op));
  };
  Escape escape;
  WEFT_ACROSS_VECTORS(Lanes < words_in_vector<T> ? Lanes : words_in_vector<T>, 1)
  for (int lane = 0; lane < Lanes; ++lane) escape.call(gather, lane);
  escape.pass_on();
}

// `fold_row` of a whole row of stored values.
template <class T, int Half = row_lanes / 2, class Values, class Op>
WEFT_IN_LOOP T fold_stored_row(const Values& values, Op& op) {
  if constexpr (Half == 2) {
    const T first = values.get(0), second = values.get(1), third = values.get(2), fourth = values.get(3);
    const auto even = static_cast<T>(op(first, third)), odd = static_cast<T>(op(second, fourth));
    return static_cast<T>(op(even, odd));
  } else {
    gather_stored<Half, 1, T>(values, Half, op);
    return fold_stored_row<T, Half / 2>(values, op);
  }
}

// How many lanes of a leaf go down its rows together, so that their members stay in registers. g++
// stores them after every row all the same, and is faster with whole rows.
template <class T>
constexpr int lanes_in_registers() {
  std::size_t lanes = row_lanes;
#ifdef __clang__
  constexpr std::size_t bytes = WEFT_DETAIL_VECTOR_BYTES, room = (bytes == 64 ? 24 : 12) * bytes;
  while (lanes * sizeof(T) > room && lanes * sizeof(WordOf<T>) > bytes) lanes /= 2;
#endif
  return static_cast<int>(lanes);
}

// `fold_whole_leaf` for values that have several members, with a row of lanes for each word.
template <class T, class Op, class Value, class Counter>
WEFT_IN_LOOP T fold_split_leaf(Op& op, const Value& value, Counter first) {
  constexpr int count = sizeof(T) / sizeof(WordOf<T>), width = lanes_in_registers<T>();
  alignas(64) WordOf<T> words[count * row_lanes];
  const SplitValues<T, row_lanes> lanes({words});
  // They go only a few rows at a time, or the processor would not see that memory is read in order.
  constexpr int strips = row_lanes / width, band = (strips == 1 ? leaf_rows : 4) * row_lanes;
  Escape escape;
  WEFT_AROUND_LANES
  for (int step = 0; step < leaf_size / band * strips; ++step) {
    const int left = step % strips * width, end = (step / strips + 1) * band;
    int row = end - band;
    WordOf<T> own_words[count * width];
    const SplitValues<T, width> own({strips == 1 ? words : own_words});
    if (row == 0) {
      const Counter top = row_start(first + left), next = row_start(first + left + row_lanes);
      const auto start = [&](int lane) WEFT_LAMBDA_IN_LOOP {
        const T above = value(top + lane);
        own.set(lane, op(above, value(next + lane)));
      };
      WEFT_ACROSS_VECTORS(words_in_vector<T>, width / words_in_vector<T>)
      for (int lane = 0; lane < width; ++lane) escape.call(start, lane);
      row = 2 * row_lanes;
    } else if constexpr (strips > 1) {
      WEFT_AS_VECTORS(width)
      for (int lane = 0; lane < width; ++lane) own.set(lane, lanes.get(left + lane));
    }
    WEFT_DOWN_ROWS
    for (; row < end; row += row_lanes) {
      WEFT_ONE_ROW_A_STEP;
      const Counter at = row_start(first + left + row);
      const auto take = [&](int lane) WEFT_LAMBDA_IN_LOOP {
        const T above = own.get(lane);
        own.set(lane, op(above, value(at + lane)));
      };
      WEFT_ACROSS_VECTORS(words_in_vector<T>, width / words_in_vector<T>)
      for (int lane = 0; lane < width; ++lane) escape.call(take, lane);
    }
    escape.pass_on();
    if constexpr (strips > 1) {
      WEFT_AS_VECTORS(width)
      for (int lane = 0; lane < width; ++lane) lanes.set(left + lane, own.get(lane));
    }
  }
  return fold_stored_row<T>(lanes, op);
}

template <class Op>
inline constexpr bool only_adds = std::is_same_v<Op, Plus>;
template <class... Ops>
inline constexpr bool only_adds<Together<Ops...>> = (only_adds<Ops> && ...);

// Whether these are sums, of which a leaf would keep whole rows in memory.
template <class T, class Op>
inline constexpr bool sums_in_memory =
    only_adds<std::remove_cv_t<Op>> && lanes_in_registers<T>() == row_lanes &&
    row_lanes * sizeof(T) > (WEFT_DETAIL_VECTOR_BYTES == 64 ? 32 : 16) * WEFT_DETAIL_VECTOR_BYTES;

// `fold_split_leaf` for those. Storing them after every row would be half the work, so a step takes three.
template <class T, class Op, class Value, class Counter>
WEFT_IN_LOOP T fold_split_sums(Op& op, const Value& value, Counter first) {
  static_assert(leaf_rows % 3 == 1);
  alignas(64) WordOf<T> words[sizeof(T) / sizeof(WordOf<T>) * row_lanes];
  const SplitValues<T, row_lanes> lanes({words});
  Escape escape;
  const auto start = [&](int lane) WEFT_LAMBDA_IN_LOOP { lanes.set(lane, value(first + lane)); };
  WEFT_ACROSS_LANES(row_lanes)
  for (int lane = 0; lane < row_lanes; ++lane) escape.call(start, lane);
  WEFT_DOWN_ROWS
  for (int row = row_lanes; row < leaf_size; row += 3 * row_lanes) {
    const Counter at = first + row;
    asm volatile("" : "+m"(words));  // or g++ stores a second copy of them
    const auto take = [&](int lane) WEFT_LAMBDA_IN_LOOP {
      const T above = lanes.get(lane);
      const T one = static_cast<T>(op(above, value(at + lane)));
      const T two = static_cast<T>(op(one, value(at + row_lanes + lane)));
      lanes.set(lane, op(two, value(at + 2 * row_lanes + lane)));
    };
    WEFT_ACROSS_LANES(row_lanes)
    for (int lane = 0; lane < row_lanes; ++lane) escape.call(take, lane);
  }
  escape.pass_on();
  return fold_stored_row<T>(lanes, op);
}

// A leaf of 1 to 512 stored values, which it overwrites.
template <class T, class Values, class Op>
WEFT_WIDEST_VECTORS [[gnu::noinline, gnu::flatten]] T fold_stored_leaf(T* stored, int count, Op& op) {
  const Values values({stored});
  const auto value = [&](int k) WEFT_LAMBDA_IN_LOOP { return values.get(k); };
  Storage<T, row_lanes> lanes;
  if constexpr (!std::is_same_v<Values, WholeValues<T>>) {
    if (count == leaf_size) {
      // Several rows at once spare stores, but g++ leaves a chain of operators that choose scalar.
      constexpr int rows = std::is_same_v<std::remove_cv_t<Op>, Plus> ? 5 : 1;
      WEFT_DOWN_ROWS
      for (int row = 1; row < leaf_rows; row += rows)
        gather_stored<row_lanes, rows, T>(values, row * row_lanes, op);
      return fold_stored_row<T>(values, op);
    }
  } else {
    if (count == leaf_size) return fold_whole_leaf<T>(op, value, 0);
    if constexpr (std::is_arithmetic_v<T>) {
      if (count >= 2 * row_lanes) {
        take_rows(lanes.data(), op, value, 0, count / row_lanes);
        for (int lane = 0, last = count / row_lanes * row_lanes; lane < count - last; ++lane)
          lanes[lane] = static_cast<T>(op(lanes[lane], value(last + lane)));
        return fold_lanes(lanes.data(), op);
      }
    }
  }
  for (int first = row_lanes; first < count; first += row_lanes) {
    const int width = count - first < row_lanes ? count - first : row_lanes;
    WEFT_INDEPENDENT
    for (int lane = 0; lane < width; ++lane) {
      const T above = values.get(lane), below = values.get(first + lane);
      values.set(lane, op(above, below));
    }
  }
  const int present = count < row_lanes ? count : row_lanes;
  lanes[0] = values.get(0);
  for (int lane = 1; lane < present; ++lane) lanes[lane] = values.get(lane);
  return fold_row(lanes.data(), present, op);
}

// Replaces each run of `size` values by fold(run, length), and returns how many results there are.
template <class T, class Fold>
Index fold_runs(T* values, Index count, int size, const Fold& fold) {
  Index results = 0;
  for (Index first = 0; first < count; first += size) {
    values[results++] = fold(values + first, count - first < size ? static_cast<int>(count - first) : size);
  }
  return results;
}

// What a buffer holds on the way up the tree.
enum class Level { values, leaves };

template <class T, class Op>
[[gnu::noinline]] T finish_tree(T* buffer, Index count, Level level, Op& op) {
  for (; count > 1; level = level == Level::values ? Level::leaves : Level::values) {
    count = level == Level::values ? fold_runs(buffer, count, leaf_size,
                                               [&](T* run, int length) {
                                                 return fold_stored_leaf<T, WholeValues<T>>(run, length, op);
                                               })
                                   : fold_runs(buffer, count, block_leaves, [&](T* run, int length) {
                                       return fold_row<block_leaves / 2>(run, length, op);
                                     });
  }
  return buffer[0];
}

}  // namespace weft::detail::cpu
