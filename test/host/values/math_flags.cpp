// batch: no
// What the math keeps under any flags. This file is also built with -ffast-math, and with
// WEFT_TRAPPING_MATH's flags.
#include <doctest/doctest.h>

#include <cfenv>
#include <cstdint>
#include <vector>
#include <weft/core/values/complex.hpp>

namespace {

// Both arguments are drawn from `low` to `high`, evenly and by their logarithms.
template <class T>
struct Case {
  const char* name;
  long double low, high;
  void (*loop)(const T* x, const T* y, T* out, std::size_t count);
  long double (*reference)(long double, long double);
};

// The reference is called through a pointer, or -ffast-math would put a rough instruction in its place.
#define CASE(low, high, name, arguments)                                     \
  Case<T> {                                                                  \
    #name, low, high,                                                        \
        [](const T* xs, const T* ys, T* __restrict out, std::size_t count) { \
          for (std::size_t i = 0; i < count; ++i) {                          \
            [[maybe_unused]] const T x = xs[i], y = ys[i];                   \
            out[i] = weft::name arguments;                                   \
          }                                                                  \
        },                                                                   \
        [](long double x, [[maybe_unused]] long double y) {                  \
          auto* const volatile function = &::name##l;                        \
          return function arguments;                                         \
        }                                                                    \
  }

template <class T>
std::vector<Case<T>> cases() {
  const long double big = sizeof(T) == 4 ? 1e37L : 1e307L, top = sizeof(T) == 4 ? 85 : 700;
  return {CASE(-big, big, sin, (x)),   CASE(-big, big, cos, (x)),       CASE(-big, big, tan, (x)),
          CASE(-9, 9, sin, (x)),       CASE(-9, 9, cos, (x)),           CASE(-9, 9, tan, (x)),
          CASE(-1, 1, asin, (x)),      CASE(-1, 1, acos, (x)),          CASE(-big, big, atan, (x)),
          CASE(-9, 9, atan, (x)),      CASE(-9, 9, atan2, (x, y)),      CASE(-top, top, sinh, (x)),
          CASE(-top, top, cosh, (x)),  CASE(-big, big, tanh, (x)),      CASE(-3, 3, tanh, (x)),
          CASE(-big, big, asinh, (x)), CASE(-3, 3, asinh, (x)),         CASE(1, big, acosh, (x)),
          CASE(1, 3, acosh, (x)),      CASE(-0.99L, 0.99L, atanh, (x)), CASE(-top, top, exp, (x)),
          CASE(-top, top, exp2, (x)),  CASE(-top, top, expm1, (x)),     CASE(1e-30L, big, log, (x)),
          CASE(0.1L, 3, log, (x)),     CASE(0.1L, 3, log2, (x)),        CASE(0.1L, 3, log10, (x)),
          CASE(-0.9L, 3, log1p, (x)),  CASE(0, 20, pow, (x, y)),        CASE(0.5L, 2, pow, (x, T(77.5))),
          CASE(-big, big, cbrt, (x)),  CASE(-big, big, hypot, (x, y)),  CASE(-9, 9, hypot, (x, y)),
          CASE(-9, 9, erf, (x)),       CASE(-9, 9, round, (x))};
}

template <class T>
std::vector<T> drawn(const Case<T>& from, std::uint64_t state) {
  std::vector<T> values;
  for (const long double simple : {0.0L, 1.0L, -1.0L, from.low, from.high}) {
    if (simple >= from.low && simple <= from.high) values.push_back(static_cast<T>(simple));
  }
  const auto fraction = [&] {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return static_cast<long double>(state >> 11) * 0x1p-53L;
  };
  while (values.size() < 4000) {
    const long double even = from.low + (from.high - from.low) * fraction();
    const long double smaller = even * std::pow(1e-10L / from.high, fraction());
    for (const long double value : {even, smaller < from.low ? even : smaller})
      values.push_back(static_cast<T>(value));
  }
  return values;
}

constexpr int traps = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW;

#ifdef TEST_LOOSE_MATH
constexpr double most_ulps = 8;
#else
constexpr double most_ulps = 4;
#endif

}  // namespace

