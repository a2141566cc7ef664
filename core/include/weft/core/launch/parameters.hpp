// The integer types in which a kernel takes its indices.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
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

// Converts to T, and to nothing else.
template <class T>
struct Exactly {
  template <class U>
    requires std::is_same_v<U, T>
  operator U() const;
};

// Finds one parameter of a generic or overloaded kernel, given the arguments before and after it. Nothing is
// deduced from braces, so an `auto` parameter refuses them, and the body is compiled for no new type.
template <class Kernel, int Position, class Before, class... Rest>
struct ProbedInteger;
template <class Kernel, int Position, class... Before, class Next, class... Rest>
  requires(Position > 0)
struct ProbedInteger<Kernel, Position, TypeList<Before...>, Next, Rest...>
    : ProbedInteger<Kernel, Position - 1, TypeList<Before..., Next>, Rest...> {};
template <class Kernel, class... Before, class Probed, class... After>
struct ProbedInteger<Kernel, 0, TypeList<Before...>, Probed, After...> {
  template <class T = void, class... Others>
  static auto first_taken() {
    if constexpr (std::is_void_v<T>) {
      return std::type_identity<Index>{};
    } else if constexpr (requires(Kernel& kernel) {
                           kernel(std::declval<Before>()..., {Exactly<T>{}}, std::declval<After>()...);
                         }) {
      return std::type_identity<T>{};
    } else {
      return first_taken<Others...>();
    }
  }
  using type = typename decltype(first_taken<Index, int, unsigned, short, unsigned short, signed char,
                                             unsigned char, char>())::type;
};

// The type in which a callable takes the index among its arguments at a position: that parameter's if it is
// an integer, else Index.
template <class Kernel, int Position, class... Arguments>
struct IntegerParameter
    : std::conditional_t<std::is_same_v<typename ParametersOf<std::remove_cv_t<Kernel>>::type, TypeList<>>,
                         ProbedInteger<Kernel, Position, TypeList<>, Arguments...>,
                         IntegerAt<typename ParametersOf<std::remove_cv_t<Kernel>>::type, Position>> {};

// The indices that an integer type holds. Negative ones wrap in an unsigned type of 64 bits, and come back
// when they index an array.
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
    return {0, (Index{1} << (8 * sizeof(T))) - 1};
  }
}

}  // namespace weft::detail
