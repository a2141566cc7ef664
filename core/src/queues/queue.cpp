#include <utility>
#include <weft/core/error.hpp>
#include <weft/runtime/allocation.hpp>

namespace weft {

namespace detail {

// A thread's own queue for each device, and its last use of every queue.
class ThreadQueues {
 public:
  static ThreadQueues& mine() {
    if (thread_state.queues == nullptr) {
      thread_state.queues = new ThreadQueues;
      // Work that destructors start after this has run gets new queues, which stay until the process ends.
      static thread_local const struct AtThreadEnd {
        ~AtThreadEnd() { delete std::exchange(thread_state.queues, nullptr); }
      } at_thread_end;
    }
    return *thread_state.queues;
  }

  ThreadQueues() = default;
  ThreadQueues(const ThreadQueues&) = delete;
  ThreadQueues& operator=(const ThreadQueues&) = delete;
  ~ThreadQueues() {
    for (QueueState* queue : own_) queue->release();
  }

  QueueState& on(Device device) {
    for (QueueState* queue : own_) {
      if (queue->device() == device) return *queue;
    }
    own_.reserve(own_.size() + 1);
    return *own_.emplace_back(QueueState::acquire(device));
  }

  void note(Use use) {
    for (Use& last : used_) {
      if (last.queue != use.queue) continue;
      last = use;
      return;
    }
    used_.push_back(use);
  }

  void wait() const {
    for (QueueState* queue : own_) queue->wait_for_all();
    for (const Use use : used_) use.queue->wait_for(use.serial);
    for (QueueState* queue : own_) queue->throw_fault();
    for (const Use use : used_) {
      if (use.queue->is_current(use.serial)) use.queue->throw_fault();
    }
  }

 private:
  std::vector<QueueState*> own_;
  std::vector<Use> used_;
};

QueueState& queue_for(Device device) {
  QueueState* const scoped = thread_state.scoped_queue;
  return scoped != nullptr && scoped->device() == device ? *scoped : ThreadQueues::mine().on(device);
}

void note_for_thread(Use use) { ThreadQueues::mine().note(use); }

// An Event has a driver's event of its own, since the queue's marks move on.
struct EventState {
  std::atomic<int> references;
  DriverEvent event;
  Use use;
};

namespace {

class IdleEvents {
 public:
  EventState* take(int device) {
    {
      const Locked locked(lock_);
      for (EventState*& state : idle_) {
        if (state->event.device != device) continue;
        EventState* const found = std::exchange(state, idle_.back());
        idle_.pop_back();
        return found;
      }
    }
    const DriverEvent event = machine().driver->create_event(device);
    return new EventState{0, event, {}};
  }

  void give(EventState* state) {
    const Locked locked(lock_);
    idle_.push_back(state);
  }

 private:
  SpinLock lock_;
  std::vector<EventState*> idle_;
};

IdleEvents& idle_events() {
  static auto* const kept = new IdleEvents;
  return *kept;
}

}  // namespace

}  // namespace detail

using detail::QueueState;
using detail::thread_state;

Event::Event(const Event& other) noexcept : state_(other.state_) {
  if (state_ != nullptr) state_->references.fetch_add(1, std::memory_order_relaxed);
}

Event& Event::operator=(Event other) noexcept {
  std::swap(state_, other.state_);
  return *this;
}

Event::~Event() {
  if (state_ != nullptr && state_->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    detail::idle_events().give(state_);
  }
}

void Event::wait() const {
  detail::settle("Event::wait");
  if (state_ == nullptr) return;
  const auto [queue, serial] = state_->use;
  if (!queue->finished(serial)) {
    detail::machine().driver->wait(state_->event);
    queue->note_finished(serial);
  }
  if (queue->is_current(serial)) queue->throw_fault();
}

bool Event::done() const {
  if (state_ == nullptr || state_->use.queue->finished(state_->use.serial)) return true;
  if (!detail::machine().driver->done(state_->event)) return false;
  state_->use.queue->note_finished(state_->use.serial);
  return true;
}

Queue::Queue(Device device) : state_(QueueState::acquire(device)) {
  // Whoever makes a queue wants its work to overlap another's.
  if (!device.is_host()) state_->mark_for_a_while();
}

Queue::Queue(const Queue& other) noexcept : state_(other.state_) { state_->retain(); }

Queue& Queue::operator=(Queue other) noexcept {
  std::swap(state_, other.state_);
  return *this;
}

Queue::~Queue() { state_->release(); }

Queue Queue::adopt(Device device, void* native_stream) {
  if (device.is_host() && native_stream != nullptr) {
    throw WrongDevice("Queue::adopt was given a stream for the host, which has none. Pass the stream's GPU.");
  }
  return Queue(QueueState::acquire(device, native_stream));
}

Device Queue::device() const { return state_->device(); }

void* Queue::native() const { return state_->stream().handle; }

void Queue::wait() const {
  detail::settle("Queue::wait");
  detail::run_deferred_on(*state_);
  state_->wait_for_all();
  state_->throw_fault();
}

void Queue::wait(const Event& event) const {
  if (event.state_ == nullptr) return;
  if (device().is_host()) return event.wait();
  state_->require_usable();
  state_->follow(event.state_->use, &event.state_->event);
}

Event Queue::record() const {
  detail::run_pending();
  detail::run_deferred_on(*state_);
  Event event;
  if (device().is_host()) return event;
  state_->require_usable();
  event.state_ = detail::idle_events().take(device().number());
  event.state_->references.store(1, std::memory_order_relaxed);
  event.state_->use = state_->submitted();
  detail::machine().driver->record(event.state_->event, state_->stream());
  return event;
}

Queue current_queue(Device device) {
  QueueState& state = detail::queue_for(device);
  state.retain();
  return Queue(&state);
}

QueueScope::QueueScope(const Queue& queue)
    : queue_(queue),
      device_(queue.device()),
      outer_(std::exchange(thread_state.scoped_queue, queue.state_)) {}

QueueScope::~QueueScope() { thread_state.scoped_queue = outer_; }

void wait() {
  detail::settle("weft::wait");
  if (thread_state.queues != nullptr) thread_state.queues->wait();
}

}  // namespace weft
