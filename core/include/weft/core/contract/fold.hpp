// The order in which a group's values are combined. Every back end follows it, so all give the same bits.
#pragma once

#include <weft/core/contract/contract.hpp>
#include <weft/core/launch/groups/tile.hpp>

namespace weft::detail {

// Two floats would share a vector with two lanes of rubbish, which can raise a trap.
WEFT_INLINE void keep_scalar(float& value) {
  const volatile float alone = value;
  value = alone;
}

// Combines 1 to 32 values by halving: each of the first 16 with the one 16 further on if that exists, then 8,
// 4, 2 and 1. Overwrites them.
WEFT_CALLS_ANY_CODE
template <int Half = row_lanes / 2, class T, class Op>
WEFT_INLINE T fold_row(T* values, int count, Op& op) {
  const int pairs = count - Half < Half ? count - Half : Half;
  for (int lane = 0; lane < pairs; ++lane) {
    values[lane] = static_cast<T>(op(values[lane], values[lane + Half]));
    if constexpr (Half == 2 && std::is_same_v<T, float>)
      WEFT_ON_DEVICE_ELSE(void(), keep_scalar(values[lane]));
  }
  if constexpr (Half == 1) {
    return values[0];
  } else {
    return fold_row<Half / 2>(values, count, op);
  }
}

// Combines 1 to 1024 values: each row of 32 by halving, then the rows' results in the same way. Overwrites
// them.
template <class T, class Op>
WEFT_INLINE T fold_group(T* values, int count, Op& op) {
  int rows = 0;
  for (; (rows + 1) * row_lanes <= count; ++rows)
    values[rows] = fold_row(values + rows * row_lanes, row_lanes, op);
  if (rows * row_lanes < count) {
    values[rows] = fold_row(values + rows * row_lanes, count - rows * row_lanes, op);
    ++rows;
  }
  return fold_row(values, rows, op);
}

// The steps within a whole row, from `Step` on, as loops of a constant length that vectorise.
WEFT_CALLS_ANY_CODE
template <int Step = 1, class T, class Op>
WEFT_INLINE void scan_row(T* values, Op& op) {
  Storage<T, row_lanes - Step> joined;
  for (int at = 0; at < row_lanes - Step; ++at)
    joined[at] = static_cast<T>(op(values[at], values[at + Step]));
  for (int at = 0; at < row_lanes - Step; ++at) values[at + Step] = joined[at];
  if constexpr (2 * Step < row_lanes) scan_row<2 * Step>(values, op);
}

// An inclusive scan. In each row of 32 a value takes in the one 1 before it, then 2, 4, 8 and 16 before it.
// Then the whole row takes in, on the left, the finished last value of the row before.
WEFT_CALLS_ANY_CODE
template <class T, class Op>
WEFT_INLINE void scan_group(T* values, int count, Op& op) {
  if constexpr (std::is_integral_v<T>) {
    // Any order gives the same integers, and this one is the cheapest for one thread.
    for (int at = 1; at < count; ++at) values[at] = static_cast<T>(op(values[at - 1], values[at]));
  } else {
    for (int first = 0; first < count; first += row_lanes) {
      const int last = (first + row_lanes < count ? first + row_lanes : count) - 1;
      if (last - first + 1 == row_lanes && sizeof(T) <= 8) {
        scan_row(values + first, op);
      } else {
        for (int step = 1; step < row_lanes; step *= 2) {
          for (int at = last; at >= first + step; --at)
            values[at] = static_cast<T>(op(values[at - step], values[at]));
        }
      }
      if (first == 0) continue;
      const T before = values[first - 1];
      for (int at = first; at <= last; ++at) values[at] = static_cast<T>(op(before, values[at]));
    }
  }
}

}  // namespace weft::detail
