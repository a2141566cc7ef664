// How a job is shared among worker threads, whoever provides them.
#pragma once

#include <weft/core/contract/job.hpp>

namespace weft::detail::cpu {

struct Workers {
  // The most threads that the caller could have now: 1 inside a parallel region.
  int (*size)();
  // Calls work(context, thread, worker_count) on each of at most `threads` threads, and returns when all
  // have. `work` does not throw, and no call waits for another, so they may also run one after another.
  void (*fork)(int threads, void (*work)(void* context, int thread, int worker_count), void* context);
  // Optional: how many of them can run at once.
  int (*cores)() = nullptr;
};

// Runs the job on the calling thread if it is too cheap to repay a fork, as judged by its last runs and by
// how this one goes. Otherwise each thread starts on its own equal part, and helps others once that is
// done. Threads that launch at the same time divide the workers between them. The job's first exception is
// rethrown.
void run_shared(const Job& job, const Workers& workers);

}  // namespace weft::detail::cpu
