#include "stiff.hpp"

#include <algorithm>
#include <array>
#include <functional>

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

namespace stiff {

namespace {

template <class System>
using Values = std::array<double, System::unknowns>;

template <class System>
void set_start(double* u) {
  const auto start = System::template start<Values<System>>();
  std::copy(start.begin(), start.end(), u);
}

template <class System>
void slope_of(const double* u, double p, double* slope) {
  Values<System> state{};
  std::copy_n(u, state.size(), state.begin());
  state = System{}(state, p, 0.0);
  std::copy(state.begin(), state.end(), slope);
}

}  // namespace

#ifdef BENCH_HAS_BOOST
template <class System>
std::vector<double> by_boost(const double* parameters, long n, double tolerance) {
  namespace odeint = boost::numeric::odeint;
  using Stepper = odeint::rosenbrock4<double>;
  using State = Stepper::state_type;
  std::vector<double> ends(static_cast<std::size_t>(n * System::unknowns));
#pragma omp parallel
  {
    // One for each thread, so that its vectors are allocated once.
    odeint::rosenbrock4_controller<Stepper> stepper(tolerance * System::abstol_over_reltol, tolerance);
    State u(System::unknowns);
#pragma omp for schedule(dynamic, 16)
    for (long i = 0; i < n; ++i) {
      const double p = parameters[i];
      const auto rhs = [p](const State& x, State& slope, double /*t*/) {
        slope_of<System>(&x[0], p, &slope[0]);
      };
      const auto jacobian = [p](const State& x, Stepper::matrix_type& matrix, double /*t*/, State& by_time) {
        matrix.clear();
        by_time.clear();
        System::jacobian(&x[0], p,
                         [&](std::size_t row, std::size_t column) -> double& { return matrix(row, column); });
      };
      set_start<System>(&u[0]);
      odeint::integrate_adaptive(std::ref(stepper), std::pair(rhs, jacobian), u, 0.0, System::t1, first_step);
      std::copy(u.begin(), u.end(), ends.begin() + i * System::unknowns);
    }
  }
  return ends;
}

template std::vector<double> by_boost<Robertson>(const double*, long, double);
template std::vector<double> by_boost<Hires>(const double*, long, double);
#endif

#ifdef BENCH_HAS_CVODE
template <class System>
std::vector<double> by_cvode(const double* parameters, long n, double tolerance) {
  constexpr int unknowns = System::unknowns;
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
  std::vector<double> ends(static_cast<std::size_t>(n * System::unknowns));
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
    for (long i = 0; i < n; ++i) {
      set_start<System>(NV_DATA_S(u));
      CVodeReInit(solver, 0, u);
      double p = parameters[i];
      CVodeSetUserData(solver, &p);
      double reached = 0;
      CVode(solver, System::t1, u, &reached, CV_NORMAL);
      std::copy_n(NV_DATA_S(u), unknowns, ends.begin() + i * System::unknowns);
    }
    CVodeFree(&solver);
    SUNLinSolFree(linear);
    SUNMatDestroy(matrix);
    N_VDestroy(u);
    SUNContext_Free(&context);
  }
  return ends;
}

template std::vector<double> by_cvode<Robertson>(const double*, long, double);
template std::vector<double> by_cvode<Hires>(const double*, long, double);
#endif

}  // namespace stiff
