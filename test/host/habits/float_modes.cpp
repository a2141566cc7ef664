// weft under the caller's rounding, flushing and traps.
#include <cfenv>
#include <weft/ode.hpp>
#include <weft/weft.hpp>

#include "../../suite/support.hpp"
#include "habits_support.hpp"

using support::in_child;
using weft::Array;
using weft::Index;

namespace {

#ifdef __x86_64__
constexpr bool can_flush = true;
void flush_subnormals(bool on) {
  constexpr unsigned results_and_operands = 0x8040;
  __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~results_and_operands) |
                         (on ? results_and_operands : 0));
}
#else
constexpr bool can_flush = false;
void flush_subnormals(bool /*on*/) {}
#endif

constexpr int traps = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW;

template <class Body>
int with_traps(const Body& body) {
  return in_child([&] {
    feenableexcept(traps);
    body();
    return true;
  });
}

template <class T>
void use_the_algorithms() {
  const Index n = 300000;
  const Array<T> x(n), same(n), out(n);
  weft::fill_normal(x, weft::Seed{1});
  weft::fill_uniform(out, weft::Seed{2}, 0, 1);
  x(7) = std::numeric_limits<T>::max() / 2;
  x(8) = -x(7);
  x(9) = T(1e12);
  weft::norm(x);
  weft::histogram(x, 10, T(-1), T(2));
  weft::together(weft::minimum_of(x), weft::argmax_of(x), weft::mean_of(same));
  weft::inclusive_scan(same, out);
  weft::argsort(x, weft::greater);
  weft::sort(x);
  weft::searchsorted(x, same);
  for (Index i = 0; i < n; i += 2) same(i) = -T(0);
  weft::sort(same);
}

}  // namespace

TEST_CASE_IF("workers run in the caller's mode and get their own back", can_flush && !support::on_device(),
             "an x86-64 host") {
  const Index n = 1 << 22;
  const Array<float> a(n), b(n);
  weft::fill(a, 1e-30F);
  weft::fill(b, 1e-10F);
  const float unflushed = weft::dot(a, b);
  CHECK(unflushed > 0);
  flush_subnormals(true);
  const float flushed = weft::dot(a, b);
  flush_subnormals(false);
  CHECK(flushed == 0);
  CHECK(weft::dot(a, b) == unflushed);

  weft::fill(a, 1);
  std::fesetround(FE_UPWARD);
  weft::assign(b, a + b);
  std::fesetround(FE_TONEAREST);
  CHECK(weft::count(b > 1) == n);
}

TEST_CASE_IF("sorts and searches order subnormals that the processor takes for zero",
             can_flush && !support::on_device(), "an x86-64 host") {
  const Index n = 100000;
  const Array<float> keys(n);
  const Array<double> wide(n);
  for (Index i = 0; i < n; ++i) {
    const Index steps = i * 7919 % n - n / 2;
    keys(i) = static_cast<float>(steps) * std::numeric_limits<float>::denorm_min();
    wide(i * 7919 % n) = keys(i);
  }
  flush_subnormals(true);
  const Array<Index> order = weft::argsort(keys);
  weft::sort(keys);
  const Array<Index> places = weft::searchsorted(keys, keys), mixed = weft::searchsorted(keys, wide);
  flush_subnormals(false);
  CHECK(weft::to_vector(places) == support::counting<Index>(n));
  CHECK(weft::to_vector(mixed) == support::counting<Index>(n));
  CHECK(weft::to_vector(order * 7919 % n) == support::counting<Index>(n));
}

TEST_CASE_IF("the algorithms raise no trap of their own", !support::on_device() && !support::is_sanitized,
             "the host without a sanitizer") {
  CHECK(with_traps(use_the_algorithms<float>) == 0);
  CHECK(with_traps(use_the_algorithms<double>) == 0);
  CHECK(with_traps([] {
          const auto decay = WEFT_KERNEL(double u, double rate, double /*time*/) { return rate * u; };
          for (const double end : {0.0, 5.0})
            weft::ode::solve(decay, 1.0, weft::from_host({0.0, -1.0, 30.0}), {.t1 = end});
        }) == 0);

  // The user's own still does, on whichever thread.
  const Array<double> x(1 << 22);
  weft::fill(x, 1);
  x(x.size() - 1) = 0;
  CHECK(with_traps([&] { weft::sum(1 / x); }) == -SIGFPE);
}
