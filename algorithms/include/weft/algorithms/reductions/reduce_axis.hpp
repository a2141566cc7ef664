// Reductions along an axis. Each line is combined in the tree of <weft/core/contract/reduce_tree.hpp>,
// whatever the layout, by one pass per level: runs of 512 values, then of 8 results, then of 512 again.
#pragma once

#include <weft/algorithms/expressions/assign.hpp>
#include <weft/algorithms/reductions/reducers.hpp>
#include <weft/core/contract/reduce_tree.hpp>
#include <weft/core/launch/for_groups.hpp>

namespace weft::detail::expressions {

// Axis 0 of the walk is the reduced one, and the last track is the output. The first pass lifts an
// expression's values, and later ones read the States that the pass before left.
template <class Reducer, class Out, class Node, int Rank, bool First>
struct AxisPass {
  using State = typename Reducer::State;
  Node node;
  Walk<Node::operands + 1> walk;
  Index length;   // of the lines that the first pass reads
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

  WEFT_INLINE void store(const Cursor<Rank>& cursor, Index output, Index run, const State& state) const {
    if (runs > 1) {
      partial(run * outputs + output) = state;
    } else {
      element_at<Out>(cursor, Node::operands) = static_cast<Out>(Reducer::finish(state, length));
    }
  }
};

template <int Rank>
WEFT_INLINE Cursor<Rank> moved(Cursor<Rank> cursor, Index along, Index across) {
  cursor.at[0] += along;
  cursor.at[1] += across;
  return cursor;
}

// For lines that lie along memory, or are few: a group's lanes share one run.
template <class Reducer, class Out, class Node, int Rank>
struct ReduceAlong : AxisPass<Reducer, Out, Node, Rank, true> {
  bool runs_first;

  WEFT_FUNCTION void operator()(Group<row_lanes> group) const {
    Index slow = group.index();
    const Index fast = take_index(slow, runs_first ? this->runs : this->outputs);
    const Index run = runs_first ? fast : slow, output = runs_first ? slow : fast;
    const Cursor<Rank> start = this->start_of(output, run);
    auto totals = group.per_item(Reducer::identity());
    group.each(this->length_of(run), [&](const Item<row_lanes>& item, Index k) {
      totals(item) = Reducer{}(totals(item), this->value(moved(start, k, 0)));
    });
    const auto total = group.reduce(totals, Reducer{});
    group.once([&] { this->store(start, output, run, total); });
  }
};

// For lines that lie across memory, or are short: an item folds one run of up to Width neighbouring lines.
// It visits the lanes in bit-reversed order, so that halving needs only a small stack.
template <class Reducer, class Out, class Node, int Rank, bool First, int Width>
struct ReduceAcross : AxisPass<Reducer, Out, Node, Rank, First> {
  Index width;
  Index strips;  // along axis 1
  Index sheets;  // the positions along the axes after that

