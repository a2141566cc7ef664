// Which GPUs there are, and what each can do. The runtime is asked once.
#pragma once

#include <atomic>
#include <string>
#include <weft/runtime/driver.hpp>

namespace weft::detail::gpu {

struct DeviceLimits {
  std::string name;
  std::string architecture;
  unsigned grid[3];
  unsigned block[3];
  std::size_t shared_bytes;
  std::size_t shared_bytes_after_opt_in;
  bool shares_managed_memory;  // with the host, while kernels run
};

int count_devices();
std::string why_no_device();
const DeviceLimits& limits_of(int device);
// For launches to set.
std::atomic<bool>& has_run_a_kernel(int device);

// All but the parts that the library's own build decides.
DriverFacts runtime_facts();

// Lets copies between two devices go directly, where the hardware can.
void connect_peers(int first, int second);

}  // namespace weft::detail::gpu
