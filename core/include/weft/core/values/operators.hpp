// The operator objects that reductions, scans and sorts take, and that kernels may call.
#pragma once

#include <cstdint>
#include <type_traits>

#include <weft/core/macros.hpp>
#include "math.hpp"
#include "results.hpp"
#include "vec.hpp"

namespace weft {
namespace detail {

// The customisation point. If either operand is an Array or has a member type `is_weft_expression`, `op(a,
// b)` returns `weft_apply(op, a, b)`, found by argument-dependent lookup. That call is host code.
// `Op::apply(x, y)` is the operation on elements.
template <class T>
concept AppliesOperators = requires { typename T::is_weft_expression; } || requires(const T& array) {
  typename T::layout;
  array.as_const();
};

template <class Op>
struct Operator {
  template <class>
  using Each = Op;

  WEFT_CALLS_ANY_CODE
  template <class A, class B, class Self = Op>
    requires(!AppliesOperators<A> && !AppliesOperators<B>)
  WEFT_INLINE constexpr auto operator()(const A& a, const B& b) const -> decltype(Self::apply(a, b)) {
    return Self::apply(a, b);
  }

  template <class... A, class... B>
  WEFT_INLINE constexpr auto operator()(const Results<A...>& a, const Results<B...>& b) const {
    return Together<Each<A>...>{}(a, b);
  }

  template <class A, class B>
    requires(AppliesOperators<A> || AppliesOperators<B>)
  auto operator()(const A& a, const B& b) const {
    return weft_apply(Op{}, a, b);
  }
};

// Whether the language would compare two integers after making a negative one huge.
template <class A, class B>
concept MixedSigns =
    std::is_integral_v<A> && std::is_integral_v<B> && std::is_unsigned_v<std::common_type_t<A, B>> &&
    (std::is_signed_v<A> || std::is_signed_v<B>);

template <class T>
inline constexpr bool is_truth = std::is_same_v<packs::Lane<T>, bool>;

// Depends on a type, so that no compiler warns of a division by it in a branch that is dropped.
template <class T>
inline constexpr int zero_beside = 0;

// -1, 0 or 1 for such integers, by their values.
template <class A, class B>
WEFT_INLINE constexpr int order_of(A a, B b) {
  using T = std::common_type_t<A, B>;
  const int order = (static_cast<T>(a) > static_cast<T>(b)) - (static_cast<T>(a) < static_cast<T>(b));
  if constexpr (std::is_signed_v<A>) {
    return a < 0 ? -1 : order;
  } else {
    return b < 0 ? 1 : order;
  }
}

/// The lesser or the greater of two values.
template <class Op, bool Greatest>
struct Extreme : Operator<Op> {
  template <class A, class B>
    requires Arithmetic<A, B>
  WEFT_INLINE static constexpr std::common_type_t<A, B> apply(A first, B second) {
    using T = std::common_type_t<A, B>;
    const T a = nearest<T>(first), b = nearest<T>(second);
    const T one = (Greatest ? a > b : a < b) ? a : b;
    if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
      // The two orders differ only for a NaN or for zeros of both signs. OR-ing their bits keeps the NaN and
      // the negative zero; for the maximum, the sign is then flipped back where they disagree.
      using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
      if (WEFT_IS_CONSTANT(b) && b == b) return against(a, b);
      if (WEFT_IS_CONSTANT(a) && a == a) return against(b, a);
      const T other = (Greatest ? b > a : b < a) ? b : a;
      const Bits p = __builtin_bit_cast(Bits, one), q = __builtin_bit_cast(Bits, other);
      constexpr Bits sign = Greatest ? ~(~Bits{0} >> 1) : 0;
      return __builtin_bit_cast(T, (p | q) ^ ((p ^ q) & sign));
    } else if constexpr (std::is_floating_point_v<T>) {
      return a != a ? a : one;
    } else {
      return one;
    }
  }

