// The run-time half of the back-end contract. Only the library's own source files include it.
#pragma once

#include <optional>
#include <weft/core/array/handle.hpp>
#include <weft/core/array/view.hpp>
#include <weft/core/contract/job.hpp>
#include <weft/core/launch/deferred/chain.hpp>
#include <weft/core/launch/launch_state.hpp>

namespace weft::detail {

// A copy between two sets of strides over the same extents, with the last axis innermost. Strides are in
// bytes.
struct StridedCopy {
  std::byte* to;
  const std::byte* from;
  std::size_t element_size;
  int rank;
  Index extents[max_rank];
  Index to_strides[max_rank];
  Index from_strides[max_rank];
};

struct DeviceMemory {
  std::size_t free;
  std::size_t total;
};

// A stream or an event of the driver's, and the device that it belongs to.
struct Stream {
  int device;
  void* handle;
};
struct DriverEvent {
  int device;
  void* handle;
};

// What the doctor reports about a driver. Text is empty where it is not known.
struct DriverFacts {
  std::string driver_version;
  std::string runtime_version;
  std::string compiled_architectures;  // such as "sm_80, sm_90"
  bool driver_too_old = false;
};

struct DeviceFacts {
  std::string architecture;  // such as "sm_90"
  bool compiled_for = true;  // whether the library's kernels can run on it
};

// The devices other than the host. Any thread may call it. A failure is thrown as Error or DeviceLost, and a
// call leaves the vendor's current device as it was, unless nothing has used that one. Sizes are never zero.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual int device_count() = 0;
  // Why the count is zero, and what to do about it.
  virtual std::string why_no_device() = 0;
  virtual std::string device_name(int device) = 0;
  virtual DeviceMemory memory(int device) = 0;

  // Aligned to 256 bytes; null when out of memory. Every device can reach unified and pinned memory at the
  // host's address, and for pinned memory `device` is only a valid one to ask through.
  virtual void* allocate(int device, MemoryKind kind, std::size_t bytes) = 0;
  // No work uses the memory any more.
  virtual void release(int device, MemoryKind kind, void* memory, std::size_t bytes) noexcept = 0;

  // Gives a queue's new record, in pinned memory, what the device's kernels need to claim it.
  virtual void prepare(int /*device*/, FaultRecord& /*record*/) {}

  // Streams and events are reused by core and last as long as the process.
  virtual Stream create_stream(int device) = 0;
  virtual void wait(Stream stream) = 0;
  virtual DriverEvent create_event(int device) = 0;
  virtual void record(DriverEvent event, Stream stream) = 0;
  virtual void wait(DriverEvent event) = 0;
  virtual bool done(DriverEvent event) = 0;
  // Later work on the stream follows the event as it is recorded now. The event may be another device's.
  virtual void follow(Stream stream, DriverEvent event) = 0;

  // These are queued. A copy's ends are on the devices given, where -1 is pinned or unified memory.
  virtual void zero(Stream stream, void* memory, std::size_t bytes) = 0;
  virtual void copy(Stream stream, void* to, int to_device, const void* from, int from_device,
                    std::size_t bytes) = 0;
  // Both ends are within reach of the stream's device, and do not overlap.
  virtual void copy(Stream stream, const StridedCopy& strided) = 0;
  // A hint to move unified memory to a device, or to the host for -1.
  virtual void prefetch(Stream /*stream*/, void* /*memory*/, std::size_t /*bytes*/, int /*device*/) {}

  // For a back end that sets `is_tuned`: calls call(context, stream.handle) with the stream's device
  // selected. A result other than 0 is an error code of the vendor's runtime, to be thrown.
  virtual void call_library(Stream stream, std::string_view /*operation*/, int (*call)(const void*, void*),
                            const void* context) {
    call(context, stream.handle);
  }

  // Optional: graphs. Without them, the steps of a weft::Graph are queued one by one.
  virtual bool has_graphs() { return false; }
  // A graph of what `enqueue` puts on an idle stream, where it does not run. It may be launched on any stream
  // of that device, and destroyed while it runs.
  virtual void* make_graph(Stream /*stream*/, HostCode /*enqueue*/) { return nullptr; }
  virtual void launch_graph(Stream /*stream*/, void* /*graph*/) {}
  virtual void destroy_graph(int /*device*/, void* /*graph*/) noexcept {}
  // Whether the stream's owner is making a graph of it.
  virtual bool is_capturing(Stream /*stream*/) { return false; }
  // Whether the handle stands for another stream on each thread.
  virtual bool is_per_thread(Stream /*stream*/) { return false; }
  // Waits for every stream of the device, for the sake of one that cannot be named here.
  virtual void wait_for_device(int /*device*/) {}

  // Optional, for the doctor and the profile. `facts()` works without a device too.
  virtual DriverFacts facts() { return {}; }
  virtual DeviceFacts facts(int /*device*/) { return {}; }
  // The share of recent time, from 0 to 1, in which the device was busy for any process.
  virtual std::optional<double> load(int /*device*/) { return {}; }
  // An event that notes when it completes. Without one, work on a stream is over when the call returns.
  virtual std::optional<DriverEvent> create_timed_event(int /*device*/) { return {}; }
  // Both are timed events of one device, and complete.
  virtual double seconds_between(DriverEvent /*earlier*/, DriverEvent /*later*/) { return 0; }
  // Named, nested spans of this thread for the vendor's profiler (NVTX or roctx), and whether one is
  // listening.
  virtual bool wants_spans() { return false; }
  virtual void begin_span(const char* /*name*/) {}
  virtual void end_span() {}
};

// For a back end that checks programs: what happens to memory outside the kernels' `a(i)`.
class MemoryWatcher {
 public:
  // These may throw.
  virtual void wrapped(const Allocation& memory, const void* data) = 0;
  virtual void copied(const View& to, const View& from) = 0;
  // An algorithm is about to read, or to write, every element.
  virtual void read(const char* operation, const View& view) = 0;
  virtual void written(const View& view) = 0;
  virtual void has_halos(const View& view, const HaloSides& sides) = 0;
  virtual void exchanged(Reference array, bool is_over) = 0;

 protected:
  ~MemoryWatcher() = default;
};

struct Runtime {
  const char* name;
  // Null where the host is the one device.
  Driver* driver;
  // The host's scheduler, and the most threads that it uses.
  void (*run_on_host)(const Job& job);
  int (*host_threads)();
  MemoryWatcher* watcher = nullptr;
};

// Each back end's library defines this. The result is never destroyed, as arrays may outlive `main`.
const Runtime& backend_runtime();

}  // namespace weft::detail
