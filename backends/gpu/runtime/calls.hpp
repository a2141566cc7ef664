// What surrounds every call of the vendor's runtime: the right device, and a check of the result.
#pragma once

#include <string>
#include <weft/runtime/driver.hpp>
#include <weft_vendor_api.hpp>

namespace weft::detail::gpu {

using vendor::Status;
inline constexpr Status success = WEFT_VENDOR(Success);

inline WEFT_VENDOR(Stream_t) native(Stream stream) {
  return static_cast<WEFT_VENDOR(Stream_t)>(stream.handle);
}
inline WEFT_VENDOR(Event_t) native(DriverEvent event) {
  return static_cast<WEFT_VENDOR(Event_t)>(event.handle);
}

// Such as "out of memory (cudaErrorMemoryAllocation)".
std::string describe(Status status);
bool is_sticky(Status status);
bool is_wrong_architecture(Status status);

// Clears a failure from the thread's last-error slot, where the caller's own checks would find it.
void forget(Status status) noexcept;

// Throws DeviceLost for a sticky error, and else Error. `action` is such as "creating a stream".
[[noreturn]] void fail(Status status, const std::string& action, int device);

inline void check(Status status, const char* action, int device) {
  if (status != success) fail(status, action, device);
}

// For the calls that destructors make. During exit the runtime may be gone, and its work with it.
inline void check_unless_unloading(Status status, const char* action, int device) {
  if (status != vendor::unloading) check(status, action, device);
}

// Makes a device the vendor's current one on this thread while it lives. It does not go back to a device that
// nothing has used, since selecting one starts it, and every MPI rank would then take memory on GPU 0.
class DeviceGuard {
 public:
  explicit DeviceGuard(int device);
  ~DeviceGuard();
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;

 private:
  int outer_ = -1;  // where it has to be restored
};

}  // namespace weft::detail::gpu
