#include "devices.hpp"

#include <atomic>
#include <cstdio>

#include "api.hpp"
#include "calls.hpp"

namespace weft_sim {
namespace {

thread_local int thread_device = 0;
DeviceSet peers[most_devices] = {};
std::atomic<DeviceSet> started{0};

int pci_bus_of(int device) { return 0x10 + device; }

}  // namespace

int current_device() { return thread_device; }
void start_device(int device) { started |= only(device); }
bool is_started(int device) { return (started & only(device)) != 0; }
void require_device(int device) {
  require(device >= 0 && device < settings().devices, Status::invalid_device);
}
DeviceSet reachable_from(int device) { return only(device) | peers[device]; }

Status get_device_count(int* count) {
  return call("GetDeviceCount", CallKind::inquiry, [&] {
    *count = settings().devices;
    return Status::success;
  });
}

Status get_device(int* device) {
  return call("GetDevice", CallKind::inquiry, [&] {
    *device = thread_device;
    return Status::success;
  });
}

Status set_device(int device) {
  return call("SetDevice", CallKind::inquiry, [&] {
    require_device(device);
    thread_device = device;
    if (vendor.selecting_starts_device) start_device(device);
    return Status::success;
  });
}

Status get_device_facts(const char* function, DeviceFacts* facts, int device) {
  return call(function, CallKind::inquiry, [&] {
    require_device(device);
    const Settings& now = settings();
    facts->lanes = now.lanes;
    facts->multiprocessors = now.multiprocessors;
    for (int axis = 0; axis < 3; ++axis) facts->grid_limit[axis] = static_cast<int>(now.grid_limit[axis]);
    facts->shared_bytes = static_cast<int>(vendor.shared_bytes);
    facts->shared_bytes_after_opt_in = static_cast<int>(vendor.shared_bytes_after_opt_in);
    facts->concurrent_managed_access = now.concurrent_managed_access ? 1 : 0;
    facts->pci_bus = pci_bus_of(device);
    facts->memory = now.memory;
    return Status::success;
  });
}

Status get_pci_bus_id(char* text, int length, int device) {
  return call("DeviceGetPCIBusId", CallKind::inquiry, [&] {
    require_device(device);
    require(length > 0, Status::invalid_value);
    // A domain that no real card has, so that a monitoring library matches none.
    const int needed = std::snprintf(text, static_cast<std::size_t>(length), "fffe:%02x:00.0",
                                     static_cast<unsigned>(pci_bus_of(device)));
    return needed < length ? Status::success : Status::invalid_value;
  });
}

Status can_access_peer(int* answer, int device, int peer) {
  return call("DeviceCanAccessPeer", CallKind::inquiry, [&] {
    require_device(device);
    require_device(peer);
    *answer = device != peer && settings().peer_access ? 1 : 0;
    return Status::success;
  });
}

Status enable_peer_access(int peer, unsigned flags) {
  return call("DeviceEnablePeerAccess", CallKind::ordinary, [&] {
    require_device(peer);
    require(peer != thread_device, Status::invalid_device);
    require(flags == 0, Status::invalid_value);
    require(settings().peer_access, Status::peer_access_unsupported);
    require((peers[thread_device] & only(peer)) == 0, Status::peer_access_already_enabled);
    peers[thread_device] |= only(peer);
    return Status::success;
  });
}

Status refuse(Status status) {
  const std::lock_guard lock(runtime_lock());
  return end_call(CallKind::inquiry, status);
}

}  // namespace weft_sim
