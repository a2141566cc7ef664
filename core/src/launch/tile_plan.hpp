// The shape of a chain's tiles.
//
// An item of launch k may depend on items of earlier launches that are up to the reach away. So on every axis
// a tile's edges move back by the reach from one launch to the next, and the tiles run in order: all that an
// item needs is then in its own tile or an earlier one, and nothing is computed twice.
//
// For the threads an axis is first cut into slabs, which shrink at both ends from launch to launch and so
// need nothing from each other. The wedges that grow between them run afterwards. Where several axes are cut,
// a region's phase is the number of axes on which it is a wedge.
#pragma once

#include <span>
#include <weft/runtime/pending_launches.hpp>

namespace weft::detail {

inline constexpr int most_tiled_axes = 3;

struct Interval {
  Index begin, end;
};

class TilePlan {
 public:
  // Plans as many of the first launches as gain from running together, and at least one.
  TilePlan(std::span<const PendingLaunches::Kept> launches, Index reach, int threads);

  struct Axis {
    // For each launch, how far the edge of a slab has moved from its cut: back, and forwards.
    std::vector<Index> back, forwards;
    std::vector<Index> cuts;  // between slabs
    Index tile = 0;           // 0 where a region is not cut into tiles

    // Even regions are slabs, and odd ones the wedges between them.
    int regions() const { return 2 * static_cast<int>(cuts.size()) + 1; }
    Interval region(int number, std::size_t launch) const;
  };

  std::size_t launches() const { return launches_; }
  const Axis& axis(int number) const { return axes_[number]; }

 private:
  std::size_t launches_ = 1;
  Axis axes_[most_tiled_axes];
};

}  // namespace weft::detail