TEST_CASE_TEMPLATE("math of ordinary numbers is accurate, and raises no trap", T, float, double) {
  using Limits = std::numeric_limits<T>;
  for (const Case<T>& one : cases<T>()) {
    const std::vector<T> x = drawn(one, 1), y = drawn(one, 2);
    std::vector<T> out(x.size());
    std::feclearexcept(traps);
    one.loop(x.data(), y.data(), out.data(), out.size());
    [[maybe_unused]] const int raised = std::fetestexcept(traps);
    long double worst = 0;
    T worst_at = 0;
    for (std::size_t i = 0; i < out.size(); ++i) {
      const long double exact = one.reference(x[i], y[i]);
      if (exact != 0 && std::abs(exact) < 1e4L * Limits::min()) continue;
      const int exponent = exact == 0 ? Limits::min_exponent : std::ilogb(exact);
      const long double error = weft::isfinite(out[i])
                                    ? std::ldexp(std::abs(out[i] - exact), Limits::digits - 1 - exponent)
                                    : 1e30L;
      if (error > worst) worst_at = x[i];
      if (error > worst) worst = error;
    }
    INFO(doctest::String(one.name), " is worst at x = ", worst_at);
    CHECK(worst <= most_ulps);
#ifndef TEST_LOOSE_MATH  // whose own forms of a quotient and a root may raise one
    CHECK(raised == 0);
#endif
  }
}

#ifndef TEST_LOOSE_MATH
TEST_CASE_TEMPLATE("complex functions are finite, without a trap, where their values are", T, float, double) {
  using C = weft::Complex<T>;
  const T edge = sizeof(T) == 4 ? T(89.5) : T(710.6), big = std::numeric_limits<T>::max() / 2;
  const volatile T parts[] = {edge, T(0.8), big, 0};
  const C z(parts[0], parts[1]), turned(parts[1], -parts[0]), huge(parts[2], parts[2]),
      zero(parts[3], parts[3]);
  const long double half = std::exp(static_cast<long double>(edge)) / 2;
  const auto real = static_cast<double>(half * std::cos(static_cast<long double>(z.imag())) / big);
  const auto imag = static_cast<double>(half * std::sin(static_cast<long double>(z.imag())) / big);

  std::feclearexcept(traps);
  const volatile T others[] = {weft::log(huge).real(), weft::sqrt(huge * T(1.5)).real(),
                               weft::sqrt(zero).imag(), weft::pow(zero, T(2.5)).real(),
                               weft::pow(weft::sqrt(huge) / 2, 2).imag()};
  for (const C value :
       {weft::cosh(z), weft::sinh(z), weft::cos(turned), -weft::sinh(-z), weft::sin(turned) * C(0, 1)}) {
    CHECK(value.real() / big == doctest::Approx(real));
    CHECK(value.imag() / big == doctest::Approx(imag));
  }
  CHECK(std::fetestexcept(traps) == 0);
  for (const T other : others) CHECK(weft::isfinite(other));
}
#endif

#ifdef WEFT_TRAPPING_MATH
TEST_CASE("with WEFT_TRAPPING_MATH a side that is not taken raises nothing, and a pole does") {
  std::vector<double> x(1000);
  x[3] = std::fetestexcept(0) + 2;
  std::feclearexcept(traps);
  for (double& value : x) value = value > 0 ? 1 / value : 0;
  CHECK(x[3] == 0.5);
  CHECK(std::fetestexcept(traps) == 0);
  const volatile double zero = 0, pole = weft::log(zero);
  CHECK(pole < 0);
  CHECK(std::fetestexcept(traps) == FE_DIVBYZERO);
}
#endif
