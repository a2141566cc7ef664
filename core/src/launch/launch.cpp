#include <cstring>
#include <utility>
#include <weft/core/contract/contract.hpp>
#include <weft/core/error.hpp>
#include <weft/runtime/allocation.hpp>
#include <weft/runtime/observer.hpp>
#include <weft/runtime/recording.hpp>

namespace weft::detail {

namespace {

std::string source_text(SourceLine source) {
  if (source.file == nullptr) return {};
  const char* const slash = std::strrchr(source.file, '/');
  return std::string(slash == nullptr ? source.file : slash + 1) + ":" + std::to_string(source.line);
}

std::string expression_for(Device device) {
  return device.is_host() ? "weft::host()" : "weft::device(" + std::to_string(device.number()) + ")";
}

// `anchor` is the array that chose the device, or null if the caller did.
[[noreturn]] void reject_array(const Label& label, Device device, const Reference* anchor, Reference stray) {
  const std::string first = anchor != nullptr
                                ? " uses " + name_of(*anchor) + " on " + short_name(device) + " and "
                                : " was sent to " + short_name(device) + ", but uses ";
  const Reference on_host = anchor != nullptr && device.is_host() ? *anchor : stray;
  const std::string kept_aside =
      device_of(on_host).is_host() ? " If the kernel only carries " + name_of(on_host) +
                                         " along, as a class does its mirror, hold that in a weft::HostOnly."
                                   : "";
  throw WrongDevice(label.describe() + first + name_of(stray) + " on " + short_name(device_of(stray)) +
                    ". Work runs on one device: copy " + name_of(stray) + " there with .to(" +
                    expression_for(device) + "), or make it a weft::unified array." + kept_aside);
}

void run_all(Epilogue*& list) noexcept {
  while (Epilogue* const first = list) {
    list = first->next;
    first->run(*first);
  }
}

}  // namespace

constinit thread_local int idle_lanes = 0;
constinit thread_local const Launch* launch_in_packs = nullptr;

void reject_atomic_without_pack() noexcept {
  if (launch_in_packs != thread_state.running) return;  // a plain kernel that a pack kernel has launched
  record_host_fault(
      {"an atomic in a pack kernel has no pack among its arguments, so it would act once for "
       "several items. Give it a pack of values, such as weft::Pack<int, N>(1)",
       __FILE__, __LINE__, false, 0});
}

std::string Label::name() const { return text.empty() ? source_text(source) : std::string(text); }

std::string Label::describe() const {
  if (source.file == nullptr) return text.empty() ? "a kernel" : std::string(text);
  if (text.empty()) return "the kernel at " + source_text(source);
  return "kernel '" + std::string(text) + "' (" + source_text(source) + ")";
}

std::string describe_fault(const FaultRecord& fault, const std::string& kernel, Device device) {
  std::string text = kernel + " on " + short_name(device) + " failed a check at " + fault.file + ":" +
                     std::to_string(fault.line) + ": " + fault.message;
  if (fault.has_value != 0) text += " (" + std::to_string(fault.value) + ")";
  return text;
}

bool stands_in_for_device() noexcept {
  return thread_state.running != nullptr && !thread_state.running->device().is_host();
}

void record_host_fault(const Fault& fault) noexcept {
  Launch* const launch = thread_state.running;
  FaultRecord& record = launch != nullptr ? launch->host_fault() : *queue_for(Device()).fault_record();
  unsigned expected = FaultRecord::empty;
  if (__atomic_load_n(&record.state, __ATOMIC_RELAXED) != expected ||
      !__atomic_compare_exchange_n(&record.state, &expected, FaultRecord::claimed, false, __ATOMIC_ACQUIRE,
                                   __ATOMIC_RELAXED)) {
    return;
  }
  record.fill(fault, 0);
  __atomic_store_n(&record.state, FaultRecord::ready, __ATOMIC_RELEASE);
}

Launch::Capturing::Capturing(Launch* launch)
    : outer_(std::exchange(thread_state.capturing, launch)), outer_counting_(thread_state.counting) {}

Launch::Capturing::~Capturing() {
  if (thread_state.counting != outer_counting_)
    std::exchange(thread_state.counting, outer_counting_)->own_arrays();
  thread_state.capturing = outer_;
}

Launch::Running::Running(Launch* launch) : outer_(std::exchange(thread_state.running, launch)) {}

Launch::Running::~Running() {
  thread_state.running = outer_;
  run_all(thread_state.epilogues);
}

Launch* Launch::Running::launch() { return thread_state.running; }

void Launch::Running::at_end(Epilogue& epilogue) {
  epilogue.next = std::exchange(thread_state.epilogues, &epilogue);
}

void Launch::at_end(Epilogue& epilogue) noexcept {
  epilogue.next = __atomic_exchange_n(&epilogues_, &epilogue, __ATOMIC_RELAXED);
  if (epilogue.next == nullptr) needs_cleaning_ = true;
}

void Launch::note(Reference array) noexcept {
  if (array.allocation() == nullptr) return;
  if (array_count_ == capacity_) grow(array_count_ + 1);
  arrays_[array_count_++] = array;
}

void Launch::note(const Reference* arrays, int count) noexcept {
  if (array_count_ + count > capacity_) grow(array_count_ + count);
  std::memcpy(arrays_ + array_count_, arrays, sizeof(Reference) * static_cast<std::size_t>(count));
  array_count_ += count;
}

void Launch::forget(Reference array) noexcept {
  for (int at = array_count_ - 1; at >= owned_count_; --at) {
    if (arrays_[at].bits != array.bits) continue;
    arrays_[at] = arrays_[--array_count_];
    return;
  }
}

// The kernel's copy may end before the launch does.
[[gnu::noinline]] void Launch::own_arrays() noexcept {
  for (; owned_count_ < array_count_; ++owned_count_)
    arrays_[owned_count_].allocation()->references.fetch_add(1, std::memory_order_relaxed);
  needs_cleaning_ = true;
}

bool Launch::owns(Reference array) const noexcept {
  for (int at = 0; at < owned_count_; ++at) {
    if (arrays_[at].allocation() == array.allocation()) return true;
  }
  return false;
}

[[gnu::noinline]] void Launch::grow(int needed) noexcept {
  capacity_ = 2 * needed;
  auto* const larger =
      new Reference[static_cast<std::size_t>(capacity_)];  // NOLINT(bugprone-unhandled-exception-at-new)
  std::memcpy(larger, arrays_, sizeof(Reference) * static_cast<std::size_t>(array_count_));
  if (arrays_ != inline_arrays_) delete[] arrays_;
  arrays_ = larger;
  needs_cleaning_ = true;
}

Device Launch::resolve() {
  if (resolved_ || machine().driver == nullptr) return place_.device;

  // A host kernel's own handles are not noted, so a launch inside one stays where it is.
  const bool nested = thread_state.running != nullptr;
  const QueueState* const scoped = thread_state.scoped_queue;
  if (!place_.given && !nested && scoped != nullptr && scoped->device() == current_device()) {
    place_ = Place(scoped->device());
  }
  const Reference* anchor = nullptr;
  bool only_pinned = array_count_ > 0;
  for (const Reference* array = arrays_; array != arrays_ + array_count_; ++array) {
    const Allocation& memory = *array->allocation();
    only_pinned = only_pinned && memory.kind == MemoryKind::pinned;
    if (memory.is_shared()) continue;
    if (!place_.given && anchor == nullptr) {
      anchor = array;
      place_.device = memory.device;
    }
    if (memory.device != place_.device) reject_array(label_, place_.device, anchor, *array);
  }
  if (!place_.given && anchor == nullptr && !only_pinned && !nested) place_.device = current_device();
  if (!place_.device.is_host() && place_.queue == nullptr) place_.queue = &queue_for(place_.device);
  resolved_ = true;
  return place_.device;
}

void Launch::begin(Index items) {
  items_ = items;
  const bool any_deferred = deferred_batches.load(std::memory_order_acquire) != 0;
  for (int at = 0; at < array_count_; ++at) {
    const Allocation* const memory = arrays_[at].allocation();
    if (any_deferred || memory->maker != &this_copy_of_weft) [[unlikely]]
      prepare_use(memory, access_of(arrays_[at]));
  }
  if (any_deferred && place_.queue != nullptr) run_deferred_on(*place_.queue);
  if (machine().driver != nullptr || may_be_observed.load(std::memory_order_relaxed)) begin_in_full();
}

[[gnu::noinline]] void Launch::begin_in_full() {
  const bool on_host = resolve().is_host();
  if (!on_host) place_.queue->require_usable();
  for (int at = 0; at < array_count_; ++at) {
    const Allocation& memory = *arrays_[at].allocation();
    if (!on_host) {
      memory.uses.order(*place_.queue, access_of(arrays_[at]));
    } else if (memory.is_shared()) {
      memory.uses.wait(access_of(arrays_[at]));
    }
  }
  Activity activity{Activity::Kind::kernel, label_, items_, place_.device};
  if (!on_host) {
    ticket_ = place_.queue->announce(label_);
    activity.queue = place_.queue->number();
    activity.stream = place_.queue->stream();
    needs_cleaning_ = true;
  }
  if (may_be_observed.load(std::memory_order_relaxed)) observation_ = begin_observing(activity);
  if (observation_ != nullptr) needs_cleaning_ = true;
}

void Launch::end() {
  if (needs_cleaning_) end_in_full();
  if (__atomic_load_n(&fault_.state, __ATOMIC_ACQUIRE) == FaultRecord::ready) [[unlikely]] {
    throw KernelFault(describe_fault(fault_, label_.describe(), place_.device));
  }
}

// Also runs if the back end threw, since part of the work may be on the stream by then.
[[gnu::noinline]] void Launch::end_in_full() {
  if (epilogues_ != nullptr) {
    const DeferralScope plainly;
    run_all(epilogues_);
  }
  if (observation_ != nullptr) end_observing(std::exchange(observation_, nullptr));
  if (std::exchange(ticket_, 0) != 0) {
    const Use use = place_.queue->submitted();
    for (int at = 0; at < array_count_; ++at)
      arrays_[at].allocation()->uses.record(use, access_of(arrays_[at]));
  }
  needs_cleaning_ = arrays_ != inline_arrays_ || room_ != nullptr || owned_count_ != 0;
}

void Launch::clean() noexcept {
  end_in_full();
  for (int at = 0; at < owned_count_; ++at) release({arrays_[at].bits & ~Reference::counted});
  if (arrays_ != inline_arrays_) delete[] arrays_;
  if (room_ != nullptr) ::operator delete(room_, std::align_val_t{room_alignment_});
}

Queue Launch::queue() const {
  if (place_.queue == nullptr) return current_queue(place_.device);
  place_.queue->retain();
  return Queue(place_.queue);
}

void* Launch::stream() const {
  return capture_stream_ != nullptr ? capture_stream_ : place_.queue->stream().handle;
}

FaultRecord* Launch::device_fault() const { return place_.queue->fault_record(); }

}  // namespace weft::detail
