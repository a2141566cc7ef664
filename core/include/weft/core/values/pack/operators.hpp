// The operators of packs. Operands are promoted and converted as the language does with numbers, so each lane
// gets what the plain kernel computes.
//
// Here and in the other files of packs, what may be a number is taken by value: under nvcc a kernel cannot
// refer to a constant at namespace scope.
#pragma once

#include <limits>

#include "types.hpp"

// Clang fuses a product with a sum only within one expression, and here each has a function of its own.
#if defined(__clang__)
#define WEFT_DETAIL_MAY_FUSE _Pragma("clang fp contract(fast)")
#else
#define WEFT_DETAIL_MAY_FUSE
#endif

namespace weft::detail::packs {

template <class A, class B>
using Common = decltype(Lane<A>{} + Lane<B>{});

template <class T, int N, class F, class... Values>
WEFT_INLINE Pack<T, N> compute(const F& f, const Values&... values) {
  return Pack<T, N>(each_register<LanesOf<T, N>>(f, lanes_as<T, N>(values)...));
}

// The element type whose masks suit an operand best.
template <class A, class B = A>
constexpr auto mask_element() {
  if constexpr (!PackLike<A>) {
    return mask_element<B>();
  } else if constexpr (std::is_same_v<Lane<A>, bool>) {
    return typename A::weft_compared_type{};
  } else {
    return Lane<A>{};
  }
}

template <class F, class A, class B>
WEFT_INLINE auto combine_masks(const F& f, const A& a, const B& b) {
  using T = decltype(mask_element<A, B>());
  constexpr int width = width_among<A, B>;
  return Mask<T, width>(each_register<BitsOf<T, width>>(f, bits_as<T, width>(a), bits_as<T, width>(b)));
}

template <class A, class B>
inline constexpr bool are_truths = std::is_same_v<Lane<A>, bool> && std::is_same_v<Lane<B>, bool>;

#define WEFT_DETAIL_ON_REGISTERS(op)                  \
  [](const auto& x, const auto& y) WEFT_DETAIL_PART { \
    WEFT_DETAIL_MAY_FUSE                              \
    return x op y;                                    \
  }
#define WEFT_DETAIL_BINARY(op) \
  template <class A, class B>  \
    requires Combinable<A, B>  \
  WEFT_INLINE auto operator op(A a, B b)

WEFT_DETAIL_BINARY(+) {
  if constexpr (is_pack_index<A> && Integer<B>) {
    return A(a) += b;
  } else if constexpr (Integer<A> && is_pack_index<B>) {
    return B(b) += a;
  } else {
    return compute<Common<A, B>, width_among<A, B>>(WEFT_DETAIL_ON_REGISTERS(+), a, b);
  }
}

WEFT_DETAIL_BINARY(-) {
  if constexpr (is_pack_index<A> && Integer<B>) {
    return A(a) -= b;
  } else {
    return compute<Common<A, B>, width_among<A, B>>(WEFT_DETAIL_ON_REGISTERS(-), a, b);
  }
}

WEFT_DETAIL_BINARY(*) { return compute<Common<A, B>, width_among<A, B>>(WEFT_DETAIL_ON_REGISTERS(*), a, b); }
WEFT_DETAIL_BINARY(<<) {
  return compute<Common<A, A>, width_among<A, B>>(WEFT_DETAIL_ON_REGISTERS(<<), a, b);
}
WEFT_DETAIL_BINARY(>>) {
  return compute<Common<A, A>, width_among<A, B>>(WEFT_DETAIL_ON_REGISTERS(>>), a, b);
}
WEFT_DETAIL_BINARY(&&) { return combine_masks(WEFT_DETAIL_ON_REGISTERS(&), a, b); }
WEFT_DETAIL_BINARY(||) { return combine_masks(WEFT_DETAIL_ON_REGISTERS(|), a, b); }

#define WEFT_DETAIL_BITWISE(op)                                                            \
  WEFT_DETAIL_BINARY(op) {                                                                 \
    if constexpr (are_truths<A, B>) {                                                      \
      return combine_masks(WEFT_DETAIL_ON_REGISTERS(op), a, b);                            \
    } else {                                                                               \
      return compute<Common<A, B>, width_among<A, B>>(WEFT_DETAIL_ON_REGISTERS(op), a, b); \
    }                                                                                      \
  }
WEFT_DETAIL_BITWISE(&)
WEFT_DETAIL_BITWISE(|)
WEFT_DETAIL_BITWISE(^)

// Promoting two narrow integers of one type would not change how they compare.
template <class A, class B>
using Compared =
    std::conditional_t<std::is_same_v<Lane<A>, Lane<B>> && !are_truths<A, B>, Lane<A>, Common<A, B>>;

#define WEFT_DETAIL_COMPARISON(op)                                                            \
  WEFT_DETAIL_BINARY(op) {                                                                    \
    using T = Compared<A, B>;                                                                 \
    constexpr int width = width_among<A, B>;                                                  \
    return Mask<T, width>(                                                                    \
        compare(WEFT_DETAIL_ON_REGISTERS(op), lanes_as<T, width>(a), lanes_as<T, width>(b))); \
  }
WEFT_DETAIL_COMPARISON(==)
WEFT_DETAIL_COMPARISON(!=)
WEFT_DETAIL_COMPARISON(<)
WEFT_DETAIL_COMPARISON(<=)
WEFT_DETAIL_COMPARISON(>)
WEFT_DETAIL_COMPARISON(>=)

template <PackLike A>
WEFT_INLINE auto operator+(const A& a) {
  return Pack<Common<A, A>, width_of<A>>(a);
}
template <PackLike A>
WEFT_INLINE auto operator-(const A& a) {
  return compute<Common<A, A>, width_of<A>>([](const auto& x) WEFT_DETAIL_PART { return -x; }, a);
}
template <PackLike A>
WEFT_INLINE auto operator~(const A& a) {
  return compute<Common<A, A>, width_of<A>>([](const auto& x) WEFT_DETAIL_PART { return ~x; }, a);
}
template <PackLike A>
WEFT_INLINE auto operator!(const A& a) {
  return combine_masks(WEFT_DETAIL_ON_REGISTERS(^), a, true);
}

// `select` evaluates both sides, so no lane may trap: a divisor that would is taken as 1.
template <class T, int N>
WEFT_INLINE Pack<T, N> safe_divisor(const Pack<T, N>& a, const Pack<T, N>& b) {
  Mask<T, N> traps = b == T{0};
  if constexpr (std::is_signed_v<T>) {
    constexpr T least = std::numeric_limits<T>::min();
    traps = traps || (b == T{-1} && a == least);
  }
  return Pack<T, N>(blend(traps.weft_lanes, lanes_as<T, N>(1), b.weft_lanes));
}

template <bool Remainder, class A, class B>
WEFT_INLINE auto divide_integers(const A& a, const B& b) {
  using T = Common<A, B>;
  constexpr int width = width_among<A, B>;
  const auto divide = [](const auto& x, const auto& y) WEFT_DETAIL_PART { return Remainder ? x % y : x / y; };
  if constexpr (!PackLike<B>) {
    if (WEFT_IS_CONSTANT(b) && static_cast<T>(b) > 0) return compute<T, width>(divide, a, b);
  }
  const Pack<T, width> dividend = a, divisor = safe_divisor<T, width>(dividend, b);
  if constexpr (sizeof(T) == 4 && lanes_in<width> > 1) {
    // Vectors cannot divide integers, but the quotient of these as doubles never rounds up to a whole number.
    const Pack<T, width> quotient = compute<double, width>(WEFT_DETAIL_ON_REGISTERS(/), dividend, divisor);
    return Remainder ? dividend - quotient * divisor : quotient;
  } else {
    return compute<T, width>(divide, dividend, divisor);
  }
}

WEFT_DETAIL_BINARY(/) {
  if constexpr (std::is_integral_v<Common<A, B>>) {
    return divide_integers<false>(a, b);
  } else {
    return compute<Common<A, B>, width_among<A, B>>(WEFT_DETAIL_ON_REGISTERS(/), a, b);
  }
}

WEFT_DETAIL_BINARY(%) {
  static_assert(std::is_integral_v<Common<A, B>>, "% takes integers. For other packs, call weft::fmod.");
  if constexpr (std::is_integral_v<Common<A, B>>) return divide_integers<true>(a, b);
}

#define WEFT_DETAIL_ASSIGNMENT(op)                             \
  template <class T, int N, class B>                           \
    requires Combinable<Pack<T, N>, B>                         \
  WEFT_INLINE Pack<T, N>& operator op##=(Pack<T, N>& a, B b) { \
    note_pack(PackEvent::updating, &a);                        \
    return a = a op b;                                         \
  }
