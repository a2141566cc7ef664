#include "scheduler.hpp"

#include <atomic>

#include "../cpu/scheduler/sharing.hpp"
#include "workers.hpp"

namespace weft::detail::kokkos {

namespace {

std::atomic<bool> pool_is_taken{false};

// Kokkos runs one kernel at a time, so a thread that finds the pool taken works alone instead of waiting.
void fork_or_work_alone(int threads, WorkerTask work, void* context) {
  if (!can_fork() || pool_is_taken.exchange(true, std::memory_order_acquire)) return work(context, 0, 1);
  const struct Release {
    ~Release() { pool_is_taken.store(false, std::memory_order_release); }
  } release;
  fork(threads, work, context);
}

}  // namespace

int Scheduler::threads() { return worker_count(); }

void Scheduler::run(const Job& job) {
  // Making and copying arrays does not start Kokkos, since the application may be about to.
  if (job.launch != nullptr) start();
  static constexpr cpu::Workers workers{worker_count, fork_or_work_alone};
  cpu::run_shared(job, workers);
}

}  // namespace weft::detail::kokkos
