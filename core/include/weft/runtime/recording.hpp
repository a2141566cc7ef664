// The steps of a graph, as `record` collects them.
#pragma once

#include <memory>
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

class Recording {
 public:
  struct Entry {
    std::shared_ptr<const GraphStep> step;
    int chain;  // from 1, or 0 outside any
    Index reach;
  };

  void add(std::shared_ptr<const GraphStep> step);
  void add(std::shared_ptr<const KeptLaunch> launch);
  // The steps of a graph that is run during this recording.
  void add(const std::vector<Entry>& others);
  int new_chain() { return ++chains_; }

  std::vector<Entry> entries;

 private:
  int chains_ = 0;
};

// Throws the Error for a call that waits during `record`.
[[noreturn]] void reject_wait(const std::string& call);

// While it lives, this thread's work goes to other keepers, or by default simply runs.
class KeepersScope {
 public:
  explicit KeepersScope(Keepers inner = {}) : outer_(keepers) { keepers = inner; }
  ~KeepersScope() { keepers = outer_; }
  KeepersScope(const KeepersScope&) = delete;
  KeepersScope& operator=(const KeepersScope&) = delete;

 private:
  Keepers outer_;
};

}  // namespace weft::detail
