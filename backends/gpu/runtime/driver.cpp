// The run-time half of the contract, for CUDA and HIP.
#include "driver.hpp"

#include <utility>
#include <weft/runtime/process.hpp>
#include <weft_vendor_kernel.hpp>

#include "calls.hpp"
#include "devices.hpp"
#include "launch.hpp"
#include "libraries.hpp"

#ifdef WEFT_HOST_OPENMP
#include "../../openmp/scheduler.hpp"
#else
#include "../../serial/scheduler.hpp"
#endif

namespace weft::detail::gpu {
namespace {

// Some systems, such as WSL and Jetson, end a program whose host touches any managed memory while any kernel
// runs. Pinned memory is within reach of both sides too, and has no such rule.
MemoryKind kind_to_use(int device, MemoryKind kind) {
  return kind == MemoryKind::unified && !limits_of(device).shares_managed_memory ? MemoryKind::pinned : kind;
}

class GpuDriver final : public Driver {
 public:
  int device_count() override {
    forbid_devices_after_fork();
    return count_devices();
  }
  std::string why_no_device() override { return gpu::why_no_device(); }
  std::string device_name(int device) override { return limits_of(device).name; }

  DeviceMemory memory(int device) override {
    const DeviceGuard guard(device);
    DeviceMemory bytes{};
    check(WEFT_VENDOR(MemGetInfo)(&bytes.free, &bytes.total), "measuring memory", device);
    return bytes;
  }

  void* allocate(int device, MemoryKind kind, std::size_t bytes) override {
    kind = kind_to_use(device, kind);
    // The runtime would grant it, and the device can hang when it is used.
    if (kind == MemoryKind::unified && bytes > memory(device).free) return nullptr;
    const DeviceGuard guard(device);
    void* address = nullptr;
    const Status status = kind == MemoryKind::local ? WEFT_VENDOR(Malloc)(&address, bytes)
                          : kind == MemoryKind::pinned
                              ? vendor::allocate_pinned(&address, bytes)
                              : WEFT_VENDOR(MallocManaged)(&address, bytes, WEFT_VENDOR(MemAttachGlobal));
    if (status == success) return address;
    if (status != vendor::out_of_memory)
      fail(status, "allocating " + std::to_string(bytes) + " bytes", device);
    forget(status);
    return nullptr;
  }

  // A free fails only on a device that is lost or shutting down, which the next call reports. It is tried
  // even if the device cannot be selected, since the address alone says where the memory is.
  void release(int device, MemoryKind kind, void* address, std::size_t /*bytes*/) noexcept override {
    std::optional<DeviceGuard> guard;
    try {
      kind = kind_to_use(device, kind);
      guard.emplace(device);
    } catch (const std::exception&) {
      guard.reset();
    }
    forget(kind == MemoryKind::pinned ? vendor::release_pinned(address) : WEFT_VENDOR(Free)(address));
  }

  // The word is zeroed on a stream of its own, since the queue's may be another's, and in a capture.
  void prepare(int device, FaultRecord& record) override {
    const DeviceGuard guard(device);
    struct Made {
      void* word = nullptr;
      Stream stream{};
      ~Made() {
        if (stream.handle != nullptr) forget(WEFT_VENDOR(StreamDestroy)(native(stream)));
        if (word != nullptr) forget(WEFT_VENDOR(Free)(word));
      }
    } made;
    check(WEFT_VENDOR(Malloc)(&made.word, sizeof record.round), "creating a queue", device);
    made.stream = create_stream(device);
    zero(made.stream, made.word, sizeof record.round);
    wait(made.stream);
    record.claimed_round = static_cast<unsigned long long*>(std::exchange(made.word, nullptr));
    record.round = 1;
  }

  Stream create_stream(int device) override {
    const DeviceGuard guard(device);
    WEFT_VENDOR(Stream_t) stream = nullptr;
    check(WEFT_VENDOR(StreamCreateWithFlags)(&stream, WEFT_VENDOR(StreamNonBlocking)), "creating a queue",
          device);
    return {device, stream};
  }

