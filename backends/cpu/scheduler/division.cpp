#include "division.hpp"

#include <exception>
#include <vector>
#include <weft/core/values/float_mode.hpp>
#include <weft/runtime/observer.hpp>

#include "thresholds.hpp"

namespace weft::detail::cpu {

namespace {

Index clamped(Index value, Index low, Index high) { return value < low ? low : value > high ? high : value; }

// A job cut into grains, and those into one part per thread. A worker needs only this cache line.
class alignas(64) Division {
 public:
  Division(const Job& job, Index first, int threads)
      : run_(job.run),
        context_(job.context),
        launch_(job.launch),
        first_(first),
        last_(job.units),
        mode_(float_mode()),
        grain_(static_cast<int>(job.grain)),
        threads_(static_cast<std::int16_t>(threads)),
        observed_(job.launch != nullptr && job.launch->observation() != nullptr) {
    while (grain_ > 1 && (last_ - first) / grain_ < threshold::grains_per_thread * threads)
      grain_ = grain_ > 64 ? 64 : (grain_ + 3) / 4;
    grains_ = (last_ - first - 1) / grain_ + 1;
  }

  int threads() const { return threads_; }
  Index grain() const { return grain_; }
  Index start_of(int part) const { return grains_ / threads_ * part + grains_ % threads_ * part / threads_; }
  bool failed() const { return failed_.load(std::memory_order_relaxed); }

  void run_grains(Index begin, Index end) const {
    if (begin < end) run_(context_, first_ + begin * grain_, end == grains_ ? last_ : first_ + end * grain_);
  }

  void report_busy(int thread, int worker_count, Ticks busy_nanoseconds) const {
    observe_thread(launch_->observation(), thread, worker_count,
                   static_cast<double>(busy_nanoseconds) * 1e-9);
  }

  // Calls share(thread, worker_count) on every worker, as part of the launch.
  template <class Share>
  void fork(const Workers& workers, Share& share) {
    workers.fork(
        threads_,
        [](void* context, int thread, int worker_count) noexcept {
          Share& own = *static_cast<Share*>(context);
          Division& division = own.division;
          __builtin_prefetch(division.context_);
          const Ticks start = division.observed_ ? nanoseconds() : 0;
          try {
            const FloatModeScope mode(&division.mode_);
            const Launch::Running running(division.launch_);
            own.work(thread, worker_count);
          } catch (...) {
            if (!division.failed_.exchange(true)) own.failure = std::current_exception();
          }
          if (division.observed_) own.note_busy(thread, worker_count, nanoseconds() - start);
        },
        &share);
    if (share.failure) std::rethrow_exception(share.failure);
  }

 private:
  void (*run_)(const void*, Index, Index);
  const void* context_;
  Launch* launch_;
  Index first_, last_, grains_;
  femode_t mode_;  // the caller's
  int grain_;
  std::int16_t threads_;
  bool observed_;
  std::atomic<bool> failed_{false};
};

struct EqualParts {
  Division division;
  std::exception_ptr failure = {};
  Ticks first_part_ticks = 0;

  void work(int thread, int worker_count) {
    const Ticks start = thread == 0 ? now() : 0;
    for (int part = thread; part < division.threads(); part += worker_count) {
      division.run_grains(division.start_of(part), division.start_of(part + 1));
    }
    if (thread == 0) first_part_ticks = (now() - start) * worker_count;
  }

  void note_busy(int thread, int worker_count, Ticks time) const {
    division.report_busy(thread, worker_count, time);
  }
};

struct Balanced {
  struct alignas(128) Part {
    std::atomic<Index> taken{0};
    Ticks busy = 0;
    Ticks observed_nanoseconds = 0;
    int observed_worker_count = 0;
  };

  Balanced(const Job& job, Index first, float pace, int threads)
      : division(job, first, threads), victims(threads - 1) {
    const Index part = division.start_of(1) + 1;
    most = clamped(part / threshold::pieces_at_unknown_pace, 1, part);
    if (pace >= 0) {
      const float grain_ticks = pace * static_cast<float>(division.grain()) + 1;
      const auto grains_in = [&](float ticks) { return static_cast<Index>(ticks / grain_ticks); };
      least = clamped(grains_in(threshold::shortest_piece), 1, (part + 3) / 4);
      most = clamped(grains_in(threshold::longest_piece), least, part);
      leave = grains_in(threshold::left_to_owner);
      victims = static_cast<int>(clamped(part / (grains_in(threshold::work_per_look) + 1), 1, threads - 1));
    }
    if (threads > few) many_parts = std::vector<Part>(static_cast<std::size_t>(threads));
    parts = threads > few ? many_parts.data() : few_parts;
  }

  // Takes ever smaller pieces of a part, until no more than `left_over` grains are left.
  void drain(int part, Index left_over) {
    const Index start = division.start_of(part);
    const Index size = division.start_of(part + 1) - start;
    std::atomic<Index>& taken = parts[part].taken;
    while (!division.failed()) {
      const Index left = size - taken.load(std::memory_order_relaxed);
      if (left <= left_over) return;
      const Index length = clamped(left / 4, least, most);
      const Index begin = taken.fetch_add(length, std::memory_order_relaxed);
      division.run_grains(start + begin, start + clamped(begin + length, 0, size));
    }
  }

  void work(int thread, int worker_count) {
    const Ticks start = now();
    const int threads = division.threads();
    for (int part = thread; part < threads; part += worker_count) drain(part, 0);
    // After a long part of its own, a thread can afford to look everywhere.
    const int looks =
        static_cast<float>(now() - start) < threshold::work_per_look * static_cast<float>(threads)
            ? victims
            : threads - 1;
    for (int step = 1; step <= looks; ++step) drain((thread + step) % threads, leave);
    parts[thread].busy = now() - start;
  }

  // The caller reads this cache line anyway, and reports for all. The observation's lines then stay with it.
  void note_busy(int thread, int worker_count, Ticks time) const {
    parts[thread].observed_nanoseconds = time;
    parts[thread].observed_worker_count = worker_count;
  }

  static constexpr int few = 4;

  Division division;
  Index least = 1;  // these three count grains
  Index most;
  Index leave = 0;
  int victims;
  Part* parts;
  std::exception_ptr failure;
  std::vector<Part> many_parts;
  Part few_parts[few];
};

}  // namespace

Ticks run_in_equal_parts(const Job& job, Index first, const Workers& workers, int threads) {
  EqualParts share{Division(job, first, threads)};
  const Ticks start = now();
  share.division.fork(workers, share);
  // The first part stands for all, unless the fork took much longer than it did.
  const Ticks together = (now() - start) * threads;
  const bool even = static_cast<float>(together - share.first_part_ticks) <
                    threshold::uneven_parts * static_cast<float>(threads);
  return even ? share.first_part_ticks : together;
}

Ticks run_balanced(const Job& job, Index first, float pace, const Workers& workers, int threads) {
  Balanced share(job, first, pace, threads);
  share.division.fork(workers, share);
  Ticks total = 0;
  for (int thread = 0; thread < threads; ++thread) {
    const Balanced::Part& part = share.parts[thread];
    total += part.busy;
    if (part.observed_worker_count > 0)
      share.division.report_busy(thread, part.observed_worker_count, part.observed_nanoseconds);
  }
  return total;
}

}  // namespace weft::detail::cpu
