#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <weft/core/error.hpp>
#include <weft/runtime/process.hpp>

#include "../../tools/system_facts.hpp"

namespace weft::detail {

namespace {

bool forked = false;

[[gnu::constructor(101)]] void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

}  // namespace

void join_process() {
  Dl_info own{};
  const std::string module = dladdr(&forked, &own) != 0 && own.dli_fname != nullptr ? own.dli_fname : "";
  // Its threads wait in its code or its libraries', and arrays may outlive a dlclose. For a program this
  // fails.
  if (dlopen(module.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr)
    dlerror();  // NOLINT(concurrency-mt-unsafe): per thread
}

bool is_forked() { return forked; }

double core_quota() { return os::cgroup_limits().cores; }

std::size_t free_address_space() {
  std::size_t all_pages = 0, data_pages = 0;
  if (std::FILE* const file = std::fopen("/proc/self/statm", "re")) {
    if (std::fscanf(file, "%zu %*u %*u %*u %*u %zu", &all_pages, &data_pages) != 2) all_pages = 0;
    static_cast<void>(std::fclose(file));
  }
  const auto left = [](auto resource, std::size_t pages) -> std::size_t {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return SIZE_MAX;
    const std::size_t used = pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    return limit.rlim_cur > used ? limit.rlim_cur - used : 0;
  };
  return std::min(left(RLIMIT_AS, all_pages), left(RLIMIT_DATA, data_pages));
}

bool devices_are_forbidden = false;

void forbid_devices_after_fork() {
  pthread_atfork(nullptr, nullptr, [] { devices_are_forbidden = true; });
}

void reject_forked_process() {
  throw Error(
      "this process was forked from one that had started the GPU, and a GPU's runtime does not survive a "
      "fork. "
      "Fork before the first use of weft, start the child afresh (Python's 'spawn'), or keep its work on "
      "weft::host().");
}

}  // namespace weft::detail
