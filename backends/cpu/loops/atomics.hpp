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
      T old;
      __atomic_load(&target, &old, __ATOMIC_RELAXED);
      // The exchange compares bits, so the loop ends for NaN too.
      for (;;) {
        if (Operation != add && !displaces<Operation>(value, old)) return old;
        T updated = Operation == add ? old + value : value;
        if (__atomic_compare_exchange(&target, &old, &updated, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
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
