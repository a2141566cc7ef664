// How the items of a pack launch reach its kernel's loops. As with an ItemWalk, all but those loops is
// compiled once.
#pragma once

#include "order.hpp"

namespace weft::detail::cpu {

// Where the values of a box's items go, if they have any.
struct PackSink {
  void* data;
  Index first;           // the place of the box's first item
  const Index* strides;  // from one item's place to the next's, along each axis
};

struct PackLoops {
  using Loop = void(void* body, const Index* begin, const Index* extent, const PackSink& results);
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

  // Runs all items, on threads that cut no pack in two. With `values`, it stores every item's there.
  void share(ItemHistory& history, Launch& launch, Schedule* schedule, void* values = nullptr);

  // Runs the items at the positions from `first` up to `last`, and stores their values from a place on. The
  // packed axis is the last.
  void run(Index first, Index last, void* values, Index place = 0) const;

  // Runs the items of a box within the launch's.
  void run_box(const Index* begin, const Index* extent) const;

 private:
  struct Cutter;

  void share_boxes(ItemHistory& history, Launch& launch, Schedule* schedule, void* values) const;

  const PackLoops& loops_;
  void* body_;
  int rank_;
  const Index* begin_;
  const Index* extent_;
  Index strides_[max_rank];
  Index packs_[max_rank];            // the extents, counting packs on the packed axis
  const BoxTable* boxes_ = nullptr;  // in place of all these
  Index band_items_ = 4096;          // how many items run between two turns of the rows' ends
};

}  // namespace weft::detail::cpu
