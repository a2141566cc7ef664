// Atomics on a CPU.
#pragma once

#include <weft/core/contract/contract.hpp>

namespace weft::detail::cpu {

struct Atomics {
  template <AtomicOperation Operation, class T>
  static T atomic_update(T& target, T value) {
    using enum AtomicOperation;
    if constexpr (Operation == exchange) {
      T old;
      __atomic_exchange(&target, &value, &old, __ATOMIC_RELAXED);
      return old;
    } else if constexpr (Operation == bit_and) {
      return __atomic_fetch_and(&target, value, __ATOMIC_RELAXED);
    } else if constexpr (Operation == bit_or) {
      return __atomic_fetch_or(&target, value, __ATOMIC_RELAXED);
    } else if constexpr (Operation == bit_xor) {
      return __atomic_fetch_xor(&target, value, __ATOMIC_RELAXED);
    } else if constexpr (Operation == add && std::is_integral_v<T>) {
      return __atomic_fetch_add(&target, value, __ATOMIC_RELAXED);
    } else {
      // The exchange compares bits, so the loop ends for NaN too. As integers they stay in registers.
      using Bits [[gnu::may_alias]] = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
      auto* const word = reinterpret_cast<Bits*>(&target);
      // A sum always writes, and a plain load would first fetch a line that it may only read.
      if (Operation == add) __builtin_prefetch(word, 1);
      for (Bits seen = __atomic_load_n(word, __ATOMIC_RELAXED);;) {
        const T old = __builtin_bit_cast(T, seen);
        if (Operation != add && !displaces<Operation>(value, old)) return old;
        const Bits updated = __builtin_bit_cast(Bits, static_cast<T>(Operation == add ? old + value : value));
        if (__atomic_compare_exchange_n(word, &seen, updated, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            [[likely]]
          return old;
      }
    }
  }

  template <class T>
  static T atomic_compare_exchange(T& target, T expected, T desired) {
    __atomic_compare_exchange(&target, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
  }

  template <class T>
  static T atomic_load(const T& source) {
    T value;
    __atomic_load(&source, &value, __ATOMIC_ACQUIRE);
    return value;
  }

  template <class T>
  static void atomic_store(T& target, T value) {
    __atomic_store(&target, &value, __ATOMIC_RELEASE);
  }

  // One thread runs a whole group. Volatile keeps the items out of vector lanes, where their sums could
  // collide.
  template <class T>
  static T group_atomic_add(T& target, T value) {
    volatile T& cell = target;
    const T old = cell;
    if constexpr (std::is_integral_v<T>) {
      using Wrapping = std::make_unsigned_t<T>;
      cell = static_cast<T>(static_cast<Wrapping>(old) + static_cast<Wrapping>(value));
    } else {
      cell = old + value;
    }
    return old;
  }
};

}  // namespace weft::detail::cpu
