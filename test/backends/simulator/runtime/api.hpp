// The runtime's host API without a vendor's types. Each function that returns a Status is one counted call.
#pragma once

#include <cstddef>
#include <weft_sim/control.hpp>

namespace weft_sim {

// Devices.

struct DeviceFacts {
  const char* name = "Simulated GPU";
  int lanes = 0;
  int multiprocessors = 0;
  int threads_per_block = 1024;
  int threads_per_multiprocessor = 2048;
  int block_limit[3] = {1024, 1024, 64};
  int grid_limit[3] = {};
  int shared_bytes = 0;
  int shared_bytes_after_opt_in = 0;
  int concurrent_managed_access = 0;
  int pci_bus = 0;
  std::size_t memory = 0;
};

Status get_device_count(int* count);
Status get_device(int* device);
Status set_device(int device);
Status get_device_facts(const char* function, DeviceFacts* facts, int device);
Status get_pci_bus_id(char* text, int length, int device);
Status can_access_peer(int* answer, int device, int peer);
Status enable_peer_access(int peer, unsigned flags);
/// Leaves an error that a front found in the last-error slot.
Status refuse(Status status);

// Memory.

enum class Space { pageable, device, managed, pinned };
/// In the order of both vendors' memcpy kinds.
enum class Direction { host_to_host, host_to_device, device_to_host, device_to_device, inferred };

Status allocate(Space space, void** address, std::size_t bytes);
Status free_device(void* address);
Status free_pinned(void* address);
Status get_memory_info(std::size_t* free_bytes, std::size_t* total_bytes);
Status locate(const void* address, Space* space, int* device);
Status get_device_pointer(void** on_device, void* on_host);

Status copy(void* to, const void* from, std::size_t bytes, Direction direction);
Status copy_async(void* to, const void* from, std::size_t bytes, Direction direction, void* stream);
Status copy_peer_async(void* to, int to_device, const void* from, int from_device, std::size_t bytes,
                       void* stream);
Status fill_async(void* to, int byte, std::size_t bytes, void* stream);
/// A negative device is the host.
Status prefetch_async(const void* address, std::size_t bytes, int device, void* stream);

// Streams and events.

Status create_stream(void** stream, bool blocking);
Status destroy_stream(void* stream);
Status synchronize_stream(void* stream);
Status query_stream(void* stream);
Status synchronize_device();
Status create_event(void** event, bool timed);
Status destroy_event(void* event);
Status record_event(void* event, void* stream);
Status wait_for_event(void* stream, void* event);
Status synchronize_event(void* event);
Status query_event(void* event);
Status get_elapsed_time(float* milliseconds, void* start, void* stop);

// Graphs.

/// In the order of both vendors' modes and statuses.
enum class CaptureMode { global, thread, relaxed };
enum class CaptureStatus { none, active, invalidated };

Status begin_capture(void* stream, CaptureMode mode);
Status end_capture(void* stream, void** graph);
Status get_capture_status(void* stream, CaptureStatus* status);
Status instantiate_graph(void** ready, void* graph);
Status launch_graph(void* ready, void* stream);
Status destroy_graph(void* graph, bool is_ready);

// Kernels. The launch itself is in weft_sim/launch.hpp.

Status allow_shared_bytes(const void* entry, int bytes);
Status get_kernel_limits(const void* entry, int* threads, int* shared_bytes);

}  // namespace weft_sim
