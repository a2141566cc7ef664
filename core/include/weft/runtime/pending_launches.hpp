// The launches of a chain that have not run yet.
#pragma once

#include <functional>
#include <memory>
#include <weft/runtime/kept_launch.hpp>

namespace weft::detail {

// The bytes of cache that a chain may count on.
struct Caches {
  std::size_t own;     // near one core
  std::size_t shared;  // one thread's part of the last cache
};
// Those of this machine. Tests shrink them, so that small arrays are tiled.
Caches& chain_caches();

// What a back end that verifies the reach remembers of the launches that would be pending together.
class ReachWatch {
 public:
  virtual ~ReachWatch() = default;
  // Throws if the promise was broken.
  virtual void conclude() const = 0;
};

class DeferredBatch;

class PendingLaunches {
 public:
  using Kept = std::shared_ptr<const KeptLaunch>;

  // Memory that is wrapped after the first `wraps_before` wraps may die before the chain ends.
  PendingLaunches(Index reach, std::uint64_t wraps_before) : reach_(reach), wraps_before_(wraps_before) {}

  Index reach() const { return reach_; }
  const DeferredBatch* batch() const { return batch_.get(); }
  // Tells this chain from the others of a recording.
  int& number() { return number_; }
  // Null until the back end sets it, and again whenever all pending launches count as run.
  std::unique_ptr<ReachWatch>& watch() { return watch_; }

  // Defers a launch, for which it then calls `keep`, or runs it.
  void take(Launch& launch, const WorkType& type, void* work, Index items, const ItemBox& box,
            const std::function<Kept()>& keep);
  // Before a new array is made. Pending launches keep dropped arrays alive, so there is a limit to those.
  void make_room(std::size_t bytes);
  void run();

 private:
  bool outgrows_cache(const Launch& launch, Index items);

  struct Seen {
    const Allocation* memory;
    std::size_t bytes;
  };

  Index reach_;
  std::uint64_t wraps_before_;
  int number_ = 0;
  int count_ = 0;  // of the launches that are pending, or watched as if they were
  int rank_ = 0;
  bool reversed_ = false;
  std::size_t new_bytes_ = 0;
  std::shared_ptr<DeferredBatch> batch_;  // null until a launch is deferred
  std::vector<Handle> watched_arrays_;
  std::unique_ptr<ReachWatch> watch_;
  std::vector<Seen> seen_;
  std::size_t seen_bytes_ = 0;
};

}  // namespace weft::detail
