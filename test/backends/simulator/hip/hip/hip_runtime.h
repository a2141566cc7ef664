// Stands in for HIP's header of this name. The host API is declared by ROCm's own header; this file adds the
// launch and what hipcc builds in. As in HIP 5.2, there are no _sync shuffles and no __syncwarp.
#pragma once

#include <hip/hip_runtime_api.h>
#include <hsa/hsa.h>

#include <weft_sim/device.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)

/// Reports a failure only through hipGetLastError.
template <class... Parameters>
void hipLaunchKernelGGL(void (*entry)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes,
                        hipStream_t stream, weft_sim::Operand<Parameters>... arguments) {
  void* const addresses[] = {static_cast<void*>(__builtin_addressof(arguments))..., nullptr};
  weft_sim::launch(weft_sim::describe(entry), {grid.x, grid.y, grid.z}, {block.x, block.y, block.z},
                   addresses, shared_bytes, stream);
}

#define HIP_KERNEL_NAME(...) __VA_ARGS__

template <class T>
T __shfl(T value, int lane, int width = warpSize) {
  return weft_sim::shuffle(weft_sim::active_lanes, value, weft_sim::Shuffle::index,
                           static_cast<unsigned>(lane), width);
}

template <class T>
T __shfl_up(T value, unsigned distance, int width = warpSize) {
  return weft_sim::shuffle(weft_sim::active_lanes, value, weft_sim::Shuffle::up, distance, width);
}

template <class T>
T __shfl_down(T value, unsigned distance, int width = warpSize) {
  return weft_sim::shuffle(weft_sim::active_lanes, value, weft_sim::Shuffle::down, distance, width);
}

template <class T>
T __shfl_xor(T value, int flipped, int width = warpSize) {
  return weft_sim::shuffle(weft_sim::active_lanes, value, weft_sim::Shuffle::butterfly,
                           static_cast<unsigned>(flipped), width);
}

inline unsigned long long __ballot(int predicate) {
  return weft_sim::vote(weft_sim::active_lanes, predicate).ballot;
}
inline int __any(int predicate) { return __ballot(predicate) != 0; }
inline int __all(int predicate) { return __ballot(predicate == 0) == 0; }

/// The hardware's own addition of floats.
template <class T>
T unsafeAtomicAdd(T* address, T value) {
  ++weft_sim::tally.hardware_float_sums;
  return weft_sim::update(address,
                          [=](T old) { return weft_sim::is_lost_on_bus(address) ? old : old + value; });
}

/// Of the packet, only the address of the kernel's parameters is filled in.
inline const void* __builtin_amdgcn_dispatch_ptr() {
  static hsa_kernel_dispatch_packet_t packet;
  packet.kernarg_address = const_cast<void*>(weft_sim::place.first_parameter);
  return &packet;
}

#define __builtin_trap() ::weft_sim::trap()
#define WEFT_LANES_MEET(lanes) ::weft_sim::meet_in_row(lanes)

inline void __builtin_amdgcn_wave_barrier() { weft_sim::vote(weft_sim::active_lanes, 0); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
