// One step of any method, with its error control: the part of a trajectory that runs in vector lanes.
#pragma once

#include <weft/algorithms/ode/system.hpp>
#include <weft/core/values/pack/lanes.hpp>

namespace weft::detail::odes {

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

template <class TheMethod, class TheCrossings>
struct Stepper {
  using Method = TheMethod;
  using Crossings = TheCrossings;
  using System = decltype(Method::system);
  using T = typename System::Real;
  using V = typename System::V;
  static constexpr int n = System::n;
  using State = Trajectory<T, n, typename System::Parameters, typename Method::Memory,
                           typename Crossings::template Watch<T>>;
  static constexpr bool weft_steps_alone = requires { requires Method::weft_steps_alone; };

  Method method;
  Crossings crossings;

  // Returns false if the trajectory has failed, has reached a time to save, or may have met a crossing.
  WEFT_INLINE bool operator()(State& s) const {
    if constexpr (Method::is_deterministic) {
      return step(s);
    } else {
      return Method::take_steps(s, [&](State& state, const V& z) WEFT_DETAIL_PART { return step(state, z); });
    }
  }

 private:
  // Tries one step, without a branch.
  template <class... Normals>
  WEFT_INLINE bool step(State& s, const Normals&... normals) const {
    const OdePlan<T>& plan = method.system.plan;
    const bool fixed = !Method::is_deterministic || plan.fixed_steps != 0;
    // A fixed step counts from the beginning, so that roundings do not add up.
    const T wanted = weft::select(fixed, plan.begin + static_cast<T>(s.steps + 1) * plan.dt, s.time + s.dt);
    const T reached = weft::select(s.steps + 1 == plan.fixed_steps, plan.end, lesser(wanted, plan.end));
    const T length = reached - s.time;

    Trial<V> trial{};
    s.time_before = s.time;
    set(s.u_before, s.u);
    method.attempt(s, reached, trial, normals...);

    T squares = 0;
    bool finite = true;
    WEFT_UNROLL
    for (int i = 0; i < n; ++i) {
      const T size = greater(weft::fabs(s.u[i]), weft::fabs(trial.u[i]));
      const T ratio = trial.error[i] / (plan.abstol + plan.reltol * size);
      squares += ratio * ratio;
      finite &= weft::isfinite(trial.u[i]);
      finite &= weft::isfinite(trial.slope[i]);
    }
    constexpr T hopeless = T(1e30);
    const T mean_square = weft::select(finite, lesser(squares * (T(1) / n), hopeless), hopeless);
    const bool accepted = finite & (fixed | (mean_square <= 1));

    WEFT_UNROLL
    for (int i = 0; i < n; ++i) s.u[i] = weft::select(accepted, trial.u[i], s.u[i]);
    method.keep(s, trial, accepted);
    s.time = weft::select(accepted, reached, s.time);
    s.steps += static_cast<std::int32_t>(accepted & (length > 0));
    s.rejected += static_cast<std::int32_t>(!accepted);

    T longest = plan.dtmax;
    bool clear = true;
    if constexpr (Crossings::count > 0) clear = crossings.are_clear(method, s, longest) | !accepted;

    const T tried = lesser(s.dt, length), least = method.system.least_step(s.time);
    const bool stuck = (!accepted) & (fixed | (tried <= least));
    if constexpr (Method::is_deterministic)
      s.dt = greater(lesser(tried * step_factor(s, mean_square, accepted), longest), least);
    const auto failure = weft::select(finite, std::int32_t{2}, std::int32_t{3});
    static_assert(ode::Status{2} == ode::Status::step_too_small && ode::Status{3} == ode::Status::not_finite);
    s.status = static_cast<ode::Status>(weft::select(stuck, failure, std::int32_t{0}));
    return clear & (!stuck) & (s.time < s.next_save) & (s.steps + s.rejected < plan.max_steps);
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

// The state at a time within the last step.
template <class Method, class State, class T>
WEFT_INLINE auto state_at(const State& s, T time, T direction) {
  if (time == s.time) return s.u;
  return Method::interpolate(s, (time - s.time_before) / (s.time - s.time_before), direction);
}

}  // namespace weft::detail::odes
