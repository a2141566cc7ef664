// One spelling of the two vendors' APIs, for tests that call the runtime themselves.
#pragma once

#include <weft_sim/control.hpp>

#include "isolation.hpp"

#ifdef WEFT_SIM_CUDA
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define GPU_LANES(name, ...) name##_sync(0xffffffff, __VA_ARGS__)
#else
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define GPU_LANES(name, ...) name(__VA_ARGS__)
#endif

#define GIVES(status, ...) \
  EXPECT(static_cast<int>(__VA_ARGS__) == static_cast<int>(::weft_sim::Status::status))
#define OK(...) GIVES(success, __VA_ARGS__)

namespace weft_sim::testing {

using Stream = GPU(Stream_t);
using Event = GPU(Event_t);

#ifdef WEFT_SIM_CUDA
inline constexpr bool is_cuda = true;
inline cudaError_t allocate_pinned(int** address, size_t bytes) { return cudaHostAlloc(address, bytes, 0); }
inline cudaError_t release_pinned(void* address) { return cudaFreeHost(address); }
inline cudaError_t prefetch(const void* address) {
  return cudaMemPrefetchAsync(address, 4, {cudaMemLocationTypeDevice, 0}, 0);
}
#else
inline constexpr bool is_cuda = false;
inline hipError_t allocate_pinned(int** address, size_t bytes) { return hipHostMalloc(address, bytes, 0); }
inline hipError_t release_pinned(void* address) { return hipHostFree(address); }
inline hipError_t prefetch(const void* address) { return hipMemPrefetchAsync(address, 4, 0); }
#endif

template <class Body>
__global__ void entry(Body body) {
  body();
}

template <class Body>
GPU(Error_t)
start(dim3 grid, dim3 block, Body body, Stream stream = nullptr, size_t shared_bytes = 0) {
#ifdef WEFT_SIM_CUDA
  void* arguments[] = {&body};
  return cudaLaunchKernel(entry<Body>, grid, block, arguments, shared_bytes, stream);
#else
  hipLaunchKernelGGL(entry<Body>, grid, block, shared_bytes, stream, body);
  return hipGetLastError();
#endif
}

/// Launches, waits and gives the first error.
template <class Body>
GPU(Error_t)
run(dim3 grid, dim3 block, Body body, size_t shared_bytes = 0) {
  const GPU(Error_t) error = start(grid, block, body, nullptr, shared_bytes);
  return error != GPU(Success) ? error : GPU(DeviceSynchronize)();
}

inline int* device_ints(size_t count) {
  int* address = nullptr;
  OK(GPU(Malloc)(&address, count * sizeof(int)));
  return address;
}

/// Zeros that both the host and kernels may use.
inline int* managed_ints(size_t count) {
  int* address = nullptr;
  OK(GPU(MallocManaged)(&address, count * sizeof(int)));
  std::memset(address, 0, count * sizeof(int));
  return address;
}

inline Stream make_stream() {
  Stream stream = nullptr;
  OK(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)));
  return stream;
}

inline Event make_event() {
  Event event = nullptr;
  OK(GPU(EventCreate)(&event));
  return event;
}

inline int current() {
  int device = -1;
  OK(GPU(GetDevice)(&device));
  return device;
}

}  // namespace weft_sim::testing
