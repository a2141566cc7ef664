// Atomics on 32- and 64-bit integers and floats. Those that change a value return the old one and order
// nothing else; `atomic_load` and `atomic_store` acquire and release.
#pragma once

#include <weft/core/contract/backend.hpp>

namespace weft {

namespace detail {

template <class T>
WEFT_INLINE constexpr void require_atomic() {
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) && !std::is_const_v<T>,
                "weft's atomics take a writable 32- or 64-bit integer, a float or a double.");
}

template <AtomicOperation Operation, class T, class Value>
WEFT_INLINE T atomic_update(T& target, Value value) {
  require_atomic<T>();
  static_assert(std::is_integral_v<T> ||
                    (Operation != AtomicOperation::bit_and && Operation != AtomicOperation::bit_or &&
                     Operation != AtomicOperation::bit_xor),
                "atomic_and, atomic_or and atomic_xor take integers.");
  return Backend::atomic_update<Operation>(target, static_cast<T>(value));
}

// An `atomic_load` that need order nothing else, which spares a GPU a fence.
template <class T, class B = Backend>
WEFT_INLINE T atomic_peek(const T& source) {
  if constexpr (HasPeek<B>) {
    return B::atomic_peek(source);
  } else {
    return B::atomic_load(source);
  }
}

}  // namespace detail

/// Integers wrap around.
template <class T, class Value>
WEFT_INLINE T atomic_add(T& target, Value value) {
  return detail::atomic_update<detail::AtomicOperation::add>(target, value);
}

/// Like `weft::min`, leaves NaN if either value is NaN.
template <class T, class Value>
WEFT_INLINE T atomic_min(T& target, Value value) {
  return detail::atomic_update<detail::AtomicOperation::min>(target, value);
}

/// Like `weft::max`, leaves NaN if either value is NaN.
template <class T, class Value>
WEFT_INLINE T atomic_max(T& target, Value value) {
  return detail::atomic_update<detail::AtomicOperation::max>(target, value);
}

template <class T, class Value>
WEFT_INLINE T atomic_and(T& target, Value value) {
  return detail::atomic_update<detail::AtomicOperation::bit_and>(target, value);
}

template <class T, class Value>
WEFT_INLINE T atomic_or(T& target, Value value) {
  return detail::atomic_update<detail::AtomicOperation::bit_or>(target, value);
}

template <class T, class Value>
WEFT_INLINE T atomic_xor(T& target, Value value) {
  return detail::atomic_update<detail::AtomicOperation::bit_xor>(target, value);
}

template <class T, class Value>
WEFT_INLINE T atomic_exchange(T& target, Value value) {
  return detail::atomic_update<detail::AtomicOperation::exchange>(target, value);
}

/// Stores `desired` if the target has the same bits as `expected`.
template <class T, class Expected, class Desired>
WEFT_INLINE T atomic_compare_exchange(T& target, Expected expected, Desired desired) {
  detail::require_atomic<T>();
  return detail::Backend::atomic_compare_exchange(target, static_cast<T>(expected), static_cast<T>(desired));
}

/// Later reads see all that came before the `atomic_store` whose value this returns.
template <class T>
WEFT_INLINE T atomic_load(const T& source) {
  detail::require_atomic<T>();
  return detail::Backend::atomic_load(source);
}

template <class T, class Value>
WEFT_INLINE void atomic_store(T& target, Value value) {
  detail::require_atomic<T>();
  detail::Backend::atomic_store(target, static_cast<T>(value));
}

}  // namespace weft
