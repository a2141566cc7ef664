// Atomics on 32- and 64-bit integers and floats. Those that change a value return the old one and order
// nothing else; `atomic_load` and `atomic_store` acquire and release. On a Vec or a Complex of such numbers
// each member is atomic by itself.
#pragma once

#include <limits>
#include <weft/core/contract/backend.hpp>
#include <weft/core/values/operators.hpp>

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
    return act(target, value);
  } else {
    return from_members<Plain>([&](int k) __attribute__((always_inline)) {
      return by_members(members_of(target)[k], member_of<Plain>(value, k), act);
    });
  }
}

// The integer nearest to a number's whole part. A NaN gives `otherwise`.
template <class T, class Value>
WEFT_INLINE T saturated(Value value, T otherwise) {
  constexpr T least = std::numeric_limits<T>::min(), most = std::numeric_limits<T>::max();
  if (Greater::apply(value, least)) return Less::apply(value, most) ? static_cast<T>(value) : most;
  return Less::apply(value, most) ? least : otherwise;
}

// What `target += value` does to an integer, where cutting the value's fraction first could differ by one.
template <class T, class Value>
WEFT_INLINE T add_fraction(T& target, Value value) {
  for (T old = Backend::atomic_load(target);;) {
    const T found = Backend::atomic_compare_exchange(target, old, static_cast<T>(Plus::apply(old, value)));
    if (found == old) return old;
    old = found;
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
    constexpr bool converts = std::is_integral_v<T> && Arithmetic<Value> && !std::is_same_v<T, Value>;
    if constexpr (converts && Operation == AtomicOperation::min) {
      return Backend::atomic_update<Operation>(target, saturated(value, std::numeric_limits<T>::max()));
    } else if constexpr (converts && Operation == AtomicOperation::max) {
      return Backend::atomic_update<Operation>(target, saturated(value, std::numeric_limits<T>::min()));
    } else {
      if constexpr (converts && Operation == AtomicOperation::add && std::is_floating_point_v<Value>) {
        if (static_cast<Value>(saturated(value, T{0})) != value) return add_fraction(target, value);
      }
      return Backend::atomic_update<Operation>(target, static_cast<T>(value));
    }
  }
};

struct GroupAtomicAdd {
  template <class T, class Value>
  WEFT_INLINE T operator()(T& target, Value value) const {
    require_atomic<T>();
    return Backend::group_atomic_add(target, static_cast<T>(value));
  }
};

struct AtomicLoad {
  template <class T>
  WEFT_INLINE T operator()(const T& source, int /*unused*/) const {
    require_atomic<T>();
    return Backend::atomic_load(source);
  }
};

struct AtomicStore {
  template <class T, class Value>
  WEFT_INLINE T operator()(T& target, Value value) const {
    require_atomic<T>();
    Backend::atomic_store(target, static_cast<T>(value));
    return static_cast<T>(value);
  }
};

template <AtomicOperation Operation, class T, class Value>
WEFT_INLINE T atomic_update(T& target, const Value& value) {
  static_assert(!HasParts<T> || Operation == AtomicOperation::add || Operation == AtomicOperation::exchange,
                "Complex numbers have no order, so atomic_min and atomic_max do not take them.");
  return by_members(target, value, AtomicUpdate<Operation>{});
}

template <class T, class Expected, class Desired>
WEFT_INLINE T compare_exchange(T& target, Expected expected, Desired desired) {
  require_atomic<T>();
  return Backend::atomic_compare_exchange(target, static_cast<T>(expected), static_cast<T>(desired));
}

// Before an atomic of one value whose repetition shows. In a pack it would act for one lane alone.
WEFT_INLINE void require_one_item() {
  if constexpr (HasPacks<HostBackend>) WEFT_ON_DEVICE_ELSE(void(), check_outside_packs());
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
  detail::require_one_item();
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
  detail::require_one_item();
  return detail::atomic_update<detail::AtomicOperation::bit_xor>(target, value);
}

template <class T, class Value>
WEFT_INLINE T atomic_exchange(T& target, Value value) {
  detail::require_one_item();
  return detail::atomic_update<detail::AtomicOperation::exchange>(target, value);
}

/// Stores `desired` if the target has the same bits as `expected`.
template <class T, class Expected, class Desired>
WEFT_INLINE T atomic_compare_exchange(T& target, Expected expected, Desired desired) {
  detail::require_one_item();
  return detail::compare_exchange(target, expected, desired);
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

#define WEFT_DETAIL_REFUSE_ADDRESS(name, rest)                                                             \
  template <class T, class... Values>                                                                      \
  WEFT_INLINE T name(T* target, Values... /*values*/) {                                                    \
    static_assert(sizeof(T) == 0,                                                                          \
                  "weft's atomics take the element itself, and not its address: write " #name "(a(i)" rest \
                  ").");                                                                                   \
    return *target;                                                                                        \
  }
WEFT_DETAIL_REFUSE_ADDRESS(atomic_add, ", v")
WEFT_DETAIL_REFUSE_ADDRESS(atomic_min, ", v")
WEFT_DETAIL_REFUSE_ADDRESS(atomic_max, ", v")
WEFT_DETAIL_REFUSE_ADDRESS(atomic_and, ", v")
WEFT_DETAIL_REFUSE_ADDRESS(atomic_or, ", v")
WEFT_DETAIL_REFUSE_ADDRESS(atomic_xor, ", v")
WEFT_DETAIL_REFUSE_ADDRESS(atomic_exchange, ", v")
WEFT_DETAIL_REFUSE_ADDRESS(atomic_compare_exchange, ", expected, desired")
WEFT_DETAIL_REFUSE_ADDRESS(atomic_load, "")
WEFT_DETAIL_REFUSE_ADDRESS(atomic_store, ", v")
#undef WEFT_DETAIL_REFUSE_ADDRESS

}  // namespace weft
