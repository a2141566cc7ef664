// Atomics on a GPU.
#pragma once

#include <weft/core/contract/contract.hpp>
#include <weft_vendor_kernel.hpp>

namespace weft::detail::gpu {

// The vendors overload their atomics for these types, and not for long.
template <class T>
using UnsignedWord = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
template <class T>
using SignedWord = std::conditional_t<sizeof(T) == 4, int, long long>;
template <class T>
using Summand = std::conditional_t<std::is_integral_v<T>, UnsignedWord<T>, T>;

template <class To, class From>
WEFT_INLINE To same_bits(From value) {
  To result;
  __builtin_memcpy(&result, &value, sizeof result);
  return result;
}

template <class T>
WEFT_INLINE T atomic_compare_exchange(T& target, T expected, T desired) {
  using Word = UnsignedWord<T>;
  return same_bits<T>(
      atomicCAS(reinterpret_cast<Word*>(&target), same_bits<Word>(expected), same_bits<Word>(desired)));
}

// A sum of floats, a minimum, a maximum or a bit operation. One that would change nothing writes nothing.
template <AtomicOperation Operation, class T>
WEFT_INLINE T update_by_exchange(T& target, T value) {
  using Word = UnsignedWord<T>;
  T old = vendor::load_relaxed(target);
  for (;;) {
    T next = old;
    if constexpr (Operation == AtomicOperation::add) {
      next = old + value;
    } else if constexpr (Operation == AtomicOperation::min || Operation == AtomicOperation::max) {
      if (displaces<Operation>(value, old)) next = value;
    } else {
      next = Operation == AtomicOperation::bit_and  ? old & value
             : Operation == AtomicOperation::bit_or ? old | value
                                                    : old ^ value;
    }
    if (same_bits<Word>(next) == same_bits<Word>(old)) return old;
    const T found = gpu::atomic_compare_exchange(target, old, next);
    if (same_bits<Word>(found) == same_bits<Word>(old)) return old;
    old = found;
  }
}

template <AtomicOperation Operation, class T>
WEFT_INLINE T atomic_update(T& target, T value) {
  [[maybe_unused]] auto* const word = reinterpret_cast<UnsignedWord<T>*>(&target);
  [[maybe_unused]] const auto bits = same_bits<UnsignedWord<T>>(value);
  if constexpr (Operation == AtomicOperation::exchange) {
    return same_bits<T>(atomicExch(word, bits));
  } else if constexpr (Operation == AtomicOperation::add && std::is_integral_v<T>) {
    return same_bits<T>(atomicAdd(word, bits));
  } else if constexpr (Operation == AtomicOperation::add) {
    if (!vendor::has_all_atomics(word)) return update_by_exchange<Operation>(target, value);
    return vendor::add_float(&target, value);
  } else if constexpr (Operation != AtomicOperation::min && Operation != AtomicOperation::max) {
    if (!vendor::has_all_atomics(word)) return update_by_exchange<Operation>(target, value);
    return same_bits<T>(Operation == AtomicOperation::bit_and  ? atomicAnd(word, bits)
                        : Operation == AtomicOperation::bit_or ? atomicOr(word, bits)
                                                               : atomicXor(word, bits));
  } else if constexpr (std::is_unsigned_v<T> ||
                       (std::is_integral_v<T> && (sizeof(T) == 4 || vendor::has_signed_64_bit_extremes))) {
    if (!vendor::has_all_atomics(word)) return update_by_exchange<Operation>(target, value);
    using Number = std::conditional_t<std::is_unsigned_v<T>, UnsignedWord<T>, SignedWord<T>>;
    Number* const number = reinterpret_cast<Number*>(&target);
    return static_cast<T>(Operation == AtomicOperation::min ? atomicMin(number, static_cast<Number>(value))
                                                            : atomicMax(number, static_cast<Number>(value)));
  } else {
    return update_by_exchange<Operation>(target, value);
  }
}

template <class T>
WEFT_INLINE T atomic_load(const T& source) {
  const T value = vendor::load_relaxed(source);
  __threadfence();
  return value;
}

template <class T>
WEFT_INLINE void atomic_store(T& target, T value) {
  __threadfence();
  vendor::store_relaxed(target, value);
}

template <class T>
WEFT_INLINE T group_atomic_add(T& target, T value) {
  return static_cast<T>(
      vendor::add_within_block(reinterpret_cast<Summand<T>*>(&target), static_cast<Summand<T>>(value)));
}

}  // namespace weft::detail::gpu
