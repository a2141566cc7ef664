// What a test may change in the simulated runtime, and ask of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft_sim {

/// The errors that the simulator gives, by the numbers that CUDA and HIP share.
enum class Status {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  unloading = 4,
  invalid_configuration = 9,
  insufficient_driver = 35,
  no_device = 100,
  invalid_device = 101,
  no_kernel_image = 209,
  peer_access_unsupported = 217,
  invalid_kernel_file = 218,  ///< HIP's name; CUDA has another use for the number.
  invalid_handle = 400,
  illegal_state = 401,
  not_ready = 600,
  illegal_address = 700,
  launch_out_of_resources = 701,
  peer_access_already_enabled = 704,
  launch_failure = 719,
  capture_unsupported = 900,
  capture_invalidated = 901,
  unknown = 999,
};

/// What runs when the host waits for one piece of work.
enum class Schedule {
  seeded,        ///< One of the two below, drawn at each wait.
  lazy,          ///< That piece and what it is ordered after; nothing else.
  newest_first,  ///< Also all later work on other streams that is free to overtake it.
};

inline constexpr int most_devices = 8;

struct Settings {
  bool driver = true;
  int devices = 2;
  int lanes = 0;  ///< Starts as 32 for CUDA and 64 for HIP.
  int multiprocessors = 4;
  std::size_t memory = std::size_t{1} << 30;  ///< Bytes on each device.
  std::size_t memory_of_others = 0;           ///< The part of it that other processes hold.
  bool has_code = true;                       ///< Whether the program was compiled for the devices.
  bool peer_access = true;
  bool concurrent_managed_access = true;
  bool atomics_cross_bus = true;  ///< Without, any atomic on pinned or managed memory is a violation.
  bool faults_abort =
      false;  ///< Starts as true for HIP, where up to ROCm 6 a kernel's fault ends the process.
  bool counts_traffic = false;  ///< Fills in the bytes of `tally`, and is slow.
  unsigned grid_limit[3] = {2147483647, 65535, 65535};
  unsigned threads_that_fit = 1024;  ///< Lower it to make every kernel register-heavy.
  /// If not zero, only this many blocks run at each end of a grid, so that a test can afford 2^32 threads.
  /// Copies of over 4 GiB then move nothing.
  std::uint64_t blocks_at_each_end = 0;
  Schedule schedule = Schedule::seeded;
};

/// Change these only while no other thread uses the runtime.
Settings& settings();

/// Restarts the order of blocks, lanes and streams. The first seed is WEFT_SIM_SEED, or 1.
void reseed(std::uint64_t seed);

/// Makes the nth call from now fail, counting from 1; 0 cancels. A call that releases or waits does its job
/// before it fails. An illegal address or a launch failure is sticky.
void fail_call(std::uint64_t nth, Status status = Status::unknown);
/// Makes `count` allocations in a row run out of memory, from the nth from now; 0 cancels.
void fail_allocation(std::uint64_t nth, std::uint64_t count = 1);
/// Whether a failure that was asked for has yet to happen.
bool failure_pending();

/// Calls so far, apart from those that read the last error or describe one.
std::uint64_t calls();
/// Calls of one function, named as in CUDA without the prefix: "Malloc", "LaunchKernel".
std::uint64_t calls(const char* function);

/// What the work that has run did.
struct Tally {
  std::uint64_t block_barriers = 0;  ///< Counted once for each block.
  std::uint64_t compare_exchanges = 0;
  std::uint64_t hardware_float_sums = 0;
  /// Of the devices' own memory. A kernel counts each page once for reading and once for writing, as if all
  /// that it touches twice came from a cache.
  std::uint64_t bytes_read = 0, bytes_written = 0;
};
inline Tally tally;

/// Whether the process has a context on a device. Any call that uses the current device starts one, and so
/// does selecting a device in CUDA.
bool is_started(int device);

/// What the program holds now, over all devices.
struct Holdings {
  std::size_t allocations = 0;
  std::size_t bytes = 0;
  std::size_t streams = 0;
  std::size_t events = 0;
  std::size_t graphs = 0;  ///< As captured, and ready to launch.
  bool operator==(const Holdings&) const = default;
};
Holdings holdings();

/// Kernels, copies and fills that were submitted and have not run.
std::size_t pending_work();

enum class WorkKind { kernel, copy, fill, marker };

struct LoggedWork {
  std::uint64_t id;
  WorkKind kind;
  int device;
};

/// Starts a new log of the work that is submitted.
void start_log();
/// The logged work of one kind, in the order of submission.
std::vector<LoggedWork> logged(WorkKind kind);
/// True unless a stream, an event or a wait by the host put one of the two after the other.
bool free_to_overlap(const LoggedWork& first, const LoggedWork& second);

}  // namespace weft_sim
