#include "deferred_batch.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <weft/core/error.hpp>
#include <weft/runtime/recording.hpp>

#include "tiles.hpp"

namespace weft::detail {

namespace {

// Every new launch compares all the saved bytes, which at this size takes under 2% of a launch that is worth
// deferring.
constexpr std::size_t most_saved_bytes = std::size_t{1} << 20;

struct Batches {
  std::mutex mutex;
  std::vector<std::shared_ptr<DeferredBatch>> pending;
};

Batches& batches() {
  static auto* const all = new Batches;
  return *all;
}

// A running batch was ordered when its launches were called.
constinit thread_local bool is_running_batch = false;

[[noreturn]] void reject_change(const Allocation& memory) {
  throw Error("the host changed " + name_of(memory) +
              " inside a weft::chain, while launches that use it were pending and it was in other use too. "
              "Call weft::wait() before the change.");
}

}  // namespace

constinit std::atomic<int> deferred_batches{0};

bool DeferredBatch::Saved::has_changed() const {
  return std::memcmp(memory->first, bytes.data(), bytes.size()) != 0;
}

bool DeferredBatch::admits_more() const {
  return state_ == CallState::now() && saved_bytes_ <= most_saved_bytes &&
         std::none_of(saved_.begin(), saved_.end(), [](const Saved& saved) { return saved.has_changed(); });
}

void DeferredBatch::add(Kept launch) {
  const std::lock_guard lock(mutex_);
  if (!launches_.empty() && !admits_more()) run_locked(true);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));

  state_ = CallState::now();
  for (const Handle& array : launch->arrays()) {
    const Allocation* const memory = array.reference().allocation();
    const auto is_it = [&](const Saved& saved) { return saved.memory == memory; };
    if (!memory->is_small() || std::any_of(saved_.begin(), saved_.end(), is_it)) continue;
    if (memory->is_shared()) memory->uses.wait(Access::read);
    saved_.push_back({memory, {memory->first, memory->first + memory->span}});
    saved_bytes_ += memory->span;
  }
  launches_.push_back(std::move(launch));

  const std::lock_guard all(batches().mutex);
  for (const Handle& array : launches_.back()->arrays()) {
    const Use use{array.reference().allocation(), access_of(array.reference())};
    const auto is_it = [&](const Use& old) { return old.memory == use.memory && old.access == use.access; };
    if (std::none_of(uses_.begin(), uses_.end(), is_it)) uses_.push_back(use);
  }
  if (const QueueState* const queue = launches_.back()->queue()) queues_.push_back(queue);
  if (launches_.size() > 1) return;
  batches().pending.push_back(shared_from_this());
  ++deferred_batches;
}

void DeferredBatch::run() {
  const std::lock_guard lock(mutex_);
  run_locked(true);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void DeferredBatch::run_locked(bool by_owner) noexcept {
  if (launches_.empty()) return;
  const DeferralScope plainly;
  is_running_batch = true;
  try {
    const CallState::Scope state(state_);
    run_with_saved_values(by_owner);
  } catch (...) {
    failure_ = std::current_exception();
  }
  {
    const std::lock_guard all(batches().mutex);
    uses_.clear();
    queues_.clear();
    std::erase(batches().pending, shared_from_this());
    --deferred_batches;
  }
  saved_.clear();
  saved_bytes_ = 0;
  launches_.clear();
  is_running_batch = false;
}

// False if another thread may be reading the memory.
bool DeferredBatch::claim_for_writing(const Allocation* memory) {
  const std::lock_guard all(batches().mutex);
  bool alone = true;
  for (Use& use : uses_) {
    if (use.memory != memory) continue;
    use.access = Access::write;
    alone = alone && !use.read_elsewhere;
  }
  return alone;
}

// A small array that the host has changed has its old values while the launches run.
void DeferredBatch::run_with_saved_values(bool by_owner) {
  struct Newer {
    std::vector<Saved> arrays;
    ~Newer() {
      for (const Saved& array : arrays) std::ranges::copy(array.bytes, array.memory->first);
    }
  } newer;
  for (const Saved& saved : saved_) {
    if (!saved.has_changed()) continue;
    const Allocation& memory = *saved.memory;
    if (!by_owner || !claim_for_writing(&memory)) reject_change(memory);
    newer.arrays.push_back({&memory, {memory.first, memory.first + memory.span}});
    std::ranges::copy(saved.bytes, memory.first);
  }

  run_in_tiles(launches_, reach_);

  // Under another thread the chain's own goes on, and may have changed one meanwhile.
  for (const Saved& saved : saved_) {
    if (!by_owner && saved.has_changed()) reject_change(*saved.memory);
  }
}

template <class Conflicts>
void DeferredBatch::run_others_if(const Conflicts& conflicts) {
  if (deferred_batches == 0 || is_running_batch || thread_state.running != nullptr) return;
  const DeferredBatch* const own = deferral.chain != nullptr ? deferral.chain->batch() : nullptr;
  std::vector<std::shared_ptr<DeferredBatch>> found;
  {
    const std::lock_guard all(batches().mutex);
    for (const auto& batch : batches().pending) {
      if (batch.get() != own && conflicts(*batch)) found.push_back(batch);
    }
  }
  for (const auto& batch : found) {
    const std::lock_guard lock(batch->mutex_);
    batch->run_locked(false);
  }
}

void DeferredBatch::run_others(const Allocation& memory, Access access) {
  if (access == Access::unordered) return;
  run_others_if([&](DeferredBatch& batch) {
    for (Use& use : batch.uses_) {
      if (use.access == Access::unordered || !use.memory->overlaps(memory)) continue;
      if (access == Access::write || use.access == Access::write) return true;
      use.read_elsewhere = true;
    }
    return false;
  });
}

void DeferredBatch::run_others(const QueueState& queue) {
  run_others_if([&](const DeferredBatch& batch) { return std::ranges::count(batch.queues_, &queue) != 0; });
}

void prepare_use(const Allocation* memory, Access access) {
  if (memory == nullptr) return;
  if (memory->maker != &this_copy_of_weft) {
    throw Error(name_of(*memory) +
                " was made by another copy of weft in this process, such as a plugin's, which has its own "
                "queues and chains. Build weft with -DWEFT_SHARED_LIBRARY=ON, and link the program and its "
                "plugins to that one.");
  }
  DeferredBatch::run_others(*memory, access);
}

void run_deferred_on(const QueueState& queue) { DeferredBatch::run_others(queue); }

}  // namespace weft::detail
