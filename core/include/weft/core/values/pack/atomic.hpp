// Atomics with packs. They act once for each real lane, in the lanes' order, and yield the old values.
#pragma once

#include "../atomic.hpp"
#include "each_lane.hpp"
#include "masked.hpp"

namespace weft {
namespace detail::packs {

// Calls act(element, value...) for each real lane in which the condition holds; `element` gives the address.
// The other lanes yield 0.
template <class T, int N, class Act, class Condition, class Where, class... Columns>
WEFT_INLINE Pack<T, N> act_in_lanes(const Act& act, const Condition& condition, const Where& element,
                                    const Columns&... values) {
  constexpr int lanes = lanes_in<N>;
  if constexpr (lanes == 1) {
    return weft::any_of(condition) ? act(*element(LaneNumber<0>{}), values[0]...) : T{};
  } else {
    T* targets[static_cast<std::size_t>(lanes)];
    visit_lanes<lanes>([&](auto at) WEFT_DETAIL_PART { targets[decltype(at)::value] = element(at); });
    const auto chosen = column_of<N>(condition);
    const int real = lanes - count_idle_lanes();
    ByLane<T, N> old;
    T last{};
    for (int at = 0; at < lanes; ++at) {
      if (at < real) last = chosen[at] ? act(*targets[at], values[at]...) : T{};
      old.set(at, last);
    }
    return old.packed();
  }
}

// The same with the values as they were given, and member by member for a Vec or a Complex.
template <class T, int N, class Act, class Condition, class Where, class... Values>
WEFT_INLINE Packed<T, N> act_on_members(const Act& act, const Condition& condition, const Where& element,
                                        const Values&... values) {
  if constexpr (members_in<T> == 0) {
    return act_in_lanes<T, N>(act, condition, element, column_of<N>(values)...);
  } else {
    static_assert(sizeof...(Values) < 2, "atomic_compare_exchange takes one number, and no Vec or Complex.");
    return from_members<Packed<T, N>>([&](int k) WEFT_DETAIL_PART {
      const auto member = [&](auto at) WEFT_DETAIL_PART { return members_of(*element(at)) + k; };
      return act_on_members<typename T::value_type, N>(act, condition, member, member_of<T>(values, k)...);
    });
  }
}

template <class T>
concept AtomicTarget = Arithmetic<T> || (members_in<T> != 0 && !AnyPacked<T>);

template <class Act, class T, int N, class Place, class... Values>
WEFT_INLINE Packed<T, N> act_on(const Act& act, const Elements<T, N, Place>& target,
                                const Values&... values) {
  const auto element = [&](auto at) WEFT_DETAIL_PART { return target.weft_element(at); };
  return act_on_members<T, N>(act, true, element, values...);
}

template <class Act, AtomicTarget T, class... Values>
WEFT_INLINE auto act_on(const Act& act, T& target, const Values&... values) {
  constexpr int width = width_among<Values...>;
  const auto element = [&](auto /*at*/) WEFT_DETAIL_PART { return &target; };
  return act_on_members<T, width>(act, true, element, values...);
}

// The arguments are the indices, and then the values.
template <bool ShowsRepetition, class Act, class Condition, class A, int... Values, class... Arguments>
WEFT_INLINE auto act_where(const Act& act, const Condition& condition, const A& array,
                           std::integer_sequence<int, Values...> /*values*/, const Arguments&... arguments) {
  using T = typename A::element_type;
  static_assert(sizeof...(Arguments) == A::rank + sizeof...(Values),
                "A masked atomic takes a mask, an array, one index per axis, and then its values.");
  constexpr int width = width_or_one<Condition, Arguments...>;
  const auto element = [&](auto at) WEFT_DETAIL_PART {
    return reinterpret_cast<T*>(place_of_leading<width>(array, arguments...).address(at));
  };
  if constexpr (AnyPacked<Condition, Arguments...>) {
    return act_on_members<std::remove_const_t<T>, width>(act, condition, element,
                                                         argument<A::rank + Values>(arguments...)...);
  } else {
    using Plain = std::remove_const_t<T>;
    if constexpr (ShowsRepetition) require_one_item();
    return condition ? Plain(act(*element(LaneNumber<0>{}), argument<A::rank + Values>(arguments...)...))
                     : Plain{};
  }
}

}  // namespace detail::packs

// Three forms: on `a(…)` with a pack among its indices; on one element, with a pack of values; and masked.
#define WEFT_DETAIL_ACT(...) [](auto& element, auto... value) WEFT_DETAIL_PART { __VA_ARGS__; }
#define WEFT_DETAIL_PACK_ATOMIC(name, value_count, shows_repetition, ...)                                    \
  template <class T, int N, class Place, class... Values>                                                    \
    requires(sizeof...(Values) == (value_count))                                                             \
  WEFT_INLINE auto name(detail::packs::Elements<T, N, Place>&& target, Values... values) {                   \
    return detail::packs::act_on(WEFT_DETAIL_ACT(__VA_ARGS__), target, values...);                           \
  }                                                                                                          \
  template <detail::packs::Truth Condition, detail::packs::Indexable A, class First, class... Rest>          \
  WEFT_INLINE auto name(Condition mask, const A& a, First first, Rest... rest) {                             \
    return detail::packs::act_where<shows_repetition>(WEFT_DETAIL_ACT(__VA_ARGS__), mask, a,                 \
                                                      std::make_integer_sequence<int, value_count>{}, first, \
                                                      rest...);                                              \
  }
#define WEFT_DETAIL_PACK_UPDATE(name, shows_repetition, ...)                    \
  WEFT_DETAIL_PACK_ATOMIC(name, 1, shows_repetition, __VA_ARGS__)               \
  template <class T, class Value>                                               \
    requires detail::packs::AtomicTarget<T> && detail::AnyPacked<Value>         \
  WEFT_INLINE auto name(T& target, Value values) {                              \
    return detail::packs::act_on(WEFT_DETAIL_ACT(__VA_ARGS__), target, values); \
  }

WEFT_DETAIL_PACK_UPDATE(atomic_add, true,
                        return detail::atomic_update<detail::AtomicOperation::add>(element, value...))
WEFT_DETAIL_PACK_UPDATE(atomic_min, false, return weft::atomic_min(element, value...))
WEFT_DETAIL_PACK_UPDATE(atomic_max, false, return weft::atomic_max(element, value...))
WEFT_DETAIL_PACK_UPDATE(atomic_and, false, return weft::atomic_and(element, value...))
WEFT_DETAIL_PACK_UPDATE(atomic_or, false, return weft::atomic_or(element, value...))
WEFT_DETAIL_PACK_UPDATE(atomic_xor, true,
                        return detail::atomic_update<detail::AtomicOperation::bit_xor>(element, value...))
WEFT_DETAIL_PACK_UPDATE(atomic_exchange, true,
                        return detail::atomic_update<detail::AtomicOperation::exchange>(element, value...))
WEFT_DETAIL_PACK_UPDATE(atomic_store, false, weft::atomic_store(element, value...);
                        return static_cast<std::remove_cvref_t<decltype(element)>>((value + ...)))
WEFT_DETAIL_PACK_ATOMIC(atomic_load, 0, false, return weft::atomic_load(element, value...))
WEFT_DETAIL_PACK_ATOMIC(atomic_compare_exchange, 2, true, return detail::compare_exchange(element, value...))

template <class T, class Expected, class Desired>
  requires detail::Arithmetic<T> && detail::packs::Combinable<Expected, Desired>
WEFT_INLINE auto atomic_compare_exchange(T& target, Expected expected, Desired desired) {
  return detail::packs::act_on(WEFT_DETAIL_ACT(return detail::compare_exchange(element, value...)), target,
                               expected, desired);
}

#undef WEFT_DETAIL_PACK_UPDATE
#undef WEFT_DETAIL_PACK_ATOMIC
#undef WEFT_DETAIL_ACT

}  // namespace weft
