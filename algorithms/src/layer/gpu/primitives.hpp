// How the families call CUB and rocPRIM. It comes before the vendor's own headers.
#pragma once

#include <weft/algorithms/layer/gpu/primitives.hpp>
#include <weft/algorithms/layer/task.hpp>
#include <weft_vendor_api.hpp>

// Both are templates, of which the linker would keep one copy: perhaps that of another library in the
// program, built for other GPUs. So weft's have names of their own.
#ifdef CUDART_VERSION
#define THRUST_CUB_WRAPPED_NAMESPACE weft_vendor
#else
#define rocprim weft_rocprim
#include <hip/hip_runtime.h>

// rocPRIM 2.10 uses these without including them.
#include <chrono>
#include <iostream>
#endif

namespace weft::detail {

using GpuStatus = gpu::vendor::Status;

// What every primitive takes. Given no scratch, it does nothing but set `bytes` to what it needs.
struct PrimitiveCall {
  void* scratch;
  std::size_t bytes;
  WEFT_VENDOR(Stream_t) stream;
};

// Calls `use` with a zero of the unsigned type of 4 or 8 bytes.
template <class Use>
void with_word(std::size_t size, const Use& use) {
  return size == 4 ? use(std::uint32_t{}) : use(std::uint64_t{});
}

// A primitive with its scratch from the pool, ready to be queued. `Primitive` takes a PrimitiveCall& and
// captures by value, as a graph may keep it.
template <class Primitive>
class ReadyPrimitive {
 public:
  ReadyPrimitive(Device device, const Primitive& primitive) : device_(device), primitive_(primitive) {
    // A failure comes back when it is run.
    with_device_selected(device, HostCode([&] { static_cast<void>(primitive(call_)); }));
    scratch_ = Temporary(device, "the GPU library's scratch", static_cast<Index>(call_.bytes) + 1);
    call_.scratch = scratch_.data;
  }

  template <class Holder>
  void run(const char* operation, Index items, const Holder& arrays) const {
    Task::run<Task::Does::only_queue>(
        device_, operation, items, Both{arrays, scratch_.hold},
        [primitive = primitive_, sized = call_](Task& task, const auto& /*held*/) {
          task.enqueue([&](void* stream) {
            PrimitiveCall call{sized.scratch, sized.bytes, static_cast<WEFT_VENDOR(Stream_t)>(stream)};
            return primitive(call);
          });
        });
  }

 private:
  Device device_;
  Primitive primitive_;
  PrimitiveCall call_{};
  Temporary scratch_;
};

}  // namespace weft::detail
