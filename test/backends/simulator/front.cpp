// The functions that the two vendors' headers declare alike, on the simulator.
#include "front.hpp"

#include <weft_sim/launch.hpp>

namespace sim = weft_sim;
using namespace weft_sim::front;

namespace {

using Stream = GPU(Stream_t);
using Event = GPU(Event_t);

template <class Handle>
void** untyped(Handle* handle) {
  return reinterpret_cast<void**>(handle);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
const char* GPU(GetErrorString)(Error error) { return sim::describe(static_cast<sim::Status>(error)); }
Error GPU(GetLastError)() { return result(sim::last_error(true)); }
Error GPU(PeekAtLastError)() { return result(sim::last_error(false)); }

Error GPU(GetDeviceCount)(int* count) { return result(sim::get_device_count(count)); }
Error GPU(GetDevice)(int* device) { return result(sim::get_device(device)); }
Error GPU(SetDevice)(int device) { return result(sim::set_device(device)); }
Error GPU(DeviceSynchronize)() { return result(sim::synchronize_device()); }

Error GPU(DeviceGetPCIBusId)(char* text, int length, int device) {
  return result(sim::get_pci_bus_id(text, length, device));
}
Error GPU(DeviceCanAccessPeer)(int* answer, int device, int peer) {
  return result(sim::can_access_peer(answer, device, peer));
}
Error GPU(DeviceEnablePeerAccess)(int peer, unsigned flags) {
  return result(sim::enable_peer_access(peer, flags));
}

Error GPU(Malloc)(void** address, size_t bytes) {
  return result(sim::allocate(sim::Space::device, address, bytes));
}
Error GPU(MallocManaged)(void** address, size_t bytes, unsigned flags) {
  if (flags != GPU(MemAttachGlobal) && flags != GPU(MemAttachHost)) return invalid_value();
  return result(sim::allocate(sim::Space::managed, address, bytes));
}
Error GPU(HostGetDevicePointer)(void** on_device, void* on_host, unsigned /*flags*/) {
  return result(sim::get_device_pointer(on_device, on_host));
}
Error GPU(Free)(void* address) { return result(sim::free_device(address)); }
Error GPU(MemGetInfo)(size_t* free_bytes, size_t* total_bytes) {
  return result(sim::get_memory_info(free_bytes, total_bytes));
}

static_assert(static_cast<int>(sim::Direction::device_to_host) == GPU(MemcpyDeviceToHost) &&
              static_cast<int>(sim::Direction::inferred) == GPU(MemcpyDefault));

Error GPU(Memcpy)(void* to, const void* from, size_t bytes, GPU(MemcpyKind) kind) {
  return result(sim::copy(to, from, bytes, static_cast<sim::Direction>(kind)));
}
Error GPU(MemcpyAsync)(void* to, const void* from, size_t bytes, GPU(MemcpyKind) kind, Stream stream) {
  return result(sim::copy_async(to, from, bytes, static_cast<sim::Direction>(kind), stream));
}
Error GPU(MemcpyPeerAsync)(void* to, int to_device, const void* from, int from_device, size_t bytes,
                           Stream stream) {
  return result(sim::copy_peer_async(to, to_device, from, from_device, bytes, stream));
}
Error GPU(MemsetAsync)(void* to, int byte, size_t bytes, Stream stream) {
  return result(sim::fill_async(to, byte, bytes, stream));
}

Error GPU(StreamCreate)(Stream* stream) { return GPU(StreamCreateWithFlags)(stream, 0); }
Error GPU(StreamCreateWithFlags)(Stream* stream, unsigned flags) {
  return result(sim::create_stream(untyped(stream), (flags & GPU(StreamNonBlocking)) == 0));
}
Error GPU(StreamDestroy)(Stream stream) { return result(sim::destroy_stream(stream)); }
Error GPU(StreamSynchronize)(Stream stream) { return result(sim::synchronize_stream(stream)); }
Error GPU(StreamQuery)(Stream stream) { return result(sim::query_stream(stream)); }
Error GPU(StreamWaitEvent)(Stream stream, Event event, unsigned flags) {
  return flags != 0 ? invalid_value() : result(sim::wait_for_event(stream, event));
}

Error GPU(EventCreate)(Event* event) { return GPU(EventCreateWithFlags)(event, 0); }
Error GPU(EventCreateWithFlags)(Event* event, unsigned flags) {
  return result(sim::create_event(untyped(event), (flags & GPU(EventDisableTiming)) == 0));
}
Error GPU(EventDestroy)(Event event) { return result(sim::destroy_event(event)); }
Error GPU(EventRecord)(Event event, Stream stream) { return result(sim::record_event(event, stream)); }
Error GPU(EventSynchronize)(Event event) { return result(sim::synchronize_event(event)); }
Error GPU(EventQuery)(Event event) { return result(sim::query_event(event)); }
Error GPU(EventElapsedTime)(float* milliseconds, Event start, Event stop) {
  return result(sim::get_elapsed_time(milliseconds, start, stop));
}

static_assert(static_cast<int>(sim::CaptureMode::relaxed) == GPU(StreamCaptureModeRelaxed) &&
              static_cast<int>(sim::CaptureStatus::invalidated) == GPU(StreamCaptureStatusInvalidated));

Error GPU(StreamBeginCapture)(Stream stream, GPU(StreamCaptureMode) mode) {
  return result(sim::begin_capture(stream, static_cast<sim::CaptureMode>(mode)));
}
Error GPU(StreamEndCapture)(Stream stream, GPU(Graph_t) * graph) {
  return result(sim::end_capture(stream, untyped(graph)));
}
Error GPU(StreamIsCapturing)(Stream stream, GPU(StreamCaptureStatus) * status) {
  sim::CaptureStatus found{};
  const Error error = result(sim::get_capture_status(stream, &found));
  *status = static_cast<GPU(StreamCaptureStatus)>(found);
  return error;
}
Error GPU(GraphInstantiateWithFlags)(GPU(GraphExec_t) * ready, GPU(Graph_t) graph, unsigned long long flags) {
  return flags != 0 ? invalid_value() : result(sim::instantiate_graph(untyped(ready), graph));
}
Error GPU(GraphLaunch)(GPU(GraphExec_t) ready, Stream stream) {
  return result(sim::launch_graph(ready, stream));
}
Error GPU(GraphDestroy)(GPU(Graph_t) graph) { return result(sim::destroy_graph(graph, false)); }
Error GPU(GraphExecDestroy)(GPU(GraphExec_t) ready) { return result(sim::destroy_graph(ready, true)); }

Error GPU(LaunchKernel)(const void* entry, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                        Stream stream) {
  return static_cast<Error>(sim::launch(sim::registered_kernel(entry), {grid.x, grid.y, grid.z},
                                        {block.x, block.y, block.z}, arguments, shared_bytes, stream));
}

Error GPU(FuncSetAttribute)(const void* entry, GPU(FuncAttribute) attribute, int value) {
  if (attribute != GPU(FuncAttributeMaxDynamicSharedMemorySize)) {
    sim::violation("kernel attribute %d is not simulated", static_cast<int>(attribute));
  }
  return result(sim::allow_shared_bytes(entry, value));
}
Error GPU(FuncGetAttributes)(GPU(FuncAttributes) * attributes, const void* entry) {
  *attributes = {};
  return result(
      sim::get_kernel_limits(entry, &attributes->maxThreadsPerBlock, &attributes->maxDynamicSharedSizeBytes));
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
