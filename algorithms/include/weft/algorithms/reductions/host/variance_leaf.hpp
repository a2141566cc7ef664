// The variance's moments of one full leaf, with the lanes side by side in vectors. Each lane does what the
// reducer does, so the bits are the same.
#pragma once

#include <weft/algorithms/layer/tree.hpp>
#include <weft/algorithms/reductions/variance.hpp>

namespace weft::detail::expressions {

template <class T>
struct VarianceLanes {
  using Real = typename Variance<T>::Real;
  Real shifts[row_lanes], sums[row_lanes], squares[row_lanes];

  Moments<Real> get(int lane) const { return {shifts[lane], sums[lane], squares[lane]}; }
  void set(int lane, const Moments<Real>& moments) {
    shifts[lane] = moments.shift;
    sums[lane] = moments.sum;
    squares[lane] = moments.squares;
  }

  template <int Half>
  void halve() {
    constexpr Real count = static_cast<Real>(leaf_size) / (2 * Half);
    WEFT_INDEPENDENT
    for (int lane = 0; lane < Half; ++lane)
      set(lane, Variance<T>::joined(get(lane), count, get(lane + Half), count));
    if constexpr (Half > 1) halve<Half / 2>();
  }

  // Fetching ahead keeps the memory busy while the lanes are halved.
  template <class Value, class Prefetch>
  Moments<Real> fold(const Value& value, const Prefetch& prefetch_row) {
    prefetch_row(0);
    WEFT_INDEPENDENT
    for (int lane = 0; lane < row_lanes; ++lane) set(lane, {value(lane), 0, 0});
    for (int first = row_lanes; first < leaf_size; first += row_lanes) {
      prefetch_row(first);
      WEFT_INDEPENDENT
      for (int lane = 0; lane < row_lanes; ++lane) set(lane, get(lane).with(value(first + lane)));
    }
    halve<row_lanes / 2>();
    return get(0);
  }
};

}  // namespace weft::detail::expressions
