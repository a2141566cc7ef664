// The kernels that give core's `reduce` an expression's elements in memory order.
#pragma once

#include <weft/algorithms/expressions/chunks.hpp>
#include <weft/algorithms/reductions/reducers.hpp>
#include <weft/core/launch/reductions/reduce.hpp>

namespace weft::detail::expressions {

// Where positions are needed, they are the offsets of a last track.
template <class Reducer, class Node>
struct WholeReduction {
  Node node;
  Walk<Node::operands + (Reducer::needs_positions ? 1 : 0)> walk;

  template <class AnyCursor>
  WEFT_INLINE typename Reducer::State lifted(const AnyCursor& cursor) const {
    return Reducer::lift(node.template at<0>(cursor),
                         Reducer::needs_positions ? cursor.offset(Node::operands) : 0);
  }
};

template <class Reducer, class Node>
struct ReduceFlat : WholeReduction<Reducer, Node> {
  WEFT_INLINE auto operator()(Index at) const { return this->lifted(FlatCursor{this->walk.tracks, at}); }
};

template <class Reducer, class Node>
struct ReduceStrided : WholeReduction<Reducer, Node> {
  template <class... Indices>
  WEFT_INLINE auto operator()(Indices... at) const {
    return this->lifted(Cursor<sizeof...(Indices)>{this->walk.tracks, {{at...}}});
  }
};

// One block of core's tree for each group, with an item on several neighbouring lanes of a leaf, whose values
// it loads as one chunk. The identity stands in for the values that are missing.
template <class Reducer, class Node>
struct ReduceChunks : WholeReduction<Reducer, Node> {
  using State = typename Reducer::State;
  // A product with the complex identity is not always the other factor.
  static constexpr int widest = is_complex<State> ? 1 : chunk_width(typename OperandTypes<Node>::type{});
  static constexpr int width = widest < 4 ? widest : 4, columns = row_lanes / width;
  static constexpr int loads = tuning::device_loads_per_item;
  using Lanes = Storage<State, width>;
  using Member = Item<block_leaves, columns>;

  Array<State> results;

  struct LaneByLane {
    static constexpr bool has_many_forms = HasManyForms<Reducer>;
    WEFT_INLINE Lanes operator()(Lanes a, const Lanes& b) const {
      WEFT_UNROLL
      for (int lane = 0; lane < width; ++lane) a[lane] = Reducer{}(a[lane], b[lane]);
      return a;
    }
  };

  WEFT_INLINE Lanes fold_columns(Index top) const {
    const Index count = this->walk.space.extents[0];
    Lanes totals;
    WEFT_UNROLL
    for (int lane = 0; lane < width; ++lane) totals[lane] = Reducer::identity();
    int row = 0;
    WEFT_KEEP_ROLLED
    for (; row < leaf_rows && top + (row + loads - 1) * row_lanes + width <= count; row += loads) {
      WEFT_UNROLL
      for (int k = 0; k < loads; ++k) {
        const auto operands = Chunks<Node, width>::at(this->walk.tracks, top + (row + k) * row_lanes);
        WEFT_UNROLL
        for (int lane = 0; lane < width; ++lane)
          totals[lane] = Reducer{}(totals[lane], this->lifted(operands.cursor(lane)));
      }
    }
    WEFT_KEEP_ROLLED
    for (; row < leaf_rows; ++row) {
      WEFT_UNROLL
      for (int lane = 0; lane < width; ++lane) {
        const FlatCursor cursor{this->walk.tracks, top + row * row_lanes + lane};
        if (cursor.at < count) totals[lane] = Reducer{}(totals[lane], this->lifted(cursor));
      }
    }
    return totals;
  }

  WEFT_FUNCTION void operator()(Group<block_leaves, columns> group) const {
    WEFT_SHARED Tile<State, block_leaves> leaves;
    Reducer reducer;
    auto lanes = group.template per_item<Lanes>();
    group.each([&](const Member& item) {
      lanes(item) = fold_columns(item.global(0) * leaf_size + item.local(1) * width);
    });
    auto halved = group.rows().reduce(lanes, LaneByLane{});
    group.each([&](const Member& item) {
      if (item.local(1) == 0)
        leaves(item.local(0)) = fold_row<width / 2>(halved(item).data(), width, reducer);
    });
    group.once(
        [&] { results(group.index(0)) = fold_row<block_leaves / 2>(leaves.data(), block_leaves, reducer); });
  }
};

// Returns the State, or with a target leaves it there and does not wait.
template <class Reducer, class Where, class Items, class Kernel, class State>
State reduce_items(const char* operation, Where device, const Items& items, const Kernel& kernel,
                   const Array<State>* target) {
  if (target == nullptr)
    return weft::reduce(device, operation, items, Reducer::identity(), Reducer{}, kernel);
  weft::reduce_into(device, *target, operation, items, Reducer::identity(), Reducer{}, kernel);
  return Reducer::identity();
}

// The same for `count` elements that lie in one run in every array.
template <class Reducer, class Node, class State>
State reduce_flat(Portable version, const char* operation, WholeReduction<Reducer, Node>&& work, Index count,
                  const Array<State>* target) {
  using Work = WholeReduction<Reducer, Node>&&;
  using Wide = ReduceChunks<Reducer, Node>;
  if constexpr (Wide::width > 1) {
    if (count > block_size && Chunks<Node, Wide::width>::are_aligned(work.walk.tracks)) {
      const Array<State> blocks(version.device, uninitialized, "partial results",
                                pieces_in(count, block_size));
      weft::for_groups<block_leaves, Wide::columns>(version.device, operation, Groups{blocks.size(), 1},
                                                    Wide{Work(work), blocks});
      return reduce_items<Reducer>(operation, version.device, blocks.size(), ReadElement<State>{blocks},
                                   target);
    }
  }
  return reduce_items<Reducer>(operation, version.device, count, ReduceFlat<Reducer, Node>{Work(work)},
                               target);
}

}  // namespace weft::detail::expressions
