// How the run time tells the profile, the trace and the monitor what it does.
#pragma once

#include <atomic>
#include <weft/core/launch/launch_state.hpp>
#include <weft/runtime/driver.hpp>

namespace weft::detail {

struct Activity {
  enum class Kind : std::uint8_t { kernel, copy, allocation, wait, region };

  Kind kind;
  Label label;    // a kernel's, or the text alone of an array's; not valid after the call
  Index amount;   // items for a kernel, else bytes
  Device device;  // where it runs, or where a copy goes
  Device source{};
  // For work that is queued on a device: the queue's number, from 1, and its stream. 0 for the calling
  // thread.
  int queue = 0;
  Stream stream{};
};

// Clear once it is known that nobody observes. It starts set, so that the first activity reads the
// environment.
extern std::atomic<bool> may_be_observed;

// Comes just before the work starts or is queued. Returns null if nobody observes; throws for a bad setting.
Observation* begin_observing(const Activity& activity);
// Comes just after the work ends or is queued, or fails, on the same thread.
void end_observing(Observation* observation) noexcept;
// A kernel on the host that began `ago` seconds ago and took `seconds`, of which its threads worked `busy` in
// all.
void observe_past(const Activity& activity, double ago, double seconds, double busy);
// A chain has run a launch at once that it would have gained by deferring.
void observe_not_deferred(std::string reason);
// Each thread that shares a host launch calls this once per job. A launch that runs inline does not.
void observe_thread(Observation* observation, int thread, int worker_count, double busy_seconds) noexcept;

// Observes one activity while it lives.
class Observed {
 public:
  explicit Observed(const Activity& activity)
      : observation_(may_be_observed.load(std::memory_order_relaxed) ? begin_observing(activity) : nullptr) {}
  ~Observed() {
    if (observation_ != nullptr) end_observing(observation_);
  }
  Observed(const Observed&) = delete;
  Observed& operator=(const Observed&) = delete;

 private:
  Observation* observation_;
};

}  // namespace weft::detail
