// The diagnosis. It reads nothing but the facts, so that tests can present any machine.
#include <cstdlib>
#include <weft/core/checkup.hpp>

#include "../display/text.hpp"
#include "build.hpp"

namespace weft {

namespace {

using detail::display::bytes;
using detail::display::counted;
using detail::display::formatted;
using Problems = std::vector<Checkup::Problem>;

void add(Problems& problems, const char* id, const std::string& what, const std::string& remedy) {
  problems.push_back({id, what, remedy});
}

int major_version(const std::string& version) { return std::atoi(version.c_str()); }

void check_driver(const Checkup& checkup, Problems& problems) {
  const Checkup::Gpus& gpus = checkup.gpus;
  if (!checkup.build.has_devices || !checkup.start_error.empty()) return;
  const bool amd = checkup.build.backend.starts_with("hip");
  if (gpus.sent_to_host) {
    add(problems, "sent-to-host", "WEFT_DEVICE=host keeps all kernels off the GPUs.",
        "Unset WEFT_DEVICE to use them.");
  } else if (gpus.driver_too_old) {
    add(problems, "old-driver",
        formatted("The driver supports version %s, and the program's runtime is %s.",
                  gpus.driver_version.c_str(),
                  gpus.runtime_version.empty() ? "newer" : gpus.runtime_version.c_str()),
        formatted(
            "Update the driver, or build with a toolkit of version %d. WEFT_DEVICE=host runs on the CPU.",
            major_version(gpus.driver_version)));
  } else if (gpus.usable == 0) {
    const bool installed = (amd ? gpus.amd_installed : gpus.nvidia_installed) > 0;
    const bool no_driver = installed && gpus.driver_version.empty();
    add(problems, no_driver ? "no-driver" : "no-gpu", "Kernels have no GPU to run on: " + gpus.why_none,
        no_driver ? "The card is there, so install its driver. In a container, pass the GPU in (docker run "
                    "--gpus all)."
        : installed
            ? "A card is installed: check that this process may see it."
            : "No such card is installed. To build for the CPU, configure with -DWEFT_BACKEND=openmp.");
  }
}

void check_device(const Checkup& checkup, const Checkup::Trial& device, Problems& problems) {
  if (!device.compiled_for) {
    const bool amd = checkup.build.backend.starts_with("hip");
    const std::string& wanted = device.architecture;
    add(problems, "wrong-architecture",
        formatted("%s is %s, but the kernels were compiled for %s.", device.name.c_str(), wanted.c_str(),
                  checkup.gpus.compiled_architectures.c_str()),
        formatted("Configure with -DCMAKE_%s_ARCHITECTURES=%s and build again.", amd ? "HIP" : "CUDA",
                  wanted.c_str() + (wanted.starts_with("sm_") ? 3 : 0)));
  } else if (!device.error.empty()) {
    add(problems, "kernel-failed", "A kernel failed on " + device.name + ": " + device.error,
        "Mend what the message names, or choose another device with WEFT_DEVICE.");
  }
  const MemoryInfo& memory = device.memory;
  if (memory.others > (device.number < 0 ? memory.total / 10 * 9 : memory.total / 2)) {
    add(problems, "memory-taken",
        formatted("Other processes hold %s of the %s on %s.",
                  bytes(static_cast<double>(memory.others)).c_str(),
                  bytes(static_cast<double>(memory.total)).c_str(), device.name.c_str()),
        device.number < 0
            ? "Stop them, or use smaller arrays."
            : "Stop them (nvidia-smi or rocm-smi lists them), or choose another device with WEFT_DEVICE.");
  }
}

void check_build(const Checkup& checkup, Problems& problems) {
  const Checkup::Build& build = checkup.build;
  const auto unused = [&](int count, const char* maker, const char* backend, const char* toolkit) {
    if (count == 0 || (checkup.gpus.usable > 0 && build.backend != "checked") ||
        build.backend.starts_with(backend))
      return;
    add(problems, "gpu-not-built-for",
        formatted("This machine has %d %s GPU%s, but the program was built for %s.", count, maker,
                  count == 1 ? "" : "s", build.backend.c_str()),
        formatted("Install %s, and configure with -DWEFT_BACKEND=%s.", toolkit, backend));
  };
  unused(checkup.gpus.nvidia_installed, "NVIDIA", "cuda", "the CUDA toolkit");
  unused(checkup.gpus.amd_installed, "AMD", "hip", "ROCm, if it supports the card");

  if (build.backend == "checked") {
    add(problems, "checked-backend",
        "The checked back end looks for mistakes, and is slow. Its devices are simulated.",
        "For speed, configure with -DWEFT_BACKEND=auto.");
  }
}

void check_threads(const Checkup& checkup, Problems& problems) {
  const Checkup::Processor& processor = checkup.processor;
  const bool by_quota = processor.core_quota > 0 && processor.core_quota < processor.allowed_cores;
  const int cores = by_quota ? static_cast<int>(processor.core_quota + 0.999) : processor.allowed_cores;
  if (cores == 0 || checkup.build.backend == "checked") return;
  if (processor.threads > cores) {
    add(problems, "too-many-threads",
        formatted("%s share %s, all that the %s allows, so they wait for each other.",
                  counted(processor.threads, "thread").c_str(), counted(cores, "core").c_str(),
                  by_quota                                    ? "cgroup's quota"
                  : processor.allowed_cores < processor.cores ? "affinity mask"
                                                              : "machine"),
        formatted("Set OMP_NUM_THREADS=%d.", cores));
  }
  // Ranks are given a part of the machine on purpose.
  if (processor.one_of_several_ranks) return;
  const double idle = processor.allowed_cores - processor.busy_cores;
  if (processor.busy_cores >= 0.4 * processor.allowed_cores &&
      idle < std::min(processor.threads, cores) - 0.5) {
    add(problems, "cores-busy",
        formatted("Other processes keep %.1f of the %s busy, so threads wait for their turn and the host's "
                  "figures are low.",
                  processor.busy_cores, counted(processor.allowed_cores, "core").c_str()),
        formatted("Stop them, or set OMP_NUM_THREADS=%d.", std::max(1, static_cast<int>(idle))));
  }
  if (processor.threads == 1 && cores > 1) {
    const std::string what =
        formatted("Kernels on the host use one thread of %s", counted(cores, "core").c_str());
    if (checkup.build.backend == "serial" || checkup.build.backend == "minimal") {
      add(problems, "one-thread", what + ", as the back end is " + checkup.build.backend + ".",
          "Configure with -DWEFT_BACKEND=openmp.");
    } else if (std::atoi(processor.omp_num_threads.c_str()) == 1) {
      add(problems, "one-thread", what + ", as OMP_NUM_THREADS=1.",
          formatted("Unset OMP_NUM_THREADS, or set it to %d.", cores));
    } else {
      add(problems, "one-thread", what + '.',
          "Check OMP_THREAD_LIMIT, and that configuring found OpenMP (for clang and hipcc, install "
          "libomp-dev).");
    }
  } else if (2 * processor.threads < cores) {  // half may be one thread for each physical core
    add(problems, "few-threads",
        formatted("Kernels on the host use %d threads of %d cores.", processor.threads, cores),
        formatted("Set OMP_NUM_THREADS=%d.", cores));
  } else if (processor.allowed_cores == 1 && processor.cores > 1) {
    add(problems, "one-core",
        formatted("The process is bound to one of the machine's %d cores.", processor.cores),
        "Ask for more: taskset -c, mpirun --bind-to none, srun --cpus-per-task or docker --cpuset-cpus.");
  }
}

}  // namespace

std::vector<Checkup::Problem> Checkup::problems() const {
  Problems found;
  if (!start_error.empty()) {
    add(found, "cannot-start", "weft cannot start: " + start_error,
        "Mend what the message names, and run again.");
  }
  check_driver(*this, found);
  const auto gravest = static_cast<std::ptrdiff_t>(found.size());
  for (const Trial& device : devices) check_device(*this, device, found);
  // Only what keeps kernels from running is worse than a slow build.
  const Problems slow = detail::build_problems(build, processor.vectors);
  found.insert(kernels_run ? found.begin() + gravest : found.end(), slow.begin(), slow.end());
  check_build(*this, found);
  check_threads(*this, found);
  return found;
}

}  // namespace weft
