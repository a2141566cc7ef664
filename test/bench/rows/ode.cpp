// Ensembles in vector lanes against one system for each thread: Lorenz systems, with and without a crossing,
// and paths with noise.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>
#include <weft/algorithms/random/random.hpp>
#include <weft/ode.hpp>

#include "harness/bench.hpp"

#ifdef BENCH_HAS_BOOST
#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/generation/generation_controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/generation/generation_runge_kutta_dopri5.hpp>
#endif

namespace {

using weft::Index;
using V = weft::Vec<float, 3>;

constexpr Index most_sampled = 2000;  // the trajectories whose error is measured
constexpr float t1 = 100, early = 5, first_step = 0.1f, abstol = 1e-6f, reltol = 1e-3f;
constexpr double boost_target = 10;

struct Lorenz {
  template <class U>
  WEFT_INLINE U operator()(U u, V p, typename U::value_type /*t*/) const {
    return {p[0] * (u[1] - u[0]), u[0] * (p[1] - u[2]) - u[1], u[0] * u[1] - p[2] * u[2]};
  }
};

// The classical Runge-Kutta method in double with a tiny step, which shares nothing with either contender.
std::vector<weft::Vec<double, 3>> reference(const V* parameters, Index sampled, float until) {
  constexpr double h = 1.0 / 512;
  const int steps = static_cast<int>(until / h);
  std::vector<weft::Vec<double, 3>> ends(static_cast<std::size_t>(sampled));
  weft::for_lanes(
      weft::host(), sampled,
      [&](Index i) {
        struct State {
          weft::Vec<double, 3> u;
          V p;
          int taken;
        };
        return State{{1, 0, 0}, parameters[i], 0};
      },
      [=](auto& s) {
        const auto f = [&](weft::Vec<double, 3> u) { return Lorenz{}(u, s.p, 0.0); };
        const auto k1 = f(s.u), k2 = f(s.u + h / 2 * k1), k3 = f(s.u + h / 2 * k2), k4 = f(s.u + h * k3);
        s.u += h / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
        return ++s.taken < steps;
      },
      [&](Index i, const auto& s) { ends[static_cast<std::size_t>(i)] = s.u; });
  return ends;
}

// Quantiles of the error, relative to the state's size plus 1. Over a tenth of the systems are chaotic and no
// solver follows them to t1, so only the median counts there, and the tail is judged at an early time.
struct Errors {
  double median, ninetieth;

  Errors(const V* ends, const std::vector<weft::Vec<double, 3>>& exact) {
    std::vector<double> errors;
    for (const auto& truth : exact) {
      const V end = *ends++;
      const double error =
          weft::norm(weft::Vec<double, 3>{end[0], end[1], end[2]} - truth) / (1 + weft::norm(truth));
      errors.push_back(std::isnan(error) ? HUGE_VAL : error);
    }
    std::sort(errors.begin(), errors.end());
    median = errors[errors.size() / 2];
    ninetieth = errors[errors.size() * 9 / 10];
  }

