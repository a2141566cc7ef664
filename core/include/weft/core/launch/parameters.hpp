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
