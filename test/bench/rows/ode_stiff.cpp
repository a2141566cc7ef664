// Stiff ensembles against Boost.odeint's rosenbrock4 and SUNDIALS' CVODE, at equal measured error. The peers
// are given the Jacobian, and weft is not.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <vector>
#include <weft/ode.hpp>

#include "harness/bench.hpp"

#ifdef BENCH_HAS_BOOST
#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/rosenbrock4_controller.hpp>
#endif
#ifdef BENCH_HAS_CVODE
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>
#endif

namespace {

using weft::Index;

constexpr Index most_sampled = 64;  // the trajectories whose error is measured
constexpr double first_step = 1e-6, boost_tolerance = 1e-6, boost_target = 10;

// Each system has one parameter near 1, which scales a rate. `jacobian` sets the entries that are not zero.
struct Robertson {
  using V = weft::Vec<double, 3>;
  static constexpr double t1 = 1e5, abstol_over_reltol = 1e-4;
  static V start() { return {1, 0, 0}; }

  WEFT_INLINE V operator()(V u, double p, double /*t*/) const {
    const double made = 0.04 * p * u[0], undone = 1e4 * u[1] * u[2], paired = 3e7 * u[1] * u[1];
    return {undone - made, made - undone - paired, paired};
  }
  template <class At>
  static void jacobian(const double* u, double p, const At& at) {
    at(0, 0) = -0.04 * p, at(0, 1) = 1e4 * u[2], at(0, 2) = 1e4 * u[1];
    at(1, 0) = 0.04 * p, at(1, 1) = -1e4 * u[2] - 6e7 * u[1], at(1, 2) = -1e4 * u[1];
    at(2, 1) = 6e7 * u[1];
  }
};

// HIRES, a plant's response to light.
struct Hires {
  using V = weft::Vec<double, 8>;
  static constexpr double t1 = 321.8122, abstol_over_reltol = 1e-3;
  static V start() { return {1, 0, 0, 0, 0, 0, 0, 0.0057}; }

  WEFT_INLINE V operator()(const V& u, double p, double /*t*/) const {
    const double bound = 280 * p * u[5] * u[7];
    return {-1.71 * u[0] + 0.43 * u[1] + 8.32 * u[2] + 0.0007,
            1.71 * u[0] - 8.75 * u[1],
            -10.03 * u[2] + 0.43 * u[3] + 0.035 * u[4],
            8.32 * u[1] + 1.71 * u[2] - 1.12 * u[3],
            -1.745 * u[4] + 0.43 * u[5] + 0.43 * u[6],
            -bound + 0.69 * u[3] + 1.71 * u[4] - 0.43 * u[5] + 0.69 * u[6],
            bound - 1.81 * u[6],
            1.81 * u[6] - bound};
  }
  template <class At>
  static void jacobian(const double* u, double p, const At& at) {
    const double by_5 = 280 * p * u[7], by_7 = 280 * p * u[5];
    at(0, 0) = -1.71, at(0, 1) = 0.43, at(0, 2) = 8.32;
    at(1, 0) = 1.71, at(1, 1) = -8.75;
    at(2, 2) = -10.03, at(2, 3) = 0.43, at(2, 4) = 0.035;
    at(3, 1) = 8.32, at(3, 2) = 1.71, at(3, 3) = -1.12;
    at(4, 4) = -1.745, at(4, 5) = 0.43, at(4, 6) = 0.43;
    at(5, 3) = 0.69, at(5, 4) = 1.71, at(5, 5) = -0.43 - by_5, at(5, 6) = 0.69, at(5, 7) = -by_7;
    at(6, 5) = by_5, at(6, 6) = -1.81, at(6, 7) = by_7;
    at(7, 5) = -by_5, at(7, 6) = 1.81, at(7, 7) = -by_7;
  }
};

template <class System>
void slope_of(const double* u, double p, double* slope) {
  typename System::V state{};
  std::copy_n(u, state.size(), state.begin());
  std::ranges::copy(System{}(state, p, 0.0), slope);
}

// A solver gives the last states of the first so many trajectories.
template <class System>
using Ends = std::vector<typename System::V>;

template <class System>
Ends<System> by_weft(const weft::Array<double>& parameters, Index n, double tolerance) {
  const weft::ode::Options<double> options{.t1 = System::t1,
                                           .dt = first_step,
                                           .abstol = tolerance * System::abstol_over_reltol,
                                           .reltol = tolerance};
  return weft::to_vector(weft::ode::solve(System{}, System::start(), parameters.slice(weft::Span{0, n}),
                                          options, weft::ode::Stiff{})
                             .states);
}

#ifdef BENCH_HAS_BOOST
template <class System>
Ends<System> by_boost(const weft::Array<double>& parameters, Index n, double tolerance) {
  namespace odeint = boost::numeric::odeint;
  using Stepper = odeint::rosenbrock4<double>;
  using State = Stepper::state_type;
  Ends<System> ends(static_cast<std::size_t>(n), System::start());
#pragma omp parallel
  {
    // One for each thread, so that its vectors are allocated once.
    odeint::rosenbrock4_controller<Stepper> stepper(tolerance * System::abstol_over_reltol, tolerance);
    State u(System::V::size());
#pragma omp for schedule(dynamic, 16)
    for (Index i = 0; i < n; ++i) {
      const double p = parameters(i);
      const auto rhs = [p](const State& x, State& slope, double /*t*/) {
        slope_of<System>(&x[0], p, &slope[0]);
      };
      const auto jacobian = [p](const State& x, Stepper::matrix_type& matrix, double /*t*/, State& by_time) {
        matrix.clear();
        by_time.clear();
        System::jacobian(&x[0], p,
                         [&](std::size_t row, std::size_t column) -> double& { return matrix(row, column); });
      };
      auto& end = ends[static_cast<std::size_t>(i)];
      std::ranges::copy(end, u.begin());
      odeint::integrate_adaptive(std::ref(stepper), std::pair(rhs, jacobian), u, 0.0, System::t1, first_step);
      std::copy(u.begin(), u.end(), end.begin());
    }
  }
  return ends;
}
#endif

#ifdef BENCH_HAS_CVODE
template <class System>
Ends<System> by_cvode(const weft::Array<double>& parameters, Index n, double tolerance) {
  constexpr int unknowns = System::V::size();
  const auto rhs = [](double /*t*/, N_Vector u, N_Vector slope, void* p) {
    slope_of<System>(NV_DATA_S(u), *static_cast<double*>(p), NV_DATA_S(slope));
    return 0;
  };
  const auto jacobian = [](double /*t*/, N_Vector u, N_Vector /*slope*/, SUNMatrix matrix, void* p,
                           N_Vector /*work*/, N_Vector /*work*/, N_Vector /*work*/) {
    System::jacobian(NV_DATA_S(u), *static_cast<double*>(p),
                     [&](int row, int column) -> double& { return SM_ELEMENT_D(matrix, row, column); });
    return 0;
  };
  Ends<System> ends(static_cast<std::size_t>(n), System::start());
#pragma omp parallel
  {
    SUNContext context = nullptr;
    SUNContext_Create({}, &context);
    N_Vector u = N_VNew_Serial(unknowns, context);
    N_VConst(0, u);
    SUNMatrix matrix = SUNDenseMatrix(unknowns, unknowns, context);
    SUNLinearSolver linear = SUNLinSol_Dense(u, matrix, context);
    void* solver = CVodeCreate(CV_BDF, context);
    CVodeInit(solver, rhs, 0, u);
    CVodeSStolerances(solver, tolerance, tolerance * System::abstol_over_reltol);
    CVodeSetLinearSolver(solver, linear, matrix);
    CVodeSetJacFn(solver, jacobian);
    CVodeSetMaxNumSteps(solver, 1'000'000);
#pragma omp for schedule(dynamic, 16)
    for (Index i = 0; i < n; ++i) {
      auto& end = ends[static_cast<std::size_t>(i)];
      std::ranges::copy(end, NV_DATA_S(u));
      CVodeReInit(solver, 0, u);
      CVodeSetUserData(solver, &parameters(i));
      double reached = 0;
      CVode(solver, System::t1, u, &reached, CV_NORMAL);
      std::copy_n(NV_DATA_S(u), unknowns, end.begin());
    }
    CVodeFree(&solver);
    SUNLinSolFree(linear);
    SUNMatDestroy(matrix);
    N_VDestroy(u);
    SUNContext_Free(&context);
  }
  return ends;
}
#endif

// The mean over the sampled trajectories of the largest relative error of a component.
template <class V>
double error_of(const std::vector<V>& ends, const std::vector<V>& exact) {
  double sum = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    double largest = 0;
    for (const double ratio : ends[i] / exact[i])
      largest = std::isnan(ratio) ? HUGE_VAL : std::max(largest, std::abs(ratio - 1));
    sum += largest;
  }
  return sum / static_cast<double>(exact.size());
}

