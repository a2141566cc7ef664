#include "scheduler.hpp"

#include <omp.h>

#include <thread>
#include <weft/runtime/process.hpp>

#include "../cpu/scheduler/sharing.hpp"

namespace weft::detail::openmp {

namespace {

void start_team(int threads, void (*work)(void*, int, int), void* context) {
#pragma omp parallel num_threads(threads) default(none) firstprivate(work, context)
  work(context, omp_get_thread_num(), omp_get_num_threads());
}

// In a forked child, GNU's OpenMP waits for the team that the calling thread had in the parent. A new thread
// has none.
void fork_team(int threads, void (*work)(void*, int, int), void* context) {
  if (!is_forked()) return start_team(threads, work, context);
  std::thread(start_team, threads, work, context).join();
}

int cores() {
  static const int count = omp_get_num_procs();  // Asking may be a system call.
  return count;
}

}  // namespace

int Scheduler::threads() { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

void Scheduler::run(const Job& job) {
  static constexpr cpu::Team team{threads, fork_team, cores};
  cpu::run_shared(job, team);
}

}  // namespace weft::detail::openmp
