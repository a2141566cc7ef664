// The CPU's math functions against libm's long double ones.
#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>
#include <weft/core/values/math.hpp>

namespace {

/// Every function is given two arguments here; most ignore the second.
template <class T>
struct Function {
  const char* name;
  double ulps;
  void (*loop)(const T* x, const T* y, T* out, std::size_t count);
  T (*single)(T, T);
  long double (*reference)(long double, long double);
};

#define FUNCTION(ulps, call)                                                                   \
  Function<T> {                                                                                \
    #call, ulps,                                                                               \
        [](const T* xs, const T* ys, T* __restrict out, std::size_t count) {                   \
          for (std::size_t i = 0; i < count; ++i) {                                            \
            [[maybe_unused]] const T x = xs[i], y = ys[i];                                     \
            out[i] = weft::call;                                                               \
          }                                                                                    \
        },                                                                                     \
        [](T x, [[maybe_unused]] T y) -> T { return weft::call; },                             \
        [](long double x, [[maybe_unused]] long double y) -> long double { return std::call; } \
  }

template <class T>
std::vector<Function<T>> functions() {
  return {FUNCTION(4, sin(x)),      FUNCTION(4, cos(x)),   FUNCTION(4, tan(x)),       FUNCTION(4, asin(x)),
          FUNCTION(4, acos(x)),     FUNCTION(4, atan(x)),  FUNCTION(4, atan2(x, y)),  FUNCTION(4, sinh(x)),
          FUNCTION(4, cosh(x)),     FUNCTION(4, tanh(x)),  FUNCTION(4, asinh(x)),     FUNCTION(4, acosh(x)),
          FUNCTION(4, atanh(x)),    FUNCTION(4, exp(x)),   FUNCTION(4, exp2(x)),      FUNCTION(4, expm1(x)),
          FUNCTION(4, log(x)),      FUNCTION(4, log2(x)),  FUNCTION(4, log10(x)),     FUNCTION(4, log1p(x)),
          FUNCTION(4, pow(x, y)),   FUNCTION(4, cbrt(x)),  FUNCTION(4, hypot(x, y)),  FUNCTION(4, erf(x)),
          FUNCTION(0, round(x)),    FUNCTION(0, floor(x)), FUNCTION(0.5, fdim(x, y)), FUNCTION(0, signbit(x)),
          FUNCTION(0, isfinite(x)), FUNCTION(0, isinf(x)), FUNCTION(0, isnan(x)),     FUNCTION(0, fabs(x))};
}

template <class T>
struct Samples {
  std::vector<T> x, y;

  void add(long double first, long double second) {
    x.push_back(static_cast<T>(first));
    y.push_back(static_cast<T>(second));
  }
};

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

class Generator {
 public:
  std::uint64_t bits() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return state_ ^ (state_ >> 32);
  }
  long double between(long double low, long double high) {
    return low + (high - low) * static_cast<long double>(bits()) * 0x1p-64L;
  }
  template <class T>
  T any() {
    return std::bit_cast<T>(static_cast<Bits<T>>(bits()));
  }

 private:
  std::uint64_t state_ = 2718;
};

/// Every pair of special values, which covers C's tables for pow, atan2 and hypot.
template <class T>
Samples<T> special_pairs() {
  using Limits = std::numeric_limits<T>;
  const T last_odd = 2 / Limits::epsilon() - 1;
  const T values[] = {0,
                      Limits::denorm_min(),
                      Limits::min(),
                      Limits::epsilon(),
                      T(0.5) - Limits::epsilon() / 4,
                      T(0.5),
                      1 - Limits::epsilon() / 2,
                      1,
                      1 + Limits::epsilon(),
                      T(1.5),
                      2,
                      T(2.5),
                      3,
                      last_odd / 2,
                      last_odd,
                      last_odd + 1,
                      Limits::max(),
                      Limits::infinity(),
                      Limits::quiet_NaN()};
  Samples<T> samples;
  for (const T x : values) {
    for (const T y : values) {
      for (int signs = 0; signs < 4; ++signs) samples.add(signs % 2 == 0 ? x : -x, signs < 2 ? y : -y);
    }
  }
  return samples;
}

template <class T>
Samples<T> spread(int rounds) {
  using Limits = std::numeric_limits<T>;
  const long double top = std::log(static_cast<long double>(Limits::max()));
  const long double bottom = std::log(static_cast<long double>(Limits::denorm_min()));
  Samples<T> samples;
  Generator random;
  for (int i = 0; i < rounds; ++i) {
    samples.add(random.any<T>(), random.any<T>());
    samples.add(random.between(-1, 1), random.between(-1, 1));
    samples.add(random.between(-8, 8), std::round(random.between(-30, 30)));
    samples.add(random.between(-1.5L, 1.5L) * bottom, random.between(-9, 9));
    samples.add(std::exp2(random.between(-70, 70)), std::exp2(random.between(-70, 70)));
    samples.add(random.between(-4, 4) * Limits::min(), random.between(-4, 4) * Limits::min());
    // Where exp, sinh and cosh overflow and underflow.
    samples.add((i % 2 == 0 ? top : bottom) + random.between(-1, 1), random.any<T>());
    // Next to a multiple of pi / 2.
    samples.add(std::round(std::exp2(random.between(0, 40))) * std::acos(0.0L), 1);
    // Powers that span the whole range, from bases next to 1 and from any others.
    for (const T base :
         {static_cast<T>(1 + random.between(-0.4L, 0.5L) * std::exp2(-(i % 4) * random.between(0, 17))),
          std::abs(random.any<T>())}) {
      samples.add(base, random.between(bottom - 1, top + 1) / std::log(static_cast<long double>(base)));
    }
  }
  // The float and the double that lie nearest to a multiple of pi / 2, and every power of two.
  samples.add(std::ldexp(16367173.0L, 72), 1);
  samples.add(std::ldexp(6381956970095103.0L, 797), 1);
  for (int e = Limits::min_exponent - Limits::digits; e < Limits::max_exponent; ++e) {
    samples.add(std::ldexp(1.0L, e), 1);
  }
  return samples;
}

