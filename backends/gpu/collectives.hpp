// Group collectives by shuffles, in the order of <weft/core/contract/fold.hpp>. They work in rows of 32 lanes
// whatever the width of the hardware, and an operator never sees a value from a lane that holds none.
#pragma once

#include "phases.hpp"

namespace weft::detail::gpu {

// `from_wide_lane` reaches all 64 lanes, and is only for hardware that has them.
enum class Shuffle { from_lane, from_wide_lane, up, down };

// A value as the words that shuffles move.
template <class T>
struct ShuffleWords {
  using Word = std::conditional_t<sizeof(T) % 8 == 0, unsigned long long, unsigned>;
  static constexpr int count = (sizeof(T) + sizeof(Word) - 1) / sizeof(Word);
  Word words[count] = {};

  WEFT_INLINE explicit ShuffleWords(const T& value) { __builtin_memcpy(words, &value, sizeof(T)); }
  WEFT_INLINE void store(T& value) const { __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T)); }
};

// The lanes of a row that have a bit in `present` call this together.
template <Shuffle Kind, class T>
WEFT_INLINE T shuffle_among(unsigned present, const T& value, int operand) {
  ShuffleWords<T> moved(value);
  WEFT_UNROLL
  for (auto& word : moved.words) {
    word = Kind == Shuffle::up          ? vendor::shuffle_up(present, word, static_cast<unsigned>(operand))
           : Kind == Shuffle::down      ? vendor::shuffle_down(present, word, static_cast<unsigned>(operand))
           : Kind == Shuffle::from_lane ? vendor::shuffle(present, word, operand)
                                        : vendor::shuffle_wide(word, operand);
  }
  T result = value;
  moved.store(result);
  return result;
}

// A thread's place among the rows of a group. Only the last row can be short.
template <class Shape>
struct RowPosition {
  static constexpr int rows = (Shape::size + row_lanes - 1) / row_lanes;
  static constexpr int longest_row = Shape::size < row_lanes ? Shape::size : row_lanes;

  int flat = position<Shape>().flat;
  int row = static_cast<int>(static_cast<unsigned>(flat) / row_lanes);
  int lane = flat & (row_lanes - 1);

  WEFT_INLINE bool ends_row() const { return lane == row_lanes - 1 || flat == Shape::size - 1; }

  // All the lanes of a row call this together.
  template <Shuffle Kind, class T>
  WEFT_INLINE T shuffle(const T& value, int operand) const {
    const unsigned present =
        Shape::size % row_lanes != 0 && row == rows - 1 ? (1U << Shape::size % row_lanes) - 1 : ~0U;
    return shuffle_among<Kind>(present, value, operand);
  }
};

// What `fold_row` holds at place `At` once it has combined values `Half` apart, of the first `count` of
// `Rows`.
WEFT_CALLS_ANY_CODE
template <int Rows, int At = 0, int Half = 1, class T, class Op>
WEFT_INLINE T fold_rows(const T* totals, int count, Op& op) {
  if constexpr (At + Half >= Rows) {
    return totals[At];
  } else {
    const T left = fold_rows<Rows, At, 2 * Half>(totals, count, op);
    if (At + Half >= count) return left;
    return static_cast<T>(op(left, fold_rows<Rows, At + Half, 2 * Half>(totals, count, op)));
  }
}

WEFT_CALLS_ANY_CODE
template <class Shape, class T, class Op>
WEFT_INLINE T group_reduce(T value, Op& op, int count) {
  constexpr int rows = RowPosition<Shape>::rows;
  const RowPosition<Shape> me;
  // With a constant count that fills the rows, the test is gone. Upper lanes then combine values to no
  // purpose.
  const bool all_present = Shape::size % row_lanes == 0 && count == Shape::size;
  const int present_after = all_present ? row_lanes : count - me.flat;
  WEFT_UNROLL
  for (int half = row_lanes / 2; half > 0; half /= 2) {
    if (half >= Shape::size) continue;
    const T later = me.template shuffle<Shuffle::down>(value, half);
    if (half < present_after) value = static_cast<T>(op(value, later));
  }
  if constexpr (rows == 1) {
    return Shape::size == 1 ? value : me.template shuffle<Shuffle::from_lane>(value, 0);
  } else {
    T* const totals = mailbox<T, rows>();
    const int rows_present = (count + row_lanes - 1) / row_lanes;
    barrier<Shape::size>();
    if (me.lane == 0) totals[me.row] = value;
    barrier<Shape::size>();
    // A few rows cost each thread less than another barrier would.
    if constexpr (rows * sizeof(T) <= 64) {
      return fold_rows<rows>(totals, rows_present, op);
    } else {
      if (me.flat == 0) totals[0] = fold_rows<rows>(totals, rows_present, op);
      barrier<Shape::size>();
      return totals[0];
    }
  }
}

// Gives every thread the last value of each row.
template <class Shape, class T>
WEFT_INLINE const T* share_row_ends(const RowPosition<Shape>& me, const T& value) {
  T* const ends = mailbox<T, RowPosition<Shape>::rows>();
  barrier<Shape::size>();
  if (me.ends_row()) ends[me.row] = value;
  barrier<Shape::size>();
  return ends;
}

WEFT_CALLS_ANY_CODE
template <class Shape, class T, class Op>
WEFT_INLINE T group_scan(T& value, Op& op) {
  const RowPosition<Shape> me;
  WEFT_UNROLL
  for (int step = 1; step < RowPosition<Shape>::longest_row; step *= 2) {
    const T earlier = me.template shuffle<Shuffle::up>(value, step);
    if (me.lane >= step) value = static_cast<T>(op(earlier, value));
  }
  if constexpr (RowPosition<Shape>::rows == 1) {
    return Shape::size == 1 ? value : me.template shuffle<Shuffle::from_lane>(value, Shape::size - 1);
  } else {
    const T* const ends = share_row_ends(me, value);
    T total = ends[0];
    T before = total;
    for (int row = 1; row < RowPosition<Shape>::rows; ++row) {
      if (row == me.row) before = total;
      total = static_cast<T>(op(total, ends[row]));
    }
    if (me.row > 0) value = static_cast<T>(op(before, value));
    return total;
  }
}

template <class Shape, class T>
WEFT_INLINE void group_shift(T& value, const T& first) {
  const RowPosition<Shape> me;
  T earlier = me.template shuffle<Shuffle::up>(value, 1);
  if constexpr (RowPosition<Shape>::rows > 1) {
    const T* const ends = share_row_ends(me, value);
    if (me.lane == 0 && me.row > 0) earlier = ends[me.row - 1];
  }
  value = me.flat == 0 ? first : earlier;
}

}  // namespace weft::detail::gpu
