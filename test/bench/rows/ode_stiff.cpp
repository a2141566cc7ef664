// Stiff ensembles against Boost.odeint's rosenbrock4 and SUNDIALS' CVODE, at equal measured error. The peers
// are given the Jacobian, and weft is not.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>
#include <weft/ode.hpp>

#include "harness/bench.hpp"
#include "peers/stiff.hpp"

namespace {

using weft::Index;

#ifdef BENCH_HAS_BOOST
constexpr Index most_sampled = 64;  // the trajectories whose error is measured
constexpr double boost_tolerance = 1e-6, boost_target = 10;

template <class System>
std::vector<double> by_weft(const double* parameters, Index n, double tolerance) {
  using V = weft::Vec<double, System::unknowns>;
  const weft::ode::Options<double> options{.t1 = System::t1,
                                           .dt = stiff::first_step,
                                           .abstol = tolerance * System::abstol_over_reltol,
                                           .reltol = tolerance};
  const auto solution =
      weft::ode::solve(System{}, System::template start<V>(), weft::wrap(weft::host(), parameters, n),
                       options, weft::ode::Stiff{});
  std::vector<double> ends;
  for (Index i = 0; i < n; ++i)
    ends.insert(ends.end(), solution.states(i, 0).begin(), solution.states(i, 0).end());
  return ends;
}

// The root mean square of the relative errors, over the sampled trajectories.
double error_of(const std::vector<double>& ends, const std::vector<double>& exact) {
  double sum = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) sum += std::pow(ends[i] / exact[i] - 1, 2);
  return std::sqrt(sum / static_cast<double>(exact.size()));
}

template <class System>
void ensemble(bench::Row& row) {
  const Index n = row.scaled(4096), sampled = std::min(n, most_sampled);
  row.work(static_cast<double>(n), "trajectories");
  row.samples(3);
  std::vector<double> parameters, ends;
  for (Index i = 0; i < n; ++i) parameters.push_back(0.5 + weft::Random(1, i).uniform<double>());
  const auto exact = stiff::by_boost<System>(parameters.data(), sampled, 1e-12);
  const auto error_at = [&](auto solve, double tolerance) {
    return error_of(solve(parameters.data(), sampled, tolerance), exact);
  };
  const double allowed = error_at(stiff::by_boost<System>, boost_tolerance);

  // From `tolerance` down, each solver gets the loosest one at which its error is no larger than Boost's.
  const auto add = [&](const char* name, double target, auto solve, double tolerance) {
    while (!(error_at(solve, tolerance) <= allowed) && tolerance > 1e-13) tolerance /= 1.2;
    row.add({.name = name,
             .target = target,
             .run = [&, solve, tolerance] { ends = solve(parameters.data(), n, tolerance); },
             .check = [&] { return error_of(ends, exact) < 1.5 * allowed && allowed < 1e-4; }});
    char line[100];
    std::snprintf(line, sizeof line, "%s: reltol %.2g, error %.2g", name, tolerance,
                  error_at(solve, tolerance));
    row.note(line);
  };
  add("weft", 0, by_weft<System>, 1e-3);
  add("Boost.odeint", boost_target, stiff::by_boost<System>, boost_tolerance);
#ifdef BENCH_HAS_CVODE
  add("CVODE", 0, stiff::by_cvode<System>, 1e-4);
#else
  row.skip_peer("CVODE", 0, "SUNDIALS was not found");
#endif
  row.measure();
}
#else
template <class System>
void ensemble(bench::Row& row) {
  row.skip("Boost was not found, whose solution sets the error");
}
#endif

const bench::Registration rows{
    {"ode/stiff3", "4096 of Robertson's kinetics in double, to t = 1e5", ensemble<stiff::Robertson>},
    {"ode/stiff8", "4096 HIRES systems in double", ensemble<stiff::Hires>}};

}  // namespace