  void wait(Stream stream) override {
    const DeviceGuard guard(stream.device);
    check_unless_unloading(WEFT_VENDOR(StreamSynchronize)(native(stream)), "waiting for a queue",
                           stream.device);
  }

  DriverEvent create_event(int device) override {
    return make_event(device, WEFT_VENDOR(EventDisableTiming));
  }

  void record(DriverEvent event, Stream stream) override {
    const DeviceGuard guard(stream.device);
    check_unless_unloading(WEFT_VENDOR(EventRecord)(native(event), native(stream)), "recording an event",
                           stream.device);
  }

  void wait(DriverEvent event) override {
    const DeviceGuard guard(event.device);
    check_unless_unloading(WEFT_VENDOR(EventSynchronize)(native(event)), "waiting for an event",
                           event.device);
  }

  bool done(DriverEvent event) override {
    const DeviceGuard guard(event.device);
    const Status status = WEFT_VENDOR(EventQuery)(native(event));
    if (status == WEFT_VENDOR(ErrorNotReady)) {
      forget(status);
      return false;
    }
    check_unless_unloading(status, "polling an event", event.device);
    return true;
  }

  void follow(Stream stream, DriverEvent event) override {
    const DeviceGuard guard(stream.device);
    check_unless_unloading(WEFT_VENDOR(StreamWaitEvent)(native(stream), native(event), 0),
                           "ordering a queue after an event", stream.device);
  }

  void zero(Stream stream, void* address, std::size_t bytes) override {
    const DeviceGuard guard(stream.device);
    check(WEFT_VENDOR(MemsetAsync)(address, 0, bytes, native(stream)), "zeroing memory", stream.device);
  }

  void copy(Stream stream, void* to, int to_device, const void* from, int from_device,
            std::size_t bytes) override {
    const bool between_devices = to_device >= 0 && from_device >= 0 && to_device != from_device;
    if (between_devices) connect_peers(to_device, from_device);
    const DeviceGuard guard(stream.device);
    const Status status =
        between_devices
            ? WEFT_VENDOR(MemcpyPeerAsync)(to, to_device, from, from_device, bytes, native(stream))
            : WEFT_VENDOR(MemcpyAsync)(to, from, bytes, WEFT_VENDOR(MemcpyDefault), native(stream));
    if (status != success) fail(status, "copying " + std::to_string(bytes) + " bytes", stream.device);
  }

  void copy(Stream stream, const StridedCopy& strided) override { start_strided_copy(stream, strided); }

  void prefetch(Stream stream, void* address, std::size_t bytes, int device) override {
    if (!limits_of(stream.device).shares_managed_memory) return;
    const DeviceGuard guard(stream.device);
    const Status status = vendor::prefetch(address, bytes, device, native(stream));
    if (is_sticky(status)) fail(status, "prefetching", stream.device);
    forget(status);  // it was only a hint
  }

  void call_library(Stream stream, std::string_view operation, int (*call)(const void*, void*),
                    const void* context) override {
    const DeviceGuard guard(stream.device);
    const auto status = static_cast<Status>(call(context, stream.handle));
    if (status != success) fail(status, std::string(operation), stream.device);
  }

  bool has_graphs() override { return true; }

  // Relaxed, so that other threads may allocate and free meanwhile, and a library may load its kernels.
  void* make_graph(Stream stream, HostCode enqueue) override {
    const DeviceGuard guard(stream.device);
    check(WEFT_VENDOR(StreamBeginCapture)(native(stream), WEFT_VENDOR(StreamCaptureModeRelaxed)),
          "starting to record a graph", stream.device);
    struct Captured {
      WEFT_VENDOR(Graph_t) graph = nullptr;
      ~Captured() {
        if (graph != nullptr) forget(WEFT_VENDOR(GraphDestroy)(graph));
      }
    } captured;
    try {
      enqueue();
    } catch (...) {
      forget(WEFT_VENDOR(StreamEndCapture)(native(stream), &captured.graph));
      throw;
    }
    check(WEFT_VENDOR(StreamEndCapture)(native(stream), &captured.graph), "recording a graph", stream.device);
    WEFT_VENDOR(GraphExec_t) ready = nullptr;
    check(WEFT_VENDOR(GraphInstantiateWithFlags)(&ready, captured.graph, 0), "preparing a graph",
          stream.device);
    return ready;
  }

