// The devices that this process uses, and what each thread has made current.
#pragma once

#include <climits>
#include <weft/runtime/driver.hpp>

namespace weft::detail {

struct Machine {
  // Null where the host is the one device, by the back end or by WEFT_DEVICE=host.
  Driver* driver;
  int device_count;
  int first_device;  // by WEFT_DEVICE, or by the rank on this node
};

// Throws if WEFT_DEVICE makes no sense.
Machine find_machine();

inline const Machine& machine() {
  static const Machine found = find_machine();
  return found;
}

// The device's name without the host's thread count, for messages.
std::string short_name(Device device);

class ThreadQueues;
struct Epilogue;

// Has no destructor, so that it can be used while the thread or the program ends.
struct ThreadState {
  Launch* capturing = nullptr;
  Launch* counting = nullptr;  // the same or an outer one, whose kernel's copy constructor has made an array
  Launch* running = nullptr;
  Epilogue* epilogues = nullptr;  // for when it leaves that launch
  const Device* scoped_device = nullptr;
  QueueState* scoped_queue = nullptr;
  ThreadQueues* queues = nullptr;
  int thread_limit = INT_MAX;
};

extern constinit thread_local ThreadState thread_state;

}  // namespace weft::detail
