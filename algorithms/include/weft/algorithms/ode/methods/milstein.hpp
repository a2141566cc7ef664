// Milstein's method for diagonal noise, with a difference in place of the diffusion's derivative.
#pragma once

#include <weft/algorithms/ode/methods/small_matrix.hpp>
#include <weft/algorithms/ode/system.hpp>
#include <weft/algorithms/random/random.hpp>

namespace weft::detail::odes {

template <class System, class Diffusion>
struct Milstein {
  using T = typename System::Real;
  using V = typename System::V;
  static constexpr int n = System::n;
  static constexpr bool is_deterministic = false;

  struct Memory {
    std::uint64_t seed, stream;
    V diffusion;  // at the last step's start
  };

  System system;
  Diffusion diffusion;
  Seed seed;

  template <class State>
  WEFT_INLINE void start(State& s, Index trajectory) const {
    // The paths share no numbers with the user's own Random(seed, trajectory).
    s.memory.seed = Random(seed).bits();
    s.memory.stream = static_cast<std::uint64_t>(trajectory);
  }
  template <class State>
  WEFT_INLINE static void restart(State& /*s*/) {}
  template <class State>
  WEFT_INLINE static void keep(State& /*s*/, const Trial<V>& /*trial*/, bool /*accepted*/) {}

  // Drawing costs more than stepping, and gives several numbers at once. So a small system draws for a few
  // steps, and takes them together. `step(state, normals)` returns whether to go on.
  template <class State, class Step>
  WEFT_INLINE static bool take_steps(State& s, const Step& step) {
    constexpr std::uint32_t together = n == 1 ? 4 : n < 4 ? 2 : 1;
    const auto tried = static_cast<std::uint32_t>(s.steps + s.rejected);
    Vec<T, n* int{together}> normals{};
    draw(normals, s.memory, tried / together);
    bool goes_on = true;
    for_unknowns<together>(0, [&](int k) WEFT_DETAIL_PART {
      V z{};
      WEFT_UNROLL
      for (int i = 0; i < n; ++i) z[i] = normals[k * n + i];
      const bool due = goes_on & (static_cast<std::uint32_t>(k) >= tried % together);
      const Snapshot before(s);
      goes_on = (step(s, z) & due) | (goes_on & !due);
      before.restore(s, !due);
    });
    return goes_on;
  }

  template <class State>
  WEFT_INLINE void attempt(State& s, T reached, Trial<V>& trial, const V& z) const {
    const T length = reached - s.time, root = weft::sqrt(length);
    V& g = s.memory.diffusion;
    V drift{}, shifted{};
    system.slope_at(drift, s.u, s.parameters, s.time);
    system.evaluate(g, diffusion, s.u, s.parameters, s.time);
    system.evaluate(shifted, diffusion, s.u + root * g, s.parameters, s.time);
    WEFT_UNROLL
    for (int i = 0; i < n; ++i) {
      // The shifted state may lie outside the diffusion's domain, where the trajectory itself does not.
      const T rise = weft::select(weft::isfinite(shifted[i]), shifted[i] - g[i], T(0));
      trial.u[i] = s.u[i] + (length * drift[i] + root * (g[i] * z[i] + T(0.5) * rise * (z[i] * z[i] - 1)));
    }
  }

  template <class State>
  WEFT_INLINE static V interpolate(const State& s, T fraction, T /*direction*/) {
    return s.u_before + fraction * (s.u - s.u_before);
  }

  // A straight line would have too little variance, so a state within a step is drawn from the Brownian
  // bridge. The bridge to any later one starts there.
  template <class State>
  WEFT_INLINE static V sample(State& s, T time) {
    const T gone = time - s.time_before, fraction = gone / (s.time - s.time_before);
    constexpr std::uint32_t beyond_all_steps = 1u << 31;
    V z{};
    draw(z, s.memory, beyond_all_steps + static_cast<std::uint32_t>(s.saved));
    s.u_before = interpolate(s, fraction, 1) + weft::sqrt(gone * (1 - fraction)) * s.memory.diffusion * z;
    s.time_before = time;
    return s.u_before;
  }

 private:
  // All that a step changes.
  struct Snapshot {
    V u{}, u_before{}, diffusion{};
    T time, time_before;
    std::int32_t steps, rejected, status;

    template <class State>
    WEFT_INLINE explicit Snapshot(const State& s)
        : time(s.time),
          time_before(s.time_before),
          steps(s.steps),
          rejected(s.rejected),
          status(static_cast<std::int32_t>(s.status)) {
      set(u, s.u);
      set(u_before, s.u_before);
      set(diffusion, s.memory.diffusion);
    }

    template <class State>
    WEFT_INLINE void restore(State& s, bool wanted) const {
      WEFT_UNROLL
      for (int i = 0; i < n; ++i) {
        s.u[i] = weft::select(wanted, u[i], s.u[i]);
        s.u_before[i] = weft::select(wanted, u_before[i], s.u_before[i]);
        s.memory.diffusion[i] = weft::select(wanted, diffusion[i], s.memory.diffusion[i]);
      }
      s.time = weft::select(wanted, time, s.time);
      s.time_before = weft::select(wanted, time_before, s.time_before);
      s.steps = weft::select(wanted, steps, s.steps);
      s.rejected = weft::select(wanted, rejected, s.rejected);
      s.status = static_cast<ode::Status>(weft::select(wanted, status, static_cast<std::int32_t>(s.status)));
    }
  };

  // In float, at half the cost: no ensemble is large enough to see the seventh digit of a distribution.
  template <int Count>
  WEFT_INLINE static void draw(Vec<T, Count>& z, const Memory& memory, std::uint32_t step) {
    Random random(memory.seed, memory.stream, step);
    WEFT_UNROLL
    for (int i = 0; i < Count; i += 2) {
      const Vec<float, 2> pair = random.normal_pair<float>();
      z[i] = pair[0];
      if (i + 1 < Count) z[i + 1] = pair[1];
    }
  }
};

}  // namespace weft::detail::odes
