// The tree of <weft/core/contract/reduce_tree.hpp>, with a leaf's 32 lanes in vector registers.
#pragma once

#include <weft/core/contract/reduce_tree.hpp>
#include <weft/core/launch/groups/tile.hpp>

#include "../loops/escape.hpp"
#include "stored_values.hpp"

namespace weft::detail::cpu {

// Combines the lanes with the 32 values from value(first) on, or starts them with two such rows. One alone
// could become a `memcpy`, whose narrow stores stall the wide loads after it.
template <bool Starts, class T, class Op, class Value>
WEFT_IN_LOOP void take_row(T* __restrict lanes, Op& op, const Value& value, int first) {
  const auto take = [&](int lane) WEFT_LAMBDA_IN_LOOP {
    if constexpr (Starts) {
      const T top = value(first + lane);
      lanes[lane] = static_cast<T>(op(top, value(first + row_lanes + lane)));
    } else {
      lanes[lane] = static_cast<T>(op(lanes[lane], value(first + lane)));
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
    WEFT_UNROLL_AS_VECTORS
    for (int lane = 0; lane < Half; ++lane) lanes[lane] = static_cast<T>(op(lanes[lane], lanes[lane + Half]));
    return fold_lanes<Half / 2>(lanes, op);
  }
}

// A whole leaf, whose k-th value is value(k).
template <class T, class Op, class Value>
WEFT_IN_LOOP T fold_whole_leaf(Op& op, const Value& value, int first = 0) {
  Storage<T, row_lanes> lanes;
  take_row<true>(lanes.data(), op, value, first);
  WEFT_AROUND_LANES
  for (int row = 2 * row_lanes; row < leaf_size; row += row_lanes) {
    WEFT_ONE_ROW_A_STEP;
    take_row<false>(lanes.data(), op, value, first + row);
  }
  return fold_lanes(lanes.data(), op);
}

// Combines each of the first `Lanes` stored values with `Count` more, from `first` on and `Step` apart.
template <int Lanes, int Step, int Count, class T, class Values, class Op>
WEFT_IN_LOOP void gather_stored(const Values& values, int first, Op& op) {
  const auto gather = [&](int lane) WEFT_LAMBDA_IN_LOOP {
    T total = values.get(lane);
    WEFT_UNROLL
    for (int k = 0; k < Count; ++k) total = static_cast<T>(op(total, values.get(first + k * Step + lane)));
    values.set(lane, total);
  };
  Escape escape;
  WEFT_ACROSS_LANES(Lanes)
  for (int lane = 0; lane < Lanes; ++lane) escape.call(gather, lane);
  escape.pass_on();
}

// `fold_whole_leaf` for values that have several members, with a row of lanes for each word.
template <class T, class Op, class Value>
WEFT_IN_LOOP T fold_split_leaf(Op& op, const Value& value, int first) {
  alignas(64) WordOf<T> words[sizeof(T) / sizeof(WordOf<T>) * row_lanes];
  const SplitValues<T, row_lanes> lanes({words});
  asm("" : "+r"(first));  // knowing its low bits, clang makes an OR of the sum below, and then gathers
  Escape escape;
  const auto start = [&](int lane) WEFT_LAMBDA_IN_LOOP {
    const T top = value(first + lane);
    lanes.set(lane, op(top, value(first + row_lanes + lane)));
  };
  WEFT_ACROSS_LANES(row_lanes)
  for (int lane = 0; lane < row_lanes; ++lane) escape.call(start, lane);
  WEFT_DOWN_ROWS
  for (int row = 2 * row_lanes; row < leaf_size; row += row_lanes) {
    WEFT_ONE_ROW_A_STEP;
    const auto take = [&](int lane) WEFT_LAMBDA_IN_LOOP {
      const T above = lanes.get(lane);
      lanes.set(lane, op(above, value(first + row + lane)));
    };
    WEFT_ACROSS_LANES(row_lanes)
    for (int lane = 0; lane < row_lanes; ++lane) escape.call(take, lane);
  }
  escape.pass_on();
  gather_stored<16, 0, 1, T>(lanes, 16, op);
  gather_stored<8, 0, 1, T>(lanes, 8, op);
  gather_stored<4, 0, 1, T>(lanes, 4, op);
  gather_stored<2, 0, 1, T>(lanes, 2, op);
  const T even = lanes.get(0), odd = lanes.get(1);
  return static_cast<T>(op(even, odd));
}

// A leaf of 1 to 512 stored values, which it overwrites.
template <class T, class Values, class Op>
WEFT_WIDEST_VECTORS [[gnu::noinline, gnu::flatten]] T fold_stored_leaf(T* stored, int count, Op& op) {
  const Values values({stored});
  int present = count < row_lanes ? count : row_lanes;
  if (count < leaf_size) {
    for (int first = row_lanes; first < count; first += row_lanes) {
      const int lanes = count - first < row_lanes ? count - first : row_lanes;
      WEFT_INDEPENDENT
      for (int lane = 0; lane < lanes; ++lane) {
        const T above = values.get(lane), below = values.get(first + lane);
        values.set(lane, op(above, below));
      }
    }
  } else if constexpr (std::is_same_v<Values, WholeValues<T>>) {
    return fold_whole_leaf<T>(op, [&](int k) { return values.get(k); });
  } else {
    WEFT_AROUND_LANES
    for (int row = 1; row < leaf_rows; row += 5)
      gather_stored<row_lanes, row_lanes, 5, T>(values, row * row_lanes, op);
    gather_stored<16, 0, 1, T>(values, 16, op);
    gather_stored<8, 0, 1, T>(values, 8, op);
    present = 8;
  }
  Storage<T, row_lanes> lanes;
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
