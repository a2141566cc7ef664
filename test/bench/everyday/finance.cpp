// Kernels that price options.
#include "kernels.hpp"

namespace EVERYDAY_NAMESPACE {
namespace {

Workload black_scholes() {
  const Int n = sizes().particles;
  const auto spot = noise(1, 50, 150, n), strike = noise(2, 50, 150, n), years = noise(3, 0.1, 3, n);
  const Array<double> call("call", n);
  const double rate = 0.03, volatility = 0.25;
  const auto run = [=] {
    weft::for_each(
        "Black-Scholes", n, WEFT_KERNEL(Int i) {
          const auto normal = [](double d) { return 0.5 + 0.5 * weft::erf(d * 0.7071067811865476); };
          const double spread = volatility * weft::sqrt(years(i));
          const double d = (weft::log(spot(i) / strike(i)) + rate * years(i)) / spread + 0.5 * spread;
          call(i) = spot(i) * normal(d) - strike(i) * weft::exp(-rate * years(i)) * normal(d - spread);
        });
  };
  return {run, values_of(call)};
}

Workload american_step() {
  const Int ny = sizes().ny, nx = sizes().nx;
  const auto value = noise(1, 0, 50, ny, nx);
  const auto strike = noise(2, 50, 150, ny);
  const Array<double, 2> earlier("earlier", ny, nx);
  const double dt = 1e-5, step = 0.5;
  const auto run = [=] {
    weft::for_each(
        "American put", Range({0, 1}, {ny, nx - 1}), WEFT_KERNEL(Int option, Int j) {
          const auto s = static_cast<double>(j);
          const double spread =
              0.03 * s * s * (value(option, j + 1) - 2 * value(option, j) + value(option, j - 1));
          const double drift = 0.015 * s * (value(option, j + 1) - value(option, j - 1));
          const double held = value(option, j) + dt * (spread + drift - 0.03 * value(option, j));
          earlier(option, j) = weft::max(held, strike(option) - s * step);
        });
  };
  return {run, values_of(earlier)};
}

const everyday::Registration finance_recipes{
    EVERYDAY_VARIANT,
    {{"black-scholes", "European calls, with log, exp and erf", black_scholes},
     {"american-step", "a finite-difference step with early exercise", american_step}}};

}  // namespace
}  // namespace EVERYDAY_NAMESPACE
