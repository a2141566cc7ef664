// Runs a kernel: one block at a time, and in it one thread at a time, both in a seeded order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <weft_sim/control.hpp>
#include <weft_sim/launch.hpp>

namespace weft_sim {

struct Grid {
  Kernel kernel;
  void* const* arguments;
  Triple blocks;
  Triple threads;
  std::size_t shared_bytes;
  std::uint64_t blocks_at_each_end;
};

/// Returns when every block has run, or when one has faulted and the devices are lost.
void run_grid(const Grid& grid);

// For the functions that kernels call. A thread is known by its number in the block.

/// Reports a violation if the host called `what`.
unsigned running_thread(const char* what);
/// Lets others run until one of them wakes the running thread.
void suspend_thread();
void wake_thread(unsigned thread);
/// Abandons the kernel with a sticky error.
[[noreturn]] void fault(Status status, const char* what, const void* address);

}  // namespace weft_sim