  // Against a known number one comparison is enough, but for the zero that must win a tie with the other
  // zero.
  template <class T>
  WEFT_INLINE static constexpr T against(T x, T known) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr Bits sign = ~(~Bits{0} >> 1);
    const T one = (Greatest ? known > x : known < x) ? known : x;
    if (__builtin_bit_cast(Bits, known) != (Greatest ? 0 : sign)) return one;
    const Bits bits = __builtin_bit_cast(Bits, one);
    return __builtin_bit_cast(T, Greatest ? bits & ~sign : bits | sign);
  }

  template <class T, int N>
    requires(!AnyPacked<T>)
  WEFT_INLINE static constexpr Vec<T, N> apply(const Vec<T, N>& a, const Vec<T, N>& b) {
    Vec<T, N> result{};
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) result[i] = apply(a[i], b[i]);
    return result;
  }

  template <class A, Mixable<A> B, int N>
    requires(!AnyPacked<A, B>)
  WEFT_INLINE static constexpr Vec<CommonElement<A, B>, N> apply(const Vec<A, N>& a, const Vec<B, N>& b) {
    Vec<CommonElement<A, B>, N> result{};
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) result[i] = apply(a[i], b[i]);
    return result;
  }

  template <class T, int N, Arithmetic S, class Result = typename WithScalar<T, S>::Result>
    requires(!AnyPacked<T>)
  WEFT_INLINE static constexpr Vec<Result, N> apply(const Vec<T, N>& a, S b) {
    using Scalar = std::conditional_t<OfIntegers<T>, S, typename WithScalar<T, S>::Scalar>;
    Vec<Result, N> result{};
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) result[i] = static_cast<Result>(apply(a[i], static_cast<Scalar>(b)));
    return result;
  }

  template <class T, int N, Arithmetic S>
    requires(!AnyPacked<T>)
  WEFT_INLINE static constexpr Vec<typename WithScalar<T, S>::Result, N> apply(S a, const Vec<T, N>& b) {
    return apply(b, a);
  }

  WEFT_CALLS_ANY_CODE
  template <class T>
  WEFT_INLINE static constexpr Indexed<T> apply(const Indexed<T>& a, const Indexed<T>& b) {
    const bool wins = beats(b.value, a.value), loses = beats(a.value, b.value);
    const bool second = wins | (!loses & (b.index < a.index));
    return {second ? b.value : a.value, second ? b.index : a.index};
  }

  WEFT_CALLS_ANY_CODE
  template <class T>
  WEFT_INLINE static constexpr bool beats(const T& a, const T& b) {
    const bool by_order = Greatest ? b < a : a < b;
    if constexpr (std::is_floating_point_v<T>) {
      return by_order | ((a != a) & (b == b));
    } else {
      return by_order;
    }
  }

  template <class A, class B>
    requires AnyPacked<A, B>
  WEFT_INLINE static auto apply(const A& a, const B& b) {
    return weft_extreme(std::bool_constant<Greatest>{}, a, b);
  }

  /// Any other type with `<`. A tie gives the first operand.
  WEFT_CALLS_ANY_CODE
  template <class T>
    requires(!Arithmetic<T> && !AnyPacked<T>) && requires(const T& a) { a < a; }
  WEFT_INLINE static constexpr T apply(const T& a, const T& b) {
    return (Greatest ? a < b : b < a) ? b : a;
  }
};

}  // namespace detail

// Mixed scalars are converted as the language would, but explicitly, which spares the caller a warning.
// Comparisons go by value. This is the body of a function of `const A& a` and `const B& b`.
#define WEFT_DETAIL_RETURN_APPLIED(op)                                                       \
  if constexpr (detail::MixedSigns<A, B> && std::is_same_v<decltype(a op b), bool>) {        \
    return detail::order_of(a, b) op detail::zero_beside<A>;                                 \
  } else if constexpr (detail::AnyPacked<A, B> &&                                            \
                       detail::MixedSigns<detail::packs::Lane<A>, detail::packs::Lane<B>> && \
                       detail::is_truth<decltype(a op b)>) {                                 \
    return decltype(a op b)(weft_order_of(a, b) op detail::zero_beside<A>);                  \
  } else if constexpr (detail::Arithmetic<A, B>) {                                           \
    using T = std::common_type_t<A, B>;                                                      \
    return static_cast<T>(a) op static_cast<T>(b);                                           \
  } else {                                                                                   \
    return a op b;                                                                           \
  }

