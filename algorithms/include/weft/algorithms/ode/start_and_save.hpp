// The parts of a trajectory that touch arrays: its start, and the saving of what its steps have passed.
#pragma once

#include <weft/algorithms/ode/events.hpp>
#include <weft/core/array/array.hpp>

namespace weft::detail::odes {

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

template <class Stepper, class Starts, class Parameters>
struct Starter {
  using State = typename Stepper::State;
  using T = typename Stepper::T;
  using V = typename Stepper::V;

  typename Stepper::Method method;
  Starts starts;
  Parameters parameters;
  T first_save;

  WEFT_INLINE State operator()(Index trajectory) const {
    const OdePlan<T>& plan = method.system.plan;
    State s{V{starts(trajectory)},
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
            {},
            {}};
    method.start(s, trajectory);
    if constexpr (Stepper::Crossings::count > 0) Events<Stepper>::start(s);
    if constexpr (Stepper::Method::is_deterministic) {
      if (plan.dt == 0) s.dt = first_step(s);
      s.dt = greater(lesser(s.dt, plan.dtmax), method.system.least_step(s.time));
    }
    return s;
  }

 private:
  // A step whose error would be about a hundredth of the tolerance, judged from the first two derivatives.
  WEFT_INLINE T first_step(const State& s) const {
    const OdePlan<T>& plan = method.system.plan;
    V slope{}, ahead{};
    method.system.slope_at(slope, s.u, s.parameters, s.time);
    const T size = scaled_size(s.u, s.u), rate = scaled_size(slope, s.u);
    const bool flat = !(size > T(1e-5) && rate > T(1e-5));
    const T probe = lesser(flat ? T(1e-6) : T(0.01) * size / greater(rate, T(1e-5)), plan.end - plan.begin);
    if (probe == 0) return probe;
    method.system.slope_at(ahead, s.u + plan.direction * probe * slope, s.parameters,
                           lesser(s.time + probe, plan.end));
    const T largest = greater(scaled_size(ahead - slope, s.u) / probe, rate);
    const float log_step = (rough_log2(0.01f) - rough_log2(static_cast<float>(lesser(largest, T(3e38))))) / 5;
    return lesser(static_cast<T>(weft::exp2(log_step)), 100 * probe);
  }

  WEFT_INLINE T scaled_size(const V& value, const V& u) const {
    T largest = 0;
    for (int i = 0; i < V::size(); ++i) {
      const T scale = method.system.plan.abstol + method.system.plan.reltol * weft::fabs(u[i]);
      largest = greater(weft::fabs(value[i]) / scale, largest);
    }
    return largest;
  }
};

// Only crossings need another copy of the user's functions, and a GPU has little room for a kernel.
template <class Stepper>
auto events_of(const Stepper& stepper) {
  if constexpr (Stepper::Crossings::count > 0) {
    return Events<Stepper>(stepper);
  } else {
    return Nothing{};
  }
}

// Acts on the last step's crossings, writes the states that it passed, and the outcome if the trajectory is
// over.
template <class Stepper>
struct Saver {
  using State = typename Stepper::State;
  using Method = typename Stepper::Method;
  using U = typename Stepper::System::Value;
  using T = typename Stepper::T;
  using V = typename Stepper::V;
  static constexpr bool has_events = Stepper::Crossings::count > 0;

  OdePlan<T> plan;
  decltype(events_of(std::declval<Stepper>())) events;
  Array<const T> times;
  Array<U, 2> states;
  Array<ode::Status> status;
  Array<Index> steps, rejected;
  Array<T> reached;

  // Returns whether the trajectory goes on.
  WEFT_INLINE bool operator()(Index trajectory, State& s) const {
    if constexpr (has_events) {
      const T length = s.time - s.time_before;
      if (const auto found = events.find(s); found.time <= s.time) {
        save(trajectory, s, found.time);
        events.act(s, found, length);
      }
    }
    save(trajectory, s, infinity<T>);
    if (s.status == ode::Status::ok && s.time < plan.end) {
      if constexpr (has_events) s.next_save = events.any_rebounds(s) ? s.time : s.next_save;
      if (s.steps + s.rejected < plan.max_steps) return true;
      s.status = ode::Status::too_many_steps;
    }
    V rest = s.u;
    if (s.status != ode::Status::stopped) {
      for (T& component : rest) component = T(__builtin_nan(""));
    }
    for (Index k = s.saved; k < times.size(); ++k) write(trajectory, k, rest);
    status(trajectory) = s.status;
    steps(trajectory) = s.steps;
    rejected(trajectory) = s.rejected;
    reached(trajectory) = plan.direction * s.time;
    return false;
  }

 private:
  // Saves the times up to the step's end that come before a limit.
  WEFT_INLINE void save(Index trajectory, State& s, T limit) const {
    for (s.next_save = plan.end; s.saved < times.size(); ++s.saved) {
      const T time = plan.direction * times(s.saved);
      if (time > s.time || time >= limit) {
        s.next_save = time;
        break;
      }
      if constexpr (Method::is_deterministic) {
        write(trajectory, s.saved, state_at<Method>(s, time, plan.direction));
      } else {
        write(trajectory, s.saved, time == s.time ? s.u : Method::sample(s, time));
      }
    }
  }

  WEFT_INLINE void write(Index trajectory, Index k, const V& u) const {
    if constexpr (std::is_same_v<U, T>) {
      states(trajectory, k) = u[0];
    } else {
      states(trajectory, k) = u;
    }
  }
};

}  // namespace weft::detail::odes
