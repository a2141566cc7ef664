// The integer types in which a kernel takes its indices.
#pragma once

#include <cstdint>
#include <type_traits>
#include <weft/core/index.hpp>

namespace weft::detail {

template <class... Types>
struct TypeList {};

// Declared only. Each names the parameters of one kind of callable.
template <class Result, class... Parameters>
TypeList<Parameters...> parameters_in(Result (*)(Parameters...));
template <class Result, class Class, class... Parameters>
TypeList<Parameters...> parameters_in(Result (Class::*)(Parameters...));
template <class Result, class Class, class... Parameters>
TypeList<Parameters...> parameters_in(Result (Class::*)(Parameters...) const);
template <class Result, class Class, class... Parameters>
TypeList<Parameters...> parameters_in(Result (Class::*)(Parameters...) &);
template <class Result, class Class, class... Parameters>
TypeList<Parameters...> parameters_in(Result (Class::*)(Parameters...) const&);

// Empty where they cannot be seen, as in a generic or overloaded kernel.
template <class Kernel>
struct ParametersOf {
  using type = TypeList<>;
};
template <class Kernel>
  requires requires { detail::parameters_in(&Kernel::operator()); }
struct ParametersOf<Kernel> {
  using type = decltype(detail::parameters_in(&Kernel::operator()));
};
template <class Result, class... Parameters>
struct ParametersOf<Result (*)(Parameters...)> {
  using type = TypeList<Parameters...>;
};
template <class Result, class... Parameters>
struct ParametersOf<Result (*)(Parameters...) noexcept> {
  using type = TypeList<Parameters...>;
};

template <class List, int Axis>
struct IntegerAt {
  using type = Index;
};
template <class First, class... Rest, int Axis>
struct IntegerAt<TypeList<First, Rest...>, Axis> : IntegerAt<TypeList<Rest...>, Axis - 1> {};
template <class First, class... Rest>
struct IntegerAt<TypeList<First, Rest...>, 0> {
  using Plain = std::remove_cvref_t<First>;
  using type = std::conditional_t<std::is_integral_v<Plain> && !std::is_same_v<Plain, bool>, Plain, Index>;
};

// The type that a launch's body is handed for one of its axes: that parameter's if it is an integer, else
// Index. A body that wraps a kernel specialises this.
// Whether a kernel may change its own captures, as a `mutable` one may. A wrapper says so by a member.
template <class Kernel, class... Arguments>
constexpr bool changes_itself() {
  if constexpr (requires { Kernel::template weft_changes_itself<Arguments...>(); }) {
    return Kernel::template weft_changes_itself<Arguments...>();
  } else {
    return !std::is_invocable_v<const Kernel&, Arguments...>;
  }
}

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

template <class Body, int Rank, int Axis>
struct IndexFor : IntegerAt<typename ParametersOf<Body>::type, Axis> {};
template <class Body, int Rank, int Axis>
struct IndexFor<const Body, Rank, Axis> : IndexFor<Body, Rank, Axis> {};

// The indices that an integer type holds. Negative ones wrap in an unsigned type.
struct IndexLimits {
  Index least, greatest;
};

template <class T>
constexpr IndexLimits limits_of() {
  if constexpr (sizeof(T) >= sizeof(Index)) {
    return {INT64_MIN, INT64_MAX};
  } else if constexpr (std::is_signed_v<T>) {
    return {-(Index{1} << (8 * sizeof(T) - 1)), (Index{1} << (8 * sizeof(T) - 1)) - 1};
  } else {
    return {INT64_MIN, (Index{1} << (8 * sizeof(T))) - 1};
  }
}

}  // namespace weft::detail