#define WEFT_APPLY(op)                                                                  \
  WEFT_CALLS_ANY_CODE                                                                   \
  template <class A, class B>                                                           \
  WEFT_INLINE static constexpr auto apply(const A& a, const B& b) -> decltype(a op b) { \
    WEFT_DETAIL_RETURN_APPLIED(op)                                                      \
  }

// A type that has only `+=` is added by that, and likewise for the others.
#define WEFT_OPERATOR_TYPE(Name, op)                                                            \
  struct Name : detail::Operator<Name> {                                                        \
    WEFT_APPLY(op)                                                                              \
    WEFT_CALLS_ANY_CODE                                                                         \
    template <class T>                                                                          \
      requires(!requires(const T& a) { a op a; }) && requires(T& a, const T& b) { a op## = b; } \
    WEFT_INLINE static constexpr T apply(const T& a, const T& b) {                              \
      T result = a;                                                                             \
      result op## = b;                                                                          \
      return result;                                                                            \
    }                                                                                           \
  }
WEFT_OPERATOR_TYPE(Plus, +);
WEFT_OPERATOR_TYPE(Minus, -);
WEFT_OPERATOR_TYPE(Multiplies, *);
WEFT_OPERATOR_TYPE(Divides, /);
WEFT_OPERATOR_TYPE(BitAnd, &);
WEFT_OPERATOR_TYPE(BitOr, |);
WEFT_OPERATOR_TYPE(BitXor, ^);
#undef WEFT_OPERATOR_TYPE

struct Less : detail::Operator<Less> {
  WEFT_APPLY(<)
};
struct Greater : detail::Operator<Greater> {
  WEFT_APPLY(>)
};
#undef WEFT_APPLY

struct LogicalAnd : detail::Operator<LogicalAnd> {
  template <class A, class B>
  WEFT_INLINE static constexpr bool apply(const A& a, const B& b) {
    return static_cast<bool>(a) && static_cast<bool>(b);
  }
};

struct LogicalOr : detail::Operator<LogicalOr> {
  template <class A, class B>
  WEFT_INLINE static constexpr bool apply(const A& a, const B& b) {
    return static_cast<bool>(a) || static_cast<bool>(b);
  }
};

/// These return by value, in the operands' common type, and work on each element of a Vec. The result is
/// NaN if either operand is, and -0 counts as less than +0, so the operands' order does not matter.
struct Min : detail::Extreme<Min, false> {};
struct Max : detail::Extreme<Max, true> {};

WEFT_GLOBAL_CONSTANT Plus plus{};
WEFT_GLOBAL_CONSTANT Minus minus{};
WEFT_GLOBAL_CONSTANT Multiplies multiplies{};
WEFT_GLOBAL_CONSTANT Divides divides{};
WEFT_GLOBAL_CONSTANT Min min{};
WEFT_GLOBAL_CONSTANT Max max{};
WEFT_GLOBAL_CONSTANT LogicalAnd logical_and{};
WEFT_GLOBAL_CONSTANT LogicalOr logical_or{};
WEFT_GLOBAL_CONSTANT BitAnd bit_and{};
WEFT_GLOBAL_CONSTANT BitOr bit_or{};
WEFT_GLOBAL_CONSTANT BitXor bit_xor{};
WEFT_GLOBAL_CONSTANT Less less{};
WEFT_GLOBAL_CONSTANT Greater greater{};

}  // namespace weft
