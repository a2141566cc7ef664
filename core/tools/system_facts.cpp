#include "system_facts.hpp"

#include <dirent.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>

namespace weft::detail::os {

namespace {

using Text = std::string_view;

std::string read_file(const std::string& path) {
  std::string text;
  if (std::FILE* file = std::fopen(path.c_str(), "re")) {
    char piece[4096];
    while (const std::size_t length = std::fread(piece, 1, sizeof piece, file)) text.append(piece, length);
    std::fclose(file);
  }
  return text;
}

// Removes and returns what comes before the separator.
Text take(Text& text, char separator) {
  const Text first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), first.size() + 1));
  return first;
}

double number(Text text) { return static_cast<double>(std::strtoll(std::string(text).c_str(), nullptr, 10)); }

// The value of a "name: value" line.
Text field(Text text, Text name) {
  while (!text.empty()) {
    Text line = take(text, '\n');
    if (!line.starts_with(name)) continue;
    take(line, ':');
    return line.substr(std::min(line.size(), line.find_first_not_of(" \t")));
  }
  return {};
}

std::vector<std::string> entries(const std::string& folder) {
  std::vector<std::string> names;
  if (DIR* open = opendir(folder.c_str())) {
    while (const dirent* entry = readdir(open)) {
      if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
    }
    closedir(open);
  }
  return names;
}

void tighten(double& limit, double value) {
  if (value > 0 && (limit == 0 || value < limit)) limit = value;
}

// A folder has the files of only one version and controller; the rest read as 0, as "max" does.
void tighten(Limits& limits, const std::string& folder) {
  const std::string both = read_file(folder + "/cpu.max");
  Text period = both;
  const double quota = number(take(period, ' '));
  if (number(period) > 0) tighten(limits.cores, quota / number(period));
  const double old_period = number(read_file(folder + "/cpu.cfs_period_us"));
  if (old_period > 0) tighten(limits.cores, number(read_file(folder + "/cpu.cfs_quota_us")) / old_period);
  for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
    const double bytes = number(read_file(folder + file));
    if (bytes < 0x1p60) tighten(limits.bytes, bytes);  // version 1 writes "none" as nearly 2^63
  }
}

}  // namespace

CacheSizes cache_sizes(const std::string& root) {
  CacheSizes sizes;
  const std::string core = root + "/sys/devices/system/cpu/cpu0/";
  const auto sharers = [](const std::string& file) {
    int count = 0;
    for (const char digit : read_file(file))
      count += std::popcount(std::strtoul(std::string(1, digit).c_str(), nullptr, 16));
    return std::max(count, 1);
  };
  double highest = 0;
  for (const std::string& name : entries(core + "cache")) {
    const std::string cache = core + "cache/" + name;
    const double level = number(read_file(cache + "/level"));
    const auto bytes = static_cast<std::size_t>(number(read_file(cache + "/size"))) << 10;
    if (level < 2 || bytes == 0) continue;
    const std::size_t each = bytes / static_cast<std::size_t>(sharers(cache + "/shared_cpu_map"));
    if (level == 2) sizes.second_level = each;
    if (level > highest) sizes.last_per_core = each;
    highest = std::max(highest, level);
  }
  return sizes;
}

std::string processor_name() { return std::string(field(read_file("/proc/cpuinfo"), "model name")); }

int core_count() { return static_cast<int>(std::max(1L, sysconf(_SC_NPROCESSORS_ONLN))); }

std::vector<int> allowed_cores() {
  std::string allowed;  // one flag for each core
  for (const std::string& thread : entries("/proc/self/task")) {
    const std::string status = read_file("/proc/self/task/" + thread + "/status");
    for (Text list = field(status, "Cpus_allowed_list"); !list.empty();) {
      Text range = take(list, ',');
      const auto first = static_cast<std::size_t>(number(take(range, '-')));
      const auto last = range.empty() ? first : static_cast<std::size_t>(number(range));
      if (allowed.size() <= last) allowed.resize(last + 1);
      for (std::size_t core = first; core <= last; ++core) allowed[core] = 1;
    }
  }
  // The mask may name cores that are offline.
  std::vector<int> cores;
  for (const CoreTicks& online : core_ticks()) {
    const auto core = static_cast<std::size_t>(online.core);
    if (core < allowed.size() && allowed[core] != 0) cores.push_back(online.core);
  }
  if (cores.empty()) {
    for (int core = 0; core < core_count(); ++core) cores.push_back(core);
  }
  return cores;
}

