// Collecting a graph's steps, and making sure that each run finds what the recorded calls would have found.
#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>
#include <weft/core/error.hpp>
#include <weft/runtime/host_memory.hpp>
#include <weft/runtime/pending_launches.hpp>
#include <weft/runtime/pool.hpp>
#include <weft/runtime/recording.hpp>

#include "deferrable.hpp"

namespace weft::detail {

// Gives an array that was made during `record` its first values: zeros, or what the host put there.
class FirstValuesStep final : public GraphStep {
 public:
  FirstValuesStep(Allocation& memory, bool zeroed) : memory_(memory), zeroed_(zeroed) {
    device = memory.device;
    arrays.push_back(handle_to(memory));
    if (!zeroed) std::memset(memory.first, static_cast<int>(unwritten), memory.span);
  }

  void keep_host_values() {
    if (!memory_.is_on_host()) return;
    const std::byte blank = zeroed_ ? std::byte{0} : unwritten;
    std::byte* const end = memory_.first + memory_.span;
    if (std::all_of(memory_.first, end, [&](std::byte value) { return value == blank; })) return;
    values_.assign(memory_.first, end);
    device = Device();
  }
  bool is_needed() const { return zeroed_ || !values_.empty(); }

  void replay() const override {
    prepare_use(&memory_, Access::write);
    if (!device.is_host()) {
      QueueState& queue = queue_for(device);
      memory_.uses.order(queue, Access::write);
      capture(queue.stream(), queue);
      return memory_.uses.record(queue.submitted(), Access::write);
    }
    memory_.uses.wait(Access::write);
    if (!values_.empty()) {
      std::ranges::copy(values_, memory_.first);
    } else if (memory_.bytes >= large_host_block) {
      zero_on_host(memory_.first, memory_.bytes);
    } else {
      std::memset(memory_.first, 0, memory_.bytes);
    }
  }

  void capture(Stream stream, QueueState& /*queue*/) const override {
    machine().driver->zero(stream, memory_.first, memory_.bytes);
  }

 private:
  static constexpr std::byte unwritten{0xA5};

  Allocation& memory_;
  bool zeroed_;
  std::vector<std::byte> values_;
};

namespace {

std::size_t digest_of(const Allocation& memory) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(memory.first), memory.span});
}

}  // namespace

bool is_recording() { return deferral.recording != nullptr && thread_state.running == nullptr; }

void reject_wait(const std::string& call) {
  throw Error(
      call +
      " waits for a GPU, and inside weft::record nothing has run yet. Move it after graph.run(), or leave "
      "the result in an array, as weft::sum(a, total) and weft::reduce_into do.");
}

// Nothing runs during `record`, so whatever changes an array is host code.
void Recording::require_unchanged(const Allocation& memory, std::size_t digest) {
  if (digest_of(memory) == digest) return;
  throw Error("the host changed " + name_of(memory) +
              " inside weft::record, after a call that uses it. The graph repeats no host code, so that call "
              "would see the new values. Change it with weft::fill or a kernel, or between the runs.");
}

void Recording::note_uses(const GraphStep& step) {
  for (const Handle& array : step.arrays) {
    const Allocation* const memory = array.reference().allocation();
    if (memory == nullptr || !memory->is_on_host()) continue;
    if (const auto known = digests_.find(memory); known != digests_.end()) {
      if (memory->is_small()) require_unchanged(*memory, known->second);
    } else if (const auto made = unused_.extract(memory)) {
      made.mapped()->keep_host_values();
      digests_[memory] = digest_of(*memory);
    } else if (memory->is_small() && memory->wrap_number <= wraps_before_) {
      memory->uses.wait(Access::read);
      held_.push_back(array);
      digests_[memory] = digest_of(*memory);
    }
  }
}

void Recording::add(std::shared_ptr<const GraphStep> step) {
  run_pending();
  note_uses(*step);
  entries.push_back({std::move(step), 0, 0, CallState::now()});
}

void Recording::add_launch(std::shared_ptr<const GraphStep> step, const KeptLaunch& launch) {
  // Padding may look like an address, so a kernel that holds arrays is believed to have captured by value.
  if (launch.arrays().empty() &&
      points_into(launch.type(), launch.work(), __builtin_frame_address(0), frame_)) {
    throw Error(launch.label().describe() +
                " refers to a local variable of the function given to weft::record, which is gone when the "
                "graph runs. Capture it by value, or declare it before the call of weft::record.");
  }
  note_uses(*step);
  PendingLaunches* const chain = deferral.chain;
  entries.push_back({std::move(step), chain != nullptr ? chain->number() : 0,
                     chain != nullptr ? chain->reach() : 0, CallState::now()});
}

void Recording::add(const Recording& other) {
  const int before = chains_;
  for (Entry entry : other.entries) {
    if (entry.chain != 0) chains_ = std::max(chains_, entry.chain += before);
    entries.push_back(std::move(entry));
  }
  turns_.insert(other.turns_.begin(), other.turns_.end());
}

void Recording::note_new(Allocation& memory, bool zeroed) {
  if (!zeroed && !memory.is_on_host()) return;
  const auto step = std::make_shared<FirstValuesStep>(memory, zeroed);
  if (zeroed) run_pending();
  unused_[&memory] = step.get();
  made_.push_back(step);
  // An array without values is no reason to end a recorded chain. No launch before it knows the array.
  auto at = entries.end();
  while (!zeroed && at != entries.begin() && (at - 1)->chain != 0) --at;
  entries.insert(at, {step, 0, 0, CallState::now()});
}

void Recording::note_wrapped(Allocation& memory) {
  if (Allocation* const whole = Pool::share_array_at(memory.device, memory.first)) {
    held_.emplace_back(Reference{reinterpret_cast<std::uintptr_t>(whole) | Reference::counted});
  } else {
    wrapped_.push_back(handle_to(memory));
  }
}

void Recording::finish() {
  for (const Handle& array : std::exchange(wrapped_, {})) {
    if (array.reference().allocation()->references == 1) continue;
    throw Error(
        name_of(array.reference()) +
        " was wrapped inside weft::record, so its memory may be gone when the graph runs. Wrap it before "
        "the call of weft::record, or give the graph its values with weft::from_host.");
  }
  for (const auto& [memory, digest] : std::exchange(digests_, {})) require_unchanged(*memory, digest);
  for (const auto& [memory, step] : std::exchange(unused_, {})) step->keep_host_values();
  for (const auto& step : std::exchange(made_, {})) {
    if (!step->is_needed()) std::erase_if(entries, [&](const Entry& entry) { return entry.step == step; });
  }
}

std::vector<std::unique_lock<std::mutex>> Recording::take_turn() const {
  std::vector<std::unique_lock<std::mutex>> locks;
  locks.reserve(turns_.size());
  for (const auto& mutex : turns_) locks.emplace_back(*mutex);
  return locks;
}

}  // namespace weft::detail
