// What a launch knows about a kernel. It is worked out once, from the user's callable. A wrapper names the
// traits that it inherits as its member `weft_traits`, and overrides those that it changes.
#pragma once

#include <weft/core/launch/parameters.hpp>

namespace weft::detail {

template <class Callable>
struct TraitsOf {
  static constexpr bool is_device_only = false;
  static constexpr bool is_borrowed = false;  // it refers to a callable that cannot be copied

  using Parameters = typename ParametersOf<std::remove_cv_t<Callable>>::type;
  template <int Position, class... Arguments>
  using IndexAt = typename IntegerParameter<Callable, Position, Arguments...>::type;
  template <class... Arguments>
  using Result = std::invoke_result_t<Callable&, Arguments...>;

  template <class... Arguments>
  static constexpr bool takes() {
    return std::is_invocable_v<Callable&, Arguments...>;
  }
  // Whether it may change its own captures, as a `mutable` one may.
  template <class... Arguments>
  static constexpr bool changes_itself() {
    return !std::is_invocable_v<const Callable&, Arguments...>;
  }
};

template <class Wrapper>
  requires requires { typename Wrapper::weft_traits; }
struct TraitsOf<Wrapper> : Wrapper::weft_traits {};

template <class Kernel>
inline constexpr bool is_device_only = TraitsOf<Kernel>::is_device_only;
template <class Kernel>
inline constexpr bool is_borrowed = TraitsOf<Kernel>::is_borrowed;
template <class Kernel, int Position, class... Arguments>
using IndexAt = typename TraitsOf<Kernel>::template IndexAt<Position, Arguments...>;
template <class Kernel, class... Arguments>
using ResultOf = typename TraitsOf<Kernel>::template Result<Arguments...>;

template <class Kernel, class... Arguments>
constexpr bool takes() {
  return TraitsOf<Kernel>::template takes<Arguments...>();
}
template <class Kernel, class... Arguments>
constexpr bool changes_itself() {
  return TraitsOf<Kernel>::template changes_itself<Arguments...>();
}

// The traits of a wrapper that takes an Index for each axis, and calls its kernel with arguments of its own.
template <class Kernel, class... Own>
struct Calling : TraitsOf<Kernel> {
  using Parameters = TypeList<>;
  template <int, class...>
  using IndexAt = Index;
  template <class...>
  static auto returned() {
    return std::type_identity<ResultOf<Kernel, Own...>>{};
  }
  template <class... Arguments>
  using Result = typename decltype(returned<Arguments...>())::type;

  template <class...>
  static constexpr bool takes() {
    return detail::takes<Kernel, Own...>();
  }
  template <class...>
  static constexpr bool changes_itself() {
    return detail::changes_itself<Kernel, Own...>();
  }
};

// A kernel that is called with nothing but indices.
template <class Kernel, int Rank, class = std::make_integer_sequence<int, Rank>>
struct OverAxes;
template <class Kernel, int Rank, int... Axes>
struct OverAxes<Kernel, Rank, std::integer_sequence<int, Axes...>> {
  template <int Axis>
  using Parameter = IndexAt<Kernel, Axis, decltype(Index{Axes})...>;
  using Traits = Calling<Kernel, Parameter<Axes>...>;
};

template <class Kernel, int Rank, int Axis>
struct IndexFor : std::type_identity<typename OverAxes<Kernel, Rank>::template Parameter<Axis>> {};
template <class Kernel, int Rank>
using CallingAt = typename OverAxes<Kernel, Rank>::Traits;

// Whether a copy takes no more than a few stores.
template <class Kernel>
concept CheapToCopy = std::is_nothrow_copy_constructible_v<Kernel> && sizeof(Kernel) <= 4096;

// Whether a kernel is dear to copy, and yet threads cannot share it.
template <class Kernel, class... Arguments>
concept KeepsScratch =
    !CheapToCopy<Kernel> && std::is_copy_constructible_v<Kernel> && changes_itself<Kernel, Arguments...>();

// How a host thread holds a kernel that takes these arguments. Its own copy shows the compiler that no store
// changes the kernel's pointers and strides.
template <class Kernel, class... Arguments>
using WorkerCopy =
    std::conditional_t<CheapToCopy<Kernel> || KeepsScratch<Kernel, Arguments...>, Kernel, Kernel&>;

}  // namespace weft::detail
