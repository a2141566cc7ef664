// One step of Tsit5 with its error control: the part of a trajectory that runs in vector lanes.
#pragma once

#include <weft/algorithms/ode/options.hpp>
#include <weft/algorithms/ode/tableau.hpp>
#include <weft/core/values/vec.hpp>

namespace weft::detail::tsit5 {

// A scalar state is solved as a Vec of one.
template <class U>
inline constexpr int components = 1;
template <class T, int N>
inline constexpr int components<Vec<T, N>> = N;

template <class T, int N, class Parameters>
struct Trajectory {
  Vec<T, N> u, slope;  // at `time`
  Parameters parameters;
  T time, dt;
  T next_save;
  float last_log_error;
  std::int32_t steps, rejected;
  std::int32_t saved;
  ode::Status status;
  // The step last tried, for the interpolant. Its last slope is `slope`.
  T time_before;
  Vec<T, N> u_before, k[stages - 1];
};

template <class T>
WEFT_INLINE T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
WEFT_INLINE T greater(T a, T b) {
  return a > b ? a : b;
}

// The controller remembers no error below a ten-thousandth of the tolerance.
inline constexpr float least_log_error = -13.3f;

// The step size needs two digits, so the controller's power is built from these rough forms.
// log2 x within 0.05, for x >= 0. A NaN gives a large number.
WEFT_INLINE float rough_log2(float x) {
  return static_cast<float>(__builtin_bit_cast(std::int32_t, x) & 0x7fffffff) * 0x1p-23f - 126.957f;
}

// 2^y within 5% for y from -2.4 to 3.5, and far closer near 0.
WEFT_INLINE float rough_exp2(float y) {
  const float eighth_root = 1 + y * (0.0866434f + y * 0.00375354f);
  const float fourth_root = eighth_root * eighth_root, root = fourth_root * fourth_root;
  return root * root;
}

template <class Rhs, class U, class Parameters, class T>
struct Stepper {
  static constexpr int n = components<U>;
  using V = Vec<T, n>;
  using State = Trajectory<T, n, Parameters>;

  Rhs rhs;
  OdePlan<T> plan;

  // Tries one step. Returns false if the trajectory has failed or reached a time to save. It has no branch.
  WEFT_INLINE bool operator()(State& s) const {
    const bool fixed = plan.fixed_steps != 0;
    // A fixed step counts from the beginning, so that roundings do not add up.
    const T wanted = weft::select(fixed, plan.begin + static_cast<T>(s.steps + 1) * plan.dt, s.time + s.dt);
    const T reached = weft::select(s.steps + 1 == plan.fixed_steps, plan.end, lesser(wanted, plan.end));
    const T length = reached - s.time;

    V u{}, last_slope{};
    s.time_before = s.time;
    set(s.u_before, s.u);
    set(s.k[0], s.slope);
    take_stage<1>(s, reached, u, s.k[1]);
    take_stage<2>(s, reached, u, s.k[2]);
    take_stage<3>(s, reached, u, s.k[3]);
    take_stage<4>(s, reached, u, s.k[4]);
    take_stage<5>(s, reached, u, s.k[5]);
    take_stage<6>(s, reached, u, last_slope);

    constexpr T last_weight = T(error_weight(6));
    T squares = 0;
    bool finite = true;
    WEFT_UNROLL
    for (int i = 0; i < n; ++i) {
      const T error = length * (error_sum(s, i, Earlier<6>{}) + last_weight * last_slope[i]);
      const T ratio = error / (plan.abstol + plan.reltol * greater(weft::fabs(s.u[i]), weft::fabs(u[i])));
      squares += ratio * ratio;
      finite &= weft::isfinite(u[i]);
      finite &= weft::isfinite(last_slope[i]);
    }
    constexpr T hopeless = T(1e30);
    const T mean_square = weft::select(finite, lesser(squares * (T(1) / n), hopeless), hopeless);
    const bool accepted = finite & (fixed | (mean_square <= 1));

    WEFT_UNROLL
    for (int i = 0; i < n; ++i) {
      s.u[i] = weft::select(accepted, u[i], s.u[i]);
      s.slope[i] = weft::select(accepted, last_slope[i], s.slope[i]);
    }
    s.time = weft::select(accepted, reached, s.time);
    s.steps += static_cast<std::int32_t>(accepted & (length > 0));
    s.rejected += static_cast<std::int32_t>(!accepted);

    const T tried = lesser(s.dt, length), least = least_step(s.time);
    const bool stuck = (!accepted) & (fixed | (tried <= least));
    s.dt = greater(lesser(tried * step_factor(s, mean_square, accepted), plan.dtmax), least);
    const auto failure = weft::select(finite, std::int32_t{2}, std::int32_t{3});
    static_assert(ode::Status{2} == ode::Status::step_too_small && ode::Status{3} == ode::Status::not_finite);
    s.status = static_cast<ode::Status>(weft::select(stuck, failure, std::int32_t{0}));
    return (!stuck) & (s.time < s.next_save) & (s.steps + s.rejected < plan.max_steps);
  }

