// ode::Stiff on every back end.
#include "systems.hpp"

namespace {

using odes::Options;
using odes::Outcome;
using odes::relative_error;
using odes::Status;
using weft::Vec;
namespace ode = weft::ode;

struct Robertson {
  template <class T>
  WEFT_FUNCTION Vec<T, 3> operator()(Vec<T, 3> u, T rate, T /*t*/) const {
    const T made = rate * u[0], undone = T(1e4) * u[1] * u[2], paired = T(3e7) * u[1] * u[1];
    return {undone - made, made - undone - paired, paired};
  }
};

template <class T>
ode::Solution<Vec<T, 3>, T> robertson(const std::vector<T>& rates, const ode::Options<T>& options) {
  return ode::solve(Robertson{}, Vec<T, 3>{1, 0, 0}, weft::from_host(rates), options, ode::Stiff{});
}

using V = weft::Vec<double, 2>;

struct VanDerPol {
  WEFT_FUNCTION V operator()(V u, double mu, double /*t*/) const {
    return {u[1], mu * (1 - u[0] * u[0]) * u[1] - u[0]};
  }
};

struct Jacobian {
  WEFT_FUNCTION weft::Vec<V, 2> operator()(V u, double mu, double /*t*/) const {
    return {V{0, 1}, V{-2 * mu * u[0] * u[1] - 1, mu * (1 - u[0] * u[0])}};
  }
};

auto relax(const weft::ode::Options<double>& options) {
  return weft::ode::solve(VanDerPol{}, V{2, 0}, 1000.0, options, weft::ode::Stiff{Jacobian{}});
}

// Its solution is sin t + (u(0) - 0) exp(-stiffness t).
Outcome<double, double> driven(double start, double stiffness, const Options& options) {
  return Outcome(ode::solve(
      weft::current_queue(),
      WEFT_KERNEL(double u, double k, double t) { return k * (weft::sin(t) - u) + weft::cos(t); }, start,
      stiffness, options, ode::Stiff{}));
}

// Heat along a rod, with a rotation of neighbours that is strong enough to need pivoting.
template <int N>
struct Rod {
  WEFT_FUNCTION Vec<double, N> operator()(const Vec<double, N>& u, Vec<double, 2> p, double /*t*/) const {
    Vec<double, N> slope{};
    for (int i = 0; i < N; ++i) {
      const double left = u[(i + N - 1) % N], right = u[(i + 1) % N];
      slope[i] = p[0] * (left - 2 * u[i] + right) + p[1] * (right - left);
    }
    return slope;
  }
};

template <int N>
void check_rod() {
  // A wave of one period dies and turns at known rates.
  const double angle = 2 * std::acos(-1.0) / N, conduction = 1 / (2 - 2 * std::cos(angle));
  Vec<double, N> start{};
  for (int i = 0; i < N; ++i) start[i] = 1 + std::cos(angle * i);
  const Outcome got(ode::solve(Rod<N>{}, start, Vec<double, 2>{conduction, 3},
                               {.t1 = 1e6, .abstol = 1e-8, .reltol = 1e-8, .save_at = {1, 1e6}},
                               ode::Stiff{}));
  CHECK(got.status == Status::ok);
  CHECK(got.steps < 1000);
  for (int i = 0; i < N; ++i) {
    CHECK(std::abs(got.states[0][i] - 1 - std::exp(-1) * std::cos(angle * i + 6 * std::sin(angle))) < 1e-7);
    CHECK(std::abs(got.states[1][i] - 1) < 1e-7);
  }
}

}  // namespace

// The reference values are those of the Bari test set for initial value problems.
TEST_CASE("Robertson's kinetics reaches t = 1e11") {
  const Vec<double, 3> exact{2.083340149701255e-8, 8.333360770334713e-14, 0.9999999791665050};
  const Outcome got(robertson<double>({0.04}, {.t1 = 1e11, .abstol = 1e-18, .reltol = 1e-8}));
  CHECK(got.status == Status::ok);
  CHECK(got.steps + got.rejected < 1500);
  for (int i = 0; i < 3; ++i) CHECK(relative_error(got.states[0][i], exact[i]) < 1e-7);

  const Outcome rough(robertson<double>({0.04}, {.t1 = 1e11}));
  CHECK(rough.status == Status::ok);
  CHECK(weft::norm(rough.states[0] - exact) < 1e-6);
}

