// Launches that a chain has deferred. They give what they would have given at their calls, whichever thread
// runs them, and whenever.
#pragma once

#include <exception>
#include <mutex>
#include <weft/runtime/allocation.hpp>
#include <weft/runtime/call_state.hpp>
#include <weft/runtime/pending_launches.hpp>

namespace weft::detail {

class DeferredBatch : public std::enable_shared_from_this<DeferredBatch> {
 public:
  using Kept = PendingLaunches::Kept;

  explicit DeferredBatch(Index reach) : reach_(reach) {}

  // For the chain's own thread. If this launch cannot join those before it, they run first.
  void add(Kept launch);
  // For that thread too. Also throws what went wrong when another thread ran them.
  void run();

  // Runs the batches of other threads that conflict with a use of some memory, or were given this queue.
  static void run_others(const Allocation& memory, Access access);
  static void run_others(const QueueState& queue);

 private:
  struct Use {
    const Allocation* memory;
    Access access;
    bool read_elsewhere = false;  // by another thread since
  };
  // A small array as it was at the calls.
  struct Saved {
    const Allocation* memory;
    std::vector<std::byte> bytes;
    bool has_changed() const;
  };

  template <class Conflicts>
  static void run_others_if(const Conflicts& conflicts);
  bool admits_more() const;
  void run_locked(bool by_owner) noexcept;
  void run_with_saved_values(bool by_owner);
  bool claim_for_writing(const Allocation* memory);

  const Index reach_;

  // What other threads look at, under the one lock of all batches.
  std::vector<Use> uses_;
  std::vector<const QueueState*> queues_;

  std::mutex mutex_;  // for the rest, and held while the launches run
  std::vector<Kept> launches_;
  CallState state_;
  std::vector<Saved> saved_;
  std::size_t saved_bytes_ = 0;
  std::exception_ptr failure_;
};

}  // namespace weft::detail
