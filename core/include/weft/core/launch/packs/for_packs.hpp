// Launches whose kernel computes several neighbouring items at once.
#pragma once

#include <weft/core/launch/reductions/reduce.hpp>
#include <weft/core/values/pack.hpp>

namespace weft {

namespace detail {

// Which parameter is the PackIndex, or -1.
template <class... Parameters>
constexpr int packed_axis_in(TypeList<Parameters...> /*parameters*/) {
  int axis = 0, found = -1;
  ((found = is_pack_index<std::remove_cvref_t<Parameters>> ? axis : found, ++axis), ...);
  return found;
}

// One item's part of what a pack kernel returns.
template <class Returned>
struct ItemIn : std::type_identity<Returned> {};
template <packs::Value Returned>
struct ItemIn<Returned> : std::type_identity<packs::ItemOf<Returned>> {};

// The arguments of a pack kernel: a PackIndex for one axis of its range, and an integer for each other.
template <int N, class Kernel, int Rank, class Order, class = std::make_integer_sequence<int, Rank>>
struct PackCall;
template <int N, class Kernel, int Rank, class Order, int... Axes>
struct PackCall<N, Kernel, Rank, Order, std::integer_sequence<int, Axes...>> {
  static constexpr int named_axis = packed_axis_in(typename TraitsOf<Kernel>::Parameters{});
  static constexpr int range_axis = named_axis >= 0 ? named_axis : turned<Order, Rank>(Rank - 1);

  template <int Axis>
  using Integer = IndexAt<Kernel, Axis, std::conditional_t<Axes == range_axis, PackIndex<N>, Index>...>;
  template <int Axis>
  using Parameter = std::conditional_t<Axis == range_axis, PackIndex<N>, Integer<Axis>>;
  using Traits = Calling<Kernel, Parameter<Axes>...>;
};

// A pack kernel as the back ends see it. Its indices are in the box's order, whose last axis runs fastest.
template <int N, class Kernel, int Rank, class Order, class T>
struct PackKernel {
  using Call = PackCall<N, Kernel, Rank, Order>;
  static constexpr int range_axis = Call::range_axis;
  static constexpr int lanes = packs::ValidWidth<N>::lanes;
  static constexpr int axis = turned<Order, Rank>(range_axis);

  template <int Axis>
  using Parameter = typename Call::template Parameter<Axis>;
  using Value = T;

  struct OwnTraits : Call::Traits {
    template <int Position, class...>
    using IndexAt = typename Call::template Integer<Position>;
    template <class...>
    using Result = T;
  };
  using weft_traits = OwnTraits;

  mutable Kernel kernel;

  // Runs the pack of `count` items that starts at these indices, and stores their values, if they have any,
  // so many places apart.
  WEFT_ON_THE_WAY void run(int count, const Extents<Rank>& first, [[maybe_unused]] T* values,
                           [[maybe_unused]] Index stride) const {
    if constexpr (std::is_void_v<T>) {
      call(count, first, std::make_integer_sequence<int, Rank>{});
    } else {
      using Returned = decltype(call(count, first, std::make_integer_sequence<int, Rank>{}));
      require_wide_enough<Kernel, T, typename ItemIn<Returned>::type>();
      packs::write_elements<T, N>(packs::line_at<lanes>(values, count, axis == Rank - 1, stride),
                                  packs::converted_to<packs::Packed<T, N>>(
                                      call(count, first, std::make_integer_sequence<int, Rank>{})));
    }
  }

  // As a plain kernel, for a thread that holds one lane.
  template <class... Indices>
  WEFT_ON_THE_WAY T operator()(Indices... indices) const {
    Extents<Rank> at{};
    int next = 0;
    ((at[turned<Order, Rank>(next++)] = static_cast<Index>(indices)), ...);
    if constexpr (std::is_void_v<T>) {
      run(1, at, nullptr, 0);
    } else {
      T value;
      run(1, at, &value, 1);
      return value;
    }
  }

 private:
  template <int Axis>
  WEFT_INLINE static Parameter<Axis> argument([[maybe_unused]] int count, Index first) {
    if constexpr (Axis == range_axis) {
      return {{}, first, count};
    } else {
      return static_cast<Parameter<Axis>>(first);
    }
  }

  WEFT_CALLS_ANY_CODE
  template <int... Axes>
  WEFT_ON_THE_WAY auto call(int count, const Extents<Rank>& first,
                            std::integer_sequence<int, Axes...> /*axes*/) const {
    return kernel(argument<Axes>(count, first[turned<Order, Rank>(Axes)])...);
  }
};

template <int N, class Kernel, int Rank, class Order, class T>
inline constexpr bool runs_in_packs<PackKernel<N, Kernel, Rank, Order, T>> = packs::ValidWidth<N>::lanes > 1;

// Hands a callable to the launches of items, which then hold it as a PackKernel.
template <int N, class Callable, int Rank, class Order, class T>
struct InPacks {
  using Body = PackKernel<N, Held<Callable>, Rank, Order, T>;

