// Several values as one, for a reduction or a scan with several results.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <weft/core/index.hpp>
#include <weft/core/macros.hpp>

namespace weft {

class Device;
struct Host;
class Queue;

namespace detail {

// Values of mixed types, trivially copyable if they are, as std::tuple is not.
template <int Number, class T>
struct Numbered {
  T value;
};
template <class Numbers, class... T>
struct MembersOf;
template <int... Numbers, class... T>
struct MembersOf<std::integer_sequence<int, Numbers...>, T...> : Numbered<Numbers, T>... {};
template <class... T>
using NumbersOf = std::make_integer_sequence<int, sizeof...(T)>;
template <class... T>
using Members = MembersOf<NumbersOf<T...>, T...>;

template <int Number, class T>
WEFT_INLINE constexpr const T& member(const Numbered<Number, T>& members) {
  return members.value;
}
template <int Number, class T>
WEFT_INLINE constexpr T& member(Numbered<Number, T>& members) {
  return members.value;
}

}  // namespace detail

/// Values of any types, for structured bindings or `get<k>()`. They convert one by one.
template <class... T>
struct Results {
  Results() = default;
  WEFT_INLINE constexpr Results(const T&... values) : members{{values}...} {}
  template <class... U>
    requires(sizeof...(U) == sizeof...(T)) && (std::is_constructible_v<T, const U&> && ...)
  WEFT_INLINE constexpr Results(const Results<U...>& other) : Results(other, detail::NumbersOf<T...>{}) {}

  template <std::size_t Number>
  WEFT_INLINE constexpr auto& get() & {
    return detail::member<static_cast<int>(Number)>(members);
  }
  template <std::size_t Number>
  WEFT_INLINE constexpr const auto& get() const& {
    return detail::member<static_cast<int>(Number)>(members);
  }
  template <std::size_t Number>
  WEFT_INLINE constexpr auto get() && {
    return detail::member<static_cast<int>(Number)>(members);
  }

  detail::Members<T...> members;

 private:
  template <class Other, int... Numbers>
  WEFT_INLINE constexpr Results(const Other& other, std::integer_sequence<int, Numbers...> /*all*/)
      : members{{static_cast<T>(detail::member<Numbers>(other.members))}...} {}
};

template <class... T>
WEFT_DETAIL_GUIDE Results(T...) -> Results<T...>;
template <class... T>
WEFT_DETAIL_GUIDE Results(Results<T...>) -> Results<T...>;

/// A value and where it was found. Under `weft::min` and `weft::max` a NaN wins, and a tie goes to the lower
/// index.
template <class T>
struct Indexed {
  T value;
  Index index;

  template <class U>
    requires(!std::is_same_v<U, T>) && std::is_convertible_v<T, U>
  WEFT_INLINE constexpr operator Indexed<U>() const {
    return {static_cast<U>(value), index};
  }
  friend WEFT_INLINE constexpr bool operator==(const Indexed& a, const Indexed& b) {
    return a.value == b.value && a.index == b.index;
  }
};

template <class T>
WEFT_DETAIL_GUIDE Indexed(T, Index) -> Indexed<T>;

namespace detail {

template <class T>
inline constexpr bool is_results = false;
template <class... T>
inline constexpr bool is_results<Results<T...>> = true;

// The first argument of the other `together`, which reduces arrays.
template <class T>
concept StartsReductions = std::is_same_v<T, Queue> || std::is_same_v<T, Device> || std::is_same_v<T, Host> ||
                           requires { typename T::is_weft_reduction; };

// An operator for each member of a Results.
template <class... Ops>
struct Together {
  Members<Ops...> ops;

  template <class... A, class... B>
  WEFT_INLINE constexpr auto operator()(const Results<A...>& a, const Results<B...>& b) const {
    constexpr bool matches = sizeof...(A) == sizeof...(Ops) && sizeof...(B) == sizeof...(Ops);
    static_assert(matches, "weft::together takes one operator for each member of the weft::Results.");
    if constexpr (matches) {
      return combine(a, b, NumbersOf<Ops...>{});
    } else {
      return a;
    }
  }

 private:
  WEFT_CALLS_ANY_CODE
  template <class A, class B, int... Numbers>
  WEFT_FLATTEN WEFT_INLINE constexpr auto combine(const A& a, const B& b,
                                                  std::integer_sequence<int, Numbers...> /*all*/) const {
    return Results<std::remove_cvref_t<decltype(member<Numbers>(ops)(member<Numbers>(a.members),
                                                                     member<Numbers>(b.members)))>...>(
        member<Numbers>(ops)(member<Numbers>(a.members), member<Numbers>(b.members))...);
  }
};

}  // namespace detail

/// The operator of a `Results`, which combines each member by its own: `together(plus, min)`.
WEFT_CALLS_ANY_CODE
template <class First, class... Rest>
  requires(!detail::StartsReductions<First>)
WEFT_INLINE constexpr detail::Together<First, Rest...> together(First first, Rest... rest) {
  return {{{first}, {rest}...}};
}

}  // namespace weft

template <class... T>
struct std::tuple_size<weft::Results<T...>> : std::integral_constant<std::size_t, sizeof...(T)> {};

template <std::size_t Number, class... T>
struct std::tuple_element<Number, weft::Results<T...>> {
  using type = decltype(std::declval<weft::Results<T...>>().template get<Number>());
};
