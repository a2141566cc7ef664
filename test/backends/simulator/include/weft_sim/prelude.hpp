// Forced into every file of a simulated build, in place of what a GPU compiler's two passes provide.
#pragma once

namespace weft_sim {

/// True while this host thread is running a kernel.
inline constinit thread_local bool in_kernel = false;

/// The running block's dynamic shared memory.
inline unsigned char* dynamic_shared = nullptr;

}  // namespace weft_sim

#define WEFT_GPU_COMPILER 1
#define WEFT_GPU_SIMULATOR 1
#define WEFT_COMPILES_DEVICE_CODE 1
#define WEFT_ON_DEVICE_ELSE(on_device, on_host) \
  (!__builtin_is_constant_evaluated() && ::weft_sim::in_kernel ? (on_device) : (on_host))
// A host thread runs one block, or one group of a host launch, at a time.
#define WEFT_SHARED static thread_local
#define WEFT_DYNAMIC_SHARED(name) unsigned char* const name = ::weft_sim::dynamic_shared
#define WEFT_KERNEL_ADDRESS(...) ::weft_sim::address_of<__VA_ARGS__>()
