// Finding the first crossing within a step, on its interpolant, and acting on it.
#pragma once

#include <weft/algorithms/ode/crossings.hpp>
#include <weft/algorithms/ode/step.hpp>

namespace weft::detail::odes {

template <class Stepper>
class Events {
  using T = typename Stepper::T;
  using V = typename Stepper::V;
  using State = typename Stepper::State;
  using Method = typename Stepper::Method;
  static constexpr int count = Stepper::Crossings::count;

 public:
  // Where a height first falls to zero, or sinks after a bounce.
  struct Fall {
    T time = infinity<T>;
    T above_at = infinity<T>;  // a time shortly before
    bool sank = false;
    Watched<T> at_end{};  // of the step, if there is no fall
  };
  struct Found {
    T time = infinity<T>;  // the earliest
    V u{};
    Fall falls[count];
  };

  explicit Events(const Stepper& stepper) : stepper_(stepper) {}

  WEFT_INLINE static void start(State& s) {
    s.watch.time = -infinity<T>;
    for (Watched<T>& one : s.watch.each) one = {0, -infinity<T>, -infinity<T>};
  }

  WEFT_INLINE Found find(State& s) const {
    Found found;
    if (!(s.time > s.time_before)) return found;
    WEFT_KEEP_ROLLED
    for (int k = 0; k < count; ++k) {
      found.falls[k] = first_fall(k, s);
      found.time = lesser(found.falls[k].time, found.time);
    }
    if (found.time <= s.time) {
      found.u = state_at<Method>(s, found.time, plan().direction);
    } else {
      s.watch.time = s.time;
      for (int k = 0; k < count; ++k) s.watch.each[k] = found.falls[k].at_end;
    }
    return found;
  }

  // Takes the trajectory back to the earliest fall, and calls the bounces there. `length` is the step's.
  WEFT_INLINE void act(State& s, const Found& found, T length) const {
    const T time = found.time;
    // The rest of a fixed step is still to be taken.
    if (plan().fixed_steps != 0 && time < s.time) {
      --s.steps;
      ++s.rejected;
    }
    // The steps follow the crossings' spacing down, so that none spans many of them.
    const T spacing = greater(2 * (time - (s.time - length)), T(0.25) * length);
    if constexpr (Method::is_deterministic) s.dt = greater(lesser(s.dt, spacing), system().least_step(time));
    s.time = s.time_before = s.watch.time = time;
    s.u = found.u;

    // Which of them act is settled on the state before any has changed it.
    bool fires[count];
    T before[count];
    for (int k = 0; k < count; ++k) {
      const Fall& fall = found.falls[k];
      before[k] = height(k, s, found.u, time);
      fires[k] = !fall.sank && (fall.time == time || (fall.above_at < time && before[k] <= 0));
      if (fall.sank && fall.time == time) s.status = ode::Status::crossings_pile_up;
    }
    for (int k = 0; k < count && s.status == ode::Status::ok; ++k) {
      if (fires[k] && !stepper_.crossings.bounce(k, system(), s.u, s.parameters, time))
        s.status = ode::Status::stopped;
    }
    if (s.status != ode::Status::ok) return;
    WEFT_KEEP_ROLLED
    for (int k = 0; k < count; ++k) {
      Watched<T>& watched = s.watch.each[k];
      watched.height = height(k, s, s.u, time);
      if (fires[k] || watched.height > 0 || watched.height <= watched.sunk_at) watched.sunk_at = -infinity<T>;
      if (fires[k]) watch_rebound(k, s, found.u, before[k], length);
    }
    stepper_.method.restart(s);
  }

  // Whether each step needs the careful search.
  WEFT_INLINE static bool any_rebounds(const State& s) {
    bool any = false;
    for (const Watched<T>& one : s.watch.each) any |= one.sunk_at > -infinity<T>;
    return any;
  }

 private:
  WEFT_INLINE const auto& system() const { return stepper_.method.system; }
  WEFT_INLINE const OdePlan<T>& plan() const { return system().plan; }

  WEFT_INLINE T height(int k, const State& s, const V& u, T time) const {
    return stepper_.crossings.height(k, system(), u, s.parameters, time);
  }
  WEFT_INLINE T height_at(int k, const State& s, T time) const {
    return height(k, s, state_at<Method>(s, time, plan().direction), time);
  }

