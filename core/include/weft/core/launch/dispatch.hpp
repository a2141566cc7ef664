// What the launch forms share: how they hold a kernel, and what they check before it runs.
#pragma once

#include <weft/core/launch/assert.hpp>
#include <weft/core/launch/plan.hpp>

namespace weft::detail {

// What a WEFT_DEVICE_KERNEL returns, as far as host code can tell.
struct Unseen {};

// WEFT_DEVICE_KERNEL's wrapper. Host code may not even ask what such a lambda takes or returns, so each item
// checks its own indices.
template <class Lambda>
struct DeviceOnly {
  struct OwnTraits {
    static constexpr bool is_device_only = true, is_borrowed = false;
    using Parameters = TypeList<>;
    template <int, class...>
    using IndexAt = Index;
    template <class...>
    using Result = Unseen;
    template <class...>
    static constexpr bool takes() {
      return true;
    }
    template <class...>
    static constexpr bool changes_itself() {
      return false;
    }
  };
  using weft_traits = OwnTraits;

  Lambda lambda;

  template <class... Arguments>
  WEFT_DEVICE_ONLY auto operator()(Arguments... arguments) const {
#ifdef WEFT_COMPILES_DEVICE_CODE
    return call(std::make_integer_sequence<int, sizeof...(Arguments)>{}, arguments...);
#else
    return lambda(arguments...);
#endif
  }

  template <int... Positions, class... Arguments>
  WEFT_DEVICE_ONLY auto call(std::integer_sequence<int, Positions...> /*all*/,
                             Arguments&... arguments) const {
    using Value = std::remove_cvref_t<decltype(lambda(as<Positions, Arguments...>(arguments)...))>;
    const bool fit = (holds<Positions, Arguments...>(arguments) && ...);
    if constexpr (std::is_void_v<Value> || std::is_default_constructible_v<Value>) {
      if (!fit) return Value();
    }
    return lambda(as<Positions, Arguments...>(arguments)...);
  }

  template <int Position, class... Arguments, class Argument>
  WEFT_INLINE static decltype(auto) as(Argument& argument) {
    if constexpr (std::is_same_v<Argument, Index>) {
      return static_cast<IndexAt<const Lambda, Position, Arguments...>>(argument);
    } else {
      return argument;
    }
  }

  template <int Position, class... Arguments, class Argument>
  WEFT_INLINE static bool holds([[maybe_unused]] Argument& argument) {
    if constexpr (std::is_same_v<Argument, Index>) {
      return WEFT_ASSERT(
          static_cast<Index>(as<Position, Arguments...>(argument)) == argument,
          "the kernel's parameter cannot hold this index; give it a wider type, such as weft::Index",
          argument);
    } else {
      return true;
    }
  }
};

struct DeviceOnlyTag {
  template <class Lambda>
  DeviceOnly<Lambda> operator*(Lambda lambda) const {
    return {lambda};
  }
};

// Whether the host runs a kernel by its loops for packs.
template <class Kernel>
inline constexpr bool runs_in_packs = false;

[[noreturn]] void reject_device_only_kernel(const Label& label);

// How a launch holds a callable: a copy, or for what cannot be copied (on the host) a reference.
template <class Callable>
struct Borrowed {
  struct OwnTraits : TraitsOf<Callable> {
    static constexpr bool is_borrowed = true;
  };
  using weft_traits = OwnTraits;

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

// The queue on which a launch of a callable would run, if it also used that array.
template <class Plan, class Callable>
Queue queue_of_launch(const Plan& plan, Callable& callable, Reference also = {}) {
  Launch probe(plan.where, plan.label);
  static_cast<void>(capture(probe, callable));
  probe.note(also);
  probe.resolve();
  return probe.queue();
}

// The same as a device, which costs nothing where there is only the host.
template <class Plan, class Callable>
Device place_of_launch([[maybe_unused]] const Plan& plan, [[maybe_unused]] Callable& callable,
                       [[maybe_unused]] Reference also = {}) {
  if constexpr (may_use_device<typename Plan::place_type>) {
    return queue_of_launch(plan, callable, also).device();
  } else {
    return host();
  }
}

template <class Where, class Kernel>
constexpr void require_launchable() {
  static_assert(!(std::is_same_v<Where, Host> && is_device_only<Kernel>),
                "A WEFT_DEVICE_KERNEL cannot run on weft::host(). Use WEFT_KERNEL.");
}

// For a kernel that does not fit its range. Stops at a sentence if that is a Range(a, b) meant as an
// interval.
template <class Items, class Kernel, class OneIndex>
constexpr bool mistakes_interval() {
  if constexpr (Items::rank == 2 && !ManyBoxes<Items>) {
    static_assert(
        !takes<Kernel, OneIndex>(),
        "A kernel takes one integer, such as weft::Index, for each axis of its range, and Range(a, b) has "
        "two axes: for the indices from a up to b, write Range({a}, {b}).");
    return takes<Kernel, OneIndex>();
  } else {
    return false;
  }
}

// Whether a kernel of items can run over a range. If not, it stops at one sentence.
template <class Plan, class Kernel, bool Reduces = false>
constexpr bool fits_range() {
  using Items = PlainRange<typename Plan::range_type>;
  using Call = CallingAt<Kernel, Items::rank>;
  require_launchable<typename Plan::place_type, Kernel>();
  if constexpr (!Call::takes()) {
    if constexpr (!mistakes_interval<Items, Kernel, Index>()) {
      static_assert(
          !ManyBoxes<Items>,
          "A kernel over a list takes the array's number, and then one integer for each of its axes.");
      static_assert(ManyBoxes<Items> || Reduces,
                    "A for_each kernel takes one integer, such as weft::Index, for each axis of its range.");
      static_assert(ManyBoxes<Items> || !Reduces,
                    "A reduce kernel takes one integer, such as weft::Index, for each axis of its range, and "
                    "returns a value. It has no parameter to add that to.");
    }
    return false;
  } else if constexpr (Reduces) {
    constexpr bool returns = !std::is_void_v<typename Call::template Result<>>;
    static_assert(returns,
                  "A reduce kernel returns a value for each item, and this one returns nothing: end it with "
                  "`return value;`, or launch it with for_each.");
    return returns;
  } else {
    return true;
  }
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

template <class Kernel, ManyBoxes Items>
void check_indices(const Label& label, const Items& items) {
  if (items.size() != 0) check_indices<Kernel>(label, items.bounds());
}

// Turns a box's indices back into those of a range in another order than RowMajor.
template <class Kernel, class Order>
struct Reversed {
  struct OwnTraits : TraitsOf<Kernel> {
    template <int Position, class... Indices>
    using IndexAt = detail::IndexAt<Kernel, turned<Order, sizeof...(Indices)>(Position), Indices...>;
  };
  using weft_traits = OwnTraits;

  mutable Kernel kernel;

  template <class... Indices>
  WEFT_ON_THE_WAY auto operator()(Indices... indices) const {
    constexpr int rank = sizeof...(Indices);
    Extents<rank> at{};
    int axis = 0;
    ((at[turned<Order, rank>(axis++)] = static_cast<Index>(indices)), ...);
    return call_at(kernel, at);
  }
};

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
