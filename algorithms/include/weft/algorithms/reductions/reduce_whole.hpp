// An expression reduced to one State, by core's `reduce` over its elements in memory order.
#pragma once

#include <weft/algorithms/reductions/reducers.hpp>
#include <weft/core/launch/reduce.hpp>

namespace weft::detail::lazy {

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

// A State with several members does not vectorise. So on the host each member is folded by itself, one leaf
// of core's tree at a time, while the leaf is in the cache.
template <class Reducer, class Value>
typename Reducer::State fold_lanes(Reducer reducer, int count, const Value& value) {
  Storage<typename Reducer::State, row_lanes> lanes;
  for (int lane = 0; lane < row_lanes; ++lane) lanes[lane] = Reducer::identity();
  int first = 0;
  for (; first + row_lanes <= count; first += row_lanes) {
    WEFT_INDEPENDENT
    for (int lane = 0; lane < row_lanes; ++lane) lanes[lane] = reducer(lanes[lane], value(first + lane));
  }
  for (int lane = 0; first + lane < count; ++lane) lanes[lane] = reducer(lanes[lane], value(first + lane));
  return fold_row(lanes.data(), row_lanes, reducer);
}

template <int Slot, class Reducer, class Node>
typename Reducer::State fold_leaf(Reducer reducer, const Node& node, FlatCursor start, int count) {
  return fold_lanes(reducer, count, [&](int k) {
    return Reducer::lift(node.template at<Slot>(FlatCursor{start.tracks, start.at + k}), 0);
  });
}

template <int Slot, class T, bool Greatest, class Node>
Located<T> fold_leaf(ArgExtremum<T, Greatest> /*reducer*/, const Node& node, FlatCursor start, int count) {
  T values[leaf_size];
  const T best = fold_lanes(Extremum<T, Greatest>{}, count, [&](int k) {
    return values[k] = node.template at<Slot>(FlatCursor{start.tracks, start.at + k});
  });
  int first = count;
  for (int k = 0; k < count; ++k) {
    const int candidate = ((values[k] == best) | (values[k] != values[k])) ? k : leaf_size;
    first = candidate < first ? candidate : first;
  }
  return {best, start.at + first};
}

template <int Slot, int... Numbers, class... Reducers, class Node>
auto fold_leaf(Several<std::integer_sequence<int, Numbers...>, Reducers...> /*all*/, const Node& node,
               FlatCursor start, int count) {
  return Members<typename Reducers::State...>{{fold_leaf<Slot + Node::template operands_before<Numbers>()>(
      Reducers{}, member<Numbers>(node.children), start, count)}...};
}

template <class Reducer, class Node>
struct ReduceHostBlock : WholeReduction<Reducer, Node> {
  // Out of line, or `reduce` would hold several copies of it.
  [[gnu::noinline, gnu::flatten]] typename Reducer::State operator()(Index block) const {
    Storage<typename Reducer::State, block_leaves> leaves;
    const Index count = this->walk.space.extents[0];
    Reducer reducer;
    int done = 0;
    Index first = block * block_size;
    do {
      const int present = count - first < leaf_size ? static_cast<int>(count - first) : leaf_size;
      leaves[done++] = fold_leaf<0>(reducer, this->node, FlatCursor{this->walk.tracks, first}, present);
      first += leaf_size;
    } while (done < block_leaves && first < count);
    return fold_row<block_leaves / 2>(leaves.data(), done, reducer);
  }
};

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

  const auto launch = [&](const auto& range, const auto& kernel) {
    if (target == nullptr) return weft::reduce(operation, range, Reducer::identity(), Reducer{}, kernel);
    weft::reduce_into(*target, operation, range, Reducer::identity(), Reducer{}, kernel);
    return Reducer::identity();
  };
  if constexpr (!OneRun) {
    if (count != 0 && !work.walk.is_flat()) {
      Extents<Rank> extents;
      for (int axis = 0; axis < Rank; ++axis) extents[axis] = work.walk.space.extents[axis];
      return launch(Range<Rank, ColMajor>(extents), ReduceStrided<Reducer, Node>{Work(work)});
    }
  }
  if constexpr (Reducer::is_compound) {
    if (device_for(operation, work).is_host()) {
      const State state =
          weft::reduce(host(), operation, (count + block_size - 1) / block_size, Reducer::identity(),
                       Reducer{}, ReduceHostBlock<Reducer, Node>{Work(work)});
      if (target != nullptr) weft::copy(*target, weft::wrap(host(), &state, 1));
      return state;
    }
  }
  if constexpr (!Reducer::is_compound || backend_has_devices) {
    return launch(count, ReduceFlat<Reducer, Node>{Work(work)});
  } else {
    return Reducer::identity();  // the host is the one device, and was served above
  }
}

}  // namespace weft::detail::lazy
