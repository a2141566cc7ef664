// Queues and events. Work on one queue runs in order; queues are ordered by the arrays that they share.
#pragma once

#include <weft/core/device.hpp>

namespace weft {

namespace detail {
class Launch;
class QueueState;
struct EventState;
struct Place;
}  // namespace detail

/// A point in a queue, made by `Queue::record`. A copy is the same event; a default one is complete.
class Event {
 public:
  Event() = default;
  Event(const Event& other) noexcept;
  Event& operator=(Event other) noexcept;
  ~Event();

  /// Blocks until the work before the event has finished, and throws its fault if it had one.
  void wait() const;
  /// Whether the work before the event has finished. Does not block.
  bool done() const;

 private:
  friend class Queue;
  detail::EventState* state_ = nullptr;
};

/// An ordered line of work on one device. A copy is the same queue, and the last copy waits for its work.
/// Work on the host is done when the call that asked for it returns.
class Queue {
 public:
  explicit Queue(Device device = current_device());
  Queue(const Queue& other) noexcept;
  Queue& operator=(Queue other) noexcept;
  ~Queue();

  /// A queue over the caller's `cudaStream_t` or `hipStream_t`, which must outlive it.
  static Queue adopt(Device device, void* native_stream);

  Device device() const;
  /// The `cudaStream_t` or `hipStream_t`; null on the host. `wait` covers what the caller puts on it.
  void* native() const;

  /// Blocks until the queue is empty, and throws the first fault of its kernels.
  void wait() const;
  /// Makes later work on this queue follow the event, which may be another device's.
  void wait(const Event& event) const;
  /// An event after all the work that is on the queue now.
  Event record() const;

  friend bool operator==(const Queue& a, const Queue& b) { return a.state_ == b.state_; }

 private:
  friend struct detail::Place;
  friend class detail::Launch;
  friend class QueueScope;
  friend Queue current_queue(Device device);
  explicit Queue(detail::QueueState* owned) : state_(owned) {}
  detail::QueueState* state_;
};

/// The queue that this thread's work on a device goes to when none is named.
Queue current_queue(Device device = current_device());

/// While it lives, this thread's launches, copies and new arrays behave as if each were given the queue.
class QueueScope {
 public:
  explicit QueueScope(const Queue& queue);
  ~QueueScope();
  QueueScope(const QueueScope&) = delete;
  QueueScope& operator=(const QueueScope&) = delete;

 private:
  Queue queue_;
  DeviceScope device_;
  detail::QueueState* outer_;
};

/// Blocks until all that this thread has launched, on any queue, has finished. Throws the first fault.
void wait();

namespace detail {

// Where the caller asked for work to run: nowhere in particular, on a device, or on a queue.
struct Place {
  constexpr Place() = default;
  constexpr Place(Host /*host*/) : given(true), names_host(true) {}
  constexpr Place(Device on) : given(true), device(on) {}
  Place(const Queue& on) : given(true), device(on.device()), queue(on.state_) {}

  bool given = false;
  bool names_host = false;  // as `host()`, and not as a Device that happens to be the host
  Device device;
  QueueState* queue = nullptr;
};

}  // namespace detail

}  // namespace weft
