// The current device and peer access.
#pragma once

namespace weft_sim {

/// A set of devices, one bit each.
using DeviceSet = unsigned;

constexpr DeviceSet only(int device) { return 1U << device; }

int current_device();
void start_device(int device);
/// Ends the call in progress unless the device exists.
void require_device(int device);
/// The devices whose memory a kernel on this one may touch.
DeviceSet reachable_from(int device);

}  // namespace weft_sim
