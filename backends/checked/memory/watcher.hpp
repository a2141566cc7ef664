// What is known of memory between launches: which elements are still fresh, and where wrapped memory lies.
#pragma once

#include <optional>
#include <weft/runtime/allocation.hpp>

#include "../hooks.hpp"

namespace weft::detail::checked {

// An integer may hold the fresh pattern by chance, so each in a fresh array has a flag that says it was
// written. Null for any other element, which in that case counts as written.
unsigned char* written_flag(Reference array, const void* address, ElementType element);

// The simulated devices' block that holds an address.
struct DeviceBlock {
  std::size_t bytes;
  int device;
  MemoryKind kind;
};
std::optional<DeviceBlock> device_block_at(const void* address);

// For a launch whose writes go unseen.
void forget_what_goes_unseen(const Launch& launch);

// Whether host code has a handle that was made in a kernel.
bool has_escaped(Reference array);

MemoryWatcher& memory_watcher();

}  // namespace weft::detail::checked
