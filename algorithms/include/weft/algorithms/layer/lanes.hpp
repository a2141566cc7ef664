// Code for one item, called from a kernel of items or of packs.
#pragma once

#include <weft/core/values/atomic.hpp>
#include <weft/core/values/pack/each_lane.hpp>

namespace weft::detail {

template <int N, class Act, class... Columns>
WEFT_INLINE void act_in_columns(const Act& act, const Columns&... columns) {
  const int real = packs::lanes_in<N> - (packs::lanes_in<N> == 1 ? 0 : count_idle_lanes());
  for (int lane = 0; lane < real; ++lane) act(columns[lane]...);
}

// An `atomic_add` for one item, which may be one lane of a pack.
template <class T>
WEFT_INLINE void add_for_one(T& target, T value) {
  atomic_update<AtomicOperation::add>(target, value);
}

// Calls act(values...) once for each real lane, in their order, with that lane's part of every pack.
template <class Act, class... Values>
WEFT_INLINE void act_per_lane(const Act& act, const Values&... values) {
  if constexpr (AnyPacked<Values...>) {
    constexpr int width = packs::width_among<Values...>;
    act_in_columns<width>(act, packs::column_of<width>(values)...);
  } else {
    act(values...);
  }
}

}  // namespace weft::detail
