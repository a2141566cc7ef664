// The axes of a walk over several arrays. They are listed fastest first, and are reordered and merged by code
// that is compiled once, whatever the layouts.
#pragma once

#include <weft/algorithms/expressions/operands.hpp>

namespace weft::detail::expressions {

// Extents past the rank are 1.
struct Space {
  int rank;
  Index extents[max_rank];

  Index size() const;
};

// Where one array's elements lie in a Space. The stride is 0 along an axis that it is broadcast over.
struct Track {
  std::byte* data;
  Index element_size;
  Index strides[max_rank];
};

// These start with the last axis.
Space space_of(const Domain& domain);
Track track_of(const View& view);

// A track without memory, whose offsets are positions in row-major order.
Track positions_in(const Space& space);
void swap_axes(Space& space, Track* tracks, int count, int one, int other);
// Sorts the axes from `first` on into the memory order of one track.
void order_axes(Space& space, Track* tracks, int count, int guide, int first = 0);
// From `first` on, drops axes of extent 1 and joins neighbours that every track steps through evenly.
void merge_axes(Space& space, Track* tracks, int count, int first = 0);
// The first operand that is not broadcast, or -1.
int whole_operand(const Domain& domain, Operands operands);

enum class LineOrder : std::uint8_t { along_memory, few, across_memory };
// Makes a reduced axis the first, and the best one to run across it the second. The last track is the
// output's, which comes without that axis. `few` means that no other axis has `fewest` elements in a row.
LineOrder arrange_lines(Space& space, Track* tracks, int count, int axis, int guide, Index fewest);

}  // namespace weft::detail::expressions