  Callable& callable;

  friend Body hold(InPacks& packed) { return {detail::hold(packed.callable)}; }
  friend Body capture(Launch& launch, InPacks& packed) { return {detail::capture(launch, packed.callable)}; }
};

template <int N, class Callable, int Rank, class Order, class T>
struct Holding<InPacks<N, Callable, Rank, Order, T>> {
  using type = PackKernel<N, Held<Callable>, Rank, Order, T>;
};

template <int N, class Plan, class Callable, class Items = PlainRange<typename Plan::range_type>>
using PackCallOf = PackCall<N, Held<Callable>, Items::rank, typename Items::order>;

// Whether a pack kernel can run over a range. If not, it stops at one sentence.
template <int N, class Plan, class Callable>
constexpr bool packs_fit_range() {
  using Items = PlainRange<typename Plan::range_type>;
  using Call = PackCallOf<N, Plan, Callable>;
  if constexpr (!Call::Traits::takes()) {
    static_assert(
        mistakes_interval<Items, Held<Callable>, PackIndex<N>>(),
        "A pack kernel takes one weft::PackIndex<N>, with the N of its launch, and an integer for each "
        "other axis of its range.");
    return false;
  } else {
    static_assert(
        !ManyBoxes<Items> || turned<typename Items::order, Items::rank>(Call::range_axis) == Items::rank - 1,
        "Over a list, the PackIndex names the arrays' fastest axis.");
    return true;
  }
}

template <int N, class T, class Plan, class Callable>
auto in_packs(const Plan& /*plan*/, Callable& callable) {
  using Items = PlainRange<typename Plan::range_type>;
  return InPacks<N, Callable, Items::rank, typename Items::order, T>{callable};
}

template <int N, Deferring Defers = Deferring::never, class Plan, class Callable>
void launch_packs(const Plan& plan, Callable& callable) {
  if constexpr (packs_fit_range<N, Plan, Callable>()) {
    auto packed = in_packs<N, void>(plan, callable);
    launch_items<Defers>(plan, packed);
  }
}

// The kernel of a reduction that starts from a T.
template <int N, class T, class Plan, class Callable>
auto reducing_in_packs(const Plan& plan, Callable& callable) {
  static_assert(packs::is_packable<T>,
                "The initial value of a reduce_packs is a plain number, or a Vec or a Complex of them. Its "
                "kernel returns the like of packs.");
  if constexpr (packs::is_packable<T> && packs_fit_range<N, Plan, Callable>()) {
    using Returned = std::remove_cvref_t<typename PackCallOf<N, Plan, Callable>::Traits::template Result<>>;
    using Value =
        std::conditional_t<std::is_void_v<Returned>, void, Reduced<T, typename ItemIn<Returned>::type>>;
    return in_packs<N, Value>(plan, callable);
  } else {
    return Refused{};
  }
}

}  // namespace detail

/// As `for_each`, but the kernel takes a `PackIndex<N>` for one axis, and computes N neighbouring items along
/// it at once. A generic kernel gets it for the fastest axis. On a GPU each thread holds one of the lanes.
WEFT_DETAIL_LAUNCH((int N, detail::RangeLike Items, class Kernel), void, for_packs, (), (Kernel && kernel),
                   detail::launch_packs<N, detail::Deferring::in_chain>(plan, kernel))

/// As `reduce`, with the kernel of a `for_packs`, which returns a pack of values. The operator takes plain
/// values, and combines those of the real lanes in `reduce`'s order.
WEFT_DETAIL_LAUNCH((int N, detail::RangeLike Items, class T, class Op, class Kernel), auto, reduce_packs, (),
                   (T initial, Op op, Kernel&& kernel),
                   detail::launch_reduce(plan, initial, op, detail::reducing_in_packs<N, T>(plan, kernel)))

/// As `reduce_into`, with the kernel of a `reduce_packs`.
WEFT_DETAIL_LAUNCH(
    (int N, detail::ResultArray Result, detail::RangeLike Items, class Initial = typename Result::value_type,
     class Op, class Kernel),
    void, reduce_packs_into, (const Result& result, ), (const Initial& initial, Op op, Kernel&& kernel),
    detail::launch_reduce_into(plan, result, initial, op,
                               detail::reducing_in_packs<N, detail::StartOf<Result, Initial>>(plan, kernel)))

}  // namespace weft
