// Runs a chain's launches together, tile by tile.
#pragma once

#include <weft/runtime/pending_launches.hpp>

namespace weft::detail {

// The launches have one rank and order, and run on the host.
void run_in_tiles(const std::vector<PendingLaunches::Kept>& launches, Index reach);

// About how much of an array a launch of so many items uses.
std::size_t bytes_used(const Allocation& memory, double items);

}  // namespace weft::detail
