// Ordinary memory from the system, and the host's loops over bytes.
#pragma once

#include <weft/runtime/allocation.hpp>

namespace weft::detail {

// From this size on, host blocks are pages straight from the system, which lie near the threads that touch
// them first.
inline constexpr std::size_t large_host_block = std::size_t{4} << 20;

// Aligned to 128 bytes; the base is null when out of memory.
Block allocate_on_host(std::size_t bytes);
void release_on_host(const Block& block) noexcept;

// Has each thread touch the part of a new large block, which is zero already, that its launches start on.
void touch_first(void* data, std::size_t bytes);

// Zeroes a large block that has been used, each thread the same part.
void zero_on_host(void* data, std::size_t bytes);

// Tells the address sanitizer, if there is one, that only the first `used` bytes of a block may be touched.
void expose_to_sanitizer(const Block& block, std::size_t used) noexcept;

bool is_sanitized() noexcept;

// `free` counts this process's own memory as free.
DeviceMemory host_memory();

// On as many threads as repay it.
void copy_on_host(const StridedCopy& copy);

}  // namespace weft::detail
