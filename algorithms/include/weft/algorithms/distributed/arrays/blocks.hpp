// The order in which a distributed array's values are combined: the tree of reduce_tree.hpp over the whole
// array. A block belongs to the rank that holds
// its first value, so each rank hands the values before its first block boundary to an earlier one. The
// blocks' results are again split among the ranks, and are treated alike until one is left.
#pragma once

#include <weft/algorithms/distributed/arrays/array.hpp>
#include <weft/algorithms/reductions/reductions.hpp>

namespace weft::detail::mpi {

inline Index blocks_before(Index position) { return (position + block_size - 1) / block_size; }

inline Index overlap_of(Span a, Span b) {
  return weft::max(weft::min(a.end, b.end) - weft::max(a.begin, b.begin), Index{0});
}

// The values that complete a rank's last block.
inline Span missing_from(const Bounds& bounds, int rank) {
  const Span own = run_of(bounds, rank);
  const bool has_block = blocks_before(own.begin) < blocks_before(own.end);
  return {own.end, has_block ? weft::min(blocks_before(own.end) * block_size, bounds.back()) : own.end};
}

// Combines the States of a reducer, and no more.
template <class Reducer>
struct OfStates : expressions::Adding<typename Reducer::State> {
  using State = typename Reducer::State;
  static constexpr bool is_compound = Reducer::is_compound,
                        has_many_forms = expressions::HasManyForms<Reducer>;
  WEFT_INLINE static State identity() { return Reducer::identity(); }
  WEFT_INLINE State operator()(const State& a, const State& b) const { return Reducer{}(a, b); }
};

template <class Reducer, class State>
void fold_rows(const Array<const State>& states, Index first, Index length, const Array<State>& results) {
  const Array<State> there(states.device(), uninitialized, "results of blocks", results.size());
  const auto rows = Hold(states).template array<Array<const State, 2>>(
      states.data() + first, Extents{results.size(), length}, Extents{length, 1});
  expressions::reduce_to_array<Reducer>("a reduction over all ranks", states.device(),
                                        expressions::as_expression(rows), Axis{1}, there);
  weft::copy(results, there);
}

// The results of this rank's blocks, on the host.
template <class Reducer, class State>
Array<State> fold_blocks(CollectiveCall& call, const Bounds& bounds, const Array<const State>& values) {
  const Network& network = call.network();
  const Span own = run_of(bounds, network.rank()), missing = missing_from(bounds, network.rank());
  const Index head = weft::min(blocks_before(own.begin) * block_size, own.end) - own.begin;
  const Index whole = (values.size() - head) / block_size;
  const Index tail = values.size() - head - whole * block_size;

  Array<State> results, last_block;
  Buffer from, to;
  call.together([&] {
    std::vector<Index> sent, received;
    for (int rank = 0; rank < network.size(); ++rank) {
      sent.push_back(overlap_of(own, missing_from(bounds, rank)));
      received.push_back(overlap_of(missing, run_of(bounds, rank)));
    }
    results = Array<State>(host(), whole + (tail > 0 ? 1 : 0));
    if (whole > 0) fold_rows<Reducer>(values, head, block_size, results.slice(Span{0, whole}));
    last_block = Array<State>(host(), tail + missing.end - missing.begin);
    weft::copy(last_block.slice(Span{0, tail}), values.slice(Span{values.size() - tail, values.size()}));
    from = Buffer(network, values.slice(Span{0, head}).to(host()), bounds_of(sent));
    to = Buffer(network, last_block.slice(Span{tail, last_block.size()}), bounds_of(received));
  });
  exchange(call, from, to);
  if (tail > 0)
    fold_rows<Reducer>(last_block.as_const(), 0, last_block.size(), results.slice(Span{whole, whole + 1}));
  return results;
}

// Combines the States that each rank has for its elements, of which there are some. They lie without gaps.
template <class Reducer, class State, int Rank, class Layout>
State fold_in_blocks(CollectiveCall& call, const Distribution& distribution,
                     const Array<const State, Rank, Layout>& states) {
  Bounds bounds = distribution.bounds;
  for (Index& bound : bounds) bound *= distribution.whole.size() / distribution.whole.extents[0];
  Array<const State> level =
      Hold(states).template array<Array<const State>>(states.data(), Extents{states.size()}, Extents{1});
  do {
    level = fold_blocks<Reducer>(call, bounds, level);
    for (Index& bound : bounds) bound = blocks_before(bound);
  } while (bounds.back() > 1);
  int holder = 0;
  while (run_of(bounds, holder).end == 0) ++holder;
  State total = level.empty() ? Reducer::identity() : Reducer{}(Reducer::identity(), level(0));
  call.broadcast(&total, sizeof total, holder);
  return total;
}

}  // namespace weft::detail::mpi
