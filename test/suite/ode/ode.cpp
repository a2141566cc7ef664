// ode::solve on every back end. The orders of the method are tested in test/host/algorithms/ode_order.cpp.
#include "../support.hpp"

#include <cmath>
#include <cstring>
#include <vector>
#include <weft/ode.hpp>
#include <weft/progress.hpp>

namespace {

using weft::Index;
using weft::ode::Status;
using V = weft::Vec<float, 3>;

struct Lorenz {
  WEFT_FUNCTION V operator()(V u, V p, float /*t*/) const {
    return {p[0] * (u[1] - u[0]), u[0] * (p[1] - u[2]) - u[1], u[0] * u[1] - p[2] * u[2]};
  }
};

weft::ode::Solution<V, float> solve_lorenz(const std::vector<V>& parameters, weft::Progress* bar = nullptr) {
  return weft::ode::solve(Lorenz{}, V{1, 0, 0}, weft::from_host(parameters),
                          {.t1 = 8, .save_at = {0, 1.5f, 8}, .progress = bar});
}

std::vector<V> lorenz_parameters(int count) {
  std::vector<V> parameters;
  for (int i = 0; i < count; ++i) parameters.push_back({10, static_cast<float>(i * 13 % 290) / 10, 8.0f / 3});
  return parameters;
}

// du/dt = linear u + square u^2 + ramp t + root sqrt(1 - t)
struct Terms {
  double linear = 0, square = 0, ramp = 0, root = 0;
};

using Options = weft::ode::Options<double>;

weft::ode::Solution<double, double> solve_scalar(weft::Array<double> starts, weft::Array<Terms> terms,
                                                 const Options& options) {
  return weft::ode::solve(
      weft::current_queue(),
      WEFT_KERNEL(double u, Terms p, double t) {
        return p.linear * u + p.square * u * u + p.ramp * t + (p.root != 0 ? p.root * weft::sqrt(1 - t) : 0);
      },
      starts, terms, options);
}

struct Outcome {
  std::vector<double> states;
  Status status;
  Index steps, rejected;
  double reached;
};

Outcome solve_one(double start, Terms terms, const Options& options) {
  const auto s = solve_scalar(weft::from_host({start}), weft::from_host({terms}), options);
  return {weft::to_vector(s.states), weft::to_vector(s.status)[0], weft::to_vector(s.steps)[0],
          weft::to_vector(s.rejected)[0], weft::to_vector(s.reached)[0]};
}

void check_refused(const Options& options, const char* message) {
  CHECK_THROWS_WITH_AS(solve_one(1, {}, options), doctest::Contains(message), weft::Error);
}

bool close(double got, double exact, double tolerance) {
  return std::abs(got - exact) <= tolerance * std::abs(exact);
}

}  // namespace

TEST_CASE("ode::solve matches closed forms, forwards and backwards") {
  for (const double sign : {1.0, -1.0}) {
    const std::vector<double> times{0, sign * 0.001, sign * 0.001, sign * 0.7, sign * 0.7001, sign * 2};
    const Options options{.t1 = 2 * sign, .abstol = 1e-11, .reltol = 1e-11, .save_at = times};
    const auto s = solve_scalar(
        weft::from_host({3.0, 0.25, 1.0}),
        weft::from_host<Terms>({{.linear = -2}, {.linear = 1, .square = -1}, {.ramp = 2}}), options);
    const std::vector<double> u = weft::to_vector(s.states);
    for (std::size_t k = 0; k < times.size(); ++k) {
      const double t = times[k];
      CHECK((close(u[k], 3 * std::exp(-2 * t), 1e-9) && close(u[6 + k], 1 / (1 + 3 * std::exp(-t)), 1e-9) &&
             close(u[12 + k], 1 + t * t, 1e-12)));
    }
    CHECK(u[0] == 3);
    CHECK(weft::to_vector(s.times) == times);
    CHECK(weft::to_vector(s.status) == std::vector<Status>(3, Status::ok));
    CHECK(weft::to_vector(s.reached) == std::vector<double>(3, 2 * sign));
  }
}

TEST_CASE("ode::solve takes the same steps whatever it saves") {
  const Outcome alone = solve_one(1, {.linear = -1}, {});
  const Outcome dense = solve_one(1, {.linear = -1}, {.save_at = {0.1, 0.5, 1}});
  const Outcome early = solve_one(1, {.linear = -1}, {.save_at = {0.1}});
  REQUIRE(alone.states.size() == 1);
  CHECK(close(alone.states[0], std::exp(-1), 1e-4));
  CHECK((dense.states[2] == alone.states[0] && dense.steps == alone.steps));
  CHECK((early.states[0] == dense.states[0] && early.reached == 1));
}

TEST_CASE("ode::solve counts fixed steps, and keeps to bounds on adaptive ones") {
  CHECK(solve_one(1, {.linear = -1}, {.dt = 0.1, .adaptive = false}).steps == 10);
  CHECK(solve_one(1, {.linear = -1}, {.t0 = 0.1, .t1 = 0.4, .dt = 0.1, .adaptive = false}).steps == 3);
  CHECK(solve_one(1, {.linear = -1}, {.dt = 5, .adaptive = false}).steps == 1);
  const Outcome ragged = solve_one(1, {.linear = 1}, {.t0 = 1, .t1 = 0, .dt = 0.3, .adaptive = false});
  CHECK((ragged.steps == 4 && close(ragged.states[0], std::exp(-1), 1e-6)));
  CHECK(solve_one(0, {}, {.dt = 1, .abstol = 0, .dtmax = 0.125}).steps == 8);
  CHECK(solve_one(1, {.linear = -50}, {.dtmin = 0.25}).status == Status::step_too_small);
  CHECK(solve_one(1, {.linear = -50}, {.dt = 1}).rejected > 0);
}

