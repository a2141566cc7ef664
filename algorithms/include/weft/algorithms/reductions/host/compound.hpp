// Reductions whose State has several members, such as argmin and `together`, on the host.
#pragma once

#include <weft/algorithms/reductions/host/variance_leaf.hpp>
#include <weft/algorithms/reductions/whole_kernels.hpp>

namespace weft::detail::expressions {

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
  int first = count - 1;
  for (int k = 0; k < count; ++k) {
    const int candidate = ((values[k] == best) | (values[k] != values[k])) ? k : leaf_size;
    first = candidate < first ? candidate : first;
  }
  return {best, start.at + first};
}

template <int Slot, Arithmetic T, class Node>
auto fold_leaf(Variance<T> reducer, const Node& node, FlatCursor start, int count) {
  const auto lifted = [&](int k) {
    return reducer.lift(node.template at<Slot>(FlatCursor{start.tracks, start.at + k}), 0);
  };
  if (count < leaf_size) return fold_lanes(reducer, count, lifted);
  const auto prefetch_row = [&](int first) {
    for (int slot = Slot; slot < Slot + Node::operands; ++slot) {
      const Index size = start.tracks[slot].element_size;
      const std::byte* const ahead =
          start.tracks[slot].data + (start.at + first) * size + tuning::host_prefetch_bytes;
      for (Index byte = 0; byte < row_lanes * size; byte += 64) __builtin_prefetch(ahead + byte);
    }
  };
  VarianceLanes<T> lanes;
  return typename Variance<T>::State{
      leaf_size, {lanes.fold([&](int k) { return lifted(k).of[0].shift; }, prefetch_row)}};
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

template <class Reducer, class Node, class State>
State reduce_flat(OnHost /*version*/, const char* operation, WholeReduction<Reducer, Node>&& work,
                  Index count, const Array<State>* target) {
  using Work = WholeReduction<Reducer, Node>&&;
  if constexpr (Reducer::is_compound) {
    return reduce_items<Reducer>(operation, host(), (count + block_size - 1) / block_size,
                                 ReduceHostBlock<Reducer, Node>{Work(work)}, target);
  } else {
    return reduce_items<Reducer>(operation, host(), count, ReduceFlat<Reducer, Node>{Work(work)}, target);
  }
}

}  // namespace weft::detail::expressions