TEST_CASE("a stiff system is solved in float") {
  const Outcome exact(robertson<double>({0.04}, {.t1 = 1e5, .abstol = 1e-14, .reltol = 1e-8}));
  const Outcome got(robertson<float>({0.04f}, {.t1 = 1e5f, .abstol = 1e-9f, .reltol = 1e-4f}));
  CHECK(got.status == Status::ok);
  CHECK(got.steps + got.rejected < 300);
  for (int i = 0; i < 3; ++i) CHECK(relative_error(got.states[0][i], exact.states[0][i]) < 1e-3);
}

TEST_CASE("Van der Pol's oscillator relaxes, with and without its Jacobian") {
  const Options options{.t1 = 2000, .abstol = 1e-9, .reltol = 1e-9};
  for (const auto& solution :
       {relax(options), ode::solve(VanDerPol{}, V{2, 0}, 1000.0, options, ode::Stiff{})}) {
    const Outcome got(solution);
    CHECK(got.status == Status::ok);
    CHECK(got.steps + got.rejected < 4000);
    CHECK(relative_error(got.states[0][0], 1.706167732170469) < 1e-7);
    CHECK(relative_error(got.states[0][1], -8.928097010248125e-4) < 1e-6);
  }
}

TEST_CASE("states saved between a stiff system's steps are as accurate as the steps") {
  const std::vector<double> times = odes::evenly(0, 20, 400);
  for (const double stiffness : {1.0, 1e3, 1e6, 1e9}) {
    for (const double tolerance : {1e-4, 1e-8}) {
      const auto got =
          driven(1, stiffness, {.t1 = 20, .abstol = tolerance, .reltol = tolerance, .save_at = times});
      double worst = 0;
      for (std::size_t k = 0; k < times.size(); ++k)
        worst =
            weft::max(worst, std::abs(got.states[k] - std::sin(times[k]) - std::exp(-stiffness * times[k])));
      CAPTURE(stiffness);
      CAPTURE(tolerance);
      CHECK(worst < 5 * tolerance);
      CHECK(got.steps < 2000);
    }
  }
}

TEST_CASE("the stiff method has order five, in both directions, and its interpolant order four") {
  for (const double t0 : {0.0, 2.0}) {
    const auto error = [=](double dt) {
      const auto got = driven(std::sin(t0), 1, {.t0 = t0, .t1 = 2 - t0, .dt = dt, .adaptive = false});
      return std::abs(got.states[0] - std::sin(2 - t0));
    };
    CAPTURE(t0);
    CHECK(std::log2(error(0.25) / error(0.0625)) / 2 == doctest::Approx(5).epsilon(0.08));
  }
  const auto within = [](double dt) {
    const auto got =
        driven(std::sin(1), 1, {.t0 = 1, .t1 = 1 + dt, .dt = dt, .save_at = {1 + dt / 3}, .adaptive = false});
    return std::abs(got.states[0] - std::sin(1 + dt / 3));
  };
  CHECK(std::log2(within(0.1) / within(0.05)) == doctest::Approx(5).epsilon(0.08));
}

TEST_CASE("one long step damps a fast component, and an empty span changes nothing") {
  const auto got = driven(1, 1e12, {.t1 = 0.01, .dt = 0.01, .adaptive = false});
  CHECK(std::abs(got.states[0] - std::sin(0.01)) < 1e-8);
  CHECK(driven(0, 1e12, {.t0 = 1, .t1 = 1}).states == std::vector{0.0});
}

TEST_CASE("stiff systems of few and of many unknowns") {
  check_rod<4>();
  check_rod<32>();
}

TEST_CASE("a stiff trajectory has its own bits and its own status") {
  std::vector<double> rates(41);
  for (std::size_t k = 0; k < rates.size(); ++k) rates[k] = 0.01 * static_cast<double>(k + 1);
  rates[5] = NAN;
  const auto all = robertson(rates, {.t1 = 100});
  CHECK(weft::to_vector(all.status)[5] == Status::not_finite);
  for (const std::size_t k : {0U, 6U, 40U})
    CHECK(weft::to_vector(all.states)[k] == Outcome(robertson<double>({rates[k]}, {.t1 = 100})).states[0]);
}
