// weft's math for packs, and for a Complex of packs. Each lane gets the scalar function's result.
#pragma once

#include "each_lane.hpp"

namespace weft {
namespace detail::packs {

template <class... T>
concept MathOperands = AnyPacked<T...> && ((Value<T> && !is_vec<ItemOf<T>>) && ...);

template <class A, class B = A>
using Real = Pack<Promoted<Lane<A>, Lane<B>>, width_among<A, B>>;

}  // namespace detail::packs

#define WEFT_DETAIL_PACK_MATH(name)                                                                          \
  template <class... T>                                                                                      \
    requires detail::packs::MathOperands<T...>                                                               \
  WEFT_INLINE auto name(T... values) {                                                                       \
    return detail::packs::each_lane([](auto... x) WEFT_DETAIL_PART { return weft::name(x...); }, values...); \
  }
WEFT_DETAIL_PACK_MATH(sin)
WEFT_DETAIL_PACK_MATH(cos)
WEFT_DETAIL_PACK_MATH(tan)
WEFT_DETAIL_PACK_MATH(asin)
WEFT_DETAIL_PACK_MATH(acos)
WEFT_DETAIL_PACK_MATH(atan)
WEFT_DETAIL_PACK_MATH(sinh)
WEFT_DETAIL_PACK_MATH(cosh)
WEFT_DETAIL_PACK_MATH(tanh)
WEFT_DETAIL_PACK_MATH(asinh)
WEFT_DETAIL_PACK_MATH(acosh)
WEFT_DETAIL_PACK_MATH(atanh)
WEFT_DETAIL_PACK_MATH(exp)
WEFT_DETAIL_PACK_MATH(exp2)
WEFT_DETAIL_PACK_MATH(expm1)
WEFT_DETAIL_PACK_MATH(log)
WEFT_DETAIL_PACK_MATH(log2)
WEFT_DETAIL_PACK_MATH(log10)
WEFT_DETAIL_PACK_MATH(log1p)
WEFT_DETAIL_PACK_MATH(cbrt)
WEFT_DETAIL_PACK_MATH(erf)
WEFT_DETAIL_PACK_MATH(pow)
WEFT_DETAIL_PACK_MATH(atan2)
WEFT_DETAIL_PACK_MATH(hypot)
WEFT_DETAIL_PACK_MATH(sqrt)
WEFT_DETAIL_PACK_MATH(fabs)
WEFT_DETAIL_PACK_MATH(abs)
WEFT_DETAIL_PACK_MATH(floor)
WEFT_DETAIL_PACK_MATH(ceil)
WEFT_DETAIL_PACK_MATH(trunc)
WEFT_DETAIL_PACK_MATH(rint)
WEFT_DETAIL_PACK_MATH(nearbyint)
WEFT_DETAIL_PACK_MATH(copysign)
WEFT_DETAIL_PACK_MATH(fma)
WEFT_DETAIL_PACK_MATH(round)
WEFT_DETAIL_PACK_MATH(fdim)
WEFT_DETAIL_PACK_MATH(fmin)
WEFT_DETAIL_PACK_MATH(fmax)
WEFT_DETAIL_PACK_MATH(lerp)
WEFT_DETAIL_PACK_MATH(clamp)
WEFT_DETAIL_PACK_MATH(erfc)
WEFT_DETAIL_PACK_MATH(tgamma)
WEFT_DETAIL_PACK_MATH(lgamma)
WEFT_DETAIL_PACK_MATH(logb)
WEFT_DETAIL_PACK_MATH(ilogb)
WEFT_DETAIL_PACK_MATH(lround)
WEFT_DETAIL_PACK_MATH(llround)
WEFT_DETAIL_PACK_MATH(lrint)
WEFT_DETAIL_PACK_MATH(llrint)
WEFT_DETAIL_PACK_MATH(fmod)
WEFT_DETAIL_PACK_MATH(remainder)
WEFT_DETAIL_PACK_MATH(nextafter)
WEFT_DETAIL_PACK_MATH(ldexp)
WEFT_DETAIL_PACK_MATH(scalbn)
WEFT_DETAIL_PACK_MATH(fpclassify)
WEFT_DETAIL_PACK_MATH(arg)
WEFT_DETAIL_PACK_MATH(proj)
WEFT_DETAIL_PACK_MATH(polar)
#undef WEFT_DETAIL_PACK_MATH

// These give masks.
#define WEFT_DETAIL_PACK_TEST_1(name, ...)                \
  template <detail::PackLike A>                           \
  WEFT_INLINE auto name(A value) {                        \
    using Real = detail::packs::Real<A>;                  \
    using R [[maybe_unused]] = typename Real::value_type; \
    const Real x = value;                                 \
    __VA_ARGS__;                                          \
  }
#define WEFT_DETAIL_PACK_TEST_2(name, ...)                 \
  template <class A, class B>                              \
    requires detail::packs::Combinable<A, B>               \
  WEFT_INLINE auto name(A first, B second) {               \
    const detail::packs::Real<A, B> x = first, y = second; \
    return __VA_ARGS__;                                    \
  }
// NOLINTBEGIN(misc-redundant-expression): a NaN differs from itself
WEFT_DETAIL_PACK_TEST_1(isnan, return x != x)
WEFT_DETAIL_PACK_TEST_1(isinf, return weft::fabs(x) == R(HUGE_VAL))
WEFT_DETAIL_PACK_TEST_1(isfinite, return weft::fabs(x) < R(HUGE_VAL))
WEFT_DETAIL_PACK_TEST_1(isnormal, constexpr R least = std::numeric_limits<R>::min();
                        return weft::fabs(x) >= least && weft::isfinite(x))
WEFT_DETAIL_PACK_TEST_1(signbit, return weft::copysign(R(1), x) < R(0))
WEFT_DETAIL_PACK_TEST_2(isunordered, x != x || y != y)
WEFT_DETAIL_PACK_TEST_2(isless, x < y)
WEFT_DETAIL_PACK_TEST_2(islessequal, x <= y)
WEFT_DETAIL_PACK_TEST_2(isgreater, x > y)
WEFT_DETAIL_PACK_TEST_2(isgreaterequal, x >= y)
WEFT_DETAIL_PACK_TEST_2(islessgreater, x<y || x> y)
// NOLINTEND(misc-redundant-expression)
#undef WEFT_DETAIL_PACK_TEST_1
#undef WEFT_DETAIL_PACK_TEST_2

template <class T, int N>
WEFT_INLINE Pack<T, N> modf(const Pack<T, N>& x, Pack<T, N>* whole) {
  const Pack<T, N> part = weft::trunc(x),
                   rest = weft::copysign(weft::select(weft::isinf(x), T(0), x - part), x);
  *whole = part;
  return rest;
}

template <class T, int N>
WEFT_INLINE auto frexp(const Pack<T, N>& x, Pack<int, N>* exponent) {
  const auto parts = detail::packs::each_lane(
      [](T value) WEFT_DETAIL_PART {
        int power = 0;
        const auto fraction = weft::frexp(value, &power);
        return Vec<detail::Promoted<T>, 2>{fraction, static_cast<detail::Promoted<T>>(power)};
      },
      x);
  *exponent = parts[1];
  return parts[0];
}

template <class A, class B, int N>
  requires detail::packs::Combinable<A, B>
WEFT_INLINE auto remquo(A x, B y, Pack<int, N>* quotient) {
  const auto parts = detail::packs::each_lane(
      [](auto dividend, auto divisor) WEFT_DETAIL_PART {
        int low_bits = 0;
        const double rest = weft::remquo(dividend, divisor, &low_bits);
        return Vec<double, 2>{rest, static_cast<double>(low_bits)};
      },
      x, y);
  *quotient = parts[1];
  return detail::packs::Real<A, B>(parts[0]);
}

}  // namespace weft
