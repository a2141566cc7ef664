// Where CUDA's kernel language differs from HIP's.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <weft/core/macros.hpp>

#include "../../gpu/route.hpp"

#ifdef WEFT_GPU_COMPILER
#include <cuda_runtime.h>
#endif

namespace weft::detail::gpu::vendor {

inline constexpr const char* backend_name = "cuda";

#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1201
inline constexpr std::size_t parameter_bytes = 32764;
#else
inline constexpr std::size_t parameter_bytes = 4096;
#endif

// Only from a local copy does nvcc see that a stencil's neighbours lie one stride apart; from the parameter
// it multiplies for each. The price is local memory for a small kernel that indexes its captures at run time.
#ifdef __CUDACC__
inline constexpr bool copies_small_kernels = true;
#else
inline constexpr bool copies_small_kernels = false;
#endif

// A kernel that weft did not launch finds anything where the route should be. So the host fills the 16 spare
// bits of the record's address with a mark, and those of the ticket with a checksum. Every atomic works on
// every kind of memory, so no arrays are listed.
struct KernelRoute {
  static constexpr std::uint64_t mark = route_seal >> 48 << 48;
  WEFT_INLINE static std::uint64_t checksum(std::uint64_t word) {
    return (word ^ word >> 16 ^ word >> 32) & 0xffff;
  }

  KernelRoute() = default;
  explicit KernelRoute(FaultRoute fault)
      : record(reinterpret_cast<std::uint64_t>(fault.record) ^ mark),
        ticket((fault.ticket << 17 | fault.ticket >> 63 << 16) ^ checksum(record)) {}
  void add(OwnMemory /*memory*/) {}

  std::uint64_t record = 0;
  std::uint64_t ticket = 0;  // turned by 17 bits: only its highest and its lowest 47 are in use
};

// The second of a kernel's launch bounds, where 0 is none.
constexpr unsigned occupancy_bound(unsigned /*threads*/, unsigned least_blocks) { return least_blocks; }

#ifdef WEFT_GPU_COMPILER
// Without the mask nvcc takes a thread's index, once it is an int, to be possibly negative.
template <unsigned Limit>
WEFT_DEVICE_ONLY inline unsigned known_below(unsigned thread) {
  return thread & 1023;
}

WEFT_DEVICE_ONLY inline void compute_here([[maybe_unused]] Index value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : : "l"(value));
#endif
}

// Never called. nvcc ends the code at a std::vector's call to release its elements, so the label goes
// missing.
#if defined(__CUDA_ARCH__) && defined(__NVCC__)
#define WEFT_DETAIL_LABEL \
  "weft_a_kernel_for_a_gpu_captures_a_std_vector__copy_it_to_an_Array_or_keep_it_in_a_HostOnly"
template <class Body>
WEFT_DEVICE_ONLY __attribute__((noinline, used)) void try_to_destroy() {
  alignas(Body) unsigned char image[sizeof(Body)];
  __builtin_memset(image, 1, sizeof image);
  asm volatile("bra " WEFT_DETAIL_LABEL ";");
  reinterpret_cast<Body*>(image)->~Body();
  asm volatile(WEFT_DETAIL_LABEL ":");
}
#undef WEFT_DETAIL_LABEL

// nvcc can take the implicit destructor of a nested functor for the host's, so only likely bodies are tried.
// It also overlooks const members in `noexcept`, and a lambda has those whenever it captures a constant.
template <class Body>
constexpr bool may_hold_a_vector() {
  return !std::is_nothrow_copy_constructible_v<Body> ||
         std::string_view(__PRETTY_FUNCTION__).find("lambda ") != std::string_view::npos;
}
#endif

template <class Body>
WEFT_DEVICE_ONLY inline void refuse_if_it_releases(Body& /*body*/) {
#if defined(__CUDA_ARCH__) && defined(__NVCC__)
  if constexpr (may_hold_a_vector<Body>()) static_cast<void>(&try_to_destroy<Body>);
#endif
}

// An assertion may fail at any depth of calls, where no parameter is in reach. So every thread stores the
// same route in shared memory before it starts. nvcc drops the stores from a file without assertions,
// provided that the slots are integers of the file's own; code that is linked across files needs slots in
// common.
#if defined(__CUDACC__) && !defined(__CUDACC_RDC__)
static __shared__ std::uint64_t record_slot;
static __shared__ std::uint64_t ticket_slot;
#define WEFT_DETAIL_SLOT(name) name##_slot
#else
struct RouteSlots {
  std::uint64_t record, ticket;
};
WEFT_DEVICE_ONLY inline RouteSlots& route_slots() {
  __shared__ RouteSlots slots;
  return slots;
}
#define WEFT_DETAIL_SLOT(name) route_slots().name
#endif

WEFT_DEVICE_ONLY inline void keep_route(const KernelRoute& route) {
  WEFT_DETAIL_SLOT(record) = route.record;
  WEFT_DETAIL_SLOT(ticket) = route.ticket;
}
// Another's kernel may find the route of an earlier launch, whose queue then reports the fault.
WEFT_DEVICE_ONLY inline FaultRoute fault_route() {
  const std::uint64_t record = WEFT_DETAIL_SLOT(record) ^ KernelRoute::mark;
  const std::uint64_t ticket = WEFT_DETAIL_SLOT(ticket);
  if (record >> 48 != 0 || (ticket & 0xffff) != KernelRoute::checksum(record)) return {};
  return {reinterpret_cast<FaultRecord*>(record), ticket >> 17 | ticket >> 16 << 63};
}
#undef WEFT_DETAIL_SLOT

WEFT_DEVICE_ONLY inline void trap() { __trap(); }
#endif

#ifdef WEFT_COMPILES_DEVICE_CODE
inline constexpr bool has_signed_64_bit_extremes = true;

// Shuffles within a row of 32 lanes. `lanes` has a bit for each that exists.
template <class Word>
WEFT_INLINE Word shuffle(unsigned lanes, Word word, int source) {
  return __shfl_sync(lanes, word, source);
}
template <class Word>
WEFT_INLINE Word shuffle_up(unsigned lanes, Word word, unsigned distance) {
  return __shfl_up_sync(lanes, word, distance);
}
template <class Word>
WEFT_INLINE Word shuffle_down(unsigned lanes, Word word, unsigned distance) {
  return __shfl_down_sync(lanes, word, distance);
}

WEFT_INLINE constexpr bool has_wide_warps() { return false; }
template <class Word>
WEFT_INLINE Word shuffle_wide(Word word, int /*source*/) {
  return word;
}

WEFT_INLINE void warp_barrier(unsigned lanes) { __syncwarp(lanes); }
// For some lanes of a row, while others of the block go their own ways.
WEFT_INLINE void lane_barrier(unsigned lanes) { __syncwarp(lanes); }

WEFT_INLINE constexpr bool has_all_atomics(const void* /*address*/) { return true; }

template <class T>
WEFT_INLINE T add_float(T* target, T value) {
  return atomicAdd(target, value);
}

template <class T>
WEFT_INLINE T add_within_block(T* target, T value) {
  return atomicAdd_block(target, value);
}

// PTX's memory model treats volatile accesses as relaxed atomics.
template <class T>
WEFT_INLINE T load_relaxed(const T& source) {
  return static_cast<const volatile T&>(source);
}
template <class T>
WEFT_INLINE void store_relaxed(T& target, T value) {
  static_cast<volatile T&>(target) = value;
}
#endif

}  // namespace weft::detail::gpu::vendor
