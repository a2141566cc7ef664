#pragma once

#include <weft/algorithms/distributed/grids/halo_routes.hpp>

namespace weft::detail::mpi {

// Makes the moves on the host's threads. The fields are for the host alone, so it orders no work.
void move_rows(const char* operation, const std::vector<Move>& moves, const Slots& slots);

}  // namespace weft::detail::mpi
