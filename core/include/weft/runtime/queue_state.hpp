// What lies behind a Queue. Each piece of work gets a serial number once it is on the stream, so a queue and
// a serial name a point in time. States are reused and never destroyed, so such a name stays valid.
#pragma once

#include <vector>
#include <weft/core/launch/launch_state.hpp>
#include <weft/runtime/machine.hpp>
#include <weft/runtime/process.hpp>
#include <weft/runtime/spin_lock.hpp>

namespace weft::detail {

using Serial = std::uint64_t;

// The work on a queue up to a serial.
struct Use {
  QueueState* queue = nullptr;
  Serial serial = 0;
};

class QueueState {
 public:
  // A state with one reference, over its own stream or the caller's.
  static QueueState* acquire(Device device, std::optional<void*> adopted = {});
  void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
  // The last release waits for the work, and leaves a fault that nobody took to be printed at exit.
  void release() noexcept;

  Device device() const { return device_; }
  Stream stream() const { return stream_; }
  int number() const { return number_; }

  // Throws in a forked child, and if the stream is the caller's and is being captured into a graph or belongs
  // to another thread.
  void require_usable() const {
    if (devices_are_forbidden && !device_.is_host()) reject_forked_process();
    if (adopted_) check_adopted();
  }

  // Numbers the work that was just put on the stream.
  Use submitted();
  // Puts an event after that work, so that others can wait for it alone and not for what follows.
  void mark() { mark_covering(launched_.load(std::memory_order_acquire)); }
  // Marks the next few dozen pieces of work. That costs a driver call each, so it goes on only while queues
  // are seen to interact.
  void mark_for_a_while() { marks_left_.store(64, std::memory_order_relaxed); }

  // Whether the host knows the work to be over. `poll` asks the driver too.
  bool finished(Serial serial) const { return completed_.load(std::memory_order_acquire) >= serial; }
  bool poll(Serial serial);
  void note_finished(Serial serial);
  // These block and throw no fault. The second covers what the caller put on the native stream too.
  void wait_for(Serial serial);
  void wait_for_all();

  // Makes later work on this queue follow another's, by an event of its marks or the one given.
  void follow(Use use, const DriverEvent* event = nullptr);

  // Remembers a kernel's label for its fault, and returns its ticket.
  std::uint64_t announce(const Label& label);
  FaultRecord* fault_record() const { return fault_; }
  // If a kernel has recorded a fault, waits for the queue, clears the record and throws KernelFault.
  void throw_fault();
  // Whether the serial was given out since the state was last acquired.
  bool is_current(Serial serial) const { return serial > first_serial_.load(std::memory_order_relaxed); }

 private:
  struct Mark {
    DriverEvent event{};
    Serial serial = 0;
  };
  // This queue's work from `own` on comes after `use`.
  struct Followed {
    Use use;
    Serial own;
  };
  struct Announced {
    std::string text;
    SourceLine source;
  };

  QueueState(Device device, int number);
  Mark mark_covering(Serial serial);
  bool is_captured() const;
  bool belongs_to_another_thread() const;
  void check_adopted() const;
  bool has_fault() const;
  void name_fault();
  std::string take_fault();
  static void print_faults_at_exit();

  const Device device_;
  const int number_;
  std::optional<Stream> own_stream_;
  Stream stream_{};
  std::atomic<bool> adopted_{false};
  FaultRecord* fault_;
  std::atomic<int> references_{0};
  std::atomic<Serial> first_serial_{0};
  std::atomic<Serial> launched_{0};
  std::atomic<Serial> completed_{0};
  std::atomic<int> marks_left_{0};
  // The one thread on which the handle means this stream, or null. It marks all its work, for the others.
  std::atomic<const ThreadState*> only_thread_{nullptr};

  SpinLock lock_;  // for the rest
  std::vector<Mark> marks_;
  std::vector<Followed> followed_;
  std::vector<Announced> announced_;
  std::uint64_t tickets_ = 0;
  std::string faulting_kernel_;
};

// The queue for this thread's work on a device: the scoped one if it is there, else the thread's own.
QueueState& queue_for(Device device);
// Makes weft::wait on this thread cover the use.
void note_for_thread(Use use);

// A ticket that names a kernel on every queue and for good, as one in a graph needs.
std::uint64_t lasting_ticket(const Label& label);

// The message of a KernelFault.
std::string describe_fault(const FaultRecord& fault, const std::string& kernel, Device device);

}  // namespace weft::detail
