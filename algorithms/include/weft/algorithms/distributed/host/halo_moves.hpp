// On the host a move goes row by row.
#pragma once

#include <weft/algorithms/distributed/grids/halo_moves.hpp>
#include <weft/algorithms/distributed/host/move_rows.hpp>

namespace weft::detail::mpi {

inline void make_moves(OnHost /*version*/, const MoveList& list, const Slots& slots) {
  move_rows(list.operation, list.moves, slots);
}

}  // namespace weft::detail::mpi