Limits cgroup_limits(const std::string& root) {
  Limits limits;
  const std::string groups = read_file(root + "/proc/self/cgroup");
  for (Text lines = groups; !lines.empty();) {
    Text path = take(lines, '\n');
    take(path, ':');
    std::string mount = root + "/sys/fs/cgroup/";
    mount += take(path, ':');
    // In a container the path may be the host's, and the limit is then at the top of the mount.
    for (;; path = path.substr(0, path.rfind('/'))) {
      tighten(limits, mount + std::string(path));
      if (path.find('/') == Text::npos) break;
    }
  }
  return limits;
}

std::vector<CoreTicks> core_ticks(const std::string& root) {
  std::vector<CoreTicks> cores;
  const std::string statistics = read_file(root + "/proc/stat");
  for (Text lines = statistics; lines.starts_with("cpu");) {
    Text line = take(lines, '\n');
    const Text name = take(line, ' ');
    if (name == "cpu") continue;
    CoreTicks ticks{static_cast<int>(number(name.substr(3))), 0, 0};
    // user, nice, system, idle, iowait, irq, softirq, steal
    for (int column = 0; column < 8; ++column) {
      const double count = number(take(line, ' '));
      ticks.all += count;
      if (column != 3 && column != 4) ticks.busy += count;
    }
    cores.push_back(ticks);
  }
  return cores;
}

std::optional<double> load_between(const std::vector<CoreTicks>& before, const std::vector<CoreTicks>& after,
                                   int core) {
  const auto find = [core](const std::vector<CoreTicks>& reading) {
    for (const CoreTicks& ticks : reading) {
      if (ticks.core == core) return ticks;
    }
    return CoreTicks{core, 0, 0};
  };
  const CoreTicks from = find(before), to = find(after);
  if (to.all <= from.all) return {};
  return std::min(1.0, std::max(0.0, to.busy - from.busy) / (to.all - from.all));
}

double process_seconds() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

Memory memory() {
  const std::string system = read_file("/proc/meminfo");
  const double total = 1024 * number(field(system, "MemTotal"));
  return {1024 * number(field(read_file("/proc/self/status"), "VmRSS")),
          total - 1024 * number(field(system, "MemAvailable")), total};
}

InstalledGpus installed_gpus(const std::string& root) {
  InstalledGpus gpus;
  const std::string bus = root + "/sys/bus/pci/devices/";
  for (const std::string& slot : entries(bus)) {
    // Class 03 is a display controller and 12 an accelerator, as AMD's largest cards call themselves.
    const std::string kind = read_file(bus + slot + "/class");
    if (!kind.starts_with("0x03") && !kind.starts_with("0x12")) continue;
    const std::string vendor = read_file(bus + slot + "/vendor");
    gpus.nvidia += vendor.starts_with("0x10de") ? 1 : 0;
    gpus.amd += vendor.starts_with("0x1002") ? 1 : 0;
  }
  // A sandbox may hide the bus and still pass the driver through.
  if (gpus.nvidia == 0) gpus.nvidia = static_cast<int>(entries(root + "/proc/driver/nvidia/gpus").size());
  return gpus;
}

int rank() {
  constexpr const char* launchers[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                          {"PMI_RANK", "PMI_SIZE"},
                                          {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
                                          {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
  for (const auto& variables : launchers) {
    const char* rank = std::getenv(variables[0]);
    const char* size = std::getenv(variables[1]);
    if (rank != nullptr && size != nullptr) return number(size) > 1 ? static_cast<int>(number(rank)) : -1;
  }
  const char* rank = std::getenv("PMIX_RANK");
  return rank != nullptr ? static_cast<int>(number(rank)) : -1;
}

}  // namespace weft::detail::os
