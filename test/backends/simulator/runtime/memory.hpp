// Which memory exists, and who may touch it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "api.hpp"
#include "devices.hpp"

namespace weft_sim {

struct Allocation {
  Space space = Space::pageable;
  int device = -1;
  std::size_t bytes = 0;
  std::uint64_t serial = 0;  ///< Tells it from a later allocation at the same address.
};

/// The allocation that holds all of the range; pageable for memory that is not the runtime's. Ends the call
/// in progress if the range overruns an allocation or was freed.
Allocation allocation_of(const void* address, std::size_t bytes);
bool still_allocated(const void* address, const Allocation& allocation);

/// Makes the memory of these devices accessible, and that of all others not.
void expose(DeviceSet devices);

bool is_host_memory(const void* address);

/// Hides the pages of these devices' memory again, so that each first use of one is a segmentation fault.
void watch_pages(DeviceSet devices);
/// For such a fault: adds the page to the tally and allows the use. False for a fault with another cause.
bool count_page(const void* address, bool is_write);

void count_memory(Holdings& holdings);

}  // namespace weft_sim