  // Walks along the step, in intervals short enough that their samples show all that the height does.
  WEFT_INLINE Fall first_fall(int k, const State& s) const {
    const T resolution = 8 * epsilon<T> * greater(weft::fabs(s.time_before), weft::fabs(s.time));
    Fall fall;
    Watched<T>& here = fall.at_end = s.watch.each[k];
    // A height that was judged once is not worked out again, since its last bit might differ.
    if (s.watch.time != s.time_before) here.height = height(k, s, s.u_before, s.time_before);
    int halvings_left = 1024;  // a height that is nothing but rounding errors never settles
    for (T from = s.time_before, width = s.time - from; from < s.time;) {
      const T to = lesser(from + greater(width, resolution), s.time), third = (to - from) / 3;
      const T times[4] = {from, from + third, to - third, to};
      Heights<T> heights{{here.height}};
      WEFT_KEEP_ROLLED
      for (int i = 1; i < 4; ++i) heights.at[i] = height_at(k, s, times[i]);
      const bool settled = heights.keeps_its_side() || heights.is_monotone() ||
                           heights.lowest() == heights.highest() || width <= resolution;
      if (!settled && halvings_left-- > 0) {
        width = (to - from) / 2;
        continue;
      }
      for (int i = 1; i < 4; ++i) {
        const bool above = heights.at[i - 1] > 0;
        if (above) here.sunk_at = -infinity<T>;
        const T level = above ? T(0) : here.sunk_at;
        if (heights.at[i - 1] > level && heights.at[i] <= level && level > -infinity<T>) {
          fall.above_at = times[i - 1];
          fall.sank = !above;
          fall.time = time_of(k, s, level, times + i - 1, heights.at + i - 1);
          return fall;
        }
      }
      here.height = heights.at[3];
      from = to;
      width = 2 * greater(width, resolution);
    }
    return fall;
  }

  // The first time at which the height is at the level or below, to the last place, between two times on
  // either side. This is regula falsi in the Illinois form, with every fourth guess a bisection.
  WEFT_INLINE T time_of(int k, const State& s, T level, const T* times, const T* heights) const {
    T early = times[0], late = times[1], above = heights[0] - level, below = heights[1] - level;
    for (int guess = 0, last_side = 0; guess < 400; ++guess) {
      const T place = epsilon<T> * greater(weft::fabs(early), weft::fabs(late));
      if (late - early <= 2 * place) break;
      const T share = above / (above - below);
      const T wanted = early + (late - early) * (guess % 4 == 3 || !(share >= 0) ? T(0.5) : share);
      const T time = lesser(greater(wanted, early + place), late - place);
      const T value = height_at(k, s, time) - level;
      const int side = value > 0 ? 1 : -1;
      (side > 0 ? early : late) = time;
      (side > 0 ? above : below) = value;
      if (side == last_side) (side > 0 ? below : above) /= 2;
      last_side = side;
    }
    return late;
  }

  // How the height changes along the tangent from a state.
  WEFT_INLINE T rise(int k, const State& s, const V& u, T span) const {
    V slope{};
    system().slope_at(slope, u, s.parameters, s.time);
    return height(k, s, u + plan().direction * span * slope, lesser(s.time + span, plan().end)) -
           height(k, s, u, s.time);
  }

  // A bounce leaves the height at zero, give or take a rounding. If it has turned the fall back, the height
  // must get above zero before it falls again. Otherwise the bounces have become too small to see.
  WEFT_INLINE void watch_rebound(int k, State& s, const V& u_before, T height_before, T length) const {
    // A span over which the fall shows clearly: one size up from the first that shows it at all.
    T span = length * (sizeof(T) == 4 ? T(0x1p-15) : T(0x1p-40)), drop = 0;
    for (bool seen = false;; span *= 32) {
      drop = rise(k, s, u_before, span);
      if (seen || !(span > 0 && span < length)) break;
      seen = drop < 0;
    }
    Watched<T>& watched = s.watch.each[k];
    if (!(drop < 0) || watched.height > -drop || watched.height < height_before + drop) return;
    watched.height = lesser(watched.height, T(0));  // or a trajectory that goes on falling would cross twice
    if (!Method::is_deterministic || !(rise(k, s, s.u, span) >= 0)) return;
    watched.sunk_at = watched.height + drop;
    // Rounding can keep bounces of a few units in the last place of the time going for ever.
    const T shortest = (sizeof(T) == 4 ? 64 : 4096) * epsilon<T> * weft::fabs(s.time);
    if (s.time - watched.turned_at <= shortest) s.status = ode::Status::crossings_pile_up;
    watched.turned_at = s.time;
  }

  Stepper stepper_;
};

}  // namespace weft::detail::odes
