// Tsit5: explicit, of order 5, with an error estimate and an interpolant of order 4.
#pragma once

#include <weft/algorithms/ode/methods/tsit5_tableau.hpp>
#include <weft/algorithms/ode/system.hpp>

namespace weft::detail::odes {

template <class System>
struct Tsit5 {
  using T = typename System::Real;
  using V = typename System::V;
  static constexpr bool is_deterministic = true;

  struct Memory {
    V slope;                 // at the trajectory's time, and so the last stage's
    V k[tsit5::stages - 1];  // the other stages' slopes
  };

  System system;

  template <class State>
  WEFT_INLINE void start(State& s, Index /*trajectory*/) const {
    restart(s);
  }

  template <class State>
  WEFT_INLINE void restart(State& s) const {
    system.slope_at(s.memory.slope, s.u, s.parameters, s.time);
  }

  template <class State>
  WEFT_INLINE void attempt(State& s, T reached, Trial<V>& trial) const {
    Memory& m = s.memory;
    set(m.k[0], m.slope);
    take_stage<1>(s, reached, trial.u, m.k[1]);
    take_stage<2>(s, reached, trial.u, m.k[2]);
    take_stage<3>(s, reached, trial.u, m.k[3]);
    take_stage<4>(s, reached, trial.u, m.k[4]);
    take_stage<5>(s, reached, trial.u, m.k[5]);
    take_stage<6>(s, reached, trial.u, trial.slope);

    constexpr T last_weight = T(tsit5::error_weight(6));
    WEFT_UNROLL
    for (int i = 0; i < System::n; ++i)
      trial.error[i] = (reached - s.time) * (error_sum(m, i, Earlier<6>{}) + last_weight * trial.slope[i]);
  }

  template <class State>
  WEFT_INLINE static void keep(State& s, const Trial<V>& trial, bool accepted) {
    WEFT_UNROLL
    for (int i = 0; i < System::n; ++i)
      s.memory.slope[i] = weft::select(accepted, trial.slope[i], s.memory.slope[i]);
  }

  // The weights are large and cancel, so they meet the slopes' differences from the first, which are small.
  // They add up to the fraction, which gives the first slope its share.
  template <class State>
  WEFT_INLINE static V interpolate(const State& s, T fraction, T direction) {
    const Memory& m = s.memory;
    V sum = fraction * m.k[0];
    add_stage<1>(sum, fraction, m.k[1] - m.k[0]);
    add_stage<2>(sum, fraction, m.k[2] - m.k[0]);
    add_stage<3>(sum, fraction, m.k[3] - m.k[0]);
    add_stage<4>(sum, fraction, m.k[4] - m.k[0]);
    add_stage<5>(sum, fraction, m.k[5] - m.k[0]);
    add_stage<6>(sum, fraction, m.slope - m.k[0]);
    return s.u_before + direction * (s.time - s.time_before) * sum;
  }

 private:
  template <int Count>
  using Earlier = std::make_integer_sequence<int, Count>;

  template <int Stage, int... J>
  WEFT_INLINE static T weighted_sum(const Memory& m, int i, std::integer_sequence<int, J...> /*earlier*/) {
    constexpr T a[] = {T(tsit5::weight(Stage, J))...};
    return (... + (a[J] * m.k[J][i]));
  }

  template <int... J>
  WEFT_INLINE static T error_sum(const Memory& m, int i, std::integer_sequence<int, J...> /*earlier*/) {
    constexpr T e[] = {T(tsit5::error_weight(J))...};
    return (... + (e[J] * m.k[J][i]));
  }

  template <int Stage, class State>
  WEFT_INLINE void take_stage(const State& s, T reached, V& u, V& slope) const {
    constexpr T fraction = T(tsit5::node(Stage));
    const T length = reached - s.time, h = system.plan.direction * length;
    WEFT_UNROLL
    for (int i = 0; i < System::n; ++i)
      u[i] = s.u[i] + h * weighted_sum<Stage>(s.memory, i, Earlier<Stage>{});
    system.slope_at(slope, u, s.parameters,
                    fraction == 1 ? reached : lesser(s.time + fraction * length, reached));
  }

  template <int Stage>
  WEFT_INLINE static void add_stage(V& sum, T x, const V& difference) {
    constexpr T r2 = T(tsit5::dense_weight(Stage, 2)), r3 = T(tsit5::dense_weight(Stage, 3)),
                r4 = T(tsit5::dense_weight(Stage, 4));
    sum += x * x * (r2 + x * (r3 + x * r4)) * difference;
  }
};

}  // namespace weft::detail::odes
