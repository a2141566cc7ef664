// How the items of a pack launch reach its kernel's loops. As with a Walk, all but those loops is compiled
// once.
#pragma once

#include "walk.hpp"

namespace weft::detail::cpu {

// Where the values of a box's items go, if they have any.
struct PackResults {
  void* data;
  Index first;           // the place of the box's first item
  const Index* strides;  // from one item's place to the next's, along each axis
};

struct PackLoops {
  using Loop = void(void* body, const Index* begin, const Index* extent, const PackResults& results);
  Loop* whole;  // the box's extent on the packed axis is a multiple of the lanes
  Loop* tail;   // it is less than the lanes
  int axis, lanes;
};

class PackWalk {
 public:
  PackWalk(const PackLoops& loops, void* body, int rank, const Index* begin, const Index* extent);
  // The packed axis is the last.
  PackWalk(const PackLoops& loops, void* body, const BoxTable& boxes);
  PackWalk(const PackWalk&) = delete;
  PackWalk& operator=(const PackWalk&) = delete;

  // A Job whose units are packs, so that threads cut none in two. It stores every item's value in `values`.
  Job job(CostHistory& history, Launch& launch, void* values = nullptr);

  // Runs the items at the positions from `first` up to `last`, and stores their values from `values` on. The
  // packed axis is the last.
  void run_items(Index first, Index last, void* values) const;

  // Runs the items of a box within the launch's.
  void run_box(const Index* begin, const Index* extent) const;

 private:
  struct Piece;

  // The values start with that of the item at `first_position`.
  void run_items(Index first, Index last, void* values, Index first_position) const;

  const PackLoops& loops_;
  void* body_;
  int rank_;
  const Index* begin_;
  const Index* extent_;
  Index strides_[max_rank];
  Index packs_[max_rank];            // the extents, counting packs on the packed axis
  const BoxTable* boxes_ = nullptr;  // in place of all these
  void* values_ = nullptr;
  Index band_items_ = 4096;  // how many items run between two turns of the rows' ends
};

}  // namespace weft::detail::cpu
