#include <weft/ode.hpp>

#include "../support.hpp"

namespace {

// As a table that ends with the span.
template <class T>
struct Within {
  T low, high;
  WEFT_FUNCTION T operator()(T u, T rate, T time) const {
    WEFT_ASSERT(time >= low && time <= high, "the time is outside the span");
    return rate * u;
  }
};

}  // namespace

TEST_CASE_TEMPLATE("the right-hand side is called within the span alone", T, float, double) {
  const auto rates = weft::from_host(std::vector<T>{T(1e-4), T(-0.01), 1});
  for (int first = 1; first < 12; ++first) {
    for (int last = 1; last < 12; ++last) {
      weft::ode::Options<T> options;
      options.t0 = static_cast<T>(first) / 10;
      options.t1 = static_cast<T>(last) / 10;
      const Within<T> rhs{weft::min(options.t0, options.t1), weft::max(options.t0, options.t1)};
      const auto result = weft::ode::solve(rhs, T(1), rates, options);
      CHECK(weft::to_vector(result.reached) == std::vector<T>(3, options.t1));
    }
  }
}