template <class System>
void stiff(bench::Row& row) {
#ifndef BENCH_HAS_BOOST
  row.skip("Boost was not found, whose solution sets the error");
#else
  const Index n = row.scaled(4096), sampled = std::min(n, most_sampled);
  row.work(static_cast<double>(n), "trajectories");
  row.samples(3);
  const weft::Array<double> parameters("parameters", n);
  for (Index i = 0; i < n; ++i) parameters(i) = 0.5 + weft::Random(1, i).uniform<double>();
  const auto exact = by_boost<System>(parameters, sampled, 1e-12);
  const double allowed = error_of(by_boost<System>(parameters, sampled, boost_tolerance), exact);

  Ends<System> ends;
  // Each solver but Boost gets the loosest tolerance at which its error is no larger than Boost's.
  const auto add = [&](const char* name, double target, auto solve, double tolerance) {
    while (error_of(solve(parameters, sampled, tolerance), exact) > allowed && tolerance > 1e-12)
      tolerance /= 1.2;
    row.add({.name = name,
             .target = target,
             .run = [&, solve, tolerance] { ends = solve(parameters, n, tolerance); },
             .check = [&] { return error_of(ends, exact) < 1.5 * allowed; }});
    char line[100];
    std::snprintf(line, sizeof line, "%s: reltol %.2g, error %.2g", name, tolerance,
                  error_of(solve(parameters, sampled, tolerance), exact));
    row.note(line);
  };
  add("weft", 0, by_weft<System>, 1e-4);
  row.add({.name = "Boost.odeint",
           .target = boost_target,
           .run = [&] { ends = by_boost<System>(parameters, n, boost_tolerance); },
           .check = [&] { return error_of(ends, exact) < 1e3 * boost_tolerance; }});
#ifdef BENCH_HAS_CVODE
  add("CVODE", 0, by_cvode<System>, 1e-4);
#else
  row.skip_peer("CVODE", 0, "SUNDIALS was not found");
#endif
  row.measure();
#endif
}

const bench::Registration rows{
    {"ode/stiff3", "4096 of Robertson's kinetics in double, to t = 1e5", stiff<Robertson>},
    {"ode/stiff8", "4096 HIRES systems in double", stiff<Hires>}};

}  // namespace