TEST_CASE("ode::solve over no time or no trajectories") {
  const Outcome still = solve_one(7, {.linear = 1}, {.t0 = 2, .t1 = 2});
  CHECK((still.states[0] == 7 && still.status == Status::ok && still.steps == 0));
  const auto none = solve_lorenz({});
  CHECK((none.states.extent(0) == 0 && none.states.extent(1) == 3 && none.status.empty()));
}

TEST_CASE("a bad trajectory gets a status and spoils no other") {
  const Options options{.t1 = 2, .abstol = 1e-9, .reltol = 1e-9, .save_at = {0, 0.5, 2}, .max_steps = 3000};
  const auto s =
      solve_scalar(weft::from_host({1.0, 1.0, double{NAN}, 1.0, 1.0, 1.0}),
                   weft::from_host<Terms>(
                       {{.linear = -1}, {.square = 1}, {}, {.linear = -1e7}, {.root = 1}, {.linear = -1}}),
                   options);
  CHECK(weft::to_vector(s.status) == std::vector<Status>{Status::ok, Status::step_too_small,
                                                         Status::not_finite, Status::too_many_steps,
                                                         Status::not_finite, Status::ok});
  const std::vector<double> u = weft::to_vector(s.states), reached = weft::to_vector(s.reached);
  CHECK((u[2] == solve_one(1, {.linear = -1}, options).states[2] && u[17] == u[2]));
  CHECK((u[3] == 1 && close(u[4], 2, 1e-7) && weft::isnan(u[5]) && close(reached[1], 1, 1e-6)));
  CHECK((reached[2] == 0 && close(reached[4], 1, 1e-9)));
  CHECK(weft::to_vector(s.steps)[3] + weft::to_vector(s.rejected)[3] == 3000);
  CHECK(solve_one(1, {.square = 1}, {.t1 = 9, .dt = 0.5, .adaptive = false}).status == Status::not_finite);
  CHECK(weft::ode::to_string(Status::too_many_steps) == doctest::String("too many steps"));
}

TEST_CASE("a trajectory's bits do not depend on its lane, its neighbours or the threads") {
  const std::vector<V> parameters = lorenz_parameters(300);
  const std::vector<V> all = weft::to_vector(solve_lorenz(parameters).states);
  const auto same_as = [&](const std::vector<V>& part, std::size_t first) {
    return std::memcmp(part.data(), &all[3 * first], part.size() * sizeof(V)) == 0;
  };
  for (const std::size_t first : {1U, 22U, 67U, 299U}) {
    CHECK(same_as(weft::to_vector(solve_lorenz({parameters[first]}).states), first));
  }
  CHECK(same_as(weft::to_vector(solve_lorenz({parameters.begin() + 5, parameters.end()}).states), 5));
  const weft::HostThreadScope one(1);
  CHECK(same_as(weft::to_vector(solve_lorenz(parameters).states), 0));
  // With rho = 0, y and z stay zero and x decays.
  CHECK((std::abs(all[1][0]) < 1e-5f && all[1][1] == 0 && all[0] == V{1, 0, 0}));
}

TEST_CASE("ode::solve advances a progress bar") {
  const std::vector<V> parameters = lorenz_parameters(300);
  const std::vector<V> plain = weft::to_vector(solve_lorenz(parameters).states);
  for (const auto show : {weft::Progress::Show::never, weft::Progress::Show::always}) {
    weft::Progress bar("ode test", 300, show);
    CHECK(weft::to_vector(solve_lorenz(parameters, &bar).states) == plain);
    weft::wait();
    CHECK(bar.done() == 300);
  }
}

TEST_CASE("ode::solve refuses nonsense") {
  check_refused({.t0 = NAN}, "ode::solve: t0 is nan");
  check_refused({.t1 = INFINITY}, "t1 is inf");
  check_refused({.t0 = -1e308, .t1 = 1e308}, "t1 - t0 is inf");
  check_refused({.dt = -0.1}, "dt is -0.1; it is a finite magnitude");
  check_refused({.abstol = -1}, "abstol is -1");
  check_refused({.reltol = NAN}, "reltol is nan");
  check_refused({.abstol = 0, .reltol = 0}, "reltol is 0; with abstol 0");
  check_refused({.save_at = {0.5, 2}}, "save_at[1] is 2; it must lie from t0 = 0 to t1 = 1");
  check_refused({.save_at = {NAN}}, "save_at[0] is nan");
  check_refused({.t1 = -1, .save_at = {-0.5, -0.25}}, "save_at[1] is -0.25; it follows -0.5");
  check_refused({.adaptive = false}, "a fixed step needs a length");
  check_refused({.dt = 1e-20, .adaptive = false}, "cannot resolve");
  check_refused({.dt = 0.01, .adaptive = false, .max_steps = 99}, "that makes 100 steps");
  check_refused({.max_steps = 0}, "max_steps is 0");
  check_refused({.dtmin = 2, .dtmax = 1}, "dtmin is 2");
  check_refused({.dtmax = 0}, "dtmax is 0");
  CHECK_THROWS_WITH_AS(solve_scalar(weft::Array<double>("u0", 2), weft::Array<Terms>("p", 3), {}),
                       doctest::Contains("2 starts in 'u0' but 3 parameters in 'p'"), weft::ShapeMismatch);
}

TEST_CASE_IF("ode::solve refuses arrays on two devices", support::on_device(), "a device") {
  CHECK_THROWS_WITH_AS(
      solve_scalar(weft::Array<double>(weft::host(), "u0", 2), weft::Array<Terms>("p", 2), {}),
      doctest::Contains("'u0'"), weft::WrongDevice);
}
