// An expression reduced to one State, by core's `reduce` over its elements in memory order.
#pragma once

#include <weft/algorithms/reductions/host/compound.hpp>

namespace weft::detail::expressions {

// Returns the State, or with a target leaves it there and does not wait.
template <class Reducer, class Where, class Node, int Rank, bool OneRun, bool HasOrigin, class State>
State reduce_whole(const char* operation, Where device,
                   const Expression<Node, Rank, OneRun, HasOrigin>& source, const Domain& domain,
                   const Array<State>* target) {
  WholeReduction<Reducer, Node> work{source.node, EmptyWalk{domain}};
  using Work = WholeReduction<Reducer, Node>&&;
  work.walk.set(0, source.arrays());
  if constexpr (Reducer::needs_positions) work.walk.tracks[Node::operands] = positions_in(work.walk.space);
  const Index count = domain.size();
  if (Rank > 1 && count != 0) work.walk.simplify(whole_operand(domain, source.arrays()));

  if constexpr (!OneRun) {
    if (count != 0 && !work.walk.is_flat()) {
      Extents<Rank> extents;
      for (int axis = 0; axis < Rank; ++axis) extents[axis] = work.walk.space.extents[axis];
      return reduce_items<Reducer>(operation, device, Range<Rank, ColMajor>(extents),
                                   ReduceStrided<Reducer, Node>{Work(work)}, target);
    }
  }
  return with_version(
      device, [&](auto version) { return reduce_flat(version, operation, Work(work), count, target); });
}

}  // namespace weft::detail::expressions
