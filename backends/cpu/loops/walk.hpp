// How the items of a launch reach a kernel's loops. A kernel is compiled into loops over a box, and all that
// decides which boxes, and in what order, is compiled once.
#pragma once

#include <weft/core/contract/job.hpp>
#include <weft/core/contract/reduce_tree.hpp>
#include <weft/core/launch/work.hpp>

namespace weft::detail::cpu {

// A multiple of every vector width. Pieces start at multiples of it, so an item meets the same instructions
// however the launch is divided.
inline constexpr Index vector_grain = part_grain;

// Shares a job among the host's threads.
using Schedule = void(const Job&);

// The job that calls `piece(first, last)`.
template <class Piece>
Job job_of(const Piece& piece, Index units, Index grain, CostHistory& history, Launch& launch) {
  const auto run = [](const void* erased, Index first, Index last) {
    (*static_cast<const Piece*>(erased))(first, last);
  };
  return {run, &piece, units, grain, &history, &launch};
}

// Where the values of a box's items go, if they have any. Places count values.
struct ValueSink {
  void* data = nullptr;
  Index first = 0;       // the place of the box's first item
  Index row_length = 0;  // from one row's place to the next's
};

// Runs the items of a box that is not empty.
using BoxLoop = void(void* body, const Index* begin, const Index* extent, const ValueSink& results);

// A kernel's two loops.
struct Loops {
  // Row by row, and only for last indices from `least` to `greatest`.
  BoxLoop* by_rows;
  Index least, greatest;
  // For all other indices, and for rows too short for a vector. It takes a few rows column by column.
  BoxLoop* by_columns;
};

// Where threads may part within a box of a table: the last start of a row, or of a vector in a long one.
inline Index cut_at(const BoxTable& boxes, Index position) {
  if (position == boxes.size()) return position;
  const Index box = boxes.box_at(position), row = boxes.extent_of(box)[boxes.rank - 1];
  const Index along = (position - boxes.start_of(box)) % row;
  return position - along % vector_grain;
}

struct ItemWalk {
  const Loops& loops;
  void* body;
  int rank;
  const Index* begin;
  const Index* extent;
  const BoxTable* boxes = nullptr;  // in place of `begin` and `extent`

  // Runs the items at the positions from `first` up to `last`, and stores their values from a place on.
  void run(Index first, Index last, void* values = nullptr, Index place = 0) const;
  // Runs the items of a box within the launch's, which has rank 3 at most and no values.
  void run_box(const Index* first, const Index* counts) const;
  // The first of these as a Job's function.
  static void run_piece(const void* walk, Index first, Index last);

  // The positions of a walk over one box.
  Index size() const {
    Index count = 1;
    for (int axis = 0; axis < rank; ++axis) count *= extent[axis];
    return count;
  }

  // Whole rows where they are short, else whole vectors.
  Index grain() const {
    if (boxes != nullptr) return leaf_size;
    return rank > 1 && extent[rank - 1] <= 64 * vector_grain ? extent[rank - 1] : vector_grain;
  }
};

}  // namespace weft::detail::cpu
