// What Linux says about the machine and this process. A figure that it does not give is 0 or empty.
// `root` stands in for / in tests.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weft::detail::os {

std::string processor_name();

// The bytes for each hardware thread, with common sizes where the system does not say.
struct CacheSizes {
  std::size_t second_level = std::size_t{512} << 10;
  std::size_t last_per_core = std::size_t{2} << 20;
};
CacheSizes cache_sizes(const std::string& root = "");
int core_count();
// The cores that any thread of this process may use. OpenMP may have bound each thread to a single one.
std::vector<int> allowed_cores();

// The tightest limits of the process's cgroup, version 1 or 2, and of those above it.
struct Limits {
  double cores = 0;
  double bytes = 0;
};
Limits cgroup_limits(const std::string& root = "");

// Clock ticks since the machine started, for all processes.
struct CoreTicks {
  int core;
  double busy;
  double all;
};
std::vector<CoreTicks> core_ticks(const std::string& root = "");

// From 0 to 1. Empty if no tick lies between the two readings.
std::optional<double> load_between(const std::vector<CoreTicks>& before, const std::vector<CoreTicks>& after,
                                   int core);

// The processor time of all this process's threads.
double process_seconds();

struct Memory {
  double resident = 0;  // of this process
  double used = 0;      // by all
  double total = 0;
};
Memory memory();

// The GPUs that are installed, with or without a driver.
struct InstalledGpus {
  int nvidia = 0;
  int amd = 0;
};
InstalledGpus installed_gpus(const std::string& root = "");

// This process's rank if an MPI launcher or srun started several, and otherwise -1.
int rank();

}  // namespace weft::detail::os
