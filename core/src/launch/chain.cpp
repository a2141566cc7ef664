// Which of a chain's launches are deferred, and when they run.
#include <algorithm>
#include <utility>
#include <weft/core/error.hpp>
#include <weft/core/launch/deferred/chain.hpp>
#include <weft/runtime/allocation.hpp>
#include <weft/runtime/observer.hpp>
#include <weft/runtime/pending_launches.hpp>
#include <weft/runtime/recording.hpp>

#include "deferrable.hpp"
#include "deferred_batch.hpp"
#include "tiles.hpp"

namespace weft::detail {

namespace {

constexpr int most_pending = 256;
// The new arrays that pending launches may keep alive: this many of the size that is asked for, or these
// bytes.
constexpr std::size_t most_new_arrays = 4, least_new_bytes = std::size_t{64} << 20;

// Planning the tiles adds and subtracts indices.
bool has_modest_indices(const ItemBox& box) {
  constexpr Index limit = Index{1} << 60;
  for (int axis = 0; axis < box.rank; ++axis) {
    if (box.begin[axis] < -limit || box.begin[axis] + box.extent[axis] > limit) return false;
  }
  return true;
}

// Tells the profile why not.
bool may_defer(const Launch& launch, const WorkType& type, const void* work, std::uint64_t wraps_before) {
  const Obstacle obstacle = obstacle_to_deferring(launch, type, work, wraps_before);
  if (obstacle && may_be_observed.load(std::memory_order_relaxed)) {
    observe_not_deferred(launch.label().describe() + " holds " +
                         (obstacle.memory != nullptr ? name_of(*obstacle.memory) : "") + obstacle.text);
  }
  return !obstacle;
}

}  // namespace

// Judged by all that the chain has used so far. Until then its launches run at once, which costs nothing.
bool PendingLaunches::outgrows_cache(const Launch& launch, Index items) {
  const std::size_t cache = chain_caches().shared * static_cast<std::size_t>(host_thread_count());
  if (seen_bytes_ > cache) return true;
  if (seen_.size() > most_pending) {
    seen_.clear();
    seen_bytes_ = 0;
  }
  for (int at = 0; at < launch.array_count(); ++at) {
    const Allocation* const memory = launch.arrays()[at].allocation();
    auto seen =
        std::find_if(seen_.begin(), seen_.end(), [&](const Seen& one) { return one.memory == memory; });
    if (seen == seen_.end()) seen = seen_.insert(seen, {memory, 0});
    const std::size_t bytes = std::max(seen->bytes, bytes_used(*memory, static_cast<double>(items)));
    seen_bytes_ += bytes - std::exchange(seen->bytes, bytes);
  }
  return seen_bytes_ > cache;
}

void PendingLaunches::take(Launch& launch, const WorkType& type, void* work, Index items, const ItemBox& box,
                           const std::function<Kept()>& keep) {
  const bool on_host = launch.resolve().is_host();
  const bool watched = type.chaining == Chaining::watched && launch.array_count() > 0 &&
                       !uses_fresh_wrap(launch, wraps_before_);
  const bool deferred = type.chaining == Chaining::in_parts && launch.array_count() > 0 && on_host &&
                        has_modest_indices(box) && outgrows_cache(launch, items) &&
                        may_defer(launch, type, work, wraps_before_);
  for (int at = 0; deferred && at < launch.array_count(); ++at)
    prepare_use(launch.arrays()[at].allocation(), access_of(launch.arrays()[at]));
  const bool joins = watched || deferred;
  if (!joins || box.rank != rank_ || box.reversed != reversed_ || count_ == most_pending) run();
  if (joins) {
    rank_ = box.rank;
    reversed_ = box.reversed;
    ++count_;
  }
  if (deferred) {
    if (batch_ == nullptr) batch_ = std::make_shared<DeferredBatch>(reach_);
    return batch_->add(keep());
  }

  if (watched) {
    for (int at = 0; at < launch.array_count(); ++at)
      watched_arrays_.push_back(handle_to(launch.arrays()[at]));
    launch.watching_chain_ = this;
  }
  const DeferralScope plainly;
  launch.begin(items);
  try {
    type.run(launch, work);
  } catch (...) {
    if (on_host || watched) rethrow_from(launch.label());
    throw;
  }
  launch.end();
}

void PendingLaunches::make_room(std::size_t bytes) {
  if (count_ == 0) return;
  if (new_bytes_ + bytes > std::max(most_new_arrays * bytes, least_new_bytes)) run();
  new_bytes_ += bytes;
}

void PendingLaunches::run() {
  if (count_ == 0) return;
  count_ = 0;
  new_bytes_ = 0;
  const DeferralScope plainly;
  const std::vector<Handle> arrays = std::exchange(watched_arrays_, {});
  if (const std::unique_ptr<ReachWatch> watch = std::move(watch_)) watch->conclude();
  if (batch_ != nullptr) batch_->run();
}

void run_pending() {
  if (deferral.chain == nullptr || thread_state.running != nullptr) return;
  if (deferral.recording != nullptr) deferral.chain->number() = deferral.recording->new_chain();
  deferral.chain->run();
}

void settle_in_full(const char* call) {
  if (is_recording()) reject_wait(call);
  run_pending();
}

void run_in_chain(Reach reach, HostCode code) {
  if (reach.distance < 0) {
    throw Error(
        "weft::chain was given a reach of " + std::to_string(reach.distance) +
        ". Give the greatest distance between the indices of items that share an element: 0 or more.");
  }
  if (thread_state.running != nullptr) return code();
  run_pending();
  PendingLaunches pending(reach.distance, wrap_count());
  if (deferral.recording != nullptr) pending.number() = deferral.recording->new_chain();
  const DeferralScope inside({&pending, deferral.recording});
  try {
    code();
  } catch (...) {
    // If a pending kernel fails, that is thrown instead, as it would have come first.
    pending.run();
    throw;
  }
  pending.run();
}

}  // namespace weft::detail
