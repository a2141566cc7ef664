// What may follow the options of ode::solve.
#pragma once

#include <type_traits>
#include <weft/algorithms/layer/hold.hpp>
#include <weft/algorithms/random/seed.hpp>

namespace weft::detail::odes {

// In place of a Jacobian.
struct Differences {};

// A list of arguments cannot be followed by the caller's line, so each brings its own.
struct ExtraArgument {
  SourceLine source;
};

}  // namespace weft::detail::odes

namespace weft::ode {

/// Chooses an implicit method. `jacobian(u, p, t)` gives a Vec of rows, with d rhs[i] / d u[j] at [i][j].
/// Without it the Jacobian comes from differences.
template <class Jacobian = detail::odes::Differences>
struct Stiff : detail::odes::ExtraArgument {
  explicit Stiff(Jacobian function = {}, detail::SourceLine at = detail::SourceLine())
      : ExtraArgument{at}, jacobian(function) {}
  Jacobian jacobian;
};

/// Calls `bounce(u, p, t)` where `height(u, p, t)` passes from above zero to zero or below. `bounce` may
/// change `u`, and returns whether the trajectory goes on.
template <class Height, class Bounce>
struct Crossing : detail::odes::ExtraArgument {
  Crossing(Height of, Bounce then, detail::SourceLine at = detail::SourceLine())
      : ExtraArgument{at}, height(of), bounce(then) {}
  Height height;
  Bounce bounce;
};

/// Adds `diffusion(u, p, t)` dW to the system, in Itô's sense, with a Wiener process for each component.
template <class Diffusion>
struct Noise : detail::odes::ExtraArgument {
  Noise(Diffusion function, Seed of_paths, detail::SourceLine at = detail::SourceLine())
      : ExtraArgument{at}, diffusion(function), seed(of_paths) {}
  Diffusion diffusion;
  Seed seed;
};

}  // namespace weft::ode
