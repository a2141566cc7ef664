#include "scheduler.hpp"

#include <omp.h>

#include "../cpu/scheduler/sharing.hpp"

namespace weft::detail::openmp {

namespace {

void fork_team(int threads, void (*work)(void*, int, int), void* context) {
#pragma omp parallel num_threads(threads) default(none) firstprivate(work, context)
  work(context, omp_get_thread_num(), omp_get_num_threads());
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
