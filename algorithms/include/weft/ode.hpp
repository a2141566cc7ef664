// Ensembles of small, independent systems of ordinary differential equations.
#pragma once

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <weft/algorithms/layer/plans.hpp>
#include <weft/algorithms/layer/task.hpp>
#include <weft/algorithms/ode/choice.hpp>
#include <weft/algorithms/ode/ensemble.hpp>
#include <weft/algorithms/ode/start_and_save.hpp>
#include <weft/core.hpp>

namespace weft::ode {

/// What `solve` found, on the device where it ran. `U` is the type of a state and `T` that of time. With
/// `HasOrigin` the trajectories have the indices of an OffsetArray.
template <class U, class T, bool HasOrigin = false>
struct Solution {
  template <class Element, int Rank = 1>
  using Each = std::conditional_t<HasOrigin, OffsetArray<Element, Rank>, Array<Element, Rank>>;

  Each<U, 2> states;  ///< by trajectory and time; NaN at the times that a failed trajectory did not reach
  Array<T> times;     ///< the options' `save_at`, or `t1` alone
  Each<Status> status;
  Each<Index> steps;     ///< accepted
  Each<Index> rejected;  ///< tried and taken again, shorter
  Each<T> reached;       ///< `t1`, or the time at which the trajectory failed
};

}  // namespace weft::ode

namespace weft::detail {

template <class Value>
EnsembleInput ensemble_input(const Value& /*shared*/) {
  return {};
}

template <class Value, int Rank, class Layout>
EnsembleInput ensemble_input(const Array<Value, Rank, Layout>& values) {
  static_assert(Rank == 1,
                "ode::solve takes arrays of rank 1, with a weft::Vec or a struct as the element. "
                "weft::read_csv<weft::Vec<T, N>> reads a table's rows as such an array.");
  return {&values.label(), values.size()};
}

template <class U, class T>
inline constexpr bool is_ode_state = std::is_same_v<U, T> || std::is_same_v<U, Vec<T, odes::components<U>>>;

template <class Where, class Rhs, class Start, class Parameters, class T, class... More>
auto solve_ensemble(const Where& where, const Rhs& rhs, const Start& start, const Parameters& parameters,
                    const ode::Options<T>& options, SourceLine source, const More&... more) {
  using Starts = odes::Source<Start>;
  using ParameterSource = odes::Source<Parameters>;
  using U = typename Starts::Element;
  using P = typename ParameterSource::Element;
  constexpr bool is_state = is_ode_state<U, T>;
  static_assert(is_state, "A state of ode::solve is a T or a weft::Vec<T, N>, with the T of its Options<T>.");
  constexpr bool is_plain = std::is_trivially_copyable_v<P>;
  static_assert(is_plain, "The parameters of ode::solve are a weft::Array or one trivially copyable value.");
  constexpr bool fits = takes<const Rhs, const U&, const P&, T>() && !is_device_only<Rhs>;
  static_assert(
      fits, "The right-hand side of ode::solve is a WEFT_KERNEL or a functor of (state, parameters, time).");

  ode::Solution<U, T> result;
  using System = odes::System<Rhs, U, P, T>;
  if constexpr (is_state && is_plain && fits && odes::all_suit<System, More...>()) {
    using Method = decltype(odes::method_for(std::declval<System>(), more...));
    const OdePlan<T> plan = plan_ode(options, !Method::is_deterministic);
    const Index count = ensemble_size(ensemble_input(start), ensemble_input(parameters));
    const std::vector<T> last_alone{options.t1};
    const std::vector<T>& times = options.save_at.empty() ? last_alone : options.save_at;

    using Stepper = odes::Stepper<Method, decltype(odes::crossings_among(more...))>;
    const Stepper stepper{odes::method_for(System{rhs, plan}, more...), odes::crossings_among(more...)};
    const odes::Starter<Stepper, Starts, ParameterSource> starter{
        stepper.method, {start}, {parameters}, plan.direction * times[0]};
    const Device device = detail::device_for(where, {"ode::solve", source}, Both{starter, stepper.crossings});

    result.states = Array<U, 2>(device, uninitialized, "ode states", count, times.size());
    result.times = weft::from_host(times, device, "ode times");
    result.status = Array<ode::Status>(device, uninitialized, "ode status", count);
    result.steps = Array<Index>(device, uninitialized, "ode steps", count);
    result.rejected = Array<Index>(device, uninitialized, "ode rejected", count);
    result.reached = Array<T>(device, uninitialized, "ode reached", count);
    const odes::Saver<Stepper> saver{
        plan,         odes::events_of(stepper), result.times,  result.states, result.status,
        result.steps, result.rejected,          result.reached};
    for (EnsembleBatches batches(device, count, options.progress); batches.next();) {
      launch_lanes(plan_of(where, {"ode::solve", source}, batches.range()), starter, stepper, saver);
    }
  }
  return result;
}

template <class Input>
const auto& from_zero(const Input& input) {
  if constexpr (has_origin<Input>) {
    return input.base();
  } else {
    return input;
  }
}

template <class Where, class Rhs, class Start, class Parameters, class T, class... More>
  requires(has_origin<Start> || has_origin<Parameters>)
auto solve_ensemble(const Where& where, const Rhs& rhs, const Start& start, const Parameters& parameters,
                    const ode::Options<T>& options, SourceLine source, const More&... more) {
  Index first = 0;
  if constexpr (has_origin<Start>) first = start.begin(0);
  if constexpr (has_origin<Parameters>) first = parameters.begin(0);
  if constexpr (AnyOrigin<Start> && AnyOrigin<Parameters>)
    check_same_indices("ode::solve", view_of(start), view_of(parameters));
  const auto plain = solve_ensemble<Where, Rhs>(where, rhs, from_zero(start), from_zero(parameters), options,
                                                source, more...);
  return ode::Solution<typename decltype(plain.states)::value_type, T, true>{
      with_origin(plain.states, first, 0), plain.times,
      with_origin(plain.status, first),    with_origin(plain.steps, first),
      with_origin(plain.rejected, first),  with_origin(plain.reached, first)};
}

template <class Where, class Rhs, class... Rest>
auto solve_at(const Where& where, const Rhs& rhs, const Rest&... rest) {
  using Held = std::decay_t<const Rhs>;
  if constexpr (std::is_same_v<Where, Queue>) {
    const QueueScope scope(where);
    return solve_ensemble<Device, Held>(where.device(), rhs, rest...);
  } else {
    return solve_ensemble<Where, Held>(where, rhs, rest...);
  }
}

// The type of time where no options are given.
template <class U>
struct TimeOf {
  using Type = std::conditional_t<std::is_same_v<U, float>, float, double>;
};
template <class T, int N>
struct TimeOf<Vec<T, N>> : TimeOf<T> {};
template <class U, int Rank, class Layout>
struct TimeOf<Array<U, Rank, Layout>> : TimeOf<std::remove_const_t<U>> {};
template <class U, int Rank, class Layout>
struct TimeOf<OffsetArray<U, Rank, Layout>> : TimeOf<std::remove_const_t<U>> {};

}  // namespace weft::detail

