// What every kernel is told besides its indices and its body.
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

// `Known` is how many of its arrays a kernel can be told to lie in such memory.
template <int Known>
struct Route {
  std::uint64_t seal = route_seal;
  FaultRoute fault;
  OwnMemory own[static_cast<unsigned>(Known)];  // up to the first of no bytes

  void add(OwnMemory memory) {
    for (OwnMemory& slot : own) {
      if (slot.bytes != 0 && slot.begin != memory.begin) continue;
      slot = memory;
      return;
    }
  }
};

template <>
struct Route<0> {
  FaultRoute fault;
  void add(OwnMemory /*memory*/) {}
};

}  // namespace weft::detail::gpu
