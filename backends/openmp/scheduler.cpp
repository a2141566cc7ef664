#include "scheduler.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <weft/runtime/process.hpp>

#include "../cpu/scheduler/sharing.hpp"

namespace weft::detail::openmp {

namespace {

int cores() {
  static const int count = omp_get_num_procs();  // Asking may be a system call.
  return count;
}

// OMP_STACKSIZE is a number of KiB, or has one of the letters B, K, M and G after it.
double stack_bytes() {
  for (const char* name : {"OMP_STACKSIZE", "GOMP_STACKSIZE"}) {
    const char* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): weft sets none
    char* unit = nullptr;
    const long count = text != nullptr ? std::strtol(text, &unit, 10) : 0;
    if (count <= 0) continue;
    while (*unit == ' ') ++unit;
    const std::size_t power = std::string_view("bkmg").find(static_cast<char>(std::tolower(*unit)));
    return std::ldexp(static_cast<double>(count), power < 4 ? 10 * static_cast<int>(power) : 10);
  }
  std::size_t bytes = std::size_t{8} << 20;
  pthread_attr_t defaults;
  if (pthread_attr_init(&defaults) == 0) {
    pthread_attr_getstacksize(&defaults, &bytes);
    pthread_attr_destroy(&defaults);
  }
  return static_cast<double>(bytes);
}

struct ThreadLimits {
  int possible;    // OpenMP ends the process when it cannot map a thread's stack.
  int by_default;  // Within a container's quota, and with most of the address space left for arrays.
  bool is_named;   // by OMP_NUM_THREADS
};

const ThreadLimits& thread_limits() {
  static const ThreadLimits limits = [] {
    const double stacks = std::min(static_cast<double>(free_address_space()) / stack_bytes(), 1e6);
    const double quota = std::ceil(core_quota());
    const int roomy = 1 + static_cast<int>(stacks / 4);
    const char* const named = std::getenv("OMP_NUM_THREADS");  // NOLINT(concurrency-mt-unsafe)
    return ThreadLimits{1 + static_cast<int>(stacks * 3 / 4),
                        quota > 0 && quota < roomy ? static_cast<int>(quota) : roomy,
                        named != nullptr && *named != '\0'};
  }();
  return limits;
}

void start_region(int threads, void (*work)(void*, int, int), void* context) {
#pragma omp parallel num_threads(threads) default(none) firstprivate(work, context)
  work(context, omp_get_thread_num(), omp_get_num_threads());
}

// In a forked child, GNU's OpenMP waits for the threads that the calling thread had in the parent. A new
// thread has none.
void fork_workers(int threads, void (*work)(void*, int, int), void* context) {
  threads = std::min(threads, thread_limits().possible);
  if (!is_forked()) return start_region(threads, work, context);
  std::thread(start_region, threads, work, context).join();
}

}  // namespace

int Scheduler::threads() {
  if (omp_in_parallel() != 0) return 1;
  const int wanted = omp_get_max_threads();
  const ThreadLimits& limits = thread_limits();
  // Any count but one for each core was set by omp_set_num_threads.
  return wanted <= limits.by_default || limits.is_named || wanted != cores() ? wanted : limits.by_default;
}

void Scheduler::run(const Job& job) {
  static constexpr cpu::Workers workers{threads, fork_workers, cores};
  cpu::run_shared(job, workers);
}

}  // namespace weft::detail::openmp
