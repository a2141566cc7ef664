// The kernels that give core's `reduce` an expression's elements in memory order.
#pragma once

#include <weft/algorithms/reductions/reducers.hpp>
#include <weft/core/launch/reduce.hpp>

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

// Returns the State, or with a target leaves it there and does not wait.
template <class Reducer, class Items, class Kernel, class State = typename Reducer::State>
State reduce_items(const char* operation, const Items& items, const Kernel& kernel,
                   const Array<State>* target) {
  if (target == nullptr) return weft::reduce(operation, items, Reducer::identity(), Reducer{}, kernel);
  weft::reduce_into(*target, operation, items, Reducer::identity(), Reducer{}, kernel);
  return Reducer::identity();
}

// The same for `count` elements that lie in one run in every array.
template <class Reducer, class Node, class State>
State reduce_flat(Portable /*version*/, const char* operation, WholeReduction<Reducer, Node>&& work,
                  Index count, const Array<State>* target) {
  using Work = WholeReduction<Reducer, Node>&&;
  return reduce_items<Reducer>(operation, count, ReduceFlat<Reducer, Node>{Work(work)}, target);
}

}  // namespace weft::detail::expressions
