// The kernel that stores an expression.
#pragma once

#include <weft/algorithms/expressions/expression.hpp>
#include <weft/algorithms/expressions/tiling.hpp>
#include <weft/core/launch/for_each.hpp>
#include <weft/core/launch/tile.hpp>

namespace weft::detail::expressions {

// The target is the track after the expression's operands.
template <class T, class Node>
struct Assignment {
  static constexpr int target = Node::operands;
  Node node;
  Walk<target + 1> walk;

  template <class AnyCursor>
  WEFT_INLINE T value(const AnyCursor& cursor) const {
    return static_cast<T>(node.template at<0>(cursor));
  }
};

// An item loads for all its elements before it stores any, so that the loads are in flight together. Rank 0
// stands for a flat walk.
template <class T, class Node, int Rank>
struct AssignDeviceTile : Assignment<T, Node> {
  static constexpr int items = tuning::device_tile_items, loads = tuning::device_loads_per_item;
  DeviceTiling tiling;

  // Calls `use(k, cursor)` for each of an item's elements that exists.
  template <class Use>
  WEFT_INLINE void for_elements(Index item, const Use& use) const {
    const auto& space = this->walk.space;
    Index tile = item / items;
    const int lane = static_cast<int>(item - tile * items);
    if constexpr (Rank == 0) {
      WEFT_UNROLL
      for (int k = 0; k < loads; ++k) {
        const Index at = (tile * loads + k) * items + lane;
        if (at < space.extents[0]) use(k, FlatCursor{this->walk.tracks, at});
      }
    } else {
      Extents<Rank> origin{};
      WEFT_UNROLL
      for (int axis = 0; axis < Rank - 1; ++axis)
        origin[axis] = take_index(tile, tiling.counts[axis]) << tiling.bits[axis];
      origin[Rank - 1] = tile << tiling.bits[Rank - 1];
      WEFT_UNROLL
      for (int k = 0; k < loads; ++k) {
        Cursor<Rank> cursor{this->walk.tracks, origin};
        bool inside = true;
        WEFT_UNROLL
        for (int axis = 0; axis < Rank; ++axis) {
          cursor.at[axis] += (k * items + lane) >> tiling.shifts[axis] & ((1 << tiling.bits[axis]) - 1);
          inside = inside && cursor.at[axis] < space.extents[axis];
        }
        if (inside) use(k, cursor);
      }
    }
  }

  WEFT_FLATTEN WEFT_INLINE void operator()(Index item) const {
    Storage<T, loads> values{};
    for_elements(item, [&](int k, const auto& cursor) { values[k] = this->value(cursor); });
    for_elements(item, [&](int k, const auto& cursor) { element_at<T>(cursor, Node::operands) = values[k]; });
  }
};

template <int Rank, class T, class Node>
void launch_assignment(Portable version, const char* operation, Assignment<T, Node>&& work) {
  using Work = Assignment<T, Node>&&;
  const DeviceTiling tiling(work.walk.space, work.walk.tracks, Node::operands + 1);
  const Index items = tiling.tiles * tuning::device_tile_items;
  if (work.walk.is_flat()) {
    return weft::for_each(version.device, operation, items, AssignDeviceTile<T, Node, 0>{Work(work), tiling});
  }
  weft::for_each(version.device, operation, items, AssignDeviceTile<T, Node, Rank>{Work(work), tiling});
}

}  // namespace weft::detail::expressions
