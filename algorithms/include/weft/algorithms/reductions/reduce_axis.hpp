// Reductions along an axis. Each line is combined in the tree of <weft/core/contract/reduce_tree.hpp>,
// whatever the layout, by one pass per level: runs of 512 values, then of 8 results, then of 512 again.
#pragma once

#include <weft/algorithms/expressions/assign.hpp>
#include <weft/algorithms/reductions/host/axis_kernels.hpp>

namespace weft::detail::expressions {

template <class Reducer, class Out, int Rank, class Where, class Node>
void reduce_axis(const char* operation, Where device, const Node& node, Operands operands,
                 const Domain& domain, int axis, const Operand& out) {
  using State = typename Reducer::State;
  constexpr int rank = Rank < 2 ? 2 : Rank, count = Node::operands;
  const Index length = domain.extents[axis], outputs = out.size();
  const Line line{length, domain.origin[axis]};
  const auto room_for = [&](Index runs) {
    return runs > 1 ? Array<State>(device, uninitialized, "partial results", runs * outputs) : Array<State>();
  };

  const auto across = [&](const auto& pass) {
    with_version(device, [&](auto version) { launch_across(version, operation, pass); });
  };

  const Index runs = length == 0 ? 1 : pieces_in(length, leaf_size);
  AxisPass<Reducer, Out, Node, rank, true> first{node, EmptyWalk{domain}, line, outputs, leaf_size, runs, {}};
  first.partial = room_for(runs);
  first.walk.set(0, operands);
  first.walk.set(count, out);
  const LineOrder order = arrange_lines(first.walk.space, first.walk.tracks, count + 1, Rank - 1 - axis,
                                        whole_operand(domain, operands), tuning::fewest_columns);
  if (length >= row_lanes && order != LineOrder::across_memory) {
    with_version(device, [&](auto version) {
      launch_along(version, operation, first, order == LineOrder::along_memory);
    });
  } else {
    across(first);
  }

  const Walk<2> ends{{Hold(), out.hold}, first.walk.space, {{}, first.walk.tracks[count]}};
  AxisPass<Reducer, Out, Element<State>, rank, false> next{{},        ends, line,         outputs,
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
