#include "sharing.hpp"

#include <utility>
#include <weft/runtime/machine.hpp>

#include "contention.hpp"
#include "team_job.hpp"

namespace weft::detail::cpu {

namespace {

// The least work that repays waking and joining a team.
float worth_a_fork(int threads) { return (3 + 0.1F * static_cast<float>(threads)) * microsecond; }

void note_pace(CostHistory& history, Ticks ticks, Index units) {
  history.set_pace(static_cast<float>(ticks < 0 ? 0 : ticks) / static_cast<float>(units));
}

// Runs the units from `first` on, whose pace is known unless negative.
[[gnu::noinline]] void run_large(const Job& job, const Team& team, Index first, float pace) {
  const int available = team.size();
  int threads = available < thread_state.thread_limit ? available : thread_state.thread_limit;
  const Index units = job.units - first;
  const float expected = pace * static_cast<float>(units);
  if (units == 1 || (pace >= 0 && expected < worth_a_fork(threads)) || Stalls::advise_against_fork(expected))
    threads = 1;

  const Crowd crowd(available > 1);
  threads = crowd.share_of(threads);
  const Ticks start = now();
  Ticks ticks = 0;
  if (threads > 1) {
    // Balancing costs cache misses between the threads, which a short job does not win back.
    const bool is_short = pace >= 0 && expected < 10 * microsecond * static_cast<float>(threads);
    ticks = job.history == nullptr || is_short ? run_in_equal_parts(job, first, team, threads)
                                               : run_balanced(job, first, pace, team, threads);
    Stalls::note(now() - start - ticks);
  } else {
    job.run(job.context, first, job.units);
    ticks = now() - start;
  }
  if (job.history != nullptr) note_pace(*job.history, ticks, units);
}

// About an eighth of the job, ending where a vector does if there are enough units.
Index opening_of(const Job& job) {
  const Index eighth = (job.units + 7) / 8;
  if (job.units < 2 * job.grain) return job.units >= 32 ? (eighth + 15) & ~15 : eighth;
  return job.grain == 64 ? (eighth + 63) & ~63 : (eighth + job.grain - 1) / job.grain * job.grain;
}

// When this thread last ran the opening of a small job, and whether that closely followed the one before.
struct SmallJobs {
  Ticks last = 0;
  bool in_burst = false;
};
constinit thread_local SmallJobs small_jobs;

// The cost may depend on data that has changed since the last run, so the opening is timed. Reading the clock
// is much of the cost of a tiny launch, and in a burst of them the last reading serves as the start.
void run_small(const Job& job, const Team& team) {
  const Index opening = opening_of(job);
  const auto is_slow = [&](Ticks ticks) {
    return static_cast<float>(ticks) * static_cast<float>(job.units - opening) >
           2 * worth_a_fork(2) * static_cast<float>(opening);
  };
  const Ticks previous = small_jobs.last;
  // One launch in 32, drawn by the clock, is timed whole, and keeps the history fresh.
  const bool sampled = (previous & 0x1F0) == 0;
  Index done = 0;
  if (small_jobs.in_burst && !sampled && job.units > 2 * opening) {
    job.run(job.context, 0, opening);
    small_jobs.last = now();
    if (!is_slow(small_jobs.last - previous)) return job.run(job.context, opening, job.units);
    done = opening;
  }
  const Ticks start = now();
  job.run(job.context, done, done + opening);
  const Ticks opened = now();
  small_jobs = {opened, !is_slow(opened - previous)};
  if (is_slow(opened - start)) {
    return run_large(job, team, done + opening,
                     static_cast<float>(opened - start) / static_cast<float>(opening));
  }
  job.run(job.context, done + opening, job.units);
  if (sampled) note_pace(*job.history, now() - start, job.units);
}

}  // namespace

void run_shared(const Job& job, const Team& team) {
  struct Restore {
    Launch* outer;
    ~Restore() { thread_state.running = outer; }
  } const restore{std::exchange(thread_state.running, job.launch)};

  if (job.units == 1) return job.run(job.context, 0, 1);
  const float pace = job.history == nullptr ? -1 : job.history->pace();
  if (pace >= 0 && pace * static_cast<float>(job.units) < worth_a_fork(2)) return run_small(job, team);
  run_large(job, team, 0, pace);
}

}  // namespace weft::detail::cpu
