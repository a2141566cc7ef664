#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <new>
#include <weft/core/error.hpp>
#include <weft/runtime/observer.hpp>
#include <weft/runtime/queue_state.hpp>

namespace weft::detail {

namespace {

constexpr std::size_t most_marks = 32;
// More launches than a driver lets a stream hold, so a fault is seen before its kernel's label is
// overwritten.
constexpr std::size_t most_announced = 4096;

struct Registry {
  SpinLock lock;
  std::vector<QueueState*> all;
  std::vector<QueueState*> idle;
  std::vector<std::string> unthrown;
  int states_made = 0;
};

Registry& registry() {
  static auto* const kept = [] {
    const auto unlock = [] { registry().lock.unlock(); };
    pthread_atfork([] { registry().lock.lock(); }, unlock, unlock);
    return new Registry;
  }();
  return *kept;
}

// The kernels of graphs, by their descriptions.
struct LastingTickets {
  static constexpr std::uint64_t first = std::uint64_t{1} << 63;
  SpinLock lock;
  std::map<std::string, std::uint64_t> tickets;
};

LastingTickets& lasting_tickets() {
  static auto* const kept = new LastingTickets;
  return *kept;
}

Driver& driver() { return *machine().driver; }

FaultRecord* new_fault_record(Device device) {
  if (device.is_host()) return new FaultRecord{};
  void* const memory = driver().allocate(device.number(), MemoryKind::pinned, sizeof(FaultRecord));
  if (memory == nullptr) {
    throw OutOfMemory("a new queue on " + device.name() +
                      " could not get its page of pinned memory. Free some pinned arrays and call "
                      "weft::trim_cache(weft::host()).");
  }
  auto* const record = new (memory) FaultRecord{};
  try {
    driver().prepare(device.number(), *record);
  } catch (...) {
    driver().release(device.number(), MemoryKind::pinned, memory, sizeof(FaultRecord));
    throw;
  }
  return record;
}

Activity waiting_for(Device device) {
  return {Activity::Kind::wait, {{}, SourceLine(nullptr, 0)}, 0, device};
}

}  // namespace

std::uint64_t lasting_ticket(const Label& label) {
  LastingTickets& known = lasting_tickets();
  const Locked locked(known.lock);
  return known.tickets.try_emplace(label.describe(), LastingTickets::first + known.tickets.size())
      .first->second;
}

QueueState::QueueState(Device device, int number)
    : device_(device), number_(number), fault_(new_fault_record(device)) {}

QueueState* QueueState::acquire(Device device, std::optional<void*> adopted) {
  Registry& states = registry();
  QueueState* state = nullptr;
  int number = 0;
  {
    const Locked locked(states.lock);
    for (auto at = states.idle.begin(); at != states.idle.end(); ++at) {
      if ((*at)->device_ != device) continue;
      state = *at;
      states.idle.erase(at);
      break;
    }
    if (state == nullptr) number = ++states.states_made;
  }
  if (state == nullptr) {
    state = new QueueState(device, number);
    const Locked locked(states.lock);
    // Registered after the driver started, so it runs while pinned memory can still be read.
    if (states.all.empty() || !device.is_host()) static_cast<void>(std::atexit(print_faults_at_exit));
    states.all.push_back(state);
    states.idle.reserve(states.all.size());
  }
  try {
    if (!adopted && !device.is_host() && !state->own_stream_) {
      state->own_stream_ = driver().create_stream(device.number());
    }
  } catch (...) {
    const Locked locked(states.lock);
    states.idle.push_back(state);
    throw;
  }
  const Locked locked(state->lock_);
  state->stream_ =
      adopted ? Stream{device.number(), *adopted} : state->own_stream_.value_or(Stream{-1, nullptr});
  state->adopted_ = adopted.has_value() && !device.is_host();
  state->only_thread_ = state->adopted_ && driver().is_per_thread(state->stream_) ? &thread_state : nullptr;
  state->marks_left_.store(0, std::memory_order_relaxed);
  state->references_.store(1, std::memory_order_relaxed);
  return state;
}

void QueueState::release() noexcept {
  if (references_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  std::string unthrown;
  try {
    // A wait would break the caller's capture. With work that may be unfinished, the state is not used again.
    if (adopted_ && !belongs_to_another_thread() && is_captured()) {
      if (!finished(launched_.load(std::memory_order_acquire))) return;
    } else {
      wait_for_all();
    }
    unthrown = take_fault();
  } catch (const DeviceLost& error) {
    unthrown = error.what();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the driver may be gone, and its work with it
  }
  const Serial last = launched_.load(std::memory_order_acquire);
  note_finished(last);
  first_serial_.store(last, std::memory_order_relaxed);

  Registry& states = registry();
  const Locked locked(states.lock);
  if (!unthrown.empty() && states.unthrown.size() < 100) states.unthrown.push_back(unthrown);
  states.idle.push_back(this);
}

bool QueueState::is_captured() const { return driver().is_capturing(stream_); }

bool QueueState::belongs_to_another_thread() const {
  const ThreadState* const only = only_thread_.load(std::memory_order_relaxed);
  return only != nullptr && only != &thread_state;
}

void QueueState::check_adopted() const {
  if (belongs_to_another_thread()) {
    throw Error(
        "this queue on " + short_name(device_) +
        " adopted another thread's per-thread stream, whose handle means a different stream here. Adopt "
        "it on each thread, or adopt a stream that was created.");
  }
  if (!is_captured()) return;
  throw Error("the adopted stream on " + short_name(device_) +
              " is being captured, and the caller's graph would go on using memory that weft gives to other "
              "arrays. End the capture first. To make a graph of weft's work, use weft::record.");
}

Use QueueState::submitted() {
  const Use use{this, launched_.fetch_add(1, std::memory_order_acq_rel) + 1};
  note_for_thread(use);
  const bool marks = marks_left_.load(std::memory_order_relaxed) > 0;
  if (marks) marks_left_.fetch_sub(1, std::memory_order_relaxed);
  if (marks || only_thread_.load(std::memory_order_relaxed) != nullptr) {
    try {
      mark_covering(use.serial);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // The caller has yet to record the use. A mark is made on demand, and a lasting error comes back then.
    }
  }
  return use;
}

QueueState::Mark QueueState::mark_covering(Serial serial) {
  const Locked locked(lock_);
  Mark* earliest = nullptr;
  Mark* oldest = nullptr;
  for (Mark& mark : marks_) {
    if (mark.serial >= serial && (earliest == nullptr || mark.serial < earliest->serial)) earliest = &mark;
    if (oldest == nullptr || mark.serial < oldest->serial) oldest = &mark;
  }
  if (earliest != nullptr) return *earliest;
  require_usable();
  if (oldest == nullptr || (!finished(oldest->serial) && marks_.size() < most_marks)) {
    oldest = &marks_.emplace_back(Mark{driver().create_event(device_.number()), 0});
  }
  // Whoever still holds the old mark waits longer than it needs to, never less.
  const Serial covered = launched_.load(std::memory_order_acquire);
  driver().record(oldest->event, stream_);
  oldest->serial = covered;
  return *oldest;
}

bool QueueState::poll(Serial serial) {
  if (finished(serial)) return true;
  const Mark mark = mark_covering(serial);
  if (!driver().done(mark.event)) return false;
  note_finished(mark.serial);
  return true;
}

void QueueState::note_finished(Serial serial) {
  Serial known = completed_.load(std::memory_order_relaxed);
  do {
    if (known >= serial) return;
  } while (!completed_.compare_exchange_weak(known, serial, std::memory_order_acq_rel));

  // What this queue followed is over too.
  for (std::size_t at = 0;; ++at) {
    Followed followed{};
    {
      const Locked locked(lock_);
      if (at >= followed_.size()) return;
      followed = followed_[at];
    }
    if (followed.own <= serial) followed.use.queue->note_finished(followed.use.serial);
  }
}

void QueueState::wait_for(Serial serial) {
  if (finished(serial)) return;
  const Observed observed(waiting_for(device_));
  const Mark mark = mark_covering(serial);
  driver().wait(mark.event);
  note_finished(mark.serial);
}

void QueueState::wait_for_all() {
  const Serial last = launched_.load(std::memory_order_acquire);
  if (belongs_to_another_thread()) return wait_for(last);
  if (!device_.is_host()) {
    require_usable();
    const Observed observed(waiting_for(device_));
    Stream stream{};
    {
      const Locked locked(lock_);
      stream = stream_;
    }
    driver().wait(stream);
  }
  note_finished(last);
}

void QueueState::follow(Use use, const DriverEvent* event) {
  if (use.queue == this || use.queue->finished(use.serial)) return;
  const auto entry = [&]() -> Followed& {
    for (Followed& followed : followed_) {
      if (followed.use.queue == use.queue) return followed;
    }
    return followed_.emplace_back(Followed{{use.queue, 0}, 0});
  };
  {
    const Locked locked(lock_);
    if (entry().use.serial >= use.serial) return;
  }
  Mark mark{{}, use.serial};
  if (event == nullptr) {
    use.queue->mark_for_a_while();
    mark = use.queue->mark_covering(use.serial);
  }
  driver().follow(stream_, event == nullptr ? mark.event : *event);
  const Serial own = launched_.fetch_add(1, std::memory_order_acq_rel) + 1;
  if (only_thread_.load(std::memory_order_relaxed) != nullptr) mark_covering(own);
  const Locked locked(lock_);
  Followed& followed = entry();
  if (followed.use.serial < mark.serial) followed = {{use.queue, mark.serial}, own};
}

bool QueueState::has_fault() const {
  return __atomic_load_n(&fault_->state, __ATOMIC_ACQUIRE) == FaultRecord::ready;
}

void QueueState::name_fault() {
  if (!faulting_kernel_.empty() || !has_fault()) return;
  const std::uint64_t ticket = fault_->launch;
  if (ticket >= LastingTickets::first) {
    const Locked locked(lasting_tickets().lock);
    for (const auto& [kernel, number] : lasting_tickets().tickets) {
      if (number == ticket) faulting_kernel_ = kernel;
    }
    return;
  }
  if (ticket == 0 || ticket > tickets_ || tickets_ - ticket >= most_announced) {
    faulting_kernel_ = device_.is_host() ? "code outside any kernel" : "a kernel";
    return;
  }
  const Announced& kernel = announced_[(ticket - 1) % most_announced];
  faulting_kernel_ = Label{kernel.text, kernel.source}.describe();
}

std::uint64_t QueueState::announce(const Label& label) {
  const Locked locked(lock_);
  name_fault();
  if (announced_.size() < most_announced) announced_.push_back({{}, label.source});
  Announced& slot = announced_[tickets_ % most_announced];
  slot.text = label.text;
  slot.source = label.source;
  return ++tickets_;
}

std::string QueueState::take_fault() {
  FaultRecord fault{};
  std::string kernel;
  {
    const Locked locked(lock_);
    if (!has_fault()) return {};
    name_fault();
    fault = *fault_;
    kernel.swap(faulting_kernel_);
    ++fault_->round;
    __atomic_store_n(&fault_->state, FaultRecord::empty, __ATOMIC_RELEASE);
  }
  return describe_fault(fault, kernel, device_);
}

void QueueState::throw_fault() {
  if (!has_fault()) return;
  wait_for_all();  // or the kernel's other items would report the fault again
  const std::string message = take_fault();
  if (!message.empty()) throw KernelFault(message);
}

void QueueState::print_faults_at_exit() {
  Registry& states = registry();
  std::vector<std::string> messages;
  std::vector<QueueState*> all;
  {
    const Locked locked(states.lock);
    messages.swap(states.unthrown);
    all.swap(states.all);
  }
  for (QueueState* state : all) {
    try {
      state->wait_for(state->launched_.load(std::memory_order_acquire));
      messages.push_back(state->take_fault());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the driver is gone
    }
  }
  for (const std::string& message : messages) {
    if (message.empty()) continue;
    static_cast<void>(std::fprintf(stderr, "weft: nothing waited for this fault: %s\n", message.c_str()));
  }
}

}  // namespace weft::detail
