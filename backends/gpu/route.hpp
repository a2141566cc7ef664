// What every kernel is told besides its indices and its body. Each vendor packs it into a KernelRoute.
#pragma once

#include <weft/core/launch/launch_state.hpp>

namespace weft::detail::gpu {

// Tells a route from what a kernel that weft did not launch has in its place.
inline constexpr std::uint64_t route_seal = 0xc6a4'a793'5bd1'e995;

// Where a kernel reports a failed assertion. In a kernel that weft did not launch, the record is null.
struct FaultRoute {
  FaultRecord* record;
  std::uint64_t ticket;
};

// Memory that weft took from the device itself, and that is therefore not behind the bus.
struct OwnMemory {
  std::uintptr_t begin;
  std::size_t bytes;
};

}  // namespace weft::detail::gpu