  bool acceptable() const { return median < 10 * reltol; }
};

std::string describe(const char* solver, const Errors& at_end, const Errors& at_early) {
  char line[160];
  std::snprintf(line, sizeof line,
                "%s's error: median %.2g at t = %g; median %.2g and 90th percentile %.2g at t = %g", solver,
                at_end.median, t1, at_early.median, at_early.ninetieth, early);
  return line;
}

#ifdef BENCH_HAS_BOOST
void solve_with_boost(const V* parameters, V* ends, Index n, float until) {
  namespace odeint = boost::numeric::odeint;
  using State = std::array<float, 3>;
#pragma omp parallel for schedule(dynamic, 64)
  for (Index i = 0; i < n; ++i) {
    const auto system = [p = parameters[i]](const State& u, State& slope, float /*t*/) {
      slope = {p[0] * (u[1] - u[0]), u[0] * (p[1] - u[2]) - u[1], u[0] * u[1] - p[2] * u[2]};
    };
    State u{1, 0, 0};
    odeint::integrate_adaptive(
        odeint::make_controlled(abstol, reltol, odeint::runge_kutta_dopri5<State, float, State, float>()),
        system, u, 0.0f, until, first_step);
    ends[i] = {u[0], u[1], u[2]};
  }
}
#endif

weft::Array<V> lorenz_parameters(Index n) {
  const weft::Array<V> parameters("parameters", n);
  weft::for_each(
      n, WEFT_KERNEL(Index i) {
        weft::Random random(1, static_cast<std::uint64_t>(i));
        parameters(i) =
            V{10 * random.uniform<float>(), 28 * random.uniform<float>(), 8.0f / 3 * random.uniform<float>()};
      });
  return parameters;
}

void lorenz(bench::Row& row) {
  const Index n = row.scaled(100'000);
  row.work(static_cast<double>(n), "trajectories");
  row.samples(3);

  const weft::Array<V> parameters = lorenz_parameters(n);
  const Index sampled = std::min(n, most_sampled);
  const auto exact = reference(parameters.data(), sampled, t1);

  weft::ode::Options<float> options{.t1 = t1, .dt = first_step, .abstol = abstol, .reltol = reltol};
  weft::ode::Solution<V, float> solution;
  row.add({.name = "weft",
           .run = [&] { solution = weft::ode::solve(Lorenz{}, V{1, 0, 0}, parameters, options); },
           .finish = [] { weft::wait(); },
           .check =
               [&] {
                 return Errors(solution.states.data(), exact).acceptable() && bench::all_of(n, [&](Index i) {
                          return solution.status(i) == weft::ode::Status::ok;
                        });
               }});

#ifdef BENCH_HAS_BOOST
  std::vector<V> ends(static_cast<std::size_t>(n));
  row.add({.name = "Boost.odeint",
           .target = boost_target,
           .run = [&] { solve_with_boost(parameters.data(), ends.data(), n, t1); },
           .check = [&] { return Errors(ends.data(), exact).acceptable(); }});
#else
  row.skip_peer("Boost.odeint", boost_target, "Boost was not found");
#endif
  row.measure();

  const auto exact_early = reference(parameters.data(), sampled, early);
  const Errors ours(solution.states.data(), exact);
  options.t1 = early;
  solution = weft::ode::solve(Lorenz{}, V{1, 0, 0}, parameters, options);
  const Errors ours_early(solution.states.data(), exact_early);
  row.note(describe("weft", ours, ours_early));
#ifdef BENCH_HAS_BOOST
  const Errors theirs(ends.data(), exact);
  solve_with_boost(parameters.data(), ends.data(), sampled, early);
  const Errors theirs_early(ends.data(), exact_early);
  row.note(describe("Boost.odeint", theirs, theirs_early));
  row.at_most("median error over Boost's at the end", ours.median / theirs.median, 1);
  row.at_most("median error over Boost's early on", ours_early.median / theirs_early.median, 1);
  row.at_most("90th percentile error over Boost's early on", ours_early.ninetieth / theirs_early.ninetieth,
              1);
#endif
}

// No Lorenz system with these parameters rises to z = 100.
void quiet_crossing(bench::Row& row) {
  const Index n = row.scaled(50'000);
  row.work(static_cast<double>(n), "trajectories");
  const weft::Array<V> parameters = lorenz_parameters(n);
  const weft::ode::Options<float> options{.t1 = t1, .dt = first_step, .abstol = abstol, .reltol = reltol};
  const weft::ode::Crossing ceiling{[](V u, V /*p*/, float /*t*/) { return 100 - u[2]; },
                                    [](V& /*u*/, V /*p*/, float /*t*/) { return false; }};
  weft::ode::Solution<V, float> solution;
  const auto all_end = [&] {
    return bench::all_of(n, [&](Index i) { return solution.status(i) == weft::ode::Status::ok; });
  };
  row.add({.name = "weft",
           .run = [&] { solution = weft::ode::solve(Lorenz{}, V{1, 0, 0}, parameters, options, ceiling); },
           .check = all_end});
  row.add({.name = "without the crossing",
           .target = 1 / 1.2,
           .run = [&] { solution = weft::ode::solve(Lorenz{}, V{1, 0, 0}, parameters, options); },
           .check = all_end});
  row.measure();
}

// Geometric Brownian motion, whose mean at t = 1 is exp(rate).
template <class T>
void noise(bench::Row& row) {
  const Index n = row.scaled(20'000);
  constexpr int steps = 256;
  constexpr T dt = T(1) / steps, rate = 1, spread = T(0.25);
  row.work(static_cast<double>(n) * steps, "steps");
  const weft::Array<T> starts = weft::from_host(std::vector<T>(static_cast<std::size_t>(n), 1)), ends(n);
  const auto has_mean = [&](const T* values) {
    double sum = 0;
    for (Index i = 0; i < n; ++i) sum += values[i];
    return std::abs(sum / static_cast<double>(n) - std::exp(1.0)) < 0.01 + 4 / std::sqrt(n);
  };
  weft::ode::Solution<T, T> solution;
  row.add({.name = "weft",
           .run =
               [&] {
                 solution =
                     weft::ode::solve([](T u, T p, T /*t*/) { return p * u; }, starts, rate, {.dt = dt},
                                      weft::ode::Noise{[](T u, T /*p*/, T /*t*/) { return spread * u; }, 1});
               },
           .check = [&] { return has_mean(solution.states.data()); }});
  const auto euler_maruyama = [&] {
#pragma omp parallel
    {
      std::conditional_t<sizeof(T) == 4, std::mt19937, std::mt19937_64> engine(std::random_device{}());
      std::normal_distribution<T> increment(0, std::sqrt(dt));
#pragma omp for
      for (Index i = 0; i < n; ++i) {
        T u = starts(i);
        for (int step = 0; step < steps; ++step) u += rate * u * dt + spread * u * increment(engine);
        ends(i) = u;
      }
    }
  };
  row.add(
      {.name = "OpenMP", .target = 3, .run = euler_maruyama, .check = [&] { return has_mean(ends.data()); }});
  row.measure();
}

const bench::Registration rows{
    {"ode/lorenz", "10^5 Lorenz systems in float, t from 0 to 100", lorenz},
    {"ode/crossing", "50,000 Lorenz systems with a crossing that never fires", quiet_crossing},
    {"ode/noise", "20,000 paths of geometric Brownian motion in double, 256 steps", noise<double>},
    {"ode/noise_float", "the same in float", noise<float>}};

}  // namespace
