// The steps of a graph, as `record` collects them.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <weft/runtime/allocation.hpp>
#include <weft/runtime/call_state.hpp>
#include <weft/runtime/kept_launch.hpp>

namespace weft::detail {

class GraphStep {
 public:
  GraphStep() = default;
  virtual ~GraphStep() = default;
  GraphStep(const GraphStep&) = delete;
  GraphStep& operator=(const GraphStep&) = delete;

  // Does what the recorded call would have done.
  virtual void replay() const = 0;
  // For a step with a device: puts it on a stream that is being captured, for a graph that will run on
  // `queue`.
  virtual void capture(Stream /*stream*/, QueueState& /*queue*/) const {}

  // The GPU on whose stream all of the step goes. The host if there is none.
  Device device;
  std::vector<Handle> arrays;
  Index items = 0;
};

class FirstValuesStep;

class Recording {
 public:
  struct Entry {
    std::shared_ptr<const GraphStep> step;
    int chain;  // from 1, or 0 outside any
    Index reach;
    CallState state;
  };

  // The recorded function's local variables lie on the stack below `frame`.
  explicit Recording(const void* frame) : frame_(frame) {}

  void add(std::shared_ptr<const GraphStep> step);
  void add_launch(std::shared_ptr<const GraphStep> step, const KeptLaunch& launch);
  // The steps of a graph that is run during this recording.
  void add(const Recording& other);
  int new_chain() { return ++chains_; }
  // An array that the recorded function makes, or memory without an owner that it wraps.
  void note_new(Allocation& memory, bool zeroed);
  void note_wrapped(Allocation& memory);
  // After the function. Throws if the steps cannot repeat what it did.
  void finish();

  // A graph's own arrays serve one run at a time.
  std::vector<std::unique_lock<std::mutex>> take_turn() const;

  std::vector<Entry> entries;

 private:
  void note_uses(const GraphStep& step);
  static void require_unchanged(const Allocation& memory, std::size_t digest);

  const void* frame_;
  int chains_ = 0;
  std::uint64_t wraps_before_ = wrap_count();
  // Its own and those of the graphs within it, in the order in which to lock them.
  std::set<std::shared_ptr<std::mutex>> turns_{std::make_shared<std::mutex>()};
  std::vector<Handle> held_;  // arrays that have digests, or whose memory was wrapped

  // Until `finish`.
  std::vector<Handle> wrapped_;
  std::vector<std::shared_ptr<FirstValuesStep>> made_;
  std::map<const Allocation*, FirstValuesStep*> unused_;
  std::map<const Allocation*, std::size_t> digests_;  // of their values at their first use
};

// Adds a launch to this thread's recording.
void record_launch(std::shared_ptr<const KeptLaunch> launch);

// Throws the Error for a call that waits during `record`.
[[noreturn]] void reject_wait(const std::string& call);

// While it lives, this thread's work goes to another chain or recording, or by default simply runs.
class DeferralScope {
 public:
  explicit DeferralScope(Deferral inner = {}) : outer_(deferral) { deferral = inner; }
  ~DeferralScope() { deferral = outer_; }
  DeferralScope(const DeferralScope&) = delete;
  DeferralScope& operator=(const DeferralScope&) = delete;

 private:
  Deferral outer_;
};

}  // namespace weft::detail
