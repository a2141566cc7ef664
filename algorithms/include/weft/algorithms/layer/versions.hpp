// Where an algorithm runs, and which of its versions runs there.
//
// Every algorithm has a portable version, written on the public launches. A family may overload it with a
// version for the host, in its host/ folder, and with one that calls a vendor's library, in gpu/. All give
// the same results. `with_version` makes the choice, and compiles no version that the back end cannot reach.
#pragma once

#include <weft/algorithms/layer/checks.hpp>
#include <weft/core/launch/items/for_each.hpp>

// The form of an algorithm with a Device, a Queue or `host()` first. It calls the plain form, whose first
// template parameter, `Where`, is Host if only host code is to be compiled, and else Device.
#define WEFT_DETAIL_PLACE_FIRST(name)                            \
  template <detail::PlaceLike Where, class... Arguments>         \
  auto name(const Where& where, Arguments&&... arguments) {      \
    const QueueScope scope(detail::queue_at(where));             \
    return weft::name<detail::CompiledFor<Where>>(arguments...); \
  }

// The same for an algorithm with an argument that may be in braces, which has no type to pass on. `Default`
// is its type then. It follows an array of type `A`.
#define WEFT_DETAIL_PLACE_FIRST_WITH_BRACES(name, Default)                                      \
  template <detail::PlaceLike Where, detail::AnyOrigin A, class Value = Default, class... Rest> \
  auto name(const Where& where, const A& array, const Value& value, const Rest&... rest) {      \
    const QueueScope scope(detail::queue_at(where));                                            \
    return weft::name<detail::CompiledFor<Where>>(array, value, rest...);                       \
  }

namespace weft::detail {

inline const Queue& queue_at(const Queue& queue) { return queue; }
inline Queue queue_at(Device device) { return current_queue(device); }

template <class Where>
using CompiledFor = std::conditional_t<backend_has_devices && std::is_same_v<Where, Host>, Host, Device>;

struct Portable {
  Device device;
};
struct OnHost {
  Host device;  // a launch that is given this compiles no GPU code
};
// Where a family has no overload for this, it gets the portable version.
struct OnGpu : Portable {};

// Before a call that waits for its results: runs a chain's pending launches, and throws during `record`.
inline void before_waiting(const char* call) { settle(call); }

// Returns run(version), where `version` is one of the three above. What a chain has pending runs first, so a
// version may look at elements.
template <class Where, class Run>
auto with_version([[maybe_unused]] Where device, const Run& run) {
  if (deferral.chain != nullptr) run_pending();
  using OnDevice = std::conditional_t<IsTuned<Backend>, OnGpu, Portable>;
  if constexpr (!may_use_device<Where>) {
    if constexpr (IsTuned<HostBackend>) {
      return run(OnHost{});
    } else {
      return run(Portable{device});
    }
  } else if constexpr (IsTuned<HostBackend>) {
    return device.is_host() ? run(OnHost{}) : run(OnDevice{Portable{device}});
  } else {
    return device.is_host() ? run(Portable{device}) : run(OnDevice{Portable{device}});
  }
}

// `for_each` for an algorithm, which makes no promise of a reach, and so is never deferred.
WEFT_DETAIL_LAUNCH((RangeLike Items, class Kernel), void, launch_each, (), (const Kernel& kernel),
                   launch_items(plan, kernel))

// Calls `code()`, or during `record` keeps it to be called at every run of the graph.
template <class Code>
void run_or_record(const Code& code) {
  if (!is_recording()) return code();
  Launch holder({}, {{}, SourceLine(nullptr, 0)});
  holder.capture(code);
  record_host_code(
      holder, new Code(code), [](void* kept) { (*static_cast<const Code*>(kept))(); },
      [](void* kept) { delete static_cast<Code*>(kept); });
}

// `with_version` for a family whose host version is more than launches that hold all they need. A graph keeps
// that version whole, so `run` captures by value.
template <class Where, class Run>
void with_kept_version(Where device, const Run& run) {
  with_version(device, [&](auto version) {
    if constexpr (std::is_same_v<decltype(version), OnHost>) {
      run_or_record([run] { run(OnHost{}); });
    } else {
      run(version);
    }
  });
}

// Whether launches are kept for a graph, which runs them later and many times.
inline bool is_for_graph() { return is_recording(); }

// Whether the results of work on a device can be looked at as soon as it is launched.
inline bool is_done_on_return(Device device) { return device.is_host() && !is_recording(); }

// Where a launch that holds these would run. Throws WrongDevice if it could not.
template <class Where = Device, class... Holders>
Where device_for([[maybe_unused]] const char* operation, [[maybe_unused]] const Holders&... holders) {
  if constexpr (may_use_device<Where>) {
    return weft::device_of(operation, holders...);
  } else {
    if constexpr (backend_has_devices) weft::device_of(operation, holders...);
    return host();
  }
}

// The same for a launch that the caller sent to a place.
template <class Holder>
Device device_for(Place place, const Label& label, const Holder& holder) {
  Launch launch(place, label);
  launch.capture(holder);
  return launch.resolve();
}

}  // namespace weft::detail