  // The user's function, at a time on the kernel's clock.
  WEFT_CALLS_ANY_CODE
  WEFT_INLINE void slope_at(V& slope, const V& u, const Parameters& parameters, T time) const {
    if constexpr (std::is_same_v<U, T>) {
      slope[0] = static_cast<T>(rhs(u[0], parameters, plan.direction * time));
    } else {
      set(slope, rhs(u, parameters, plan.direction * time));
    }
  }

  // Four units in the last place of the time: below that, a shorter step would round to the same one.
  WEFT_INLINE T least_step(T time) const {
    constexpr T resolution = 4 * std::numeric_limits<T>::epsilon();
    return greater(resolution * weft::fabs(time), plan.dtmin);
  }

 private:
  template <int Count>
  using Earlier = std::make_integer_sequence<int, Count>;

  // Element by element: g++ does not vectorise a loop that copies a whole struct.
  WEFT_INLINE static void set(V& to, const V& from) {
    WEFT_UNROLL
    for (int i = 0; i < n; ++i) to[i] = from[i];
  }

  template <int Stage, int... J>
  WEFT_INLINE static T weighted_sum(const State& s, int i, std::integer_sequence<int, J...> /*earlier*/) {
    constexpr T a[] = {T(weight(Stage, J))...};
    return (... + (a[J] * s.k[J][i]));
  }

  template <int... J>
  WEFT_INLINE static T error_sum(const State& s, int i, std::integer_sequence<int, J...> /*earlier*/) {
    constexpr T e[] = {T(error_weight(J))...};
    return (... + (e[J] * s.k[J][i]));
  }

  template <int Stage>
  WEFT_INLINE void take_stage(const State& s, T reached, V& u, V& slope) const {
    constexpr T fraction = T(node(Stage));
    const T length = reached - s.time, h = plan.direction * length;
    WEFT_UNROLL
    for (int i = 0; i < n; ++i) u[i] = s.u[i] + h * weighted_sum<Stage>(s, i, Earlier<Stage>{});
    slope_at(slope, u, s.parameters, fraction == 1 ? reached : lesser(s.time + fraction * length, reached));
  }

  // A proportional-integral controller: 0.9 error^-0.14 last_error^0.08, kept between about 1/5 and 10.
  // A rejected step has no use for the last error, and so always shrinks.
  WEFT_INLINE static T step_factor(State& s, T mean_square, bool accepted) {
    const float log_error = 0.5f * rough_log2(static_cast<float>(mean_square));
    const float exponent =
        -0.152f - 0.14f * log_error + weft::select(accepted, 0.08f * s.last_log_error, 0.0f);
    s.last_log_error = weft::select(accepted, greater(log_error, least_log_error), s.last_log_error);
    return static_cast<T>(rough_exp2(greater(lesser(exponent, 3.35f), -2.32f)));
  }
};

}  // namespace weft::detail::tsit5
