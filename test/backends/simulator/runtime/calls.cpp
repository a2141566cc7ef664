#include "calls.hpp"

#include <charconv>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <unordered_map>
#include <weft_sim/prelude.hpp>

#include "devices.hpp"

namespace weft_sim {
namespace {

std::uint64_t number_from_environment(const char* name, std::uint64_t fallback, std::uint64_t most) {
  const char* const setting = std::getenv(name);
  if (setting == nullptr) return fallback;
  const std::string_view text = setting;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end() || number > most) {
    std::fprintf(stderr, "GPU simulator: %s is \"%s\"; set it to a whole number from 0 to %lu\n", name,
                 setting, most);
    std::_Exit(EXIT_FAILURE);
  }
  return number;
}

struct State {
  State() {
    settings.lanes = vendor.lanes;
    settings.faults_abort = vendor.faults_abort;
    settings.devices = static_cast<int>(number_from_environment("WEFT_SIM_DEVICES", 2, most_devices));
  }

  std::mutex lock;
  Settings settings;
  std::uint64_t seed = number_from_environment("WEFT_SIM_SEED", 1, UINT64_MAX);
  std::uint64_t random = seed;
  std::uint64_t calls = 0;
  std::unordered_map<std::string_view, std::uint64_t> calls_by_name;
  std::uint64_t calls_until_failure = 0;
  Status injected = Status::success;
  std::uint64_t allocations_until_failure = 0;
  std::uint64_t allocations_to_fail = 0;
  Status sticky = Status::success;
  bool unloading = false;
};

// Never destroyed: programs call the runtime from the destructors of their own statics.
State& state() {
  static State& instance = *new State;
  return instance;
}

thread_local Status thread_error = Status::success;

void unload() {
  const std::lock_guard lock(state().lock);
  state().unloading = true;
}

}  // namespace

Settings& settings() { return state().settings; }

std::mutex& runtime_lock() {
  if (in_kernel) violation("a kernel called the host's runtime API");
  return state().lock;
}

void violation(const char* format, ...) {
  std::fputs("GPU simulator: ", stderr);
  std::va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::fprintf(stderr, " (WEFT_SIM_SEED=%lu)\n", state().seed);
  std::abort();
}

void reseed(std::uint64_t seed) {
  const std::lock_guard lock(runtime_lock());
  state().seed = state().random = seed;
}

// SplitMix64.
std::uint64_t draw() {
  std::uint64_t bits = state().random += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

Status begin_call(const char* function, CallKind kind) {
  State& s = state();
  // CUDA registers its exit handler at the first call, so statics made before that outlive the runtime.
  if (s.calls++ == 0 && vendor.unloads_at_exit) std::atexit(unload);
  ++s.calls_by_name[function];
  require(!s.unloading, Status::unloading);
  require(s.settings.driver, vendor.without_driver);
  require(s.settings.devices > 0, Status::no_device);
  require(kind == CallKind::inquiry || !devices_lost(), s.sticky);
  if (kind != CallKind::inquiry) start_device(current_device());

  if (s.calls_until_failure == 0 || --s.calls_until_failure != 0) return Status::success;
  if (s.injected == Status::illegal_address || s.injected == Status::launch_failure) lose_devices(s.injected);
  require(kind == CallKind::finishing, s.injected);
  return s.injected;
}

Status end_call(CallKind kind, Status status) {
  if (kind != CallKind::inquiry && devices_lost()) status = state().sticky;
  const bool failed = status != Status::success && status != Status::not_ready;
  if (failed || vendor.every_call_sets_last_error) thread_error = status;
  return status;
}

Status last_error(bool clear) {
  const std::lock_guard lock(runtime_lock());
  const Status status = devices_lost() ? state().sticky : thread_error;
  if (clear) thread_error = Status::success;
  return status;
}

void lose_devices(Status status) { state().sticky = status; }
bool devices_lost() { return state().sticky != Status::success; }

void fail_call(std::uint64_t nth, Status status) {
  const std::lock_guard lock(runtime_lock());
  state().calls_until_failure = nth;
  state().injected = status;
}

void fail_allocation(std::uint64_t nth, std::uint64_t count) {
  const std::lock_guard lock(runtime_lock());
  state().allocations_until_failure = nth;
  state().allocations_to_fail = nth == 0 ? 0 : count;
}

bool allocation_must_fail() {
  State& s = state();
  if (s.allocations_until_failure > 0) --s.allocations_until_failure;
  if (s.allocations_until_failure > 0 || s.allocations_to_fail == 0) return false;
  --s.allocations_to_fail;
  return true;
}

bool failure_pending() {
  const std::lock_guard lock(runtime_lock());
  return state().calls_until_failure > 0 || state().allocations_until_failure > 0;
}

std::uint64_t calls() {
  const std::lock_guard lock(runtime_lock());
  return state().calls;
}

std::uint64_t calls(const char* function) {
  const std::lock_guard lock(runtime_lock());
  const auto found = state().calls_by_name.find(function);
  return found == state().calls_by_name.end() ? 0 : found->second;
}

const char* describe(Status status) {
  switch (status) {
    case Status::success:
      return "no error";
    case Status::invalid_value:
      return "invalid argument";
    case Status::out_of_memory:
      return "out of memory";
    case Status::unloading:
      return "the runtime is unloading";
    case Status::invalid_configuration:
      return "invalid grid or block size";
    case Status::insufficient_driver:
      return "the driver is missing or too old";
    case Status::no_device:
      return "no device was found";
    case Status::invalid_device:
      return "invalid device number";
    case Status::peer_access_unsupported:
      return "these devices have no peer access";
    case Status::no_kernel_image:
      return "no kernel image is available for execution on the device";
    case Status::invalid_kernel_file:
      return "invalid kernel file";
    case Status::invalid_handle:
      return "invalid stream or event";
    case Status::not_ready:
      return "not ready";
    case Status::illegal_address:
      return "a kernel used an illegal address";
    case Status::launch_out_of_resources:
      return "the launch needs too many resources";
    case Status::peer_access_already_enabled:
      return "peer access is already enabled";
    case Status::launch_failure:
      return "a kernel failed";
    case Status::illegal_state:
      return "the stream is not in the state for this";
    case Status::capture_unsupported:
      return "not permitted while a stream is being captured";
    case Status::capture_invalidated:
      return "an earlier error has ended the capture";
    case Status::unknown:
      break;
  }
  return "unknown error";
}

}  // namespace weft_sim
