// The parts of a trajectory that touch arrays: its start, and the saving of what its steps have passed.
#pragma once

#include <weft/algorithms/ode/step.hpp>
#include <weft/core/array/array.hpp>

namespace weft::detail::tsit5 {

// An array gives each trajectory its own value; anything else serves them all.
template <class Value>
struct Source {
  using Element = Value;
  Value value;
  WEFT_INLINE const Value& operator()(Index /*trajectory*/) const { return value; }
};

template <class Value, class Layout>
struct Source<Array<Value, 1, Layout>> {
  using Element = std::remove_const_t<Value>;
  Array<const Value, 1, Layout> values;
  WEFT_INLINE const Value& operator()(Index trajectory) const { return values(trajectory); }
};

template <class Stepper, class Starts, class Parameters, class T>
struct Starter {
  using State = typename Stepper::State;
  using V = typename Stepper::V;

  Stepper stepper;
  Starts starts;
  Parameters parameters;
  T first_save;

  WEFT_INLINE State operator()(Index trajectory) const {
    const OdePlan<T>& plan = stepper.plan;
    State s{V{starts(trajectory)},
            {},
            parameters(trajectory),
            plan.begin,
            plan.dt,
            first_save,
            least_log_error,
            0,
            0,
            0,
            ode::Status::ok,
            plan.begin,
            {},
            {}};
    stepper.slope_at(s.slope, s.u, s.parameters, s.time);
    if (plan.dt == 0) s.dt = first_step(s);
    s.dt = greater(lesser(s.dt, plan.dtmax), stepper.least_step(s.time));
    return s;
  }

 private:
  // A step whose error would be about a hundredth of the tolerance, judged from the first two derivatives.
  WEFT_INLINE T first_step(const State& s) const {
    const OdePlan<T>& plan = stepper.plan;
    const T size = scaled_size(s.u, s.u), rate = scaled_size(s.slope, s.u);
    const bool flat = !(size > T(1e-5) && rate > T(1e-5));
    const T probe = lesser(flat ? T(1e-6) : T(0.01) * size / greater(rate, T(1e-5)), plan.end - plan.begin);
    if (probe == 0) return probe;
    V ahead{};
    stepper.slope_at(ahead, s.u + plan.direction * probe * s.slope, s.parameters,
                     lesser(s.time + probe, plan.end));
    const T largest = greater(scaled_size(ahead - s.slope, s.u) / probe, rate);
    const float log_step = (rough_log2(0.01f) - rough_log2(static_cast<float>(lesser(largest, T(3e38))))) / 5;
    return lesser(static_cast<T>(weft::exp2(log_step)), 100 * probe);
  }

  WEFT_INLINE T scaled_size(const V& value, const V& u) const {
    T largest = 0;
    for (int i = 0; i < V::size(); ++i) {
      const T scale = stepper.plan.abstol + stepper.plan.reltol * weft::fabs(u[i]);
      largest = greater(weft::fabs(value[i]) / scale, largest);
    }
    return largest;
  }
};

// Writes the states that the last step passed, and the outcome if the trajectory is over.
template <class U, class T>
struct Saver {
  static constexpr int n = components<U>;
  using V = Vec<T, n>;

  OdePlan<T> plan;
  Array<const T> times;
  Array<U, 2> states;
  Array<ode::Status> status;
  Array<Index> steps, rejected;
  Array<T> reached;

  // Returns whether the trajectory goes on.
  template <class Parameters>
  WEFT_INLINE bool operator()(Index trajectory, Trajectory<T, n, Parameters>& s) const {
    for (s.next_save = plan.end; s.saved < times.size(); ++s.saved) {
      const T time = plan.direction * times(s.saved);
      if (time > s.time) {
        s.next_save = time;
        break;
      }
      write(trajectory, s.saved, time == s.time ? s.u : interpolate(s, time));
    }
    if (s.status == ode::Status::ok && s.time < plan.end) {
      if (s.steps + s.rejected < plan.max_steps) return true;
      s.status = ode::Status::too_many_steps;
    }
    for (Index k = s.saved; k < times.size(); ++k) {
      V unknown{};
      for (T& component : unknown) component = T(__builtin_nan(""));
      write(trajectory, k, unknown);
    }
    status(trajectory) = s.status;
    steps(trajectory) = s.steps;
    rejected(trajectory) = s.rejected;
    reached(trajectory) = plan.direction * s.time;
    return false;
  }

 private:
  WEFT_INLINE void write(Index trajectory, Index k, const V& u) const {
    if constexpr (std::is_same_v<U, T>) {
      states(trajectory, k) = u[0];
    } else {
      states(trajectory, k) = u;
    }
  }

  // The weights are large and cancel, so they meet the slopes' differences from the first, which are small.
  // They add up to the fraction, which gives the first slope its share.
  template <class Parameters>
  WEFT_INLINE V interpolate(const Trajectory<T, n, Parameters>& s, T time) const {
    const T length = s.time - s.time_before, fraction = (time - s.time_before) / length;
    V sum = fraction * s.k[0];
    add_stage<1>(sum, fraction, s.k[1] - s.k[0]);
    add_stage<2>(sum, fraction, s.k[2] - s.k[0]);
    add_stage<3>(sum, fraction, s.k[3] - s.k[0]);
    add_stage<4>(sum, fraction, s.k[4] - s.k[0]);
    add_stage<5>(sum, fraction, s.k[5] - s.k[0]);
    add_stage<6>(sum, fraction, s.slope - s.k[0]);
    return s.u_before + plan.direction * length * sum;
  }

  template <int Stage>
  WEFT_INLINE static void add_stage(V& sum, T x, const V& difference) {
    constexpr T r2 = T(dense_weight(Stage, 2)), r3 = T(dense_weight(Stage, 3)),
                r4 = T(dense_weight(Stage, 4));
    sum += x * x * (r2 + x * (r3 + x * r4)) * difference;
  }
};

}  // namespace weft::detail::tsit5
