// Rodas5P: linearly implicit and L-stable, of order 5, with an error estimate and an interpolant of order 4.
#pragma once

#include <weft/algorithms/ode/arguments.hpp>
#include <weft/algorithms/ode/methods/derivatives.hpp>
#include <weft/algorithms/ode/methods/rodas_tableau.hpp>

namespace weft::detail::odes {

// The matrix lies on the stack of each thread, also on a GPU.
inline constexpr int most_stiff_unknowns = 64;

template <class System, class Jacobian>
struct Rodas {
  using T = typename System::Real;
  using V = typename System::V;
  static constexpr int n = System::n;
  static constexpr bool is_deterministic = true;
  static constexpr bool weft_steps_alone = n > most_unrolled;

  struct Memory {
    V bulge[3];  // the interpolant's b
  };

  System system;
  Jacobian jacobian;

  template <class State>
  WEFT_INLINE static void start(State& /*s*/, Index /*trajectory*/) {}
  template <class State>
  WEFT_INLINE static void restart(State& /*s*/) {}
  template <class State>
  WEFT_INLINE static void keep(State& /*s*/, const Trial<V>& /*trial*/, bool /*accepted*/) {}

  template <class State>
  WEFT_INLINE void attempt(State& s, T reached, Trial<V>& trial) const {
    Stages stages;
    stages.reached = reached;
    stages.gamma_h = T(rodas::gamma) * system.plan.direction * (reached - s.time);
    V slope{};
    system.slope_at(slope, s.u, s.parameters, s.time);
    difference_in_time(stages.change, system, s, slope, reached);
    prepare_matrix(stages, s, slope);

    take_stages(stages, s, trial.u, slope, Earlier<rodas::stages>{});
    const V& last = stages.k[rodas::stages - 1];
    trial.u += last;
    set_bulge<0>(s.memory, stages, Earlier<rodas::stages>{});
    set_bulge<1>(s.memory, stages, Earlier<rodas::stages>{});
    set_bulge<2>(s.memory, stages, Earlier<rodas::stages>{});

    estimate_halfway(trial, stages, s);
    WEFT_UNROLL
    for (int i = 0; i < n; ++i) trial.error[i] = weft::fabs(trial.error[i]) + weft::fabs(last[i]);
  }

  template <class State>
  WEFT_INLINE static V interpolate(const State& s, T x, T /*direction*/) {
    const V(&b)[3] = s.memory.bulge;
    return s.u_before + x * (s.u - s.u_before + (1 - x) * (b[0] + x * (b[1] + x * b[2])));
  }

 private:
  template <int Count>
  using Earlier = std::make_integer_sequence<int, Count>;

  struct Stages {
    T reached, gamma_h;
    SmallMatrix<T, n> matrix;  // I - gamma h J
    V change;                  // h f_t
    V k[rodas::stages];
  };

  template <class State>
  WEFT_INLINE void prepare_matrix(Stages& stages, const State& s, const V& slope) const {
    SmallMatrix<T, n>& matrix = stages.matrix;
    if constexpr (std::is_same_v<Jacobian, Differences>) {
      difference_jacobian(matrix, -stages.gamma_h, system, s, slope, stages.reached - s.time);
    } else if constexpr (const auto rows = system.call(jacobian, s.u, s.parameters, s.time);
                         std::is_arithmetic_v<decltype(rows)>) {
      matrix.at[0][0] = -stages.gamma_h * static_cast<T>(rows);
    } else {
      for_unknowns<n>(0, [&](int j) WEFT_DETAIL_PART {
        for_unknowns<n>(0, [&](int i) WEFT_DETAIL_PART { matrix.at[j][i] = -stages.gamma_h * rows[i][j]; });
      });
    }
    for_unknowns<n>(0, [&](int i) WEFT_DETAIL_PART { matrix.at[i][i] += 1; });
    matrix.factor();
  }

  template <class State, int... Stage>
  WEFT_INLINE void take_stages(Stages& stages, const State& s, V& u, V& slope,
                               std::integer_sequence<int, Stage...> /*all*/) const {
    (take_stage<Stage>(stages, s, u, slope, Earlier<Stage>{}), ...);
  }

  template <int Stage, class State, int... J>
  WEFT_INLINE void take_stage(Stages& stages, const State& s, V& u, V& slope,
                              std::integer_sequence<int, J...> /*earlier*/) const {
    V(&k)[rodas::stages] = stages.k;
    if constexpr (Stage >= rodas::weighted_stages) {
      u += k[Stage - 1];
    } else if constexpr (Stage > 0) {
      constexpr T a[] = {T(rodas::weight(Stage, J))...};
      WEFT_UNROLL
      for (int i = 0; i < n; ++i) u[i] = s.u[i] + (... + (a[J] * k[J][i]));
    }
    if constexpr (Stage > 0) {
      constexpr T fraction = T(rodas::node(Stage));
      const T reached = stages.reached;
      system.slope_at(slope, u, s.parameters,
                      fraction == 1 ? reached : lesser(s.time + fraction * (reached - s.time), reached));
    }
    [[maybe_unused]] constexpr T c[] = {T(rodas::gamma * rodas::coupling(Stage, J))..., 0};
    constexpr T d = T(rodas::time_weight(Stage));
    WEFT_UNROLL
    for (int i = 0; i < n; ++i) {
      const T driven = stages.gamma_h * (d == 0 ? slope[i] : slope[i] + d * stages.change[i]);
      k[Stage][i] = (driven + ... + (c[J] * k[J][i]));
    }
    stages.matrix.solve(k[Stage]);
  }

  template <int Power, int... J>
  WEFT_INLINE static void set_bulge(Memory& memory, const Stages& stages,
                                    std::integer_sequence<int, J...> /*all*/) {
    constexpr T weights[] = {T(rodas::dense_weight(Power, J))...};
    WEFT_UNROLL
    for (int i = 0; i < n; ++i) memory.bulge[Power][i] = (... + (weights[J] * stages.k[J][i]));
  }

  // A very stiff component is right at the end of any step, however long, but not within it. So the error
  // counts that of the interpolant too: its defect halfway, which the matrix turns into a distance.
  template <class State>
  WEFT_INLINE void estimate_halfway(Trial<V>& trial, const Stages& stages, const State& s) const {
    const V(&b)[3] = s.memory.bulge;
    const V difference = trial.u - s.u;
    const V halfway = s.u + T(0.5) * difference + T(0.25) * (b[0] + T(0.5) * (b[1] + T(0.5) * b[2]));
    V slope{};
    system.slope_at(slope, halfway, s.parameters, s.time + T(0.5) * (stages.reached - s.time));
    set(trial.error, T(rodas::gamma) * (difference + T(0.25) * (b[1] + b[2])) - stages.gamma_h * slope);
    stages.matrix.solve(trial.error);
  }
};

}  // namespace weft::detail::odes
