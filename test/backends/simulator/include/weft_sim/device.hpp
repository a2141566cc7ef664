// The part of the kernel language that CUDA and HIP share.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "control.hpp"
#include "launch.hpp"
#include "prelude.hpp"

namespace weft_sim {

/// The running thread's place. One kernel runs at a time, so these need not be per host thread.
struct Place {
  Triple thread, block, block_size, grid_size;
  int lanes;
  const void* first_parameter;
};
inline Place place{};

struct Exchanged {
  std::uint64_t value;   ///< Poison if the source lane took no part.
  std::uint64_t ballot;  ///< The lanes whose value was not zero.
};

enum class Shuffle { index, up, down, butterfly };

/// As a mask: whichever lanes of the wavefront get here, as on an AMD GPU.
inline constexpr std::uint64_t active_lanes = 0;

/// Returns how many threads came with `vote` set.
int block_barrier(int line, bool vote);
Exchanged exchange(std::uint64_t mask, std::uint64_t value, Shuffle shuffle, unsigned operand, int width);
/// Waits for these lanes of the thread's row of 32, as a wavefront's lanes meet again after a branch.
void meet_in_row(unsigned lanes);
void yield_thread();
void begin_atomic(const void* address, std::size_t size, bool may_yield);
/// Whether an atomic that the bus does not carry would do nothing here, as on AMD in pinned and managed
/// memory.
bool is_lost_on_bus(const void* address);
[[noreturn]] void trap();

template <class T>
T shuffle(std::uint64_t mask, T value, Shuffle kind, unsigned operand, int width) {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "A shuffle moves one number of at most 8 bytes.");
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  bits = exchange(mask, bits, kind, operand, width).value;
  std::memcpy(&value, &bits, sizeof(T));
  return value;
}

inline Exchanged vote(std::uint64_t mask, int predicate) {
  return exchange(mask, predicate != 0, Shuffle::index, 0, place.lanes);
}

template <class T>
using Operand = std::type_identity_t<T>;

// Threads change only inside the simulator's own functions, so a plain update is atomic.
template <class T, class Update>
T update(T* address, Update next, bool may_yield = false) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8, "GPUs have atomics of 4 and 8 bytes.");
  begin_atomic(address, sizeof(T), may_yield);
  // Callers cast the address to whichever type of its size the vendor has an overload for.
  T old;
  std::memcpy(&old, address, sizeof(T));
  const T updated = next(old);
  std::memcpy(address, &updated, sizeof(T));
  return old;
}

template <class T>
T wrapping_sum(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) + static_cast<std::make_unsigned_t<T>>(b));
  } else {
    return a + b;
  }
}

}  // namespace weft_sim

// The names from here on are the vendors'.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#undef __global__
#undef __shared__
#undef __launch_bounds__
#define __global__
#define __shared__ static thread_local
#define __launch_bounds__(...)

inline constexpr const weft_sim::Triple& threadIdx = weft_sim::place.thread;
inline constexpr const weft_sim::Triple& blockIdx = weft_sim::place.block;
inline constexpr const weft_sim::Triple& blockDim = weft_sim::place.block_size;
inline constexpr const weft_sim::Triple& gridDim = weft_sim::place.grid_size;
inline constexpr const int& warpSize = weft_sim::place.lanes;

inline void __syncthreads(int line = __builtin_LINE()) { weft_sim::block_barrier(line, false); }
inline int __syncthreads_count(int predicate, int line = __builtin_LINE()) {
  return weft_sim::block_barrier(line, predicate != 0);
}
inline int __syncthreads_or(int predicate, int line = __builtin_LINE()) {
  return weft_sim::block_barrier(line, predicate != 0) != 0;
}
inline int __syncthreads_and(int predicate, int line = __builtin_LINE()) {
  return weft_sim::block_barrier(line, predicate == 0) == 0;
}

// A fence lets other threads run, so that a loop that polls for their stores can end.
inline void __threadfence_block() { weft_sim::yield_thread(); }
inline void __threadfence() { weft_sim::yield_thread(); }
inline void __threadfence_system() { weft_sim::yield_thread(); }

inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __popcll(unsigned long long bits) { return std::popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline int __clz(int bits) { return std::countl_zero(static_cast<unsigned>(bits)); }
inline int __clzll(long long bits) { return std::countl_zero(static_cast<unsigned long long>(bits)); }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned>(std::uint64_t{a} * b >> 32); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned long long>(static_cast<__uint128_t>(a) * b >> 64);
}

#define WEFT_SIM_ATOMIC(name, next)                                                 \
  template <class T>                                                                \
  T name(T* address, weft_sim::Operand<T> value) {                                  \
    return weft_sim::update(address, [=]([[maybe_unused]] T old) { return next; }); \
  }                                                                                 \
  template <class T>                                                                \
  T name##_system(T* address, weft_sim::Operand<T> value) {                         \
    return name(address, value);                                                    \
  }                                                                                 \
  template <class T>                                                                \
  T name##_block(T* address, weft_sim::Operand<T> value) {                          \
    return name(address, value);                                                    \
  }
// On AMD it is what -munsafe-fp-atomics makes of it.
WEFT_SIM_ATOMIC(atomicAdd, (std::is_floating_point_v<T> && weft_sim::is_lost_on_bus(address)
                                ? old
                                : weft_sim::wrapping_sum(old, value)))
WEFT_SIM_ATOMIC(atomicSub, weft_sim::wrapping_sum(old, T{} - value))
WEFT_SIM_ATOMIC(atomicMin, (value < old && !weft_sim::is_lost_on_bus(address) ? value : old))
WEFT_SIM_ATOMIC(atomicMax, (old < value && !weft_sim::is_lost_on_bus(address) ? value : old))
WEFT_SIM_ATOMIC(atomicAnd, (weft_sim::is_lost_on_bus(address) ? old : old & value))
WEFT_SIM_ATOMIC(atomicOr, (weft_sim::is_lost_on_bus(address) ? old : old | value))
WEFT_SIM_ATOMIC(atomicXor, (weft_sim::is_lost_on_bus(address) ? old : old ^ value))
WEFT_SIM_ATOMIC(atomicExch, value)
WEFT_SIM_ATOMIC(atomicInc, (old >= value ? T{} : old + 1))
WEFT_SIM_ATOMIC(atomicDec, (old == 0 || old > value ? value : old - 1))
#undef WEFT_SIM_ATOMIC

// Other threads sometimes run just before a compare-and-swap, so that its retry loop does retry.
template <class T>
T atomicCAS(T* address, weft_sim::Operand<T> expected, weft_sim::Operand<T> desired) {
  ++weft_sim::tally.compare_exchanges;
  return weft_sim::update(address, [=](T old) { return old == expected ? desired : old; }, true);
}
template <class T>
T atomicCAS_system(T* address, weft_sim::Operand<T> expected, weft_sim::Operand<T> desired) {
  return atomicCAS(address, expected, desired);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