  void launch_graph(Stream stream, void* graph) override {
    const DeviceGuard guard(stream.device);
    check(WEFT_VENDOR(GraphLaunch)(static_cast<WEFT_VENDOR(GraphExec_t)>(graph), native(stream)),
          "launching a graph", stream.device);
  }

  void destroy_graph(int /*device*/, void* graph) noexcept override {
    forget(WEFT_VENDOR(GraphExecDestroy)(static_cast<WEFT_VENDOR(GraphExec_t)>(graph)));
  }

  bool is_capturing(Stream stream) override {
    const DeviceGuard guard(stream.device);
    auto state = WEFT_VENDOR(StreamCaptureStatusNone);
    check_unless_unloading(WEFT_VENDOR(StreamIsCapturing)(native(stream), &state),
                           "asking about an adopted stream", stream.device);
    return state != WEFT_VENDOR(StreamCaptureStatusNone);
  }

  bool is_per_thread(Stream stream) override { return native(stream) == WEFT_VENDOR(StreamPerThread); }

  void wait_for_device(int device) override {
    const DeviceGuard guard(device);
    check_unless_unloading(WEFT_VENDOR(DeviceSynchronize)(), "waiting for a device", device);
  }

  DriverFacts facts() override {
    DriverFacts found = runtime_facts();
    found.compiled_architectures = compiled_architectures();
    return found;
  }

  DeviceFacts facts(int device) override {
    const DeviceGuard guard(device);
    WEFT_VENDOR(FuncAttributes) attributes{};
    const Status status = WEFT_VENDOR(FuncGetAttributes)(&attributes, sample_kernel());
    if (!is_wrong_architecture(status)) check(status, "loading a kernel", device);
    forget(status);
    return {limits_of(device).architecture, status == success};
  }

  // The monitoring libraries number the devices differently, so they are asked by PCI id.
  std::optional<double> load(int device) override {
    char pci_id[32] = {};
    const Status status = WEFT_VENDOR(DeviceGetPCIBusId)(pci_id, sizeof pci_id, device);
    forget(status);
    return status == success ? vendor::load_of(pci_id) : std::nullopt;
  }

  std::optional<DriverEvent> create_timed_event(int device) override {
    return make_event(device, WEFT_VENDOR(EventDefault));
  }

  double seconds_between(DriverEvent earlier, DriverEvent later) override {
    const DeviceGuard guard(later.device);
    float milliseconds = 0;
    check_unless_unloading(WEFT_VENDOR(EventElapsedTime)(&milliseconds, native(earlier), native(later)),
                           "timing a kernel", later.device);
    return static_cast<double>(milliseconds) / 1000;
  }

  bool wants_spans() override { return vendor::wants_spans(); }
  void begin_span(const char* name) override { vendor::begin_span(name); }
  void end_span() override { vendor::end_span(); }

 private:
  static DriverEvent make_event(int device, unsigned flags) {
    const DeviceGuard guard(device);
    WEFT_VENDOR(Event_t) event = nullptr;
    check_unless_unloading(WEFT_VENDOR(EventCreateWithFlags)(&event, flags), "creating an event", device);
    return {device, event};
  }
};

}  // namespace

const Runtime& runtime() {
#ifdef WEFT_HOST_OPENMP
  using openmp::Scheduler;
#else
  using serial::Scheduler;
#endif
  static const Runtime instance{vendor::backend_name, new GpuDriver, Scheduler::run, Scheduler::threads};
  return instance;
}

}  // namespace weft::detail::gpu
