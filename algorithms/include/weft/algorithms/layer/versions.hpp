// Where an algorithm runs, and which of its versions runs there.
//
// Every algorithm has a portable version, written on the public launches. A family may overload it with a
// version for the host, in its host/ folder, and with one that calls a vendor's library, in gpu/. All give
// the same results. `with_version` makes the choice, and compiles no version that the back end cannot reach.
#pragma once

#include <weft/core/launch/dispatch.hpp>

// Gives an algorithm its form with a Queue first.
#define WEFT_DETAIL_ON_QUEUE(name)                          \
  template <class... Arguments>                             \
  auto name(const Queue& queue, Arguments&&... arguments) { \
    const QueueScope scope(queue);                          \
    return weft::name(arguments...);                        \
  }

namespace weft::detail {

struct Portable {
  Device device;
};
struct OnHost {
  Host device;  // a launch that is given this compiles no GPU code
};
// Where a family has no overload for this, it gets the portable version.
struct OnGpu : Portable {};

// Returns run(version), where `version` is one of the three above. Its launches stay out of chains, since an
// algorithm makes no promise of a reach. One that launches elsewhere holds an `Unchained` itself.
template <class Run>
auto with_version([[maybe_unused]] Device device, const Run& run) {
  const Unchained unchained;
  using OnDevice = std::conditional_t<IsTuned<Backend>, OnGpu, Portable>;
  if constexpr (!backend_has_devices) {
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
template <class Run>
void with_kept_version(Device device, const Run& run) {
  with_version(device, [&](auto version) {
    if constexpr (std::is_same_v<decltype(version), OnHost>) {
      run_or_record([run] { run(OnHost{}); });
    } else {
      run(version);
    }
  });
}

// Whether the results of work on a device can be looked at as soon as it is launched.
inline bool is_done_on_return(Device device) { return device.is_host() && !is_recording(); }

// Where a launch that holds these would run. Throws WrongDevice if it could not.
template <class... Holders>
Device device_for(const char* operation, const Holders&... holders) {
  if constexpr (backend_has_devices) {
    return weft::device_of(operation, holders...);
  } else {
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
