// How a grid's cells are shared among ranks. Nothing here needs MPI.
#pragma once

#include <string>
#include <weft/core/array/view.hpp>

namespace weft::detail::mpi {

inline constexpr int grid_axes = 3;

// The same on every rank. Axes past the rank have one cell.
struct Split {
  int rank = 0;
  Index cells[grid_axes] = {1, 1, 1};    // what the ranks share
  Index extents[grid_axes] = {1, 1, 1};  // the same, or one more, which the last rank gets
  Index halo[grid_axes] = {};
  int periodic[grid_axes] = {};
  int ranks[grid_axes] = {1, 1, 1};

  // Replaces each 0 in `ranks`, so that their product is `count`. Throws if that cannot be.
  void arrange(int count, const std::string& subject);
  // Throws if a part is empty, or thinner than the halo that it fills.
  void check_parts(const std::string& subject) const;

  // Places count with the last axis fastest, and wrap around.
  int rank_at(const int* place) const;
  Extents<grid_axes> place_of(int number) const;

  // The cells of the rank at a place along an axis.
  Span own(int axis, int place) const;
  // Those, and `depth` more towards each neighbour. Beyond a wall it reaches as far as `walls`.
  Span grown(int axis, int place, Index depth, Index walls) const;
  // What of `wanted` is that rank's, with the halos beyond walls. From place to place these follow each
  // other.
  Span cut(int axis, int place, Span wanted, Index depth = 0) const;
  void check_depth(Index depth, const std::string& subject) const;

  friend bool operator==(const Split&, const Split&) = default;
};

// One rank's array: its part with the halos around it.
struct Part {
  Split split;
  Index element_size = 0;
  bool first_is_fastest = false;
  int me = 0;
  int place[grid_axes] = {};
  int neighbours[3][3][3] = {};  // by their direction plus 1 on each axis; -1 beyond a wall

  Span own(int axis) const { return split.own(axis, place[axis]); }
  // Sets `me`, `place` and `neighbours`.
  void locate(int rank);
  // The rank before or after this one along an axis.
  int neighbour(int axis, int direction) const;
  // The halo on one side, and with `inside` the cells there that the neighbour's halo copies. Along later
  // axes both take in the halos, so that the sides of all axes cover each halo cell once. None is beyond a
  // wall.
  Domain side(int axis, int direction, bool inside) const;

  friend bool operator==(const Part&, const Part&) = default;
};

}  // namespace weft::detail::mpi
