// Stacks, and a switch between them that makes no system call, as swapcontext does for the signal mask.
#pragma once

#include <cstddef>

namespace weft_sim {

inline constexpr unsigned most_fibers = 1024;

/// A suspended fiber: its stack pointer.
using Context = void*;

/// A context that will call `body`, which must not return, on the stack with this number.
Context start_fiber(unsigned stack, void (*body)());
bool on_fiber_stack(const void* address);

/// Saves the caller in `from` and continues `to`.
extern "C" void weft_sim_switch(Context* from, Context to);

/// The end of `bytes` of new memory, with an inaccessible megabyte on either side.
unsigned char* map_between_guards(std::size_t bytes);

}  // namespace weft_sim
