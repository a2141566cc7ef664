// Two stiff systems, and the peers that solve ensembles of them. It is C++17, since the uBLAS of Boost 1.74
// does not compile as C++20.
#pragma once

#include <vector>

namespace stiff {

constexpr double first_step = 1e-6;

// Each system has one parameter near 1, which scales a rate. `jacobian` sets the entries that are not zero.
struct Robertson {
  static constexpr int unknowns = 3;
  static constexpr double t1 = 1e5, abstol_over_reltol = 1e-4;
  template <class V>
  static V start() {
    return {1, 0, 0};
  }

  template <class V>
  V operator()(const V& u, double p, double /*t*/) const {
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
  static constexpr int unknowns = 8;
  static constexpr double t1 = 321.8122, abstol_over_reltol = 1e-3;
  template <class V>
  static V start() {
    return {1, 0, 0, 0, 0, 0, 0, 0.0057};
  }

  template <class V>
  V operator()(const V& u, double p, double /*t*/) const {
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

// Each gives the last states of `n` trajectories, one after the other.
template <class System>
std::vector<double> by_boost(const double* parameters, long n, double tolerance);
template <class System>
std::vector<double> by_cvode(const double* parameters, long n, double tolerance);

}  // namespace stiff