#define WEFT_DETAIL_MASK_ASSIGNMENT(op)                        \
  WEFT_DETAIL_ASSIGNMENT(op)                                   \
  template <class T, int N, class B>                           \
    requires std::is_same_v<Lane<B>, bool>                     \
  WEFT_INLINE Mask<T, N>& operator op##=(Mask<T, N>& a, B b) { \
    note_pack(PackEvent::updating, &a);                        \
    return a = a op b;                                         \
  }
WEFT_DETAIL_ASSIGNMENT(+)
WEFT_DETAIL_ASSIGNMENT(-)
WEFT_DETAIL_ASSIGNMENT(*)
WEFT_DETAIL_ASSIGNMENT(/)
WEFT_DETAIL_ASSIGNMENT(%)
WEFT_DETAIL_ASSIGNMENT(<<)
WEFT_DETAIL_ASSIGNMENT(>>)
WEFT_DETAIL_MASK_ASSIGNMENT(&)
WEFT_DETAIL_MASK_ASSIGNMENT(|)
WEFT_DETAIL_MASK_ASSIGNMENT(^)

template <class T, int N>
WEFT_INLINE Pack<T, N>& operator++(Pack<T, N>& a) {
  return a += T{1};
}
template <class T, int N>
WEFT_INLINE Pack<T, N>& operator--(Pack<T, N>& a) {
  return a -= T{1};
}
template <class T, int N>
WEFT_INLINE Pack<T, N> operator++(Pack<T, N>& a, int) {
  const Pack<T, N> old = a;
  ++a;
  return old;
}
template <class T, int N>
WEFT_INLINE Pack<T, N> operator--(Pack<T, N>& a, int) {
  const Pack<T, N> old = a;
  --a;
  return old;
}

