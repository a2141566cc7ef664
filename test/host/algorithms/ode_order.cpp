// Tsit5's coefficients against the order conditions, and the orders that the solver really shows.
#include <doctest/doctest.h>

#include <cmath>
#include <vector>
#include <weft/ode.hpp>

namespace {

namespace tsit5 = weft::detail::tsit5;
using PerStage = weft::Vec<double, tsit5::stages>;

template <class Function>
PerStage per_stage(Function function) {
  PerStage values{};
  for (int stage = 0; stage < tsit5::stages; ++stage) values[stage] = function(stage);
  return values;
}

PerStage row(int stage) {
  return per_stage([=](int earlier) { return tsit5::weight(stage, earlier); });
}

PerStage a(const PerStage& x) {
  return per_stage([&](int stage) { return weft::dot(row(stage), x); });
}

// A rooted tree: weights of its order or more must take `product` to fraction^order / density.
struct Tree {
  int order;
  double density;
  PerStage product;
};

std::vector<Tree> trees() {
  const PerStage c = per_stage(tsit5::node), one = PerStage{} + 1;
  return {{1, 1, one},           {2, 2, c},
          {3, 3, c * c},         {3, 6, a(c)},
          {4, 4, c * c * c},     {4, 8, c * a(c)},
          {4, 12, a(c * c)},     {4, 24, a(a(c))},
          {5, 5, c * c * c * c}, {5, 10, c * c * a(c)},
          {5, 15, c * a(c * c)}, {5, 30, c * a(a(c))},
          {5, 20, a(c) * a(c)},  {5, 20, a(c * c * c)},
          {5, 40, a(c * a(c))},  {5, 60, a(a(c * c))},
          {5, 120, a(a(a(c)))}};
}

double worst_defect(const PerStage& weights, int order, double fraction = 1) {
  double worst = 0;
  for (const Tree& tree : trees()) {
    const double defect = weft::dot(weights, tree.product) - std::pow(fraction, tree.order) / tree.density;
    if (tree.order <= order) worst = std::fmax(worst, std::abs(defect));
  }
  return worst;
}

PerStage dense_weights(double fraction) {
  return per_stage([=](int stage) {
    double sum = 0;
    for (int power = 1; power <= 4; ++power)
      sum += tsit5::dense_weight(stage, power) * std::pow(fraction, power);
    return sum;
  });
}

// A spiral onto the unit circle that turns ever faster: r' = r (1 - r^2) and angle' = 1 + t.
template <class T>
struct Spiral {
  using V = weft::Vec<T, 2>;
  WEFT_FUNCTION V operator()(V u, T spin, T t) const {
    return (1 - weft::dot(u, u)) * u + spin * (1 + t) * V{-u[1], u[0]};
  }
};

weft::Vec<double, 2> spiral_at(double t) {
  const double radius = 1 / std::sqrt(1 + 3 * std::exp(-2 * t)), angle = t + t * t / 2;
  return {radius * std::cos(angle), radius * std::sin(angle)};
}

template <class T>
double worst_error(const weft::ode::Options<T>& options) {
  const auto start = spiral_at(options.t0);
  const auto s =
      weft::ode::solve(weft::host(), Spiral<T>{}, weft::Vec<T, 2>{T(start[0]), T(start[1])}, T(1), options);
  REQUIRE(s.status(0) == weft::ode::Status::ok);
  double worst = 0;
  for (weft::Index k = 0; k < s.times.size(); ++k) {
    const weft::Vec<double, 2> got{s.states(0, k)[0], s.states(0, k)[1]};
    worst = weft::max(worst, weft::norm(got - spiral_at(s.times(k))));
  }
  return worst;
}

}  // namespace

TEST_CASE("Tsit5's coefficients meet the order conditions") {
  CHECK(weft::norm(a(PerStage{} + 1) - per_stage(tsit5::node)) < 1e-14);
  CHECK(worst_defect(row(6), 5) < 1e-14);
  const PerStage embedded = row(6) - per_stage(tsit5::error_weight);
  CHECK(worst_defect(embedded, 4) < 1e-14);
  CHECK(worst_defect(embedded, 5) > 1e-4);
  for (const double fraction : {0.1, 0.3, 0.5, 0.8, 1.0})
    CHECK(worst_defect(dense_weights(fraction), 4, fraction) < 1e-13);
  CHECK(weft::norm(dense_weights(1) - row(6)) < 1e-13);
}

TEST_CASE("fixed steps converge with order five, in both directions") {
  for (const double t0 : {0.0, 2.0}) {
    const auto error = [=](double dt) {
      return worst_error<double>({.t0 = t0, .t1 = 2 - t0, .dt = dt, .adaptive = false});
    };
    // Over four halvings: the leading error term is so small that the next can cancel it at one step size.
    const double order = std::log2(error(1.0 / 16) / error(1.0 / 256)) / 4;
    CAPTURE(t0);
    CHECK(order > 4.8);
    CHECK(order < 5.5);
  }
}

TEST_CASE("the interpolant has order four: its error within one step falls as the fifth power") {
  const auto error = [](double dt) {
    return worst_error<double>(
        {.t0 = 1, .t1 = 1 + dt, .dt = dt, .save_at = {1 + dt / 4, 1 + dt / 2}, .adaptive = false});
  };
  CHECK(std::log2(error(1.0 / 64) / error(1.0 / 128)) == doctest::Approx(5).epsilon(0.03));
}

TEST_CASE_TEMPLATE("the error follows the tolerance, between the steps too", T, float, double) {
  std::vector<T> times;
  for (int k = 0; k <= 96; ++k) times.push_back(static_cast<T>(k) / 32);
  for (double tolerance = 1e-3; tolerance > (sizeof(T) == 4 ? 5e-7 : 5e-13); tolerance /= 10) {
    const double error =
        worst_error<T>({.t1 = 3, .abstol = T(tolerance), .reltol = T(tolerance), .save_at = times});
    CAPTURE(tolerance);
    CHECK(error < 20 * tolerance);
    CHECK(error > tolerance / 100);
  }
}

TEST_CASE("the controller's rough logarithm and power keep their bounds") {
  float worst_log = 0, worst_power = 0;
  for (float x = 1e-30f; x < 1e30f; x *= 1.07f)
    worst_log = std::fmax(worst_log, std::abs(weft::detail::odes::rough_log2(x) - std::log2(x)));
  for (float y = -2.4f; y < 3.5f; y += 0.01f)
    worst_power = std::fmax(worst_power, std::abs(weft::detail::odes::rough_exp2(y) / std::exp2(y) - 1));
  CHECK(worst_log < 0.05f);
  CHECK(worst_power < 0.05f);
}
