// How a walk is cut into bricks: boxes over all its axes, shaped so that no layout is slow.
#pragma once

#include <weft/algorithms/expressions/axes.hpp>
#include <weft/algorithms/tuning.hpp>

namespace weft::detail::expressions {

// On the host, an operand that is strided, broadcast, transposed or in short rows passes through a buffer. So
// an expression is compiled as one vectorised loop of stride 1, whatever its arrays look like.
struct HostBricks {
  // The walk is simplified and not empty. With `writes`, its last track is the output. A brick has at most
  // `most` elements.
  HostBricks(const Space& space, const Track* tracks, int count, bool writes,
             Index most = tuning::host_brick_elements);

  // Handles `length` elements, from the start of each track.
  using Run = void (*)(const void* context, const Track* tracks, Index length);
  // Calls `run` for all of one brick. `spare` has room for a copy of the tracks.
  void visit(Index brick, const Space& space, const Track* tracks, Track* spare, Run run,
             const void* context) const;

  Index total = 1;
  // Whether the output is too large for the caches, and may go past them. Its long runs then start on a line.
  bool streams = false;

 private:
  Index sides_[max_rank];
  Index counts_[max_rank];
  int track_count_;
  bool writes_;
  bool by_rows_;
};

// If a track lies along another axis than the first, and both axes have `least` elements, makes that axis the
// second and returns true.
bool cross_along_axis_1(Space& space, Track* tracks, int count, Index least);

// On a device the sides are powers of two, so an element's indices are bit fields of its number in the brick.
struct DeviceBricks {
  DeviceBricks(const Space& space, const Track* tracks, int count);

  Index total = 1;
  Index counts[max_rank];
  int shifts[max_rank];
  int bits[max_rank];
};

}  // namespace weft::detail::expressions
