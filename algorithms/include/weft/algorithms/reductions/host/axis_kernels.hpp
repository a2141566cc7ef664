// One pass of a reduction along an axis, on the host.
#pragma once

#include <weft/algorithms/reductions/axis_kernels.hpp>

namespace weft::detail::expressions {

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
    const int count = this->length_of(run), lanes = lanes_for(count);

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
      lane = next_lane(lane, lanes);
    }
    WEFT_INDEPENDENT
    for (int c = 0; c < present; ++c) this->store(moved(start, 0, c), output + c, run, stack[c]);
  }
};

template <class Reducer, class Out, class Node, int Rank>
void launch_along(OnHost /*version*/, const char* operation,
                  const AxisPass<Reducer, Out, Node, Rank, true>& pass, bool runs_first) {
  weft::for_groups<row_lanes>(host(), operation, Groups{pass.outputs * pass.runs},
                              ReduceAlong<Reducer, Out, Node, Rank>{pass, runs_first});
}

// An item takes a strip of lines, which vectorises.
template <class Reducer, class Out, class Node, int Rank, bool First>
void launch_across(OnHost /*version*/, const char* operation,
                   const AxisPass<Reducer, Out, Node, Rank, First>& pass) {
  const Index columns = pass.walk.space.extents[1], sheets = pass.outputs / columns;
  constexpr int widest =
      static_cast<int>(1 + (tuning::host_strip_bytes - 1) / sizeof(typename Reducer::State));
  // Narrower strips keep many threads busy.
  const Index wanted = tuning::host_strips_per_thread * host_thread_count();
  Index width = widest;
  while (width >= 2 * tuning::host_narrowest_strip && pieces_in(columns, width) * sheets * pass.runs < wanted)
    width /= 2;
  const Index strips = pieces_in(columns, width);
  detail::launch_each(host(), operation, strips * sheets * pass.runs,
                      ReduceAcross<Reducer, Out, Node, Rank, First, widest>{pass, width, strips, sheets});
}

}  // namespace weft::detail::expressions