// `order_of`, for weft::less and weft::greater.
template <class A, class B>
WEFT_INLINE auto weft_order_of(const A& a, const B& b) {
  const auto order = (a > b) - (a < b);
  if constexpr (std::is_signed_v<Lane<A>>) {
    return order | -(Pack<Lane<A>, width_among<A, B>>(a) < 0);
  } else {
    return -(-order | -(Pack<Lane<B>, width_among<A, B>>(b) < 0));
  }
}

// `nearest`, in each lane.
template <class T, int N, class From>
WEFT_INLINE Pack<T, N> nearest_lanes(const From& value) {
  if constexpr (std::is_unsigned_v<T> && std::is_signed_v<Lane<From>>) {
    const Pack<Lane<From>, N> given = value;
    return given & -(given >= 0);
  } else {
    return value;
  }
}

// weft::min and weft::max, by the steps of `Extreme::apply`.
template <bool Greatest, class A, class B>
  requires Combinable<A, B>
WEFT_INLINE auto weft_extreme(std::bool_constant<Greatest> /*which*/, const A& a, const B& b) {
  using T = std::common_type_t<Lane<A>, Lane<B>>;
  constexpr int width = width_among<A, B>;
  const auto first_wins = [](const auto& x, const auto& y)
                              WEFT_DETAIL_PART { return (Greatest ? x > y : x < y) ? x : y; };
  if constexpr (std::is_integral_v<T>) {
    return compute<T, width>(first_wins, nearest_lanes<T, width>(a), nearest_lanes<T, width>(b));
  } else {
    if constexpr (!PackLike<B>) {
      if (WEFT_IS_CONSTANT(b) && (static_cast<T>(b) < 0 || static_cast<T>(b) > 0))
        return compute<T, width>(first_wins, b, a);
    }
    using Bits = BitsOf<T, width>;
    constexpr auto sign = Greatest ? std::numeric_limits<typename Bits::Element>::min() : 0;
    const auto merge = [](const auto& p, const auto& q)
                           WEFT_DETAIL_PART { return (p | q) ^ ((p ^ q) & sign); };
    const Bits one = reinterpret<Bits>(compute<T, width>(first_wins, a, b).weft_lanes);
    const Bits other = reinterpret<Bits>(compute<T, width>(first_wins, b, a).weft_lanes);
    return Pack<T, width>(reinterpret<LanesOf<T, width>>(each_register<Bits>(merge, one, other)));
  }
}

#undef WEFT_DETAIL_MASK_ASSIGNMENT
#undef WEFT_DETAIL_ASSIGNMENT
#undef WEFT_DETAIL_COMPARISON
#undef WEFT_DETAIL_BITWISE
#undef WEFT_DETAIL_BINARY
#undef WEFT_DETAIL_ON_REGISTERS
#undef WEFT_DETAIL_MAY_FUSE

}  // namespace weft::detail::packs
