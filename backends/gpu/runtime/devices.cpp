#include "devices.hpp"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "calls.hpp"

namespace weft::detail::gpu {
namespace {

struct DeviceState {
  std::atomic<bool> known{false};
  std::atomic<bool> has_run_a_kernel{false};
  DeviceLimits limits;
  std::vector<bool> peers_tried;
};

struct DeviceTable {
  DeviceTable() {
    int count = 0;
    status = WEFT_VENDOR(GetDeviceCount)(&count);
    forget(status);
    devices = std::vector<DeviceState>(status == success ? static_cast<std::size_t>(count) : 0);
  }

  Status status;
  std::mutex lock;
  std::vector<DeviceState> devices;
};

// Never destroyed, as arrays may outlive `main`.
DeviceTable& machine() {
  static DeviceTable& instance = *new DeviceTable;
  return instance;
}

DeviceLimits read_limits(int device) {
  vendor::Properties properties{};
  check(WEFT_VENDOR(GetDeviceProperties)(&properties, device), "reading the properties", device);
  DeviceLimits limits{properties.name,
                      vendor::architecture_of(properties),
                      {},
                      {},
                      properties.sharedMemPerBlock,
                      vendor::shared_bytes_after_opt_in(properties),
                      properties.concurrentManagedAccess != 0};
  for (int axis = 0; axis < 3; ++axis) {
    limits.grid[axis] = static_cast<unsigned>(properties.maxGridSize[axis]);
    limits.block[axis] = static_cast<unsigned>(properties.maxThreadsDim[axis]);
  }
  return limits;
}

// Empty where it is not known.
std::string version_from(Status (*ask)(int*)) {
  int version = 0;
  const Status status = ask(&version);
  forget(status);
  return status == success && version > 0 ? vendor::version_text(version) : "";
}

void enable_peer_access(int device, int peer) {
  std::vector<bool>& tried = machine().devices[static_cast<std::size_t>(device)].peers_tried;
  tried.resize(machine().devices.size());
  if (tried[static_cast<std::size_t>(peer)]) return;
  int possible = 0;
  check(WEFT_VENDOR(DeviceCanAccessPeer)(&possible, device, peer), "asking for peer access", device);
  if (possible != 0) {
    const DeviceGuard guard(device);
    // The program may have enabled it already, or the device may have too many peers. Copies work either way.
    const Status status = WEFT_VENDOR(DeviceEnablePeerAccess)(peer, 0);
    if (is_sticky(status)) fail(status, "enabling peer access", device);
    forget(status);
  }
  tried[static_cast<std::size_t>(peer)] = true;
}

}  // namespace

int count_devices() { return static_cast<int>(machine().devices.size()); }

DriverFacts runtime_facts() {
  DriverFacts facts;
  facts.driver_version = version_from(WEFT_VENDOR(DriverGetVersion));
  facts.runtime_version = version_from(WEFT_VENDOR(RuntimeGetVersion));
  // The same error stands for a driver that is missing.
  facts.driver_too_old =
      machine().status == WEFT_VENDOR(ErrorInsufficientDriver) && !facts.driver_version.empty();
  return facts;
}

std::string why_no_device() {
  const Status status = machine().status;
  const std::string maker = vendor::maker;
  const char* const visible = std::getenv(vendor::visibility_variable);
  std::string text;
  if (const DriverFacts facts = runtime_facts(); facts.driver_too_old) {
    text = "the " + maker + " driver supports " + vendor::platform + " " + facts.driver_version +
           ", which is too old for this program. Update the driver";
  } else if (status == WEFT_VENDOR(ErrorInsufficientDriver)) {
    text = "no " + maker + " driver is loaded. Install one";
  } else if (status != success && status != WEFT_VENDOR(ErrorNoDevice)) {
    text = std::string(vendor::platform) + " could not start: " + describe(status) + ". " +
           vendor::no_device_advice;
  } else if (visible != nullptr) {
    text = "no " + maker + " GPU is visible, and " + vendor::visibility_variable + " is \"" + visible +
           "\". Correct or unset it";
  } else {
    text = "no " + maker + " GPU was found. " + vendor::no_device_advice;
  }
  return text + ", or set WEFT_DEVICE=host to run on the host.";
}

const DeviceLimits& limits_of(int device) {
  DeviceState& state = machine().devices[static_cast<std::size_t>(device)];
  if (!state.known.load(std::memory_order_acquire)) {
    const std::lock_guard lock(machine().lock);
    if (!state.known.load(std::memory_order_relaxed)) state.limits = read_limits(device);
    state.known.store(true, std::memory_order_release);
  }
  return state.limits;
}

std::atomic<bool>& has_run_a_kernel(int device) {
  return machine().devices[static_cast<std::size_t>(device)].has_run_a_kernel;
}

void connect_peers(int first, int second) {
  const std::lock_guard lock(machine().lock);
  enable_peer_access(first, second);
  enable_peer_access(second, first);
}

}  // namespace weft::detail::gpu
