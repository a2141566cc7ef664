#include <charconv>
#include <cstdlib>
#include <cstring>
#include <weft/core/error.hpp>
#include <weft/runtime/machine.hpp>
#include <weft/runtime/process.hpp>

namespace weft {

namespace detail {

constinit thread_local ThreadState thread_state;

namespace {

std::string available_devices(int count) {
  return count == 1 ? "there is only device 0" : "the devices are 0 to " + std::to_string(count - 1);
}

// This process's place among those that an MPI launcher started on this node, or 0.
int rank_on_node() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                           "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    const char* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): read once
    int rank = 0;
    if (text != nullptr && std::from_chars(text, text + std::strlen(text), rank).ec == std::errc() &&
        rank >= 0)
      return rank;
  }
  return 0;
}

}  // namespace

Machine find_machine() {
  [[maybe_unused]] static const bool joined = (join_process(), true);
  const char* variable = std::getenv("WEFT_DEVICE");  // NOLINT(concurrency-mt-unsafe): read once
  const std::string_view wanted = variable == nullptr ? "" : variable;
  if (wanted == "host") return {nullptr, 1, 0};

  int number = 0;
  if (!wanted.empty()) {
    const auto [end, status] = std::from_chars(wanted.data(), wanted.data() + wanted.size(), number);
    if (status != std::errc() || end != wanted.data() + wanted.size() || number < 0) {
      throw Error("WEFT_DEVICE is '" + std::string(wanted) +
                  "'. Set it to 'host' or to a device's number, from 0, or unset it.");
    }
  }
  Driver* const driver = backend_runtime().driver;
  const int count = driver == nullptr ? 1 : driver->device_count();
  if (count > 0 && number >= count) {
    throw Error("WEFT_DEVICE is '" + std::string(wanted) + "', but on the " + backend_runtime().name +
                " back end " + available_devices(count) + ". Set it to one that exists or to 'host'.");
  }
  return {driver, count, wanted.empty() && count > 0 ? rank_on_node() % count : number};
}

std::string short_name(Device device) { return device.is_host() ? "the host" : device.name(); }

}  // namespace detail

using detail::thread_state;

std::string Device::name() const {
  if (!is_host()) {
    return "device " + std::to_string(number_) + " (" + detail::machine().driver->device_name(number_) + ")";
  }
  const int threads = host_thread_count();
  return std::string("host (") + detail::backend_runtime().name + ", " + std::to_string(threads) +
         (threads == 1 ? " thread)" : " threads)");
}

Device device(int number) {
  const detail::Machine& machine = detail::machine();
  if (machine.device_count == 0) {
    std::string reason = machine.driver->why_no_device();
    if (!reason.ends_with('.')) reason += '.';
    if (reason.find("WEFT_DEVICE=host") == std::string::npos) {
      reason += " To run on the CPU instead, set WEFT_DEVICE=host.";
    }
    throw Error(std::string("this program was built for ") + detail::backend_runtime().name +
                " and found no GPU: " + reason);
  }
  if (number < 0 || number >= machine.device_count) {
    throw Error("there is no device " + std::to_string(number) + ": " +
                detail::available_devices(machine.device_count) +
                ". Use a number below weft::device_count(), or weft::host().");
  }
  Device result;
  if (machine.driver != nullptr) result.number_ = number;
  return result;
}

int device_count() { return detail::machine().device_count; }

Device current_device() {
  if (thread_state.scoped_device != nullptr) return *thread_state.scoped_device;
  const detail::Machine& machine = detail::machine();
  return machine.driver == nullptr ? Device() : device(machine.first_device);
}

DeviceScope::DeviceScope(Device device) : device_(device), outer_(thread_state.scoped_device) {
  thread_state.scoped_device = &device_;
}

DeviceScope::~DeviceScope() { thread_state.scoped_device = outer_; }

int host_thread_count() {
  const int threads = detail::backend_runtime().host_threads();
  return threads < thread_state.thread_limit ? threads : thread_state.thread_limit;
}

HostThreadScope::HostThreadScope(int threads) : outer_(thread_state.thread_limit) {
  if (threads < 1) {
    throw Error("HostThreadScope was given " + std::to_string(threads) + " threads. Give it 1 or more.");
  }
  thread_state.thread_limit = threads;
}

HostThreadScope::~HostThreadScope() { thread_state.thread_limit = outer_; }

}  // namespace weft
