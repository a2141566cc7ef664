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

template <AtomicOperation Operation, class T>
WEFT_INLINE T atomic_extreme(T& target, T value) {
  if constexpr (std::is_unsigned_v<T> ||
                (std::is_integral_v<T> && (sizeof(T) == 4 || vendor::has_signed_64_bit_extremes))) {
    using Word = std::conditional_t<std::is_unsigned_v<T>, UnsignedWord<T>, SignedWord<T>>;
    Word* const word = reinterpret_cast<Word*>(&target);
    return static_cast<T>(Operation == AtomicOperation::min ? atomicMin(word, static_cast<Word>(value))
                                                            : atomicMax(word, static_cast<Word>(value)));
  } else {
    T old = vendor::load_relaxed(target);
    while (displaces<Operation>(value, old)) {
      const T found = gpu::atomic_compare_exchange(target, old, value);
      if (same_bits<UnsignedWord<T>>(found) == same_bits<UnsignedWord<T>>(old)) break;
      old = found;
    }
    return old;
  }
}

template <AtomicOperation Operation, class T>
WEFT_INLINE T atomic_update(T& target, T value) {
  if constexpr (Operation == AtomicOperation::min || Operation == AtomicOperation::max) {
    return atomic_extreme<Operation>(target, value);
  } else if constexpr (Operation == AtomicOperation::add) {
    return static_cast<T>(atomicAdd(reinterpret_cast<Summand<T>*>(&target), static_cast<Summand<T>>(value)));
  } else {
    auto* const word = reinterpret_cast<UnsignedWord<T>*>(&target);
    const auto bits = same_bits<UnsignedWord<T>>(value);
    return same_bits<T>(Operation == AtomicOperation::bit_and   ? atomicAnd(word, bits)
                        : Operation == AtomicOperation::bit_or  ? atomicOr(word, bits)
                        : Operation == AtomicOperation::bit_xor ? atomicXor(word, bits)
                                                                : atomicExch(word, bits));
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
