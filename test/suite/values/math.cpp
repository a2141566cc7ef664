// Math, Vec, Complex and the operator objects inside kernels. test/host holds the CPU's accuracy tests.
#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <vector>
#include <weft/core.hpp>

#include "../support.hpp"

namespace {

using weft::Index;

#define MATH_CALLS(from)                                                                                    \
  from::sin(x), from::cos(x), from::tan(x), from::asin(x), from::acos(x), from::atan(x), from::atan2(x, y), \
      from::sinh(x), from::cosh(x), from::tanh(x), from::asinh(x), from::acosh(x), from::atanh(x),          \
      from::exp(x), from::exp2(x), from::expm1(x), from::log(x), from::log2(x), from::log10(x),             \
      from::log1p(x), from::pow(x, y), from::sqrt(x), from::cbrt(x), from::hypot(x, y), from::erf(x),       \
      from::floor(x), from::round(x), from::fmin(x, y), from::fmax(x, y), from::fmod(x, y),                 \
      from::copysign(x, y), from::abs(x)
constexpr int math_calls = 32;

template <class T>
void check_math() {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> values{0,
                              T(1e-20),
                              T(0.3),
                              T(-0.75),
                              1,
                              -1,
                              T(2.5),
                              -3,
                              40,
                              T(1e6),
                              T(-3e30),
                              Limits::infinity(),
                              -Limits::infinity(),
                              Limits::quiet_NaN()};
  const auto in = weft::from_host(values);
  const weft::Array<weft::Vec<T, math_calls>, 2> out("out", in.size(), in.size());
  weft::for_each(
      weft::indices(out), WEFT_KERNEL(Index i, Index j) {
        const T x = in(i), y = in(j);
        out(i, j) = weft::Vec<T, math_calls>{MATH_CALLS(weft)};
      });

  const auto results = weft::to_vector(out);
  for (std::size_t at = 0; at < results.size(); ++at) {
    const double x = values[at / values.size()], y = values[at % values.size()];
    const weft::Vec<double, math_calls> exact{MATH_CALLS(std)};
    for (int call = 0; call < math_calls; ++call) {
      const T got = results[at][call], wanted = static_cast<T>(exact[call]);
      const T tolerance = 5 * Limits::epsilon() * std::fmax(std::abs(wanted), Limits::min());
      const bool right = std::isfinite(wanted) ? std::abs(got - wanted) <= tolerance
                                               : got == wanted || (got != got && wanted != wanted);
      if (!right) FAIL_CHECK("call ", call, " at ", x, ", ", y, " gives ", got, ", not ", wanted);
    }
  }
}

// Runs a kernel that returns one verdict after another, on a number that the compiler cannot know to be 1.
template <class Kernel>
void check_verdicts(const Kernel& kernel) {
  const auto one = weft::from_host({1.0f});
  const weft::Array<weft::Vec<bool, 12>> out("verdicts", 1);
  weft::for_each(1, WEFT_KERNEL(Index i) { out(i) = kernel(one(i)); });
  const weft::Vec<bool, 12> verdicts = weft::to_vector(out)[0];
  for (int verdict = 0; verdict < verdicts.size(); ++verdict) {
    CAPTURE(verdict);
    CHECK(verdicts[verdict]);
  }
}

struct VecVerdicts {
  WEFT_FUNCTION weft::Vec<bool, 12> operator()(float one) const {
    // [vec]
    using V = weft::Vec<float, 3>;
    const V a{one, 2, 2}, b{0, 3, 4};
    V c = 2 * a - b / 2;
    c += 1;
    const auto [x, y, z] = c;
    // [/vec]
    return {x == 3 && y == 3.5f && z == 3, a + b == V{1, 5, 6}, a * b == V{0, 6, 8},
            -a == V{-1, -2, -2},           4 / a == V{4, 2, 2}, a != b,
            weft::dot(a, b) == 14,         weft::norm(a) == 3,  weft::cross(a, b) == V{2, -4, 3},
            (c *= a) == V{3, 7, 6},        V{} == 0 * a,        sizeof(V) == 12};
  }
};

struct ComplexVerdicts {
  using C = weft::Complex<float>;
  WEFT_FUNCTION static bool near(C got, C exact) { return weft::norm(got - exact) < 1e-11f; }

  WEFT_FUNCTION weft::Vec<bool, 12> operator()(float one) const {
    const C a{3 * one, 4}, i{0, one};
    C b = a;
    b *= i;
    b -= 1;
    return {b == C{-5, 3},
            a + i == C{3, 5},
            2 * a == C{6, 8},
            near(a / i, {4, -3}),
            weft::conj(a) == C{3, -4},
            near(weft::abs(a), 5),
            near(weft::sqrt(a), {2, 1}),
            near(weft::sqrt(C{-4 * one, -0.0f}), {0, -2}),
            near(weft::exp(i * 3.14159265f), -1),
            near(weft::log(i), {0, 1.57079633f}),
            weft::pow(a, 2) == C{-7, 24},
            near(weft::polar(2.0f, weft::arg(i)), {0, 2})};
  }
};

struct OperatorVerdicts {
  WEFT_FUNCTION weft::Vec<bool, 12> operator()(float one) const {
    using V = weft::Vec<float, 2>;
    const float zero = one - 1, nan = zero / zero;
    return {weft::plus(one, 2) == 3 && weft::multiplies(one, 2.5) == 2.5,
            weft::min(one, 2) == 1 && weft::max(one, 2) == 2,
            weft::isnan(weft::min(one, nan)) && weft::isnan(weft::max(nan, one)),
            weft::signbit(weft::min(zero, -zero)) && !weft::signbit(weft::max(-zero, zero)),
            weft::max(V{one, 5}, V{2, 3}) == V{2, 5},
            weft::logical_and(one, true) && !weft::logical_or(zero, false),
            weft::clamp(one, 2, 3) == 2 && weft::isnan(weft::clamp(nan, 2, 3)),
            weft::select(one > 0, one, nan) == 1 && weft::select(one < 0, 1, 2) == 2,
            weft::lerp(one, 3.0f, 0.5f) == 2,
            weft::isinf(one / zero) && weft::isfinite(one) && !weft::isnormal(zero),
            weft::ldexp(one, 3) == 8 && weft::lround(2.5f * one) == 3,
            weft::fabs(weft::tgamma(5 * one) - 24) < 1e-4f && weft::erfc(zero) == 1};
  }
};

}  // namespace

TEST_CASE("math in a kernel agrees with <cmath> in float") { check_math<float>(); }
TEST_CASE("math in a kernel agrees with <cmath> in double") { check_math<double>(); }
TEST_CASE("Vec in a kernel") { check_verdicts(VecVerdicts{}); }
TEST_CASE("Complex in a kernel") { check_verdicts(ComplexVerdicts{}); }
TEST_CASE_IF("operator objects and exact functions in a kernel", support::strict_math, "strict math") {
  check_verdicts(OperatorVerdicts{});
}
