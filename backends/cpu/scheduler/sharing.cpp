#include "sharing.hpp"

#include <algorithm>
#include <utility>
#include <weft/runtime/machine.hpp>

#include "contention.hpp"
#include "division.hpp"
#include "thresholds.hpp"

namespace weft::detail::cpu {

namespace {

// The least work that repays waking and joining the workers.
float worth_a_fork(int threads) {
  return threshold::fork_cost + threshold::fork_cost_per_thread * static_cast<float>(threads);
}

void note_pace(CostHistory& history, Ticks ticks, Index units) {
  history.set_pace(static_cast<float>(ticks < 0 ? 0 : ticks) / static_cast<float>(units));
}

// Runs the units from `first` on, whose pace is known unless negative.
[[gnu::noinline]] void run_large(const Job& job, const Workers& workers, Index first, float pace) {
  const int available = workers.size();
  int threads = available < thread_state.thread_limit ? available : thread_state.thread_limit;
  const Index units = job.units - first;
  const float expected = pace * static_cast<float>(units);
  if (units == 1 || (pace >= 0 && expected < worth_a_fork(threads)) || Stalls::advise_against_fork(expected))
    threads = 1;

  // Only a kernel that is new or long gets more threads than there are cores.
  const bool is_brief = job.history == nullptr ||
                        (pace >= 0 && expected < threshold::brief_per_thread * static_cast<float>(threads));
  if (threads > 1 && is_brief && workers.cores != nullptr) threads = std::min(threads, workers.cores());

  const Crowd crowd(available > 1);
  threads = crowd.share_of(threads);
  const Ticks start = now();
  Ticks ticks = 0;
  if (threads > 1) {
    const bool is_short =
        pace >= 0 && expected < threshold::balancing_per_thread * static_cast<float>(threads);
    ticks = job.history == nullptr || is_short ? run_in_equal_parts(job, first, workers, threads)
                                               : run_balanced(job, first, pace, workers, threads);
    const Ticks lost = now() - start - ticks;
    Stalls::note(lost);
    if (lost > 0 && static_cast<float>(ticks) < threshold::forks_to_change_course * worth_a_fork(2))
      ticks = std::min(ticks, static_cast<Ticks>(threshold::after_lost_fork));
  } else {
    job.run(job.context, first, job.units);
    ticks = now() - start;
  }
  if (job.history != nullptr) note_pace(*job.history, ticks, units);
}

// The first piece of a small job, ending where a vector does if there are enough units.
Index opening_of(const Job& job) {
  const Index part = (job.units + threshold::opening_parts - 1) / threshold::opening_parts;
  if (job.units < 2 * job.grain) return job.units >= 32 ? (part + 15) & ~15 : part;
  return job.grain == 64 ? (part + 63) & ~63 : (part + job.grain - 1) / job.grain * job.grain;
}

// Whether, at the pace of some units that have run, those that are left would repay a fork.
bool is_slow(Ticks ticks, Index done, Index left) {
  return static_cast<float>(ticks) * static_cast<float>(left) >
         threshold::forks_to_change_course * worth_a_fork(2) * static_cast<float>(done);
}

// The cost may depend on data that has changed since the last run. So the job runs in timed pieces, and forks
// once a piece shows that the rest would repay it.
void run_small(const Job& job, const Workers& workers) {
  const Index opening = opening_of(job);
  const Ticks start = now();
  Ticks before = start;
  for (Index done = 0, piece = opening; done < job.units; piece = threshold::later_piece * opening) {
    const Index length = std::min(piece, job.units - done);
    job.run(job.context, done, done + length);
    const Ticks after = now();
    done += length;
    if (is_slow(after - before, length, job.units - done))
      return run_large(job, workers, done, static_cast<float>(after - before) / static_cast<float>(length));
    before = after;
  }
  if ((start & threshold::sampling_bits) == 0 || is_slow(before - start, 1, 1))
    note_pace(*job.history, before - start, job.units);
}

}  // namespace

void run_shared(const Job& job, const Workers& workers) {
  const Launch::Running running(job.launch);

  if (job.units == 1) return job.run(job.context, 0, 1);
  const float pace = job.history == nullptr ? -1 : job.history->pace();
  if (pace >= 0 && pace * static_cast<float>(job.units) < worth_a_fork(2)) return run_small(job, workers);
  run_large(job, workers, 0, pace);
}

}  // namespace weft::detail::cpu
