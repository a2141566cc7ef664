// The user's system as every method sees it, and the state of one trajectory.
#pragma once

#include <weft/algorithms/ode/options.hpp>
#include <weft/core/values/vec.hpp>

namespace weft::detail::odes {

// A scalar state is solved as a Vec of one.
template <class U>
inline constexpr int components = 1;
template <class T, int N>
inline constexpr int components<Vec<T, N>> = N;

template <class T>
WEFT_INLINE T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
WEFT_INLINE T greater(T a, T b) {
  return a > b ? a : b;
}

// Element by element: g++ does not vectorise a loop that copies a whole struct.
template <class T, int N>
WEFT_INLINE void set(Vec<T, N>& to, const Vec<T, N>& from) {
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) to[i] = from[i];
}

// Device code cannot call the functions of std::numeric_limits.
template <class T>
inline constexpr T epsilon = std::numeric_limits<T>::epsilon();
template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();

struct Nothing {};

template <class T, int N, class Parameters, class Memory, class Watch>
struct Trajectory {
  Vec<T, N> u;  // at `time`
  Parameters parameters;
  T time, dt;
  T next_save;
  float last_log_error;
  std::int32_t steps, rejected;
  std::int32_t saved;
  ode::Status status;
  // The step last tried, for the interpolant.
  T time_before;
  Vec<T, N> u_before;
  Memory memory;  // the method's
  Watch watch;    // the crossings'
};

template <class Rhs, class U, class P, class T>
struct System {
  static constexpr int n = components<U>;
  using Real = T;
  using V = Vec<T, n>;
  using Value = U;
  using Parameters = P;

  Rhs rhs;
  OdePlan<T> plan;

  // A function of the user's, at a time on the kernel's clock.
  WEFT_CALLS_ANY_CODE
  template <class Function, class State>
  WEFT_INLINE auto call(const Function& function, State& u, const P& parameters, T time) const {
    if constexpr (std::is_same_v<U, T>) {
      return function(u[0], parameters, plan.direction * time);
    } else {
      return function(u, parameters, plan.direction * time);
    }
  }

  // The same, for one that gives a state.
  template <class Function>
  WEFT_INLINE void evaluate(V& result, const Function& function, const V& u, const P& parameters,
                            T time) const {
    if constexpr (std::is_same_v<U, T>) {
      result[0] = static_cast<T>(call(function, u, parameters, time));
    } else {
      set<T, n>(result, call(function, u, parameters, time));
    }
  }

  WEFT_INLINE void slope_at(V& slope, const V& u, const P& parameters, T time) const {
    evaluate(slope, rhs, u, parameters, time);
  }

  // Four units in the last place of the time: below that, a shorter step would round to the same one.
  WEFT_INLINE T least_step(T time) const { return greater(4 * epsilon<T> * weft::fabs(time), plan.dtmin); }
};

// What a step gives, before it is accepted.
template <class V>
struct Trial {
  V u, error;
  V slope;  // at `u`, from a method that has it
};

// A method has:
//   system                      its System
//   Memory                      what it keeps of a trajectory
//   is_deterministic            whether it estimates its error, and so can adapt its steps
//   start(s, trajectory)        prepares the memory
//   restart(s)                  the same, after the state has jumped
//   attempt(s, reached, trial)  a step from `s.time` to `reached`, without a branch
//   keep(s, trial, accepted)    notes the outcome
//   interpolate(s, fraction, direction)   static: the state within the last step
// One that is not deterministic also has `take_steps`, which draws its numbers, and `sample`, for saving.

}  // namespace weft::detail::odes
