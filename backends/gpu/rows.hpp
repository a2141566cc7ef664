// Collectives along a group's last axis, in the order of <weft/core/contract/fold.hpp>. An item reads its
// row's values by shuffles where they are in its own warp, and else through shared memory, behind barriers.
#pragma once

#include <weft/core/contract/collectives.hpp>

#include "collectives.hpp"

namespace weft::detail::gpu {

// How far an item reads: within its own stretch of 32 items of the row, or anywhere in the row.
enum class Within { stretch, row };

// The values of this thread's row. All of the group's threads make it, and read it, together.
template <class Shape, Within Reads, class T>
class RowValues {
  static constexpr int width = Shape::width;
  static constexpr bool stretches_fit_warps =
      Shape::size <= row_lanes || Shape::size == width || row_lanes % width == 0 || width % row_lanes == 0;
  static constexpr bool shuffles = stretches_fit_warps && (Reads == Within::stretch || width <= row_lanes);

 public:
  WEFT_INLINE explicit RowValues(const T& value) : own_(value) {
    if constexpr (!shuffles) {
      if (fills_wide_warp()) return;
      barrier<Shape::size>();
      mailbox<T, Shape::size>()[me_.flat] = value;
      barrier<Shape::size>();
    }
  }

  WEFT_INLINE T operator()(int place) const {
    const int distance = place - position<Shape>().local[Shape::rank - 1];
    if constexpr (Shape::size == 1) {
      return own_;
    } else if constexpr (shuffles) {
      return me_.template shuffle<Shuffle::from_lane>(own_, me_.lane + distance);
    } else {
      if (fills_wide_warp()) return me_.template shuffle<Shuffle::from_wide_lane>(own_, place);
      return mailbox<T, Shape::size>()[me_.flat + distance];
    }
  }

 private:
  WEFT_INLINE static bool fills_wide_warp() { return width == 2 * row_lanes && vendor::has_wide_warps(); }

  RowPosition<Shape> me_;
  T own_;
};

template <class Shape, class T>
WEFT_INLINE void row_pick(T& value, RowSource source, const T& outside) {
  const int own = position<Shape>().local[Shape::rank - 1], from = source.of(own);
  const bool inside = from >= 0 && from < Shape::width;
  const T found = RowValues<Shape, Within::row, T>(value)(inside ? from : own);
  value = inside ? found : outside;
}

WEFT_CALLS_ANY_CODE
template <class Shape, class T, class Op>
WEFT_INLINE void row_reduce(T& value, Op& op) {
  constexpr int stretches = (Shape::width + row_lanes - 1) / row_lanes;
  const int own = position<Shape>().local[Shape::rank - 1];
  WEFT_UNROLL
  for (int half = row_lanes / 2; half > 0; half /= 2) {
    if (half >= Shape::width) continue;
    const bool takes = own % row_lanes < half && own + half < Shape::width;
    const T later = RowValues<Shape, Within::stretch, T>(value)(takes ? own + half : own);
    if (takes) value = static_cast<T>(op(value, later));
  }
  const RowValues<Shape, Within::row, T> row(value);
  Storage<T, stretches> totals;
  WEFT_UNROLL
  for (int stretch = 0; stretch < stretches; ++stretch) totals[stretch] = row(stretch * row_lanes);
  value = fold_rows<stretches>(totals.data(), stretches, op);
}

WEFT_CALLS_ANY_CODE
template <class Shape, class T, class Op>
WEFT_INLINE void row_scan(T& value, Op& op) {
  const int own = position<Shape>().local[Shape::rank - 1];
  WEFT_UNROLL
  for (int step = 1; step < row_lanes; step *= 2) {
    if (step >= Shape::width) continue;
    const bool takes = own % row_lanes >= step;
    const T earlier = RowValues<Shape, Within::stretch, T>(value)(takes ? own - step : own);
    if (takes) value = static_cast<T>(op(earlier, value));
  }
  if constexpr (Shape::width > row_lanes) {
    const RowValues<Shape, Within::row, T> row(value);
    T before = row(row_lanes - 1);
    for (int end = 2 * row_lanes; end < Shape::width; end += row_lanes) {
      const T last = row(end - 1);
      if (own >= end) before = static_cast<T>(op(before, last));
    }
    if (own >= row_lanes) value = static_cast<T>(op(before, value));
  }
}

}  // namespace weft::detail::gpu
