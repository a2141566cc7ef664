// sum, minimum and maximum over all ranks.
//
// The sum follows the tree of reduce_tree.hpp over the whole array. A block belongs to the rank that holds
// its first value, so each rank hands the values before its first block boundary to an earlier one. The
// blocks' sums are again split among the ranks, and are treated alike until one is left.
#pragma once

#include <weft/algorithms/distributed/arrays/array.hpp>
#include <weft/algorithms/reductions/reductions.hpp>

namespace weft {

namespace detail::mpi {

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

// The sums of this rank's blocks, on the host.
template <class Sum, class T>
Array<Sum> sum_blocks(const Network& network, const Bounds& bounds, const Array<const T>& values) {
  const int me = network.ranks.rank();
  const Span own = run_of(bounds, me);
  const Index head = weft::min(blocks_before(own.begin) * block_size, own.end) - own.begin;
  const Index whole = (values.size() - head) / block_size;
  const Index tail = values.size() - head - whole * block_size;
  const Span missing = missing_from(bounds, me);

  Array<Sum> sums;
  Array<T> last_block;
  Buffer from, to;
  together(network.ranks, [&] {
    std::vector<Index> sent, received;
    for (int rank = 0; rank < network.ranks.size(); ++rank) {
      sent.push_back(overlap_of(own, missing_from(bounds, rank)));
      received.push_back(overlap_of(missing, run_of(bounds, rank)));
    }
    const Array<Sum> on_device(values.device(), uninitialized, "sums of blocks", whole);
    const auto blocks = Hold(values).template array<Array<const T, 2>>(
        values.data() + head, Extents{whole, block_size}, Extents{block_size, 1});
    weft::sum(blocks, Axis{1}, on_device);
    sums = Array<Sum>(host(), whole + (tail > 0 ? 1 : 0));
    weft::copy(sums.slice(Span{0, whole}), on_device);
    last_block = Array<T>(host(), tail + missing.end - missing.begin);
    weft::copy(last_block.slice(Span{0, tail}), values.slice(Span{values.size() - tail, values.size()}));
    from = Buffer(network, values.slice(Span{0, head}).to(host()), bounds_of(sent));
    to = Buffer(network, last_block.slice(Span{tail, last_block.size()}), bounds_of(received));
  });
  exchange(network, from, to);
  if (tail > 0)
    sums(whole) = weft::reduce(host(), "sum", last_block.size(), Sum{}, Plus{},
                               [=](Index i) { return static_cast<Sum>(last_block(i)); });
  return sums;
}

template <class T, int Rank>
Array<const T> flattened(const Array<T, Rank>& dense) {
  return Hold(dense).array<Array<const T>>(static_cast<const T*>(dense.data()), Extents<1>{{dense.size()}},
                                           Extents<1>{{1}});
}

template <class T, int Rank, class Op, class Local>
T extreme(const char* operation, const DistributedArray<T, Rank>& array, Op op, const Local& of_local) {
  const Distribution& distribution = Inside::distribution(array);
  T mine{};
  together(distribution.network.ranks, [&] {
    if (array.size() == 0) {
      throw Error(operation + (" of " + Hold(array.local()).name()) +
                  ": the array is empty on every rank, so there is none. Check its size first.");
    }
    if (!array.local().empty()) mine = of_local(array.local());
  });
  const std::vector<T> all = distribution.network.ranks.from_all(mine);
  T result{};
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (distribution.bounds[rank] == distribution.bounds[rank + 1]) continue;
    result = distribution.bounds[rank] == 0 ? all[rank] : static_cast<T>(op(result, all[rank]));
  }
  return result;
}

}  // namespace detail::mpi

/// The sum of the whole array, on every rank. It has the bits that `sum` gives for one Array of the same
/// values, for any number of ranks and any split.
template <class T, int Rank>
auto sum(const DistributedArray<T, Rank>& array) {
  using namespace detail::mpi;
  using Sum = decltype(weft::sum(array.local()));
  if (array.size() == 0) return Sum{};
  const Network& network = Inside::distribution(array).network;
  Bounds bounds = Inside::distribution(array).bounds;
  for (Index& bound : bounds) bound *= array.size() / array.extent(0);

  Array<Sum> sums = sum_blocks<Sum, T>(network, bounds, flattened(array.local()));
  for (;; sums = sum_blocks<Sum, Sum>(network, bounds, sums)) {
    for (Index& bound : bounds) bound = blocks_before(bound);
    if (bounds.back() == 1) break;
  }
  int holder = 0;
  while (run_of(bounds, holder).end == 0) ++holder;
  Sum total = sums.empty() ? Sum{} : Plus{}(Sum{}, sums(0));
  network.ranks.broadcast(&total, sizeof total, holder);
  return total;
}

/// Over all ranks, with the rules of the forms for one array: NaN wins, and an empty array throws.
template <class T, int Rank>
T minimum(const DistributedArray<T, Rank>& array) {
  return detail::mpi::extreme("minimum", array, weft::min,
                              [](const auto& local) { return weft::minimum(local); });
}

template <class T, int Rank>
T maximum(const DistributedArray<T, Rank>& array) {
  return detail::mpi::extreme("maximum", array, weft::max,
                              [](const auto& local) { return weft::maximum(local); });
}

}  // namespace weft
