// The user's crossings, and the quick test after each step of whether one may lie within it.
#pragma once

#include <weft/algorithms/ode/system.hpp>

namespace weft::detail::odes {

// A height at the ends and the thirds of an interval. The ends alone would miss a dip, or a whole bounce.
template <class T>
struct Heights {
  T at[4];

  WEFT_INLINE T lowest() const { return lesser(lesser(at[0], at[1]), lesser(at[2], at[3])); }
  WEFT_INLINE T highest() const { return greater(greater(at[0], at[1]), greater(at[2], at[3])); }
  WEFT_INLINE T curvature(int i) const { return (at[i + 1] - at[i]) - (at[i] - at[i - 1]); }

  // Sixteen times as far as a parabola can stray from the lines between the values, and twice as far as a V.
  WEFT_INLINE T bend() const { return weft::fabs(curvature(1)) + weft::fabs(curvature(2)); }

  // Whether the height stays above zero, or stays at zero or below, by more than rounding could change.
  WEFT_INLINE bool keeps_its_side() const {
    const T low = lowest(), high = highest(), margin = bend() + T(0x1p-10) * (high - low);
    return (low > margin) | (high <= -margin);
  }

  WEFT_INLINE bool is_monotone() const {
    const T first = at[1] - at[0], second = at[2] - at[1], third = at[3] - at[2];
    return lesser(lesser(first, second), third) >= bend() ||
           greater(greater(first, second), third) <= -bend();
  }

  // How many times as long the next interval may be, so that its samples still show what the height does.
  // A height that is no parabola needs a shorter one, and one that could soon reach zero may not leap.
  WEFT_INLINE T growth() const {
    const T wiggle = weft::fabs(curvature(2) - curvature(1));
    const bool near = weft::fabs(at[3]) < 8 * (highest() - lowest()) + 64 * bend();
    return weft::select(4 * wiggle > greater(highest(), -lowest()), T(0.5), weft::select(near, T(2), T(16)));
  }
};

struct NoCrossings {
  static constexpr int count = 0;
  template <class T>
  using Watch = Nothing;
};

// What a trajectory remembers of one crossing.
template <class T>
struct Watched {
  T height;     // at the watch's time
  T sunk_at;    // after a bounce that turned it back, and until it is above zero: a height below the bounce's
  T turned_at;  // the time of the last such bounce
};

template <class Height, class Bounce, class Rest>
struct CrossingList {
  static constexpr int count = 1 + Rest::count;

  template <class T>
  struct Watch {
    T time;
    Watched<T> each[count];
  };

  Height height_function;
  Bounce bounce_function;
  Rest rest;

  template <class System, class V, class P, class T>
  WEFT_INLINE T height(int k, const System& system, const V& u, const P& parameters, T time) const {
    if constexpr (Rest::count > 0) {
      if (k > 0) return rest.height(k - 1, system, u, parameters, time);
    }
    return static_cast<T>(system.call(height_function, u, parameters, time));
  }

  template <class System, class V, class P, class T>
  WEFT_INLINE bool bounce(int k, const System& system, V& u, const P& parameters, T time) const {
    if constexpr (Rest::count > 0) {
      if (k > 0) return rest.bounce(k - 1, system, u, parameters, time);
    }
    return system.call(bounce_function, u, parameters, time);
  }

  // Whether the last step surely holds no crossing. Where the state alone would let the steps grow fast, a
  // height that swings could slip between their samples, so this limits the next step too.
  template <class Method, class State, class T>
  WEFT_INLINE bool are_clear(const Method& method, const State& s, T& longest) const {
    const auto& system = method.system;
    const T length = s.time - s.time_before, third = T(1) / 3;
    const auto early = Method::interpolate(s, third, system.plan.direction);
    const auto late = Method::interpolate(s, 2 * third, system.plan.direction);
    bool clear = true;
    T growth = infinity<T>;
    WEFT_UNROLL
    for (int k = 0; k < count; ++k) {
      const Heights<T> heights{{height(k, system, s.u_before, s.parameters, s.time_before),
                                height(k, system, early, s.parameters, s.time_before + third * length),
                                height(k, system, late, s.parameters, s.time - third * length),
                                height(k, system, s.u, s.parameters, s.time)}};
      clear &= heights.keeps_its_side();
      growth = k == 0 ? heights.growth() : lesser(heights.growth(), growth);
    }
    longest = weft::select(length > 0, lesser(longest, growth * length), longest);
    return clear;
  }
};

}  // namespace weft::detail::odes
