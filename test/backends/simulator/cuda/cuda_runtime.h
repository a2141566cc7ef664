// Stands in for CUDA's header of this name. The host API is declared by the toolkit's own header; this file
// adds its C++ overloads and what nvcc builds in.
#pragma once

#include <cuda_runtime_api.h>

#include <weft_sim/device.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*entry)(Parameters...), dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return static_cast<cudaError_t>(weft_sim::launch(weft_sim::describe(entry), {grid.x, grid.y, grid.z},
                                                   {block.x, block.y, block.z}, arguments, shared_bytes,
                                                   stream));
}

template <class... Parameters>
cudaError_t cudaFuncSetAttribute(void (*entry)(Parameters...), cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute(reinterpret_cast<const void*>(entry), attribute, value);
}

template <class... Parameters>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, void (*entry)(Parameters...)) {
  return cudaFuncGetAttributes(attributes, reinterpret_cast<const void*>(entry));
}

template <class T>
cudaError_t cudaMalloc(T** address, size_t bytes) {
  return cudaMalloc(reinterpret_cast<void**>(address), bytes);
}

template <class T>
cudaError_t cudaMallocManaged(T** address, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  return cudaMallocManaged(reinterpret_cast<void**>(address), bytes, flags);
}

template <class T>
cudaError_t cudaHostAlloc(T** address, size_t bytes, unsigned flags) {
  return cudaHostAlloc(reinterpret_cast<void**>(address), bytes, flags);
}

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int width = warpSize) {
  return weft_sim::shuffle(mask, value, weft_sim::Shuffle::index, static_cast<unsigned>(lane), width);
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  return weft_sim::shuffle(mask, value, weft_sim::Shuffle::up, distance, width);
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  return weft_sim::shuffle(mask, value, weft_sim::Shuffle::down, distance, width);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flipped, int width = warpSize) {
  return weft_sim::shuffle(mask, value, weft_sim::Shuffle::butterfly, static_cast<unsigned>(flipped), width);
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  return static_cast<unsigned>(weft_sim::vote(mask, predicate).ballot);
}
inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate == 0) == 0; }
inline void __syncwarp(unsigned mask = 0xffffffff) { weft_sim::vote(mask, 0); }
inline void __nanosleep(unsigned /*nanoseconds*/) { weft_sim::yield_thread(); }
[[noreturn]] inline void __trap() { weft_sim::trap(); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
