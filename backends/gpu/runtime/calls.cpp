#include "calls.hpp"

#include <weft/core/error.hpp>
#include <weft/runtime/process.hpp>

#include "libraries.hpp"

namespace weft::detail::gpu {
namespace {

template <std::size_t Count>
bool is_among(const Status (&errors)[Count], Status status) {
  for (const Status error : errors) {
    if (error == status) return true;
  }
  return false;
}

}  // namespace

std::string describe(Status status) {
  return std::string(WEFT_VENDOR(GetErrorString)(status)) + " (" + WEFT_VENDOR(GetErrorName)(status) + ")";
}

bool is_sticky(Status status) { return is_among(vendor::sticky_errors, status); }
bool is_wrong_architecture(Status status) { return is_among(vendor::wrong_architecture_errors, status); }

void forget(Status status) noexcept {
  if (status != success) static_cast<void>(WEFT_VENDOR(GetLastError)());
}

void fail(Status status, const std::string& action, int device) {
  forget(status);
  std::string text = action + " failed on device " + std::to_string(device) + ": " + describe(status) + ".";
  if (is_sticky(status)) {
    throw DeviceLost(
        text +
        " The cause may be any kernel launched before, and only a new process can use the GPU again. "
        "A WEFT_ASSERT that fails in a kernel that weft did not launch is one. "
        "To find the kernel, build with -DWEFT_BACKEND=checked or run under " +
        vendor::debugger + ".");
  }
  if (status == vendor::out_of_memory) {
    throw OutOfMemory(text + " Free some arrays and call weft::trim_cache().");
  }
  if (is_wrong_architecture(status)) {
    text += std::string(" The program has no code for this GPU: add its architecture to ") +
            vendor::architectures_variable + ".";
  } else if (status == vendor::unloading) {
    text += " The program is exiting: finish work on a GPU before main returns.";
  }
  throw Error(text);
}

DeviceGuard::DeviceGuard(int device) {
  if (devices_are_forbidden) reject_forked_process();
  int current = device;
  check_unless_unloading(WEFT_VENDOR(GetDevice)(&current), "reading the current device", device);
  if (current == device) return;
  check(WEFT_VENDOR(SetDevice)(device), "selecting the device", device);
  // Any device but the first is current because someone chose it.
  if (current != 0 || vendor::is_started(current)) outer_ = current;
}

DeviceGuard::~DeviceGuard() {
  if (outer_ >= 0) forget(WEFT_VENDOR(SetDevice)(outer_));
}

}  // namespace weft::detail::gpu
