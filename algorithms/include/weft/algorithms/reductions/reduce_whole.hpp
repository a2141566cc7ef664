// An expression reduced to one State, by core's `reduce` over its elements in memory order.
#pragma once

#include <weft/algorithms/reductions/host/compound.hpp>

namespace weft::detail::expressions {

// Returns the State, or with a target leaves it there and does not wait.
template <class Reducer, class Node, int Rank, bool OneRun, class State = typename Reducer::State>
State reduce_whole(const char* operation, const Expression<Node, Rank, OneRun>& source, const Space& space,
                   const Array<State>* target) {
  WholeReduction<Reducer, Node> work{source.node, EmptyWalk{space}};
  using Work = WholeReduction<Reducer, Node>&&;
  work.walk.set(0, source.operands, Node::operands);
  if constexpr (Reducer::needs_positions) work.walk.tracks[Node::operands] = positions_in(space);
  const Index count = space.size();
  if (Rank > 1 && count != 0) work.walk.simplify(whole_operand(space, source.operands, Node::operands));

  if constexpr (!OneRun) {
    if (count != 0 && !work.walk.is_flat()) {
      Extents<Rank> extents;
      for (int axis = 0; axis < Rank; ++axis) extents[axis] = work.walk.space.extents[axis];
      return reduce_items<Reducer>(operation, Range<Rank, ColMajor>(extents),
                                   ReduceStrided<Reducer, Node>{Work(work)}, target);
    }
  }
  const Device device =
      target == nullptr ? detail::device_for(operation, work) : detail::device_for(operation, work, *target);
  return with_version(
      device, [&](auto version) { return reduce_flat(version, operation, Work(work), count, target); });
}

}  // namespace weft::detail::expressions
