// From the arguments of ode::solve to a method and a list of crossings.
#pragma once

#include <weft/algorithms/ode/arguments.hpp>
#include <weft/algorithms/ode/crossings.hpp>
#include <weft/algorithms/ode/methods/milstein.hpp>
#include <weft/algorithms/ode/methods/rodas.hpp>
#include <weft/algorithms/ode/methods/tsit5.hpp>

namespace weft::detail::odes {

template <class A>
concept ArgumentLike = std::is_base_of_v<ExtraArgument, A>;

template <class A>
inline constexpr bool is_crossing = false;
template <class Height, class Bounce>
inline constexpr bool is_crossing<ode::Crossing<Height, Bounce>> = true;

// Whether a function of (state, parameters, time) can run anywhere, and gives a Result.
template <class Function, class System, class Result, class State = const typename System::Value&>
inline constexpr bool gives =
    !is_device_only<Function> &&
    std::is_invocable_r_v<Result, const Function&, State, const typename System::Parameters&,
                          typename System::Real>;

template <class System, class Jacobian>
constexpr bool suits(const ode::Stiff<Jacobian>* /*kind*/) {
  using U = typename System::Value;
  constexpr bool small = System::n <= most_stiff_unknowns;
  static_assert(small, "ode::Stiff serves up to 64 unknowns. A larger system needs a sparse solver.");
  constexpr bool fits = std::is_same_v<Jacobian, Differences> ||
                        gives<Jacobian, System, std::conditional_t<std::is_class_v<U>, Vec<U, System::n>, U>>;
  static_assert(fits,
                "The Jacobian of ode::Stiff takes (state, parameters, time) and returns a Vec of rows.");
  return small && fits;
}

template <class System, class Height, class Bounce>
constexpr bool suits(const ode::Crossing<Height, Bounce>* /*kind*/) {
  constexpr bool height = gives<Height, System, typename System::Real>;
  static_assert(height,
                "The height of an ode::Crossing takes (state, parameters, time) and returns a number.");
  constexpr bool bounce = gives<Bounce, System, bool, typename System::Value&>;
  static_assert(
      bounce,
      "The bounce of an ode::Crossing takes (state&, parameters, time) and returns whether to go on.");
  return height && bounce;
}

template <class System, class Diffusion>
constexpr bool suits(const ode::Noise<Diffusion>* /*kind*/) {
  constexpr bool fits = gives<Diffusion, System, typename System::Value>;
  static_assert(fits, "The diffusion of ode::Noise takes (state, parameters, time) and returns a state.");
  return fits;
}

template <class System, class... Arguments>
constexpr bool all_suit() {
  constexpr bool one_method = (0 + ... + (is_crossing<Arguments> ? 0 : 1)) <= 1;
  static_assert(one_method,
                "ode::solve takes one ode::Stiff or one ode::Noise, since each chooses the method.");
  return (one_method && ... && suits<System>(static_cast<const Arguments*>(nullptr)));
}

template <class System>
Tsit5<System> method_for(const System& system) {
  return {system};
}

template <class System, class First, class... Rest>
auto method_for(const System& system, const First& first, const Rest&... rest) {
  if constexpr (is_crossing<First>) {
    return method_for(system, rest...);
  } else if constexpr (requires { first.jacobian; }) {
    return Rodas<System, decltype(First::jacobian)>{system, first.jacobian};
  } else {
    return Milstein<System, decltype(First::diffusion)>{system, first.diffusion, first.seed};
  }
}

inline NoCrossings crossings_among() { return {}; }

template <class First, class... Rest>
auto crossings_among(const First& first, const Rest&... rest) {
  if constexpr (is_crossing<First>) {
    using Others = decltype(crossings_among(rest...));
    return CrossingList<decltype(First::height), decltype(First::bounce), Others>{first.height, first.bounce,
                                                                                  crossings_among(rest...)};
  } else {
    return crossings_among(rest...);
  }
}

}  // namespace weft::detail::odes
