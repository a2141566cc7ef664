// What the tests of ode::solve's methods share.
#pragma once

#include "../support.hpp"

#include <cmath>
#include <ostream>
#include <vector>
#include <weft/ode.hpp>

namespace odes {

using weft::ode::Status;
using Options = weft::ode::Options<double>;

// A solution of one trajectory, on the host.
template <class U, class T>
struct Outcome {
  std::vector<U> states;
  Status status;
  weft::Index steps, rejected;
  T reached;

  explicit Outcome(const weft::ode::Solution<U, T>& s)
      : states(weft::to_vector(s.states)),
        status(weft::to_vector(s.status)[0]),
        steps(weft::to_vector(s.steps)[0]),
        rejected(weft::to_vector(s.rejected)[0]),
        reached(weft::to_vector(s.reached)[0]) {}
};

inline double relative_error(double got, double exact) { return std::abs(got / exact - 1); }

// From `first` to `last`, both included.
inline std::vector<double> evenly(double first, double last, int intervals) {
  std::vector<double> times;
  for (int k = 0; k < intervals; ++k) times.push_back(first + (last - first) * k / intervals);
  times.push_back(last);
  return times;
}

}  // namespace odes
