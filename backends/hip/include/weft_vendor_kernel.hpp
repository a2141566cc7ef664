// Where HIP's kernel language differs from CUDA's.
#pragma once

#include <cstddef>
#include <weft/core/macros.hpp>

#include "../../gpu/route.hpp"

#ifdef WEFT_GPU_COMPILER
#include <hip/hip_runtime.h>

#include <cstdio>

// HIP declares the device's printf after <cstdio> has named the host's, so kernels would not find it here.
namespace std {
using ::printf;  // NOLINT(cert-dcl58-cpp)
}  // namespace std
#endif

namespace weft::detail::gpu::vendor {

inline constexpr const char* backend_name = "hip";
inline constexpr std::size_t parameter_bytes = 4096;
inline constexpr bool copies_small_kernels = false;

// A kernel can be told that so many of its arrays lie in the device's own memory.
inline constexpr int known_arrays = 8;

struct KernelRoute {
  KernelRoute() = default;
  explicit KernelRoute(FaultRoute to) : seal(route_seal), fault(to) {}
  void add(OwnMemory memory) {
    for (OwnMemory& slot : own) {
      if (slot.bytes != 0 && slot.begin != memory.begin) continue;
      slot = memory;
      return;
    }
  }

  std::uint64_t seal = 0;
  FaultRoute fault{};
  OwnMemory own[known_arrays]{};
};

// The second of a kernel's launch bounds, where 0 is none. AMD counts the wavefronts on each of a compute
// unit's four SIMDs, which hold up to 8.
constexpr unsigned occupancy_bound(unsigned threads, unsigned least_blocks) {
  const unsigned waves = (least_blocks * ((threads + 63) / 64) + 3) / 4;
  return waves < 8 ? waves : 8;
}

#ifdef WEFT_GPU_COMPILER
// The mask is free, since a thread's three indices arrive packed in one register.
template <unsigned Limit>
WEFT_DEVICE_ONLY inline unsigned known_below(unsigned thread) {
  return thread & (~0U >> __builtin_clz(Limit - 1 + (Limit == 1 ? 1 : 0)));
}

WEFT_DEVICE_ONLY inline void compute_here([[maybe_unused]] Index value) {
#ifdef __HIP_DEVICE_COMPILE__
  asm volatile("" : : "v"(value));
#endif
}

// If the destructor does nothing, the optimiser drops the test, and the assembler never sees it.
template <class Body>
WEFT_DEVICE_ONLY inline __attribute__((always_inline)) void refuse_if_it_releases(
    [[maybe_unused]] Body& body) {
#if defined(__HIP_DEVICE_COMPILE__) && defined(__OPTIMIZE__)
  int unknown = 0;
  asm(".error \"A kernel for a GPU captures a host container, such as a std::vector. Copy it to a "
      "weft::Array, keep it in a weft::HostOnly, or launch on weft::host().\""
      : "=v"(unknown));
  if (unknown != 0) body.~Body();
#endif
}

// A kernel's parameters may lie in the host's memory. Only in the constant address space are they read by
// scalar loads, which are cached; a vector load would cross the bus each time.
#ifdef __HIP_DEVICE_COMPILE__
#define WEFT_DETAIL_CONSTANT __attribute__((address_space(4)))
#else
#define WEFT_DETAIL_CONSTANT
#endif
using RouteInParameters = const WEFT_DETAIL_CONSTANT KernelRoute*;

// Code at any depth of calls can reach the kernel's parameters through its dispatch packet, which HSA lays
// out. They hold a route only if they start with its seal.
WEFT_DEVICE_ONLY inline __attribute__((always_inline)) RouteInParameters kernel_route() {
  constexpr int kernarg_address = 5;  // its word in hsa_kernel_dispatch_packet_t
  // Only a C cast may change the address space.
  return ((const WEFT_DETAIL_CONSTANT RouteInParameters*)__builtin_amdgcn_dispatch_ptr())[kernarg_address];
}
#undef WEFT_DETAIL_CONSTANT

WEFT_DEVICE_ONLY inline void keep_route(const KernelRoute& /*route*/) {}
WEFT_DEVICE_ONLY inline FaultRoute fault_route() {
  const RouteInParameters route = kernel_route();
  if (route->seal != route_seal) return {};
  return {route->fault.record, route->fault.ticket};
}
WEFT_DEVICE_ONLY inline void trap() { __builtin_trap(); }
#endif

#ifdef WEFT_COMPILES_DEVICE_CODE
// HIP 5.2 has no atomicMin or atomicMax for long long.
inline constexpr bool has_signed_64_bit_extremes = false;

// Shuffles within a row of 32 lanes. A wavefront holds one row or two, and runs in lockstep without a mask.
template <class Word>
WEFT_INLINE Word shuffle(unsigned /*lanes*/, Word word, int source) {
  return __shfl(word, source, 32);
}
template <class Word>
WEFT_INLINE Word shuffle_up(unsigned /*lanes*/, Word word, unsigned distance) {
  return __shfl_up(word, distance, 32);
}
template <class Word>
WEFT_INLINE Word shuffle_down(unsigned /*lanes*/, Word word, unsigned distance) {
  return __shfl_down(word, distance, 32);
}

WEFT_INLINE bool has_wide_warps() { return warpSize == 64; }
template <class Word>
WEFT_INLINE Word shuffle_wide(Word word, int source) {
  return __shfl(word, source, 64);
}

// The compiler drops the barrier, and keeps its fences, in a block that is one wavefront.
WEFT_INLINE void warp_barrier(unsigned /*lanes*/) { __syncthreads(); }

// For some lanes of a row, while others of the block go their own ways. Lanes that took different branches
// have met again by now, so this only orders their memory. A tool that runs each lane by itself defines the
// macro.
WEFT_INLINE void lane_barrier([[maybe_unused]] unsigned lanes) {
#ifdef WEFT_LANES_MEET
  WEFT_LANES_MEET(lanes);
#else
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
}

// PCIe carries only integer addition, exchange and compare-exchange. On memory that may lie behind it, such
// as pinned and fine-grained unified memory, the other atomic instructions silently do nothing.
WEFT_INLINE bool has_all_atomics(const void* address) {
  const RouteInParameters route = kernel_route();
  if (route->seal != route_seal) return false;
  WEFT_UNROLL
  for (int at = 0; at < known_arrays; ++at) {
    if (reinterpret_cast<std::uintptr_t>(address) - route->own[at].begin < route->own[at].bytes) return true;
  }
  return false;
}

// The hardware's instruction. What atomicAdd does depends on the compiler and its flags.
template <class T>
WEFT_INLINE T add_float(T* target, T value) {
  return unsafeAtomicAdd(target, value);
}

template <class T>
WEFT_INLINE T add_within_block(T* target, T value) {
  return atomicAdd(target, value);
}

template <class T>
WEFT_INLINE T load_relaxed(const T& source) {
  T value;
  __atomic_load(&source, &value, __ATOMIC_RELAXED);
  return value;
}
template <class T>
WEFT_INLINE void store_relaxed(T& target, T value) {
  __atomic_store(&target, &value, __ATOMIC_RELAXED);
}
#endif

}  // namespace weft::detail::gpu::vendor
