// What the caller asked of a launch, and the one set of overloads that gathers it.
#pragma once

#include <weft/core/contract/backend.hpp>

namespace weft::detail {

// The place of a launch that names none.
struct Anywhere {
  constexpr operator Place() const { return {}; }
};
inline constexpr Anywhere anywhere{};

template <class T>
concept PlaceLike = std::is_same_v<T, Host> || std::is_same_v<T, Device> || std::is_same_v<T, Queue>;

// Whether a launch has to be compiled for devices, as well as or instead of the host.
template <class Where>
inline constexpr bool may_use_device = backend_has_devices && !std::is_same_v<Where, Host>;

// It refers to the caller's arguments, and lasts for one call.
template <class Where, class Items, class Hints = HintsOf<Items>>
struct Plan {
  using place_type = Where;
  using range_type = Items;
  using hints = Hints;

  const Where& where;
  Label label;  // with the caller's line
  const Items& range;

  // The same launch over other items.
  template <class Other>
  Plan<Where, Other, Hints> over(const Other& other) const {
    return {where, label, other};
  }
};

template <class Where, class Items>
Plan<Where, Items> plan_of(const Where& where, const Label& label, const Items& range) {
  return {where, label, range};
}

}  // namespace weft::detail

// Defines `Return name([where,] before... [label,] range, after...)`, which returns the last argument: an
// expression of its parameters and of `plan`. `where` is a Device, a Queue or `host()`. The three lists are
// in parentheses, `Templates` declares the range's type as `Items`, and each parameter in `Before` ends in a
// comma.
#define WEFT_DETAIL_LAUNCH(Templates, Return, name, Before, After, ...)                                     \
  template <WEFT_DETAIL_LIST Templates, ::weft::detail::PlaceLike Where>                                    \
  Return name(const Where& where, WEFT_DETAIL_LIST Before std::string_view label, WEFT_DETAIL_REST After) { \
    WEFT_DETAIL_WITH_PLAN(where, label, __VA_ARGS__);                                                       \
  }                                                                                                         \
  template <WEFT_DETAIL_LIST Templates, ::weft::detail::PlaceLike Where>                                    \
  Return name(const Where& where, WEFT_DETAIL_LIST Before WEFT_DETAIL_REST After) {                         \
    WEFT_DETAIL_WITH_PLAN(where, {}, __VA_ARGS__);                                                          \
  }                                                                                                         \
  template <WEFT_DETAIL_LIST Templates>                                                                     \
  Return name(WEFT_DETAIL_LIST Before std::string_view label, WEFT_DETAIL_REST After) {                     \
    WEFT_DETAIL_WITH_PLAN(::weft::detail::anywhere, label, __VA_ARGS__);                                    \
  }                                                                                                         \
  template <WEFT_DETAIL_LIST Templates>                                                                     \
  Return name(WEFT_DETAIL_LIST Before WEFT_DETAIL_REST After) {                                             \
    WEFT_DETAIL_WITH_PLAN(::weft::detail::anywhere, {}, __VA_ARGS__);                                       \
  }

#define WEFT_DETAIL_LIST(...) __VA_ARGS__
#define WEFT_DETAIL_REST(...) \
  const Items &range, __VA_ARGS__, ::weft::detail::SourceLine source = ::weft::detail::SourceLine()
#define WEFT_DETAIL_WITH_PLAN(where, label, ...)                            \
  const auto plan = ::weft::detail::plan_of(where, {label, source}, range); \
  return __VA_ARGS__
