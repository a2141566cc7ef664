// Milstein's method for diagonal noise, with a difference in place of the diffusion's derivative.
#pragma once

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

  template <class State>
  WEFT_INLINE void attempt(State& s, T reached, Trial<V>& trial) const {
    const T length = reached - s.time, root = weft::sqrt(length);
    V& g = s.memory.diffusion;
    V drift{}, shifted{}, z{};
    system.slope_at(drift, s.u, s.parameters, s.time);
    system.evaluate(g, diffusion, s.u, s.parameters, s.time);
    system.evaluate(shifted, diffusion, s.u + root * g, s.parameters, s.time);
    draw(z, s.memory, static_cast<std::uint32_t>(s.steps + s.rejected));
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
  WEFT_INLINE static void draw(V& z, const Memory& memory, std::uint32_t step) {
    Random random(memory.seed, memory.stream, step);
    WEFT_UNROLL
    for (int i = 0; i < n; i += 2) {
      const Vec<T, 2> pair = random.normal_pair<T>();
      z[i] = pair[0];
      if (i + 1 < n) z[i + 1] = pair[1];
    }
  }
};

}  // namespace weft::detail::odes
