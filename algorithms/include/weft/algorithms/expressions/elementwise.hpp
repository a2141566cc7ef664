// Operators and math on arrays and expressions. Each gives an expression, whose elements have the type that
// the same code would have in a kernel. Unlike there, a signed and an unsigned integer compare by value,
// and no division traps.
#pragma once

#include <weft/algorithms/expressions/conversion.hpp>
#include <weft/core/values/complex.hpp>

namespace weft {

namespace detail::expressions {

template <class T>
WEFT_INLINE auto component(const T& value, [[maybe_unused]] int k) {
  if constexpr (is_vec<T>) {
    return value[k];
  } else {
    return value;
  }
}

template <class T>
inline constexpr bool is_integer_vec =
    is_vec<T> && std::is_integral_v<decltype(component(std::declval<T>(), 0))>;

struct Modulus {
  template <class A, class B>
  WEFT_INLINE static auto apply(const A& a, const B& b) {
    WEFT_DETAIL_RETURN_APPLIED(%)
  }
};

// As in NumPy, an integer division by zero gives 0, and the least integer divided by -1 gives itself.
template <class Op>
struct SafeDivision {
  template <class A, class B>
  WEFT_INLINE auto operator()(const A& a, const B& b) const {
    using T = decltype(Op::apply(a, b));
    if constexpr (std::is_integral_v<T> && Arithmetic<A, B>) {
      const auto x = static_cast<T>(a), y = static_cast<T>(b);
      if constexpr (std::is_signed_v<T>) {
        using Unsigned = std::make_unsigned_t<T>;
        if (y == -1) return Op::apply(static_cast<T>(Unsigned{0} - static_cast<Unsigned>(x)), T{1});
      }
      return y == 0 ? T{0} : Op::apply(x, y);
    } else if constexpr (is_integer_vec<T>) {
      constexpr int length = T::size();
      T result{};
      WEFT_UNROLL
      for (int k = 0; k < length; ++k)
        result[k] = static_cast<typename T::value_type>((*this)(component(a, k), component(b, k)));
      return result;
    } else {
      return Op::apply(a, b);
    }
  }
};

}  // namespace detail::expressions

// The operator objects, such as weft::max, reach this when they are given an array or an expression.
template <class Op, class A, class B>
auto weft_apply(Op /*op*/, const A& a, const B& b) {
  using namespace detail::expressions;
  return make_call(std::conditional_t<std::is_same_v<Op, Divides>, SafeDivision<Op>, Op>{}, a, b);
}

#define WEFT_LAZY_OPERATOR(Function, op)                     \
  template <class A, class B>                                \
    requires detail::expressions::AnyLazy<A, B>              \
  auto operator op(const A& a, const B& b) {                 \
    return detail::expressions::make_call(Function{}, a, b); \
  }

// For the operators that core has no object for.
#define WEFT_LAZY_BINARY(Name, op)                              \
  namespace detail::expressions {                               \
  struct Name {                                                 \
    template <class A, class B>                                 \
    WEFT_INLINE auto operator()(const A& a, const B& b) const { \
      WEFT_DETAIL_RETURN_APPLIED(op)                            \
    }                                                           \
  };                                                            \
  }                                                             \
  WEFT_LAZY_OPERATOR(detail::expressions::Name, op)

#define WEFT_LAZY_UNARY(Name, op)                                          \
  namespace detail::expressions {                                          \
  struct Name {                                                            \
    template <class A>                                                     \
    WEFT_INLINE auto operator()(const A& a) const {                        \
      return op a;                                                         \
    }                                                                      \
  };                                                                       \
  }                                                                        \
  template <detail::expressions::ArrayOrExpression A>                      \
  auto operator op(const A& a) {                                           \
    return detail::expressions::make_call(detail::expressions::Name{}, a); \
  }

#define WEFT_LAZY_MATH(Name, name)                                                \
  namespace detail::expressions {                                                 \
  struct Name {                                                                   \
    template <class... T>                                                         \
    WEFT_INLINE auto operator()(const T&... values) const {                       \
      return weft::name(values...);                                               \
    }                                                                             \
  };                                                                              \
  }                                                                               \
  template <class... Terms>                                                       \
    requires detail::expressions::AnyLazy<Terms...>                               \
  auto name(const Terms&... terms) {                                              \
    return detail::expressions::make_call(detail::expressions::Name{}, terms...); \
  }

WEFT_LAZY_OPERATOR(Plus, +)
WEFT_LAZY_OPERATOR(Minus, -)
WEFT_LAZY_OPERATOR(Multiplies, *)
WEFT_LAZY_OPERATOR(detail::expressions::SafeDivision<Divides>, /)
WEFT_LAZY_OPERATOR(detail::expressions::SafeDivision<detail::expressions::Modulus>, %)
WEFT_LAZY_OPERATOR(BitAnd, &)
WEFT_LAZY_OPERATOR(BitOr, |)
WEFT_LAZY_OPERATOR(BitXor, ^)
WEFT_LAZY_OPERATOR(Less, <)
WEFT_LAZY_OPERATOR(Greater, >)
WEFT_LAZY_OPERATOR(LogicalAnd, &&)
WEFT_LAZY_OPERATOR(LogicalOr, ||)
WEFT_LAZY_BINARY(Equal, ==)
WEFT_LAZY_BINARY(Unequal, !=)
WEFT_LAZY_BINARY(AtMost, <=)
WEFT_LAZY_BINARY(AtLeast, >=)
WEFT_LAZY_UNARY(Promote, +)
WEFT_LAZY_UNARY(Negate, -)
WEFT_LAZY_UNARY(Not, !)
WEFT_LAZY_UNARY(Complement, ~)

WEFT_LAZY_MATH(Sin, sin)
WEFT_LAZY_MATH(Cos, cos)
WEFT_LAZY_MATH(Tan, tan)
WEFT_LAZY_MATH(Asin, asin)
WEFT_LAZY_MATH(Acos, acos)
WEFT_LAZY_MATH(Atan, atan)
WEFT_LAZY_MATH(Sinh, sinh)
WEFT_LAZY_MATH(Cosh, cosh)
WEFT_LAZY_MATH(Tanh, tanh)
WEFT_LAZY_MATH(Asinh, asinh)
WEFT_LAZY_MATH(Acosh, acosh)
WEFT_LAZY_MATH(Atanh, atanh)
WEFT_LAZY_MATH(Exp, exp)
WEFT_LAZY_MATH(Exp2, exp2)
WEFT_LAZY_MATH(Expm1, expm1)
WEFT_LAZY_MATH(Log, log)
WEFT_LAZY_MATH(Log2, log2)
WEFT_LAZY_MATH(Log10, log10)
WEFT_LAZY_MATH(Log1p, log1p)
WEFT_LAZY_MATH(Sqrt, sqrt)
WEFT_LAZY_MATH(Cbrt, cbrt)
WEFT_LAZY_MATH(Erf, erf)
WEFT_LAZY_MATH(Erfc, erfc)
WEFT_LAZY_MATH(Tgamma, tgamma)
WEFT_LAZY_MATH(Lgamma, lgamma)
WEFT_LAZY_MATH(Abs, abs)
WEFT_LAZY_MATH(Fabs, fabs)
WEFT_LAZY_MATH(Floor, floor)
WEFT_LAZY_MATH(Ceil, ceil)
WEFT_LAZY_MATH(Trunc, trunc)
WEFT_LAZY_MATH(Round, round)
WEFT_LAZY_MATH(Rint, rint)
WEFT_LAZY_MATH(Isnan, isnan)
WEFT_LAZY_MATH(Isinf, isinf)
WEFT_LAZY_MATH(Isfinite, isfinite)
WEFT_LAZY_MATH(Signbit, signbit)
WEFT_LAZY_MATH(Real, real)
WEFT_LAZY_MATH(Imag, imag)
WEFT_LAZY_MATH(Conj, conj)
WEFT_LAZY_MATH(Arg, arg)
WEFT_LAZY_MATH(Pow, pow)
WEFT_LAZY_MATH(Atan2, atan2)
WEFT_LAZY_MATH(Hypot, hypot)
WEFT_LAZY_MATH(Fmod, fmod)
WEFT_LAZY_MATH(Remainder, remainder)
WEFT_LAZY_MATH(Fmin, fmin)
WEFT_LAZY_MATH(Fmax, fmax)
WEFT_LAZY_MATH(Fdim, fdim)
WEFT_LAZY_MATH(Copysign, copysign)
WEFT_LAZY_MATH(Fma, fma)
WEFT_LAZY_MATH(Lerp, lerp)
WEFT_LAZY_MATH(Clamp, clamp)

#undef WEFT_LAZY_OPERATOR
#undef WEFT_LAZY_BINARY
#undef WEFT_LAZY_UNARY
#undef WEFT_LAZY_MATH

}  // namespace weft
