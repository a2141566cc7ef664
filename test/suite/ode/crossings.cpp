// ode::Crossing on every back end.
#include "systems.hpp"

namespace {

using odes::Options;
using odes::Outcome;
using odes::Status;
namespace ode = weft::ode;

using V = weft::Vec<double, 3>;  // height, velocity, bounces

struct Ball {
  double restitution, floor = 0, most_bounces = 1e9;
};

template <class... Method>
weft::ode::Solution<V, double> drop(V start, Ball ball, const weft::ode::Options<double>& options,
                                    Method... method) {
  const auto fall = WEFT_KERNEL(V u, Ball, double) { return V{u[1], -2, 0}; };
  const auto height = WEFT_KERNEL(V u, Ball p, double) { return u[0] - p.floor; };
  const auto bounce = WEFT_KERNEL(V & u, Ball p, double) {
    u[1] *= -p.restitution;
    return ++u[2] < p.most_bounces;
  };
  return weft::ode::solve(fall, start, ball, options, weft::ode::Crossing{height, bounce}, method...);
}

// Dropped from 1, the ball first lands at t = 1 with a speed of 2.
V ball_at(double t, double restitution) {
  if (t < 1) return {1 - t * t, -2 * t, 0};
  double speed = 2 * restitution, bounces = 1;
  for (t -= 1; t >= speed; speed *= restitution, ++bounces) t -= speed;
  return {t * (speed - t), speed - 2 * t, bounces};
}

template <class... Method>
void check_bounces(Options options, Method... method) {
  for (const double direction : {1.0, -1.0}) {
    options.t1 = direction * 8.95;
    options.save_at = odes::evenly(0, options.t1, 97);
    const Outcome got(drop({1, 0, 0}, {0.8}, options, method...));
    CHECK(got.status == Status::ok);
    double worst = 0;
    for (std::size_t k = 0; k < got.states.size(); ++k) {
      const V exact = ball_at(std::abs(options.save_at[k]), 0.8) * V{1, direction, 1};
      worst = weft::max(worst, weft::norm(got.states[k] - exact));
    }
    CHECK(worst < 1e-7);
    CHECK(got.states.back()[2] == 23);
  }
}

struct Still {
  WEFT_FUNCTION V operator()(V /*u*/, V /*p*/, double /*t*/) const { return {1, 0, 0}; }
};

// Falls to zero where the first component reaches a parameter.
struct Reaches {
  int which;
  WEFT_FUNCTION double operator()(V u, V p, double /*t*/) const { return p[which] - u[0]; }
};

// Appends a digit to the second component.
struct Mark {
  int digit;
  WEFT_FUNCTION bool operator()(V& u, V /*p*/, double /*t*/) const {
    u[1] = 10 * u[1] + digit;
    return true;
  }
};

// The first parameter is a frequency, and the second a level.
struct Wave {
  WEFT_FUNCTION double operator()(V /*u*/, V p, double t) const { return weft::cos(p[0] * t) + p[1]; }
};

struct Count {
  WEFT_FUNCTION bool operator()(V& u, V /*p*/, double /*t*/) const { return ++u[1] > 0; }
};

}  // namespace

TEST_CASE("every bounce is found once, forwards and backwards, also within steps that span several") {
  check_bounces({});
  check_bounces({.dt = 0.25, .adaptive = false});
  check_bounces({.dt = 5, .adaptive = false});
  check_bounces({}, ode::Stiff{});
}

TEST_CASE("a ball that starts on the floor lands again") {
  CHECK(Outcome(drop({0, 1, 0}, {1}, {.t1 = 100.5, .dt = 50})).states[0][2] == 100);
}

TEST_CASE("a bounce that returns false stops the trajectory, and later saves hold its state") {
  const Outcome got(
      drop({1, 0, 0}, {.restitution = 0.5, .most_bounces = 2}, {.t1 = 9, .save_at = {0.5, 3, 9}}));
  CHECK(got.status == Status::stopped);
  CHECK(got.reached == doctest::Approx(2).epsilon(1e-12));
  CHECK(weft::norm(got.states[0] - ball_at(0.5, 0.5)) < 1e-12);
  CHECK(weft::norm(got.states[1] - V{0, 0.5, 2}) < 1e-12);
  CHECK(got.states[2] == got.states[1]);
  CHECK(std::string(ode::to_string(got.status)) == "stopped");
}

TEST_CASE("bounces that pile up end the trajectory there") {
  for (const double restitution : {0.0, 1e-9, 0.01, 0.5, 0.9}) {
    for (const double floor : {0.0, 1000.0}) {
      const double at_rest = 1 + 2 * restitution / (1 - restitution);
      const Outcome got(drop({floor + 1, 0, 0}, {restitution, floor}, {.t1 = 30}));
      CAPTURE(restitution);
      CAPTURE(floor);
      CHECK(got.status == Status::crossings_pile_up);
      CHECK(std::abs(got.reached - at_rest) < 1e-4);
      CHECK(std::isnan(got.states[0][0]));
    }
  }
}

TEST_CASE("crossings act in the order of their times, and at one time in that of the arguments") {
  const std::vector<V> places{{1, 2, 3}, {3, 2, 1}, {2, 2, 2}, {5, 1, 1}, {2, 99, 0}, {4, 4 - 1e-9, 10}};
  for (const bool adaptive : {true, false}) {
    const auto got = ode::solve(weft::current_device(), Still{}, V{}, weft::from_host(places),
                                {.t1 = 9, .dt = 8, .adaptive = adaptive}, ode::Crossing{Reaches{0}, Mark{1}},
                                ode::Crossing{Reaches{1}, Mark{2}}, ode::Crossing{Reaches{2}, Mark{3}});
    std::vector<double> orders;
    for (const V& u : weft::to_vector(got.states)) orders.push_back(u[1]);
    CHECK(orders == std::vector<double>{123, 321, 123, 231, 1, 21});
  }
}

TEST_CASE("a height that swings is followed, though the state would allow any step") {
  std::vector<V> waves;
  for (int k = 0; k < 100; ++k) waves.push_back({1 + 0.137 * k, k % 2 == 0 ? 0 : 0.999, 0});
  const auto got = weft::to_vector(
      ode::solve(Still{}, V{}, weft::from_host(waves), {.t1 = 50}, ode::Crossing{Wave{}, Count{}}).states);
  for (std::size_t k = 0; k < waves.size(); ++k) {
    const double first = std::acos(-waves[k][1]);
    CAPTURE(k);
    CHECK(got[k][1] == std::floor((50 * waves[k][0] - first) / (2 * std::acos(-1.0))) + 1);
  }
}