  WEFT_FUNCTION void operator()(Index item) const {
    const Index columns = this->walk.space.extents[1], column = take_index(item, strips) * width;
    const Index output = take_index(item, sheets) * columns + column, run = item;
    const int present =
        Width == 1 ? 1 : static_cast<int>(columns - column < width ? columns - column : width);
    const Cursor<Rank> start = this->start_of(output, run);
    const int count = this->length_of(run);
    int lanes = 1;
    while (lanes < count && lanes < row_lanes) lanes *= 2;

    const Reducer reducer;
    Storage<typename Reducer::State, 6 * Width> stack;
    auto* top = stack.data();
    for (int visited = 0, lane = 0; visited < lanes; ++visited, top += Width) {
      for (int c = 0; c < present; ++c) top[c] = Reducer::identity();
      for (int k = lane; k < count; k += row_lanes) {
        WEFT_INDEPENDENT
        for (int c = 0; c < present; ++c) top[c] = reducer(top[c], this->value(moved(start, k, c)));
      }
      for (int pairs = visited; pairs % 2 == 1; pairs /= 2) {
        top -= Width;
        for (int c = 0; c < present; ++c) top[c] = reducer(top[c], top[Width + c]);
      }
      int bit = lanes / 2;
      for (; (lane & bit) != 0; bit /= 2) lane ^= bit;
      lane |= bit;
    }
    WEFT_INDEPENDENT
    for (int c = 0; c < present; ++c) this->store(moved(start, 0, c), output + c, run, stack[c]);
  }
};

template <class Reducer, class Out, class Node, int Rank, bool First>
void launch_across(Portable version, const char* operation,
                   const AxisPass<Reducer, Out, Node, Rank, First>& pass) {
  const Index columns = pass.walk.space.extents[1], sheets = pass.outputs / columns;
  weft::for_each(version.device, operation, pass.outputs * pass.runs,
                 ReduceAcross<Reducer, Out, Node, Rank, First, 1>{pass, 1, columns, sheets});
}

// On the host an item takes a strip of lines, which vectorises.
template <class Reducer, class Out, class Node, int Rank, bool First>
void launch_across(OnHost /*version*/, const char* operation,
                   const AxisPass<Reducer, Out, Node, Rank, First>& pass) {
  const Index columns = pass.walk.space.extents[1], sheets = pass.outputs / columns;
  constexpr int widest =
      static_cast<int>(1 + (tuning::host_strip_bytes - 1) / sizeof(typename Reducer::State));
  // Narrower strips keep many threads busy.
  const Index wanted = Index{2} * host_thread_count();
  Index width = widest;
  while (width >= 2 * tuning::host_narrowest_strip && pieces_in(columns, width) * sheets * pass.runs < wanted)
    width /= 2;
  const Index strips = pieces_in(columns, width);
  weft::for_each(host(), operation, strips * sheets * pass.runs,
                 ReduceAcross<Reducer, Out, Node, Rank, First, widest>{pass, width, strips, sheets});
}

template <class Reducer, class Out, class Node, int Rank, bool OneRun>
void reduce_axis(const char* operation, Device device, const Expression<Node, Rank, OneRun>& source,
                 const Space& space, int axis, const Operand& out) {
  using State = typename Reducer::State;
  constexpr int rank = Rank < 2 ? 2 : Rank, count = Node::operands;
  const Index length = space.extents[axis], outputs = out.space.size();
  const auto room_for = [&](Index runs) {
    return runs > 1 ? Array<State>(device, uninitialized, "partial results", runs * outputs) : Array<State>();
  };

  const auto across = [&](const auto& pass) {
    with_version(device, [&](auto version) { launch_across(version, operation, pass); });
  };

  const Index runs = length == 0 ? 1 : pieces_in(length, leaf_size);
  AxisPass<Reducer, Out, Node, rank, true> first{
      source.node, EmptyWalk{space}, length, outputs, leaf_size, runs, {}};
  first.partial = room_for(runs);
  first.walk.set(0, source.operands, count);
  first.walk.set(count, &out, 1);
  const LineOrder order = arrange_lines(first.walk.space, first.walk.tracks, count + 1, axis,
                                        whole_operand(space, source.operands, count), tuning::fewest_columns);
  if (length >= row_lanes && order != LineOrder::across_memory) {
    weft::for_groups<row_lanes>(
        device, operation, Groups{outputs * runs},
        ReduceAlong<Reducer, Out, Node, rank>{first, order == LineOrder::along_memory});
  } else {
    across(first);
  }

  const Walk<2> ends{{Hold(), out.hold}, first.walk.space, {{}, first.walk.tracks[count]}};
  AxisPass<Reducer, Out, Element<State>, rank, false> next{{},        ends, length,       outputs,
                                                           leaf_size, runs, first.partial};
  next.walk.space.extents[0] = 1;
  next.walk.tracks[0] = positions_in(next.walk.space);
  next.walk.tracks[0].strides[0] = outputs;
  while (next.runs > 1) {
    next.walk.holds[0] = Hold(next.partial);
    next.walk.tracks[0].data = reinterpret_cast<std::byte*>(next.partial.data());
    next.walk.space.extents[0] = next.runs;
    next.span = next.span == leaf_size ? block_leaves : leaf_size;
    next.runs = pieces_in(next.runs, next.span);
    next.partial = room_for(next.runs);
    across(next);
  }
}

}  // namespace weft::detail::expressions
