// The portable kernels of one pass of a reduction along an axis.
#pragma once

#include <weft/algorithms/layer/tree.hpp>
#include <weft/algorithms/reductions/reducers.hpp>
#include <weft/algorithms/tuning.hpp>
#include <weft/core/launch/groups/for_groups.hpp>
#include <weft/core/launch/items/for_each.hpp>

namespace weft::detail::expressions {

// Axis 0 of the walk is the reduced one, and the last track is the output. The first pass lifts an
// expression's values, and later ones read the States that the pass before left.
template <class Reducer, class Out, class Node, int Rank, bool First>
struct AxisPass {
  using State = typename Reducer::State;
  Node node;
  Walk<Node::operands + 1> walk;
  Line line;      // as the first pass reads it
  Index outputs;  // how many lines there are
  int span;       // the length of a run
  Index runs;     // per line
  Array<State> partial;

  WEFT_INLINE State value(const Cursor<Rank>& cursor) const {
    if constexpr (First) {
      return Reducer::lift(node.template at<0>(cursor), cursor.at[0]);
    } else {
      return node.template at<0>(cursor);
    }
  }

  WEFT_INLINE Cursor<Rank> start_of(Index output, Index run) const {
    Cursor<Rank> cursor{walk.tracks, {{run * span}}};
    WEFT_UNROLL
    for (int axis = 1; axis < Rank - 1; ++axis)
      cursor.at[axis] = take_index(output, walk.space.extents[axis]);
    cursor.at[Rank - 1] = output;
    return cursor;
  }

  WEFT_INLINE int length_of(Index run) const {
    const Index left = walk.space.extents[0] - run * span;
    return left < span ? static_cast<int>(left) : span;
  }

  // Combines every 32nd value of a run of `count`, from that of a lane on.
  WEFT_INLINE State fold_lane(const Cursor<Rank>& start, int lane, int count) const {
    State total = Reducer::identity();
    if (First && count == leaf_size) {
      // A constant count and no store let the loads go out together.
      for (int row = 0; row < leaf_rows; ++row)
        total = Reducer{}(total, value(moved(start, lane + row * row_lanes, 0)));
    } else {
      WEFT_KEEP_ROLLED
      for (int k = lane; k < count; k += row_lanes) total = Reducer{}(total, value(moved(start, k, 0)));
    }
    return total;
  }

  WEFT_INLINE void store(const Cursor<Rank>& cursor, Index output, Index run, const State& state) const {
    if (runs > 1) {
      partial(run * outputs + output) = state;
    } else {
      element_at<Out>(cursor, Node::operands) = Narrow<Out>{}(Reducer::finish(state, line));
    }
  }
};

// A run's lanes in bit-reversed order, in which those that halving joins are neighbours.
WEFT_INLINE int lanes_for(int count) {
  int lanes = 1;
  while (lanes < count && lanes < row_lanes) lanes *= 2;
  return lanes;
}
WEFT_INLINE int next_lane(int lane, int lanes) {
  int bit = lanes / 2;
  for (; (lane & bit) != 0; bit /= 2) lane ^= bit;
  return lane | bit;
}

// For lines that lie along memory, or are few: each row of a group shares one run.
template <class Reducer, class Out, class Node, int Rank>
struct ReduceInRows : AxisPass<Reducer, Out, Node, Rank, true> {
  static constexpr int rows = tuning::device_lines_in_group;
  bool runs_first;

  template <class Use>
  WEFT_INLINE void with_run(const Item<rows, row_lanes>& item, const Use& use) const {
    if (!item.inside()) return;
    Index slow = item.global(0);
    const Index fast = take_index(slow, runs_first ? this->runs : this->outputs);
    const Index run = runs_first ? fast : slow, output = runs_first ? slow : fast;
    use(this->start_of(output, run), output, run);
  }

  WEFT_FUNCTION void operator()(Group<rows, row_lanes> group) const {
    auto lanes = group.per_item(Reducer::identity());
    group.each([&](const Item<rows, row_lanes>& item) {
      with_run(item, [&](const Cursor<Rank>& start, Index /*output*/, Index run) {
        lanes(item) = this->fold_lane(start, item.local(1), this->length_of(run));
      });
    });
    const auto totals = group.rows().reduce(lanes, Reducer{});
    group.each([&](const Item<rows, row_lanes>& item) {
      if (item.local(1) != 0) return;
      with_run(item, [&](const Cursor<Rank>& start, Index output, Index run) {
        this->store(start, output, run, totals(item));
      });
    });
  }
};

// For lines that lie across memory, or are short: an item folds one run. Results that wait for their other
// half are kept like the digits of a binary counter. Their places are constants, so on a GPU they stay in
// registers.
template <class Reducer, class Out, class Node, int Rank, bool First>
struct ReduceRun : AxisPass<Reducer, Out, Node, Rank, First> {
  using State = typename Reducer::State;
  static constexpr int levels = 5;
  static_assert(1 << levels == row_lanes);

  WEFT_FUNCTION void operator()(Index item) const {
    const Index output = take_index(item, this->outputs), run = item;
    const Cursor<Rank> start = this->start_of(output, run);
    const int count = this->length_of(run), lanes = lanes_for(count);
    Storage<State, levels> waiting{};
    State total = Reducer::identity();
    WEFT_KEEP_ROLLED
    for (int visited = 0, lane = 0; visited < lanes; ++visited, lane = next_lane(lane, lanes)) {
      total = this->fold_lane(start, lane, count);
      const int carried = visited ^ (visited + 1);  // the digits that change
      WEFT_UNROLL
      for (int level = 0; level < levels; ++level) {
        if (((carried & visited) >> level & 1) != 0) total = Reducer{}(waiting[level], total);
        if ((carried >> level & 1) != 0) waiting[level] = total;
      }
    }
    this->store(start, output, run, total);
  }
};

template <class Reducer, class Out, class Node, int Rank>
void launch_along(Portable version, const char* operation,
                  const AxisPass<Reducer, Out, Node, Rank, true>& pass, bool runs_first) {
  using Kernel = ReduceInRows<Reducer, Out, Node, Rank>;
  weft::for_groups<Kernel::rows, row_lanes>(
      version.device, operation, Range{pass.outputs * pass.runs, row_lanes}, Kernel{pass, runs_first});
}

template <class Reducer, class Out, class Node, int Rank, bool First>
void launch_across(Portable version, const char* operation,
                   const AxisPass<Reducer, Out, Node, Rank, First>& pass) {
  detail::launch_each(version.device, operation, pass.outputs * pass.runs,
                      ReduceRun<Reducer, Out, Node, Rank, First>{pass});
}

}  // namespace weft::detail::expressions
