// <cmath> for kernels. Arguments are promoted as in <cmath>, and no function sets errno on purpose.
//
// Each function is a constrained template with the parameter list of its <cmath> namesake. So beside
// `using namespace std` one of the two is always the better match, and overloads for other types never clash.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include <weft/core/macros.hpp>
#include "math/bits.hpp"
#include "math/libm.hpp"

// weft's own functions are written with fused multiply-adds. Where the target has none, libm is faster. And
// only libm raises each exception that C asks for.
#if (defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__FP_FAST_FMA)) && !defined(WEFT_TRAPPING_MATH)
#include "math/exponential.hpp"
#include "math/inverse_trigonometric.hpp"
#include "math/logarithm.hpp"
#include "math/power.hpp"
#include "math/trigonometric.hpp"
#define WEFT_CPU_MATH ::weft::detail::cpu_math
#else
#define WEFT_CPU_MATH ::weft::detail::libm
#endif

namespace weft {
namespace detail {

template <class... T>
concept Arithmetic = (std::is_arithmetic_v<T> && ...);

/// The type in which <cmath> computes: an integer counts as a double.
template <class... T>
using Promoted = decltype((std::conditional_t<std::is_integral_v<T>, double, T>{} + ...));

template <class T>
concept FloatOrDouble = std::is_same_v<T, float> || std::is_same_v<T, double>;

// The bits of |x|, which rise with it. Tests of them raise no trap, and no flag or mode changes them.
template <FloatOrDouble T>
WEFT_INLINE constexpr auto magnitude_bits(const T& x) {
  using Signed = std::make_signed_t<cpu_math::Bits<T>>;
  return static_cast<Signed>(__builtin_bit_cast(cpu_math::Bits<T>, x) & (~cpu_math::Bits<T>{0} >> 1));
}
template <class T>
inline constexpr auto infinity_bits = static_cast<std::make_signed_t<cpu_math::Bits<T>>>(
    (2 * cpu_math::bias<T> + 1) << cpu_math::fraction_bits<T>);

// -ffinite-math-only lets the compiler drop a test for NaN or infinity, but not one of the bits.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
inline constexpr bool finite_math_only = true;
#else
inline constexpr bool finite_math_only = false;
#endif

// clang then also takes any value that is infinite for rubbish.
#ifdef __clang__
inline constexpr bool infinity_is_undefined = finite_math_only;
#else
inline constexpr bool infinity_is_undefined = false;
#endif

#if defined(__FAST_MATH__) || defined(__RECIPROCAL_MATH__)
inline constexpr bool may_use_reciprocals = true;
#else
inline constexpr bool may_use_reciprocals = false;
#endif

// A number in a comparison's common type. Where that is unsigned, the nearest to a negative number is 0.
template <class Common, class T>
WEFT_INLINE constexpr Common nearest(T x) {
  if constexpr (std::is_unsigned_v<Common> && std::is_signed_v<T>) {
    return static_cast<Common>(x < 0 ? 0 : x);
  } else {
    return static_cast<Common>(x);
  }
}

}  // namespace detail

// Defines weft::name from the body that follows, in which x, y and z have the promoted type R.
#define WEFT_MATH_1(name, ...)         \
  template <class T>                   \
    requires detail::Arithmetic<T>     \
  WEFT_INLINE auto name(T first) {     \
    using R = detail::Promoted<T>;     \
    const R x = static_cast<R>(first); \
    __VA_ARGS__;                       \
  }
#define WEFT_MATH_2(name, ...)                                     \
  template <class T, class U>                                      \
    requires detail::Arithmetic<T, U>                              \
  WEFT_INLINE auto name(T first, U second) {                       \
    using R = detail::Promoted<T, U>;                              \
    const R x = static_cast<R>(first), y = static_cast<R>(second); \
    __VA_ARGS__;                                                   \
  }
#define WEFT_MATH_3(name, ...)                                                                \
  template <class T, class U, class V>                                                        \
    requires detail::Arithmetic<T, U, V>                                                      \
  WEFT_INLINE auto name(T first, U second, V third) {                                         \
    using R = detail::Promoted<T, U, V>;                                                      \
    const R x = static_cast<R>(first), y = static_cast<R>(second), z = static_cast<R>(third); \
    __VA_ARGS__;                                                                              \
  }
// A GPU compiler maps std:: to the vendor's functions.
#define WEFT_OWN(call)                                                     \
  if constexpr (!std::is_same_v<R, float> && !std::is_same_v<R, double>) { \
    return std::call;                                                      \
  } else {                                                                 \
    return WEFT_ON_DEVICE_ELSE(std::call, WEFT_CPU_MATH::call);            \
  }

/// On a CPU with fused multiply-add these vectorise, are within 4 ulp for every argument, follow C at the
/// special values, and give the same bits in scalar and vector code. On a GPU they are the vendor's.
WEFT_MATH_1(sin, WEFT_OWN(sin(x)))
WEFT_MATH_1(cos, WEFT_OWN(cos(x)))
WEFT_MATH_1(tan, WEFT_OWN(tan(x)))
WEFT_MATH_1(asin, WEFT_OWN(asin(x)))
WEFT_MATH_1(acos, WEFT_OWN(acos(x)))
WEFT_MATH_1(atan, WEFT_OWN(atan(x)))
WEFT_MATH_1(sinh, WEFT_OWN(sinh(x)))
WEFT_MATH_1(cosh, WEFT_OWN(cosh(x)))
WEFT_MATH_1(tanh, WEFT_OWN(tanh(x)))
WEFT_MATH_1(asinh, WEFT_OWN(asinh(x)))
WEFT_MATH_1(acosh, WEFT_OWN(acosh(x)))
WEFT_MATH_1(atanh, WEFT_OWN(atanh(x)))
WEFT_MATH_1(exp, WEFT_OWN(exp(x)))
WEFT_MATH_1(exp2, WEFT_OWN(exp2(x)))
WEFT_MATH_1(expm1, WEFT_OWN(expm1(x)))
WEFT_MATH_1(log, WEFT_OWN(log(x)))
WEFT_MATH_1(log2, WEFT_OWN(log2(x)))
WEFT_MATH_1(log10, WEFT_OWN(log10(x)))
WEFT_MATH_1(log1p, WEFT_OWN(log1p(x)))
WEFT_MATH_1(cbrt, WEFT_OWN(cbrt(x)))
WEFT_MATH_1(erf, WEFT_OWN(erf(x)))
WEFT_MATH_2(pow, WEFT_OWN(pow(x, y)))
WEFT_MATH_2(atan2, WEFT_OWN(atan2(x, y)))
WEFT_MATH_2(hypot, WEFT_OWN(hypot(x, y)))
WEFT_MATH_3(hypot, return weft::hypot(weft::hypot(x, y), z))

/// These are exact or correctly rounded, and vectorise.
WEFT_MATH_1(sqrt, return std::sqrt(x))
WEFT_MATH_1(fabs, return std::fabs(x))
WEFT_MATH_1(floor, return std::floor(x))
WEFT_MATH_1(ceil, return std::ceil(x))
WEFT_MATH_1(trunc, return std::trunc(x))
WEFT_MATH_1(rint, return std::rint(x))
WEFT_MATH_1(nearbyint, return std::nearbyint(x))
WEFT_MATH_2(copysign, return std::copysign(x, y))
WEFT_MATH_3(fma, return std::fma(x, y, z))
WEFT_MATH_1(round, const R whole = std::trunc(x);
            return whole + std::copysign(std::fabs(x - whole) >= R(0.5) ? R(1) : R(0), x))
WEFT_MATH_2(fdim, return x <= y ? R(0) : x - y)
#define WEFT_BY_BITS(relation, otherwise)                               \
  if constexpr (detail::FloatOrDouble<R>) {                             \
    return detail::magnitude_bits(x) relation detail::infinity_bits<R>; \
  } else {                                                              \
    return otherwise;                                                   \
  }
WEFT_MATH_1(isnan, WEFT_BY_BITS(>, x != x))
WEFT_MATH_1(isinf, WEFT_BY_BITS(==, std::fabs(x) == R(HUGE_VAL)))
WEFT_MATH_1(isfinite, WEFT_BY_BITS(<, std::fabs(x) < R(HUGE_VAL)))
#undef WEFT_BY_BITS
WEFT_MATH_1(signbit, return std::copysign(R(1), x) < 0)
WEFT_MATH_2(isunordered, return x != x || y != y)
WEFT_MATH_2(isless, return x < y)
WEFT_MATH_2(islessequal, return x <= y)
WEFT_MATH_2(isgreater, return x > y)
WEFT_MATH_2(isgreaterequal, return x >= y)
WEFT_MATH_2(islessgreater, return x < y || x > y)

/// As in C, these two ignore a NaN; weft::min and weft::max keep it.
WEFT_MATH_2(fmin, return WEFT_ON_DEVICE_ELSE(std::fmin(x, y), ((y < x) | (x != x)) ? y : x))
WEFT_MATH_2(fmax, return WEFT_ON_DEVICE_ELSE(std::fmax(x, y), ((y > x) | (x != x)) ? y : x))

/// x + z (y - x), exact at z = 0 and z = 1.
WEFT_MATH_3(lerp, return std::fma(z, y, std::fma(-z, x, x)))

/// These call libm on a CPU, so a loop around them stays scalar.
WEFT_MATH_1(erfc, return std::erfc(x))
WEFT_MATH_1(tgamma, return std::tgamma(x))
WEFT_MATH_1(lgamma, return std::lgamma(x))
WEFT_MATH_1(logb, return std::logb(x))
WEFT_MATH_1(ilogb, return std::ilogb(x))
WEFT_MATH_1(lround, return std::lround(x))
WEFT_MATH_1(llround, return std::llround(x))
WEFT_MATH_1(lrint, return std::lrint(x))
WEFT_MATH_1(llrint, return std::llrint(x))
WEFT_MATH_2(fmod, return std::fmod(x, y))
WEFT_MATH_2(remainder, return std::remainder(x, y))
WEFT_MATH_2(nextafter, return std::nextafter(x, y))

#undef WEFT_MATH_1
#undef WEFT_MATH_2
#undef WEFT_MATH_3
#undef WEFT_OWN
#undef WEFT_CPU_MATH
#undef WEFT_CPU_INLINE

template <class T>
  requires detail::Arithmetic<T>
WEFT_INLINE auto ldexp(T x, int exponent) {
  return std::ldexp(static_cast<detail::Promoted<T>>(x), exponent);
}

template <class T>
  requires detail::Arithmetic<T>
WEFT_INLINE auto scalbn(T x, int exponent) {
  return weft::ldexp(x, exponent);
}

template <class T>
  requires detail::Arithmetic<T>
WEFT_INLINE auto frexp(T x, int* exponent) {
  return std::frexp(static_cast<detail::Promoted<T>>(x), exponent);
}

template <class T, class U>
  requires detail::Arithmetic<T, U>
WEFT_INLINE auto remquo(T x, U y, int* quotient) {
  using R = detail::Promoted<T, U>;
  return std::remquo(static_cast<R>(x), static_cast<R>(y), quotient);
}

template <class T>
  requires std::is_floating_point_v<T>
WEFT_INLINE T modf(T x, T* whole) {
  *whole = std::trunc(x);
  return std::copysign(weft::isinf(x) ? T(0) : x - *whole, x);
}

template <class T>
  requires detail::Arithmetic<T>
WEFT_INLINE bool isnormal(T x) {
  using R = detail::Promoted<T>;
  constexpr R least = std::numeric_limits<R>::min();
  return std::fabs(static_cast<R>(x)) >= least && weft::isfinite(x);
}

template <class T>
  requires detail::Arithmetic<T>
WEFT_INLINE int fpclassify(T x) {
  if (!weft::isfinite(x)) return weft::isnan(x) ? FP_NAN : FP_INFINITE;
  if (x == 0) return FP_ZERO;
  return weft::isnormal(x) ? FP_NORMAL : FP_SUBNORMAL;
}

/// The magnitude. An integer stays an integer, and may be unsigned.
template <class T>
  requires detail::Arithmetic<T>
WEFT_INLINE auto abs(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fabs(x);
  } else if constexpr (std::is_signed_v<T>) {
    return x < 0 ? -x : +x;
  } else {
    return +x;
  }
}

/// `condition ? a : b` with both sides evaluated. A long run of `?:` can leave g++ with jumps that it cannot
/// vectorise; this never does.
template <class T>
  requires detail::Arithmetic<T> && (sizeof(T) == 4 || sizeof(T) == 8)
WEFT_INLINE T select(bool condition, T a, T b) {
  return WEFT_ON_DEVICE_ELSE(condition ? a : b, detail::cpu_math::select(condition, a, b));
}

/// x limited to [low, high], by value and in the common type. A NaN x stays NaN.
template <class T, class U, class V>
  requires detail::Arithmetic<T, U, V>
WEFT_INLINE constexpr auto clamp(T x, U low, V high) {
  using R = std::common_type_t<T, U, V>;
  const R value = detail::nearest<R>(x), least = detail::nearest<R>(low), most = detail::nearest<R>(high);
  const R raised = value < least ? least : value;
  return most < raised ? most : raised;
}

}  // namespace weft
