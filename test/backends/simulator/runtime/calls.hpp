// What every call of the runtime goes through: the lock, the counts, injected failures and the error slots.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <weft_sim/control.hpp>

namespace weft_sim {

/// Where the two runtimes differ.
struct Vendor {
  int lanes;
  std::size_t parameter_bytes;
  std::size_t shared_bytes;
  std::size_t shared_bytes_after_opt_in;
  Status without_code;  ///< From asking about a kernel that was not compiled for the device.
  Status without_driver;
  bool threads_per_axis_fit_32_bits;
  bool launch_needs_current_device;
  bool lanes_need_mask;
  bool every_call_sets_last_error;
  bool unloads_at_exit;
  bool selecting_starts_device;
  bool bus_loses_atomics;
  bool faults_abort;
};
/// Defined by the front that the program links.
extern const Vendor vendor;

/// Reports what a GPU would leave undefined, with the seed, and aborts.
[[noreturn, gnu::format(printf, 1, 2)]] void violation(const char* format, ...);

/// The next number of the seeded sequence.
std::uint64_t draw();

struct Refusal {
  Status status;
};

/// Ends the call in progress with `status` unless `condition` holds.
inline void require(bool condition, Status status) {
  if (!condition) throw Refusal{status};
}

enum class CallKind {
  inquiry,    ///< Works after a sticky error.
  ordinary,   ///< Does nothing if it fails.
  finishing,  ///< Releases or waits, even when made to fail: no caller could recover otherwise.
};

std::mutex& runtime_lock();
/// Counts the call. Throws Refusal if it may not run; otherwise returns a failure to report once it has.
Status begin_call(const char* function, CallKind kind);
Status end_call(CallKind kind, Status status);

template <class Body>
Status call(const char* function, CallKind kind, Body body) {
  const std::lock_guard lock(runtime_lock());
  try {
    const Status injected = begin_call(function, kind);
    const Status status = body();
    return end_call(kind, injected == Status::success ? status : injected);
  } catch (const Refusal& refusal) {
    return end_call(kind, refusal.status);
  }
}

/// Counts an allocation, and says whether a test wants it to fail.
bool allocation_must_fail();

void lose_devices(Status status);
bool devices_lost();

/// This host thread's last error, which a sticky one overrides.
Status last_error(bool clear);
const char* describe(Status status);

}  // namespace weft_sim