/// The error in units of the last place. A wrong sign, or a NaN on one side alone, is infinitely wrong.
template <class T>
double error_in_ulps(T got, long double exact) {
  using Limits = std::numeric_limits<T>;
  const T rounded = static_cast<T>(exact);
  if (std::isnan(got) || std::isnan(exact)) return std::isnan(got) == std::isnan(exact) ? 0 : HUGE_VAL;
  if (std::signbit(got) != std::signbit(rounded)) return HUGE_VAL;
  if (exact == 0 || std::isinf(rounded)) return got == rounded ? 0 : HUGE_VAL;
  const int exponent = std::ilogb(std::fmax(std::abs(exact), static_cast<long double>(Limits::min())));
  return static_cast<double>(std::ldexp(std::abs(got - exact), Limits::digits - 1 - exponent));
}

template <class T>
void check_all(const Samples<T>& samples) {
  std::vector<T> out(samples.x.size());
  for (const Function<T>& function : functions<T>()) {
    function.loop(samples.x.data(), samples.y.data(), out.data(), out.size());
    T (*volatile single)(T, T) = function.single;  // a call that stays scalar
    double worst = 0;
    std::size_t worst_at = 0, differing = 0;
    for (std::size_t i = 0; i < out.size(); ++i) {
      const double error = error_in_ulps(out[i], function.reference(samples.x[i], samples.y[i]));
      if (error > worst) {
        worst = error;
        worst_at = i;
      }
      const T alone = single(samples.x[i], samples.y[i]);
      const bool both_nan = std::isnan(alone) && std::isnan(out[i]);
      if (!both_nan && std::bit_cast<Bits<T>>(alone) != std::bit_cast<Bits<T>>(out[i])) ++differing;
    }
    INFO(doctest::String(function.name), " is worst at x = ", samples.x[worst_at],
         ", y = ", samples.y[worst_at]);
    CHECK(worst <= function.ulps + 0.001);  // the reference is rounded too
    CHECK(differing == 0);
  }
}

}  // namespace

TEST_CASE_TEMPLATE("math follows C at the special values", T, float, double) {
  check_all(special_pairs<T>());
}

TEST_CASE_TEMPLATE("math is within 4 ulp, with the same bits in a loop and alone", T, float, double) {
  check_all(spread<T>(2000));
}

TEST_CASE_TEMPLATE("math is exact where the answer is a small whole number", T, float, double) {
  int wrong = 0;
  for (int base = 1; base <= 200; ++base) {
    const T x = static_cast<T>(base);
    long double power = 1;
    for (int n = 0; n < 60 && power < 1 / std::numeric_limits<T>::epsilon(); ++n, power *= base) {
      const T exact = static_cast<T>(power), count = static_cast<T>(n);
      wrong += weft::pow(x, count) != exact;
      if (base == 2) wrong += weft::log2(exact) != count || weft::exp2(count) != exact;
      if (base == 10) wrong += weft::log10(exact) != count;
    }
    wrong += weft::hypot(3 * x, 4 * x) != 5 * x;
#ifdef __FMA__  // glibc's own cbrt(27.0) is not 3
    wrong += weft::cbrt(-x * x * x) != -x;
#endif
  }
  CHECK(wrong == 0);
  CHECK((weft::cos(T(0)) == 1 && weft::exp(T(0)) == 1 && weft::cosh(T(0)) == 1));
  CHECK((weft::tanh(T(50)) == 1 && weft::erf(T(50)) == 1 && weft::expm1(T(-50)) == -1));
}

TEST_CASE("math promotes as <cmath> does, and is not ambiguous beside it") {
  static_assert(std::is_same_v<decltype(weft::sin(1)), double>);
  static_assert(std::is_same_v<decltype(weft::pow(1.0f, 2.0f)), float>);
  static_assert(std::is_same_v<decltype(weft::pow(1.0f, 2)), double>);
  static_assert(std::is_same_v<decltype(weft::exp(1.0L)), long double>);
  static_assert(std::is_same_v<decltype(weft::abs(std::int64_t{1})), std::int64_t>);
  using namespace std;
  using namespace weft;
  CHECK(sin(0) + sqrt(4.0f) + pow(2, 3.0f) + abs(-1) + fma(1, 2, 3.0) + ldexp(1, 2) + hypot(2, 3, 6) ==
        doctest::Approx(27));
  CHECK((!isnan(1) && !signbit(1) && isless(1, 2.0) && lerp(0, 4, 0.5) == 2));
}
