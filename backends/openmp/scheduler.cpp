#include "scheduler.hpp"

#include <omp.h>

#include <thread>
#include <weft/runtime/process.hpp>

#include "../cpu/scheduler/sharing.hpp"

namespace weft::detail::openmp {

namespace {

void start_region(int threads, void (*work)(void*, int, int), void* context) {
#pragma omp parallel num_threads(threads) default(none) firstprivate(work, context)
  work(context, omp_get_thread_num(), omp_get_num_threads());
}

// In a forked child, GNU's OpenMP waits for the threads that the calling thread had in the parent. A new
// thread has none.
void fork_workers(int threads, void (*work)(void*, int, int), void* context) {
  if (!is_forked()) return start_region(threads, work, context);
  std::thread(start_region, threads, work, context).join();
}

int cores() {
  static const int count = omp_get_num_procs();  // Asking may be a system call.
  return count;
}

}  // namespace

int Scheduler::threads() { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

void Scheduler::run(const Job& job) {
  static constexpr cpu::Workers workers{threads, fork_workers, cores};
  cpu::run_shared(job, workers);
}

}  // namespace weft::detail::openmp
