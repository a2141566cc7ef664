// The kernels that store an expression.
#pragma once

#include <weft/algorithms/expressions/bricks.hpp>
#include <weft/algorithms/expressions/chunks.hpp>
#include <weft/core/launch/groups/for_groups.hpp>
#include <weft/core/launch/items/for_each.hpp>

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

// For a flat walk whose tracks are aligned. An item loads all its chunks before it stores any, so that the
// loads are in flight together.
template <class T, class Node>
struct AssignChunks : Assignment<T, Node> {
  static constexpr int items = tuning::device_brick_items;
  static constexpr int width = chunk_width(decltype(typename OperandTypes<Node>::type{} + TypeList<T>{}){});
  static constexpr int loads =
      width < tuning::device_loads_per_item ? tuning::device_loads_per_item / width : 1;
  static constexpr int step = items * width;

  static bool suits(const Walk<Node::operands + 1>& walk) {
    return walk.is_flat() && Chunks<Node, width>::are_aligned(walk.tracks) &&
           Chunks<Element<T>, width>::are_aligned(walk.tracks + Node::operands);
  }

  WEFT_FLATTEN WEFT_INLINE void operator()(Index item) const {
    const Track* const tracks = this->walk.tracks;
    const Index size = this->walk.space.extents[0], lane = item & (items - 1);
    const Index first = ((item - lane) * loads + lane) * width;
    if (first + (loads - 1) * step + width <= size) {
      Chunk<T, width> values[static_cast<unsigned>(loads)];
      WEFT_UNROLL
      for (int k = 0; k < loads; ++k) {
        const auto operands = Chunks<Node, width>::at(tracks, first + k * step);
        WEFT_UNROLL
        for (int at = 0; at < width; ++at) values[k][at] = this->value(operands.cursor(at));
      }
      WEFT_UNROLL
      for (int k = 0; k < loads; ++k)
        chunk_at<T, width>(tracks[Node::operands], first + k * step) = values[k];
    } else {
      WEFT_KEEP_ROLLED
      for (int k = 0; k < loads * width; ++k) {
        const FlatCursor cursor{tracks, first + k / width * step + k % width};
        if (cursor.at < size) element_at<T>(cursor, Node::operands) = this->value(cursor);
      }
    }
  }
};

template <class Node>
inline constexpr bool is_plain_array = false;
template <class T>
inline constexpr bool is_plain_array<Element<T>> = true;

// For one array that lies along axis 1 where the target lies along axis 0. A group turns a tile round in
// shared memory, so that it both reads and writes along memory.
template <class T, class Node, int Rank>
struct AssignTransposed : Assignment<T, Node> {
  static constexpr int side = tuning::device_transpose_side, rows = tuning::device_transpose_rows;

  WEFT_FUNCTION void operator()(Group<1, rows, side> group) const {
    WEFT_SHARED Tile<T, side, side + 1> tile;  // the odd width keeps a column on different banks
    const Index* const extents = this->walk.space.extents;
    Cursor<Rank> corner{this->walk.tracks, {{group.index(2) * side, group.index(1) * side}}};
    Index sheet = group.index(0);
    WEFT_UNROLL
    for (int axis = 2; axis < Rank; ++axis)
      corner.at[axis] = axis + 1 < Rank ? take_index(sheet, extents[axis]) : sheet;
    const auto room = [&](int axis) {
      return extents[axis] - corner.at[axis] < side ? static_cast<int>(extents[axis] - corner.at[axis])
                                                    : side;
    };
    const int across = room(0), along = room(1);
    group.each([&](const Item<1, rows, side>& item) {
      // Reading the edge again is cheaper than a branch, which would keep the loads apart.
      const int column = item.local(2) < along ? item.local(2) : along - 1;
      WEFT_UNROLL
      for (int first = 0; first < side; first += rows) {
        const int row = first + item.local(1);
        tile(row, item.local(2)) = this->value(moved(corner, row < across ? row : across - 1, column));
      }
    });
    group.each([&](const Item<1, rows, side>& item) {
      WEFT_UNROLL
      for (int first = 0; first < side; first += rows) {
        const int row = item.local(2), column = first + item.local(1);
        if (row < across && column < along) element_at<T>(moved(corner, row, column), 1) = tile(row, column);
      }
    });
  }
};

// For any other walk.
template <class T, class Node, int Rank>
struct AssignDeviceBrick : Assignment<T, Node> {
  static constexpr int items = tuning::device_brick_items, loads = tuning::device_loads_per_item;
  DeviceBricks bricks;

  // Calls `use(k, cursor)` for each of an item's elements that exists.
  template <class Use>
  WEFT_INLINE void for_elements(Index item, const Use& use) const {
    const auto& space = this->walk.space;
    Index brick = item / items;
    const int lane = static_cast<int>(item - brick * items);
    Extents<Rank> origin{};
    WEFT_UNROLL
    for (int axis = 0; axis < Rank - 1; ++axis)
      origin[axis] = take_index(brick, bricks.counts[axis]) << bricks.bits[axis];
    origin[Rank - 1] = brick << bricks.bits[Rank - 1];
    WEFT_UNROLL
    for (int k = 0; k < loads; ++k) {
      Cursor<Rank> cursor{this->walk.tracks, origin};
      bool inside = true;
      WEFT_UNROLL
      for (int axis = 0; axis < Rank; ++axis) {
        cursor.at[axis] += (k * items + lane) >> bricks.shifts[axis] & ((1 << bricks.bits[axis]) - 1);
        inside = inside && cursor.at[axis] < space.extents[axis];
      }
      if (inside) use(k, cursor);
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
  using Flat = AssignChunks<T, Node>;
  auto& walk = work.walk;
  if (Flat::suits(walk)) {
    const Index flat_bricks = (walk.space.extents[0] - 1) / (Flat::loads * Flat::step) + 1;
    return detail::launch_each(version.device, operation, flat_bricks * Flat::items, Flat{Work(work)});
  }
  if constexpr (Rank > 1 && is_plain_array<Node> && sizeof(T) <= tuning::device_largest_transposed) {
    using Turned = AssignTransposed<T, Node, Rank>;
    if (cross_along_axis_1(walk.space, walk.tracks, 2, Turned::side / 2)) {
      const Index* const extents = walk.space.extents;
      const Groups tiles{walk.space.size() / (extents[0] * extents[1]), (extents[1] - 1) / Turned::side + 1,
                         (extents[0] - 1) / Turned::side + 1};
      return weft::for_groups<1, Turned::rows, Turned::side>(version.device, operation, tiles,
                                                             Turned{Work(work)});
    }
  }
  const DeviceBricks bricks(walk.space, walk.tracks, Node::operands + 1);
  detail::launch_each(version.device, operation, bricks.total * tuning::device_brick_items,
                      AssignDeviceBrick<T, Node, Rank>{Work(work), bricks});
}

}  // namespace weft::detail::expressions