namespace weft::ode {

/// Integrates du/dt = rhs(u, p, t) with Tsit5, once for each element of `start` and `parameters`. Either may
/// be one value for all. A state is a float, a double or a Vec of them; parameters are any plain type.
///
/// It runs where the arrays live; a Device, Queue or `host()` may come first. On a GPU it does not wait,
/// unless it shows a bar. A trajectory's bits depend on its own inputs alone, and one that fails gets a
/// status and disturbs no other. `rhs` must have no side effects. Throws weft::Error, before any work, for
/// options that make no sense.
template <class Rhs, class Start, class Parameters, class T = typename detail::TimeOf<Start>::Type>
  requires(!detail::PlaceLike<Rhs>)
auto solve(const Rhs& rhs, const Start& start, const Parameters& parameters, const Options<T>& options = {},
           detail::SourceLine source = detail::SourceLine()) {
  return detail::solve_at(detail::Anywhere{}, rhs, start, parameters, options, source);
}

template <detail::PlaceLike Where, class Rhs, class Start, class Parameters,
          class T = typename detail::TimeOf<Start>::Type>
auto solve(const Where& where, const Rhs& rhs, const Start& start, const Parameters& parameters,
           const Options<T>& options = {}, detail::SourceLine source = detail::SourceLine()) {
  return detail::solve_at(where, rhs, start, parameters, options, source);
}

/// The same, with a `Stiff` or a `Noise` and any number of `Crossing`s, in any order.
template <class Rhs, class Start, class Parameters, class T = typename detail::TimeOf<Start>::Type,
          detail::odes::ArgumentLike First, detail::odes::ArgumentLike... More>
auto solve(const Rhs& rhs, const Start& start, const Parameters& parameters, const Options<T>& options,
           const First& first, const More&... more) {
  return detail::solve_at(detail::Anywhere{}, rhs, start, parameters, options, first.source, first, more...);
}

template <detail::PlaceLike Where, class Rhs, class Start, class Parameters,
          class T = typename detail::TimeOf<Start>::Type, detail::odes::ArgumentLike First,
          detail::odes::ArgumentLike... More>
auto solve(const Where& where, const Rhs& rhs, const Start& start, const Parameters& parameters,
           const Options<T>& options, const First& first, const More&... more) {
  return detail::solve_at(where, rhs, start, parameters, options, first.source, first, more...);
}

}  // namespace weft::ode

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
