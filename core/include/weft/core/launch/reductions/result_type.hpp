// The type in which a reduction or a scan computes, and which it returns.
#pragma once

#include <limits>
#include <weft/core/launch/kernel_traits.hpp>
#include <weft/core/values/operators.hpp>
#include <weft/core/values/results.hpp>

namespace weft::detail {

// Whether an integer type misses some values of another type of number. A `bool` keeps a truth, not a value.
template <class Initial, class Value>
concept TooNarrowFor = std::is_integral_v<Initial> && !std::is_same_v<Initial, bool> &&
                       std::is_arithmetic_v<Value> && !requires(Value value) { Initial{value}; };

template <class Initial, class Value>
struct Widening : std::type_identity<Initial> {};

// The type of the initial value, unless that is an integer too narrow for what the kernel returns: then their
// common type. Values with members go member by member.
template <class Initial, class Value>
using Reduced = typename Widening<std::remove_cv_t<Initial>, std::remove_cvref_t<Value>>::type;

template <class Initial, class Value>
  requires TooNarrowFor<Initial, Value>
struct Widening<Initial, Value> : std::common_type<Initial, Value> {};
template <class Initial, class Value, int N>
struct Widening<Vec<Initial, N>, Vec<Value, N>> : std::type_identity<Vec<Reduced<Initial, Value>, N>> {};
template <class Initial, class Value>
struct Widening<Indexed<Initial>, Indexed<Value>> : std::type_identity<Indexed<Reduced<Initial, Value>>> {};
template <class... Initial, class... Value>
  requires(sizeof...(Initial) == sizeof...(Value))
struct Widening<Results<Initial...>, Results<Value...>>
    : std::type_identity<Results<Reduced<Initial, Value>...>> {};

// Only device code can see what a WEFT_DEVICE_KERNEL returns, and by then the result's type is settled.
template <class Kernel, class Result, class Value>
WEFT_INLINE constexpr void require_wide_enough() {
#ifdef WEFT_COMPILES_DEVICE_CODE
  static_assert(
      !is_device_only<Kernel> || std::is_same_v<Reduced<Result, Value>, Result>,
      "This WEFT_DEVICE_KERNEL returns values that the type of the initial value cannot hold. Give that the "
      "kernel's type, such as 0.0 or weft::Index{0}.");
#endif
}

// Whether an integer type holds a number's whole part.
template <class To, class From>
WEFT_INLINE constexpr bool is_in_range(From value) {
  constexpr To least = std::numeric_limits<To>::lowest(), most = std::numeric_limits<To>::max();
  if constexpr (std::is_floating_point_v<From>) {
    constexpr To half = most / 2 + 1;
    return value < 2 * static_cast<From>(half) && (value >= static_cast<From>(least) || value > -1);
  } else {
    return !Less::apply(value, least) && !Greater::apply(value, most);
  }
}

struct CastMember {
  WEFT_CALLS_ANY_CODE
  template <class To, class From>
  WEFT_INLINE static constexpr To as(const From& value) {
    return static_cast<To>(value);
  }
};

template <class To>
struct ByMembers {
  template <class Cast, class From>
  WEFT_INLINE static constexpr To of(const From& value) {
    return Cast::template as<To>(value);
  }
};

// Between a type and its Reduced, either way. `Cast` converts each number.
template <class To, class Cast = CastMember, class From>
WEFT_INLINE constexpr To converted(const From& value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else {
    return ByMembers<To>::template of<Cast>(value);
  }
}

template <class T, int N>
struct ByMembers<Vec<T, N>> {
  template <class Cast, class U>
  WEFT_INLINE static constexpr Vec<T, N> of(const Vec<U, N>& value) {
    Vec<T, N> result{};
    for (int k = 0; k < N; ++k) result[k] = detail::converted<T, Cast>(value[k]);
    return result;
  }
};

template <class T>
struct ByMembers<Indexed<T>> {
  template <class Cast, class U>
  WEFT_INLINE static constexpr Indexed<T> of(const Indexed<U>& found) {
    return {detail::converted<T, Cast>(found.value), found.index};
  }
};

template <class... T>
struct ByMembers<Results<T...>> {
  template <class Cast, int... Numbers, class... U>
  WEFT_INLINE static constexpr Results<T...> of(
      const MembersOf<std::integer_sequence<int, Numbers...>, U...>& all) {
    return {detail::converted<T, Cast>(detail::member<Numbers>(all))...};
  }
  template <class Cast, class... U>
  WEFT_INLINE static constexpr Results<T...> of(const Results<U...>& value) {
    return of<Cast>(value.members);
  }
};

// The initial value in the result's type, to be combined with at least one other. A maximum of unsigned
// values may start from -1, which must not become the greatest of them.
template <class Result, class Op, class Initial>
WEFT_INLINE constexpr Result starting_value(const Initial& initial) {
  if constexpr (std::is_same_v<Op, Max> && std::is_integral_v<Initial>) {
    return nearest<Result>(initial);
  } else {
    return detail::converted<Result>(initial);
  }
}

}  // namespace weft::detail
