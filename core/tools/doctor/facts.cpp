#include <cstdlib>
#include <weft/core/checkup.hpp>
#include <weft/core/error.hpp>
#include <weft/core/region.hpp>
#include <weft/runtime/machine.hpp>

#include "../display/terminal.hpp"
#include "../display/text.hpp"
#include "../system_facts.hpp"
#include "build.hpp"

namespace weft::detail {

namespace {

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// How many of the allowed cores other processes keep busy while this thread sleeps.
double cores_busy_with_others() {
  const std::vector<os::CoreTicks> before = os::core_ticks();
  const double start = display::now(), own_start = os::process_seconds();
  display::sleep_for(0.1);
  double busy = -(os::process_seconds() - own_start) / (display::now() - start);
  const std::vector<os::CoreTicks> after = os::core_ticks();
  for (const int core : os::allowed_cores()) busy += os::load_between(before, after, core).value_or(0);
  return std::max(0.0, busy);
}

void measure(Checkup::Trial& result, Device device, KernelTrial trial, double memory_limit) {
  result.round_trip_seconds = trial(device, 1, 20, true);
  result.launch_seconds = trial(device, 1, result.round_trip_seconds < 1e-4 ? 1000 : 20, false);

  // The arrays grow past the caches, unless memory is short or the device is a slow, simulated one.
  double room = static_cast<double>(result.memory.total) - static_cast<double>(result.memory.others) -
                static_cast<double>(result.memory.live);
  if (device.is_host() && memory_limit > 0) room = std::min(room, memory_limit);
  for (Index items = 1 << 14; items <= 1 << 24; items *= 4) {
    const auto bytes = static_cast<std::size_t>(items) * 2 * sizeof(double);
    if (result.bytes_moved != 0 && static_cast<double>(bytes) > room / 4) break;
    const double seconds = trial(device, items, 1, false);
    trim_cache(device);
    result.bytes_moved = bytes;
    result.bytes_per_second = static_cast<double>(bytes) / seconds;
    if (seconds > (device.is_host() ? 0.1 : 0.02)) break;
  }
}

Checkup::Trial try_device(Device device, KernelTrial trial, double memory_limit) {
  Checkup::Trial result;
  result.number = device.number();
  try {
    result.name = device.name();
    result.memory = memory_info(device);
    if (!device.is_host()) {
      const DeviceFacts facts = machine().driver->facts(device.number());
      result.architecture = facts.architecture;
      result.compiled_for = facts.compiled_for;
    }
    measure(result, device, trial, memory_limit);
  } catch (const OutOfMemory& error) {
    if (result.launch_seconds == 0) result.error = error.what();
  } catch (const Error& error) {
    result.error = error.what();
  }
  return result;
}

void examine_devices(Checkup& checkup, KernelTrial trial) {
  {
    const weft::Region reads_the_environment("doctor");
  }
  Driver* const driver = machine().driver;
  checkup.gpus.sent_to_host = checkup.build.has_devices && driver == nullptr;
  const auto memory_limit = static_cast<double>(checkup.processor.memory_limit);
  if (driver != nullptr) {
    const DriverFacts facts = driver->facts();
    checkup.gpus.driver_version = facts.driver_version;
    checkup.gpus.runtime_version = facts.runtime_version;
    checkup.gpus.driver_too_old = facts.driver_too_old;
    checkup.gpus.compiled_architectures = facts.compiled_architectures;
    checkup.gpus.usable = device_count();
    if (checkup.gpus.usable == 0) checkup.gpus.why_none = driver->why_no_device();
    for (int number = 0; number < checkup.gpus.usable; ++number) {
      checkup.devices.push_back(try_device(device(number), trial, memory_limit));
    }
  }
  checkup.devices.push_back(try_device(host(), trial, memory_limit));
  if (device_count() == 0) return;
  for (const Checkup::Trial& tried : checkup.devices) {
    if (tried.number == current_device().number()) checkup.kernels_run = tried.error.empty();
  }
}

}  // namespace

double trial_clock() noexcept { return display::now(); }

void check_trial(const std::vector<double>& results, double expected) {
  for (const double result : results) {
    if (result != expected)
      throw Error(display::formatted("the kernel gave %g in place of %g.", result, expected));
  }
}

Checkup examine(const std::string& compiler, FileBuild caller, KernelTrial trial) {
  Checkup checkup;
  checkup.build.compiler = compiler;
  // The caller may be a file that weft_link was told holds no kernels, and then has only the trial's.
  describe_kernel_files(checkup.build, caller.optimising < Optimising::fully ? &caller : nullptr);
  checkup.build.backend = backend_runtime().name;
  checkup.build.has_devices = backend_runtime().driver != nullptr;
#ifndef __OPTIMIZE__
  checkup.build.library_optimised = false;
#endif

  const os::Limits limits = os::cgroup_limits();
  checkup.processor = {.name = os::processor_name(),
                       .vectors = processor_vectors(),
                       .cores = os::core_count(),
                       .core_quota = limits.cores,
                       .busy_cores = cores_busy_with_others(),
                       .memory_limit = static_cast<std::size_t>(limits.bytes),
                       .threads = host_thread_count(),
                       .omp_num_threads = variable("OMP_NUM_THREADS"),
                       .one_of_several_ranks = os::rank() >= 0};
  const os::InstalledGpus installed = os::installed_gpus();
  checkup.gpus.nvidia_installed = installed.nvidia;
  checkup.gpus.amd_installed = installed.amd;
  try {
    examine_devices(checkup, trial);
  } catch (const Error& error) {
    checkup.start_error = error.what();
  }
  checkup.libraries = optional_libraries(checkup.build.has_devices && !checkup.gpus.sent_to_host);
  // Only now are there threads on all the cores that OpenMP binds them to.
  checkup.processor.allowed_cores = static_cast<int>(os::allowed_cores().size());
  return checkup;
}

}  // namespace weft::detail
