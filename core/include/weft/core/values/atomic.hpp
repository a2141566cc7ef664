// Atomics on 32- and 64-bit integers and floats. Those that change a value return the old one and order
// nothing else; `atomic_load` and `atomic_store` acquire and release. On a Vec or a Complex of such numbers
// each member is atomic by itself.
#pragma once

#include <weft/core/contract/backend.hpp>
#include <weft/core/values/pack/traits.hpp>

namespace weft {

namespace detail {

template <class T>
WEFT_INLINE constexpr void require_atomic() {
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) && !std::is_const_v<T>,
                "weft's atomics take a writable 32- or 64-bit integer, a float or a double, or but for "
                "atomic_compare_exchange a Vec or a Complex of them.");
}

// How many members a Vec or a Complex has, and 0 for all else.
template <class T>
inline constexpr int members_in = 0;
template <class T, int N>
inline constexpr int members_in<Vec<T, N>> = N;
template <class T>
inline constexpr int members_in<Complex<T>> = 2;

template <class T>
concept HasParts = requires(const T& z) { z.imag(); };

// What an operand gives to member k of a T. A number meets every member of a Vec, and a Complex's real part.
template <class T, class Value>
WEFT_INLINE auto member_of(const Value& value, [[maybe_unused]] int k) {
  if constexpr (HasParts<Value>) {
    return k == 0 ? value.real() : value.imag();
  } else if constexpr (requires { value.elements; }) {
    static_assert(sizeof value.elements / sizeof value.elements[0] == members_in<T>,
                  "An atomic on a Vec takes a number, or a Vec of the same length.");
    return value.elements[k];
  } else if constexpr (HasParts<T>) {
    using Part = decltype(value + 0);
    return k == 0 ? Part(value + 0) : Part(0);
  } else {
    return value;
  }
}

// The Vec or the Complex whose member k is make(k). The calls come in order.
template <class Result, class Make>
WEFT_INLINE Result from_members(const Make& make) {
  if constexpr (HasParts<Result>) {
    const auto real = make(0);
    return Result(real, make(1));
  } else {
    Result result;
    for (int k = 0; k < members_in<Result>; ++k) result[k] = make(k);
    return result;
  }
}

template <class T>
WEFT_INLINE auto* members_of(T& target) {
  using Member = typename T::value_type;
  return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const Member, Member>*>(&target);
}

// Returns act(number, operand) for a number, and the like of those of its members for anything else.
template <class T, class Value, class Act>
WEFT_INLINE std::remove_const_t<T> by_members(T& target, const Value& value, const Act& act) {
  using Plain = std::remove_const_t<T>;
  if constexpr (members_in<Plain> == 0) {
    return act(target, static_cast<Plain>(value));
  } else {
    return from_members<Plain>([&](int k) __attribute__((always_inline)) {
      return by_members(members_of(target)[k], member_of<Plain>(value, k), act);
    });
  }
}

template <AtomicOperation Operation>
struct AtomicUpdate {
  template <class T, class Value>
  WEFT_INLINE T operator()(T& target, Value value) const {
    require_atomic<T>();
    static_assert(std::is_integral_v<T> ||
                      (Operation != AtomicOperation::bit_and && Operation != AtomicOperation::bit_or &&
                       Operation != AtomicOperation::bit_xor),
                  "atomic_and, atomic_or and atomic_xor take integers.");
    return Backend::atomic_update<Operation>(target, value);
  }
};

struct GroupAtomicAdd {
  template <class T, class Value>
  WEFT_INLINE T operator()(T& target, Value value) const {
    require_atomic<T>();
    return Backend::group_atomic_add(target, value);
  }
};

struct AtomicLoad {
  template <class T>
  WEFT_INLINE T operator()(const T& source, T /*unused*/) const {
    require_atomic<T>();
    return Backend::atomic_load(source);
  }
};

struct AtomicStore {
  template <class T, class Value>
  WEFT_INLINE T operator()(T& target, Value value) const {
    require_atomic<T>();
    Backend::atomic_store(target, value);
    return value;
  }
};

template <AtomicOperation Operation, class T, class Value>
WEFT_INLINE T atomic_update(T& target, const Value& value) {
  static_assert(!HasParts<T> || Operation == AtomicOperation::add || Operation == AtomicOperation::exchange,
                "Complex numbers have no order, so atomic_min and atomic_max do not take them.");
  return by_members(target, value, AtomicUpdate<Operation>{});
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
  return detail::by_members(source, 0, detail::AtomicLoad{});
}

template <class T, class Value>
WEFT_INLINE void atomic_store(T& target, Value value) {
  detail::by_members(target, value, detail::AtomicStore{});
}

}  // namespace weft
