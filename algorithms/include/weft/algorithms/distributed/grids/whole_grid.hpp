// A whole grid in one rank's memory, for input and output.
#pragma once

#include <weft/algorithms/distributed/grids/grid.hpp>
#include <weft/algorithms/layer/arrays.hpp>

namespace weft {

namespace detail::mpi {

// Host memory through which one part after another passes, without gaps.
template <class T, int Rank, class Layout>
class PartBuffer {
 public:
  // `prepare` is what else may fail on one rank.
  template <class G, class Prepare>
  PartBuffer(CollectiveCall& call, const char* operation, const G& grid, int root, const Prepare& prepare)
      : call_(call) {
    call.together([&] {
      const Network& network = call.network();
      check_root(operation, root, network);
      Index largest = weft::indices(grid).size();
      for (int rank = 0; rank < network.size() && network.rank() == root; ++rank)
        largest = weft::max(largest, grid.part_of(rank).size());
      memory_ = Array<T>(host(), uninitialized, grid.label(), largest);
      prepare(*this);
    });
  }

  Array<T, Rank, Layout> shaped_as(const Range<Rank, Layout>& part) const {
    const Extents<Rank> extents = box_of(part).extent;
    return Hold(memory_).array<Array<T, Rank, Layout>>(memory_.data(), extents,
                                                       dense_strides<Layout>(extents));
  }

  void send(const Range<Rank, Layout>& part, int peer) const {
    call_.send(Hold(memory_), memory_.data(), part.size() * Index{sizeof(T)}, peer);
    call_.wait();
  }
  Array<T, Rank, Layout> receive(const Range<Rank, Layout>& part, int peer) const {
    call_.receive(Hold(memory_), memory_.data(), part.size() * Index{sizeof(T)}, peer);
    call_.wait();
    note_output<T>(view_of(shaped_as(part)));
    return shaped_as(part);
  }

 private:
  CollectiveCall& call_;
  Array<T> memory_;
};

template <class Body>
void with_root(const char* operation, const GridState& grid, int root, const Body& body) {
  before_waiting(operation);
  collectively(*grid.network, Intent(operation).on(grid.identity).with("roots", static_cast<Digest>(root)),
               body);
}

}  // namespace detail::mpi

/// The whole grid, without halos, in the host memory of rank `root`. The other ranks get an empty array.
template <class T, int Rank, class Layout>
Array<std::remove_const_t<T>, Rank, Layout> collect(const DistributedGrid<T, Rank, Layout>& grid,
                                                    int root = 0) {
  using namespace detail::mpi;
  using Value = std::remove_const_t<T>;
  const Network& ranks = *GridAccess::state(grid).network;
  const Range<Rank, Layout> mine = weft::indices(grid);
  Array<Value, Rank, Layout> whole;
  with_root("collect", GridAccess::state(grid), root, [&](CollectiveCall& call) {
    const PartBuffer<Value, Rank, Layout> buffer(call, "collect", grid, root, [&](const auto& made) {
      if (ranks.rank() != root) return weft::copy(made.shaped_as(mine), grid.part().base());
      whole = Array<Value, Rank, Layout>(host(), uninitialized, grid.label(), grid.extents());
      weft::copy(slice_of(whole, mine), grid.part().base());
    });
    if (ranks.rank() != root) buffer.send(mine, root);
    for (int rank = 0; rank < ranks.size() && ranks.rank() == root; ++rank) {
      if (rank != root)
        weft::copy(slice_of(whole, grid.part_of(rank)), buffer.receive(grid.part_of(rank), rank));
    }
  });
  return whole;
}

/// The converse: deals out the array of rank `root`, which has the grid's extents and lives on any device.
/// The other ranks' arrays are ignored. The halos stay as they are.
template <class T, class U, int Rank, class Layout, class From>
void distribute(const DistributedGrid<T, Rank, Layout>& grid, const Array<U, Rank, From>& whole,
                int root = 0) {
  using namespace detail::mpi;
  const Network& ranks = *GridAccess::state(grid).network;
  Array<U, Rank, From> here;
  with_root("distribute", GridAccess::state(grid), root, [&](CollectiveCall& call) {
    const PartBuffer<T, Rank, Layout> buffer(call, "distribute", grid, root, [&](const auto& /*made*/) {
      if (ranks.rank() != root) return;
      if (whole.extents() != grid.extents()) {
        throw ShapeMismatch("distribute was given " + detail::view_of(whole).describe() + " for a grid of " +
                            detail::extents_text(Rank, grid.extents().values) +
                            ". Give an array of those extents.");
      }
      here = weft::mirror(whole, host());
    });
    const Range<Rank, Layout> mine = weft::indices(grid);
    if (ranks.rank() != root) return weft::copy(grid.part().base(), buffer.receive(mine, root));
    for (int rank = 0; rank < ranks.size(); ++rank) {
      if (rank == root) continue;
      weft::copy(buffer.shaped_as(grid.part_of(rank)), slice_of(here, grid.part_of(rank)));
      buffer.send(grid.part_of(rank), rank);
    }
    weft::copy(grid.part().base(), slice_of(here, mine));
  });
}

}  // namespace weft
