// What the launch forms share: their leading arguments, and the choice between the host and a device.
#pragma once

#include <weft/core/contract/backend.hpp>

namespace weft::detail {

// The place of a launch that names none.
struct Anywhere {
  constexpr operator Place() const { return {}; }
};

template <class T>
concept PlaceLike = std::is_same_v<T, Host> || std::is_same_v<T, Device> || std::is_same_v<T, Queue>;

// WEFT_DEVICE_KERNEL's wrapper. Host code may not even ask what such a lambda takes or returns.
template <class Lambda>
struct DeviceOnly {
  Lambda lambda;
  template <class... Arguments>
  WEFT_DEVICE_ONLY auto operator()(Arguments... arguments) const {
    return lambda(arguments...);
  }
};

struct DeviceOnlyTag {
  template <class Lambda>
  DeviceOnly<Lambda> operator*(Lambda lambda) const {
    return {lambda};
  }
};

template <class Kernel>
inline constexpr bool is_device_only = false;
template <class Lambda>
inline constexpr bool is_device_only<DeviceOnly<Lambda>> = true;

// Whether the host runs a kernel by its loops for packs.
template <class Kernel>
inline constexpr bool runs_in_packs = false;

[[noreturn]] void reject_device_only_kernel(const Label& label);

// How a launch holds a callable: a copy, or for what cannot be copied (on the host) a reference.
template <class Callable>
struct Borrowed {
  Callable& callable;
  template <class... Arguments>
  auto operator()(Arguments... arguments) const -> decltype(callable(arguments...)) {
    return callable(arguments...);
  }
};

template <class Callable>
struct Holding : std::conditional<std::is_copy_constructible_v<std::decay_t<Callable>>,
                                  std::decay_t<Callable>, Borrowed<std::remove_reference_t<Callable>>> {};
template <class Callable>
using Held = typename Holding<Callable>::type;

template <class Callable>
Held<Callable> hold(Callable& callable) {
  if constexpr (std::is_copy_constructible_v<std::decay_t<Callable>>) {
    return callable;
  } else {
    return {callable};
  }
}

template <class Kernel>
inline constexpr bool is_borrowed = false;
template <class Callable>
inline constexpr bool is_borrowed<Borrowed<Callable>> = true;

// The same, and the launch notes the arrays of a copy.
template <class Callable>
Held<Callable> capture(Launch& launch, Callable& callable) {
  if constexpr (std::is_copy_constructible_v<std::decay_t<Callable>>) {
    return launch.capture<std::decay_t<Callable>>(callable);
  } else {
    return {callable};
  }
}

// The host, by a name that a template may ask for what not every host has.
template <class Kernel>
using HostFor = std::conditional_t<sizeof(Kernel) != 0, HostBackend, void>;

// Whether a launch has to be compiled for devices, as well as or instead of the host.
template <class Where>
inline constexpr bool may_use_device = backend_has_devices && !std::is_same_v<Where, Host>;

// Where a launch of a callable would run.
template <class Where, class Callable>
Device place_of_launch([[maybe_unused]] const Where& where, [[maybe_unused]] const Label& label,
                       [[maybe_unused]] Callable& callable) {
  if constexpr (may_use_device<Where>) {
    Launch probe(where, label);
    static_cast<void>(capture(probe, callable));
    return probe.resolve();
  } else {
    return host();
  }
}

template <class Where, class Kernel>
constexpr void require_launchable() {
  static_assert(!(std::is_same_v<Where, Host> && is_device_only<Kernel>),
                "A WEFT_DEVICE_KERNEL cannot run on weft::host(). Use WEFT_KERNEL.");
}

template <class Kernel, class... Arguments>
constexpr bool takes() {
  if constexpr (is_device_only<Kernel>) {
    return true;
  } else {
    return std::is_invocable_v<Kernel&, Arguments...>;
  }
}

template <class Callable, int Rank, int Axis>
struct IndexFor<Borrowed<Callable>, Rank, Axis> : IndexFor<Callable, Rank, Axis> {};

template <class Kernel, int... Axes>
constexpr bool takes_indices(std::integer_sequence<int, Axes...> /*axes*/) {
  return takes<Kernel, typename IndexFor<Kernel, sizeof...(Axes), Axes>::type...>();
}

[[noreturn]] void reject_indices(const Label& label, int rank, int axis, Index begin, Index end,
                                 IndexLimits limits);

// Throws unless the kernel's parameters hold every index of a box that is not empty. Its axes are in the
// kernel's order.
template <class Kernel, int Axis = 0, int Rank>
void check_indices(const Label& label, const Box<Rank>& box) {
  constexpr IndexLimits limits = limits_of<typename IndexFor<Kernel, Rank, Axis>::type>();
  if constexpr (limits.greatest != INT64_MAX) {
    const Index begin = box.begin[Axis], end = begin + box.extent[Axis];
    if (begin < limits.least || end > limits.greatest + 1)
      reject_indices(label, Rank, Axis, begin, end, limits);
  }
  if constexpr (Axis + 1 < Rank) check_indices<Kernel, Axis + 1>(label, box);
}

template <class Kernel, int Rank, class Order>
void check_indices(const Label& label, const Range<Rank, Order>& range) {
  if (range.size() != 0) check_indices<Kernel>(label, box_of(range));
}

// Turns a box's indices back into those of a range in another order than RowMajor.
template <class Kernel, class Order>
struct Reversed {
  mutable Kernel kernel;

  template <class... Arguments>
  static constexpr bool weft_changes_itself() {
    return changes_itself<Kernel, Arguments...>();
  }

  template <class... Indices>
  WEFT_ON_THE_WAY auto operator()(Indices... indices) const {
    constexpr int rank = sizeof...(Indices);
    Extents<rank> at{};
    int axis = 0;
    ((at[turned<Order, rank>(axis++)] = static_cast<Index>(indices)), ...);
    return call_at(kernel, at);
  }
};

template <class Kernel, class Order, int Rank, int Axis>
struct IndexFor<Reversed<Kernel, Order>, Rank, Axis> : IndexFor<Kernel, Rank, turned<Order, Rank>(Axis)> {};
template <class Kernel, class Order>
inline constexpr bool is_device_only<Reversed<Kernel, Order>> = is_device_only<Kernel>;

template <class Kernel, class Order>
struct OrderIn<Reversed<Kernel, Order>> : std::type_identity<Order> {};

template <class Order, int Rank, class Kernel>
decltype(auto) in_order(Kernel& kernel) {
  if constexpr (Rank > 1 && !std::is_same_v<Order, RowMajor>) {
    return Reversed<Kernel, Order>{kernel};
  } else {
    return (kernel);
  }
}

}  // namespace weft::detail

namespace weft {

/// Where a launch that held these arrays or kernels would run. Throws WrongDevice if it could not.
template <class... Holders>
Device device_of(std::string_view operation, const Holders&... holders) {
  detail::Launch launch({}, {operation, detail::SourceLine(nullptr, 0)});
  (launch.capture(holders), ...);
  return launch.resolve();
}

}  // namespace weft
