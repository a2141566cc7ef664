// ode::Noise on every back end.
#include "systems.hpp"

namespace {

using odes::Options;
using odes::Status;
using weft::Index;
namespace ode = weft::ode;

// [growth]
// du = rate u dt + (spread u + constant) dW
struct Growth {
  double rate = 0, spread = 0, constant = 0;
};

weft::ode::Solution<double, double> grow(weft::Array<const double> starts, Growth growth,
                                         const weft::ode::Options<double>& options, int seed) {
  const auto drift = WEFT_KERNEL(double u, Growth p, double) { return p.rate * u; };
  const auto diffusion = WEFT_KERNEL(double u, Growth p, double) { return p.spread * u + p.constant; };
  return weft::ode::solve(drift, starts, growth, options, weft::ode::Noise{diffusion, seed});
}
// [/growth]

std::vector<double> paths(Index count, double start, Growth growth, const Options& options, int seed = 7) {
  return weft::to_vector(
      grow(weft::from_host(std::vector<double>(count, start)), growth, options, seed).states);
}

// The Wiener processes themselves.
std::vector<double> wiener(Index count, const Options& options) {
  return paths(count, 0, {.constant = 1}, options);
}

template <class Term>
double mean(Index count, const Term& term) {
  double sum = 0;
  for (Index k = 0; k < count; ++k) sum += term(k);
  return sum / static_cast<double>(count);
}

using F = weft::Vec<float, 3>;

struct Constant {
  F value;
  WEFT_FUNCTION F operator()(F /*u*/, float /*p*/, float /*t*/) const { return value; }
};
struct Below {
  WEFT_FUNCTION float operator()(F u, float level, float /*t*/) const { return level - u[0]; }
};
struct Stop {
  WEFT_FUNCTION bool operator()(F& /*u*/, float /*p*/, float /*t*/) const { return false; }
};

}  // namespace

TEST_CASE("geometric Brownian motion converges with strong and weak order one") {
  const Index count = 2000;
  const auto errors = [](double dt) {
    const auto got = paths(count, 1, {1, 0.5}, {.dt = dt}), w = wiener(count, {.dt = dt});
    // Against the exact solution on the same path, the mean's error is free of sampling noise.
    const auto error = [&](Index k) { return got[k] - std::exp(1 - 0.125 + 0.5 * w[k]); };
    return weft::Vec{mean(count, [&](Index k) { return std::abs(error(k)); }), mean(count, error)};
  };
  const auto ratio = errors(1.0 / 8) / errors(1.0 / 32);
  for (const double one : ratio) CHECK(std::log2(one) / 2 == doctest::Approx(1).epsilon(0.06));

  // Without a drift, only the term that Euler's method lacks can give that order.
  const auto driftless = [](double dt) {
    const auto got = paths(count, 1, {0, 1}, {.dt = dt}), w = wiener(count, {.dt = dt});
    return mean(count, [&](Index k) { return std::abs(got[k] - std::exp(w[k] - 0.5)); });
  };
  CHECK(std::log2(driftless(1.0 / 8) / driftless(1.0 / 32)) / 2 > 0.85);
}

TEST_CASE("noise is taken in Itô's sense, also in large steps") {
  const auto got = paths(20000, 1, {0, 1}, {.dt = 0.5});
  CHECK(std::abs(mean(20000, [&](Index k) { return got[k]; }) - 1) < 0.04);
}

TEST_CASE("states saved within a step have a Wiener process's covariance, and change no step") {
  const Index count = 10000;
  const std::vector<double> times{0.25, 0.5, 0.5, 1, 1.25};
  const auto w = wiener(count, {.t1 = 1.25, .dt = 1, .save_at = times});
  for (Index a = 0; a < 5; ++a) {
    for (Index b = a; b < 5; ++b)
      CHECK(std::abs(mean(count, [&](Index k) { return w[5 * k + a] * w[5 * k + b]; }) / times[a] - 1) <
            0.08);
  }
  CHECK(w[1] == w[2]);
  CHECK(w[9] == wiener(2, {.t1 = 1.25, .dt = 1})[1]);
}

TEST_CASE("a path depends on the seed and the trajectory's index alone") {
  const auto many = paths(100, 1, {1, 1}, {.dt = 0.01});
  CHECK(paths(3, 1, {1, 1}, {.dt = 0.01, .adaptive = false}) == std::vector(many.begin(), many.begin() + 3));
  CHECK(many[0] != many[1]);
  CHECK(paths(1, 1, {1, 1}, {.dt = 0.01}, 8)[0] != many[0]);
}

TEST_CASE("each component has a Wiener process of its own, and a crossing can stop it") {
  const Index count = 2000;
  const auto got = ode::solve(Constant{{1, 0, 0}}, F{}, weft::from_host(std::vector<float>(count, 1)),
                              {.t1 = 50, .dt = 0.01f}, ode::Crossing{Below{}, Stop{}},
                              ode::Noise{Constant{{0.2f, 1, 1}}, 1});
  CHECK(weft::to_vector(got.status) == std::vector(count, Status::stopped));
  const auto u = weft::to_vector(got.states);
  const auto reached = weft::to_vector(got.reached);
  CHECK(mean(count, [&](Index k) { return std::abs(u[k][0] - 1); }) < 1e-5);
  CHECK(std::abs(mean(count, [&](Index k) { return reached[k]; }) - 1) < 0.04);
  CHECK(std::abs(mean(count, [&](Index k) { return u[k][2] * u[k][2]; }) - 1) < 0.12);
  CHECK(std::abs(mean(count, [&](Index k) { return u[k][1] * u[k][2]; })) < 0.1);
}

TEST_CASE("options that make no sense with noise are refused") {
  CHECK_THROWS_WITH_AS(wiener(1, {}), doctest::Contains("dt is 0; with Noise"), weft::Error);
  CHECK_THROWS_WITH_AS(wiener(1, {.t1 = -1, .dt = 0.1}), doctest::Contains("time runs forwards"),
                       weft::Error);
  CHECK_THROWS_WITH_AS(wiener(1, {.dt = 0.1, .dtmax = 0.01}), doctest::Contains("dtmax"), weft::Error);
}
