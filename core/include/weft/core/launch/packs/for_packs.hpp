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

template <class Kernel>
struct ParametersOf<Borrowed<Kernel>> : ParametersOf<std::remove_const_t<Kernel>> {};

// A pack kernel as the back ends see it. Its indices are in the box's order, whose last axis runs fastest.
template <int N, class Kernel, int Rank, class Order, class T>
struct PackKernel {
  static constexpr int named_axis = packed_axis_in(typename ParametersOf<Kernel>::type{});
  static constexpr int range_axis = named_axis >= 0 ? named_axis : turned<Order, Rank>(Rank - 1);
  static constexpr int lanes = packs::ValidWidth<N>::lanes;
  static constexpr int axis = turned<Order, Rank>(range_axis);

  template <int Axis>
  using Parameter =
      std::conditional_t<Axis == range_axis, PackIndex<N>, typename IndexFor<Kernel, Rank, Axis>::type>;

  template <int... Axes>
  static constexpr bool fits(std::integer_sequence<int, Axes...> /*axes*/) {
    return takes<Kernel, Parameter<Axes>...>();
  }

  using Value = T;

  mutable Kernel kernel;

  template <class... Arguments>
  static constexpr bool weft_changes_itself() {
    return changes_along(std::make_integer_sequence<int, Rank>{});
  }

  // Runs the pack of `count` items that starts at these indices, and stores their values, if they have any,
  // so many places apart.
  WEFT_ON_THE_WAY void run(int count, const Extents<Rank>& first, [[maybe_unused]] T* values,
                           [[maybe_unused]] Index stride) const {
    if constexpr (std::is_void_v<T>) {
      call(count, first, std::make_integer_sequence<int, Rank>{});
    } else {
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
  template <int... Axes>
  static constexpr bool changes_along(std::integer_sequence<int, Axes...> /*axes*/) {
    return changes_itself<Kernel, Parameter<Axes>...>();
  }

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

template <int N, class Kernel, int Rank, class Order, class T, int Axis>
struct IndexFor<PackKernel<N, Kernel, Rank, Order, T>, Rank, Axis> : IndexFor<Kernel, Rank, Axis> {};

template <int N, class Kernel, int Rank, class Order, class T>
inline constexpr bool is_device_only<PackKernel<N, Kernel, Rank, Order, T>> = is_device_only<Kernel>;

template <int N, class Kernel, int Rank, class Order, class T>
inline constexpr bool is_borrowed<PackKernel<N, Kernel, Rank, Order, T>> = is_borrowed<Kernel>;

template <int N, class Kernel, int Rank, class Order, class T>
inline constexpr bool runs_in_packs<PackKernel<N, Kernel, Rank, Order, T>> = packs::ValidWidth<N>::lanes > 1;

// Hands a callable to the launches of items, which then hold it as a PackKernel.
template <int N, class Callable, int Rank, class Order, class T>
struct InPacks {
  using Body = PackKernel<N, Held<Callable>, Rank, Order, T>;

  static constexpr bool fits = Body::fits(std::make_integer_sequence<int, Rank>{});
  static_assert(
      fits,
      "A pack kernel takes one weft::PackIndex<N>, with the N of its launch, and an integer for each "
      "other axis of its range.");

  Callable& callable;

  friend Body hold(InPacks& packed) { return {detail::hold(packed.callable)}; }
  friend Body capture(Launch& launch, InPacks& packed) { return {detail::capture(launch, packed.callable)}; }
};

template <int N, class Callable, int Rank, class Order, class T>
struct Holding<InPacks<N, Callable, Rank, Order, T>> {
  using type = PackKernel<N, Held<Callable>, Rank, Order, T>;
};

template <int N, class Hints, class Where, class Items, class Callable>
void launch_packs(const Where& where, const Label& label, const Items& range, Callable& callable) {
  InPacks<N, Callable, Items::rank, typename Items::order, void> packed{callable};
  if constexpr (decltype(packed)::fits) launch_items<Hints>(where, label, range, packed);
}

template <int N, class Where, class Items, class T, class Op, class Callable>
T launch_reduce_packs(const Where& where, const Label& label, const Items& range, const T& initial, Op op,
                      Callable& callable) {
  static_assert(packs::is_packable<T>,
                "The initial value of a reduce_packs is a plain number, or a Vec or a Complex of them. Its "
                "kernel returns the like of packs.");
  if constexpr (packs::is_packable<T>) {
    InPacks<N, Callable, Items::rank, typename Items::order, T> packed{callable};
    if constexpr (decltype(packed)::fits) return launch_reduce(where, label, range, initial, op, packed);
  }
  return initial;
}

}  // namespace detail

/// As `for_each`, but the kernel takes a `PackIndex<N>` for one axis, and computes N neighbouring items along
/// it at once. A generic kernel gets it for the fastest axis. On a GPU each thread holds one of the lanes.
template <int N, detail::PlaceLike Where, detail::RangeLike Items, class Kernel>
void for_packs(const Where& where, std::string_view label, const Items& range, Kernel&& kernel,
               detail::SourceLine source = detail::SourceLine()) {
  detail::launch_packs<N, detail::HintsOf<Items>>(where, {label, source}, detail::as_range(range), kernel);
}

template <int N, detail::PlaceLike Where, detail::RangeLike Items, class Kernel>
void for_packs(const Where& where, const Items& range, Kernel&& kernel,
               detail::SourceLine source = detail::SourceLine()) {
  detail::launch_packs<N, detail::HintsOf<Items>>(where, {{}, source}, detail::as_range(range), kernel);
}

template <int N, detail::RangeLike Items, class Kernel>
void for_packs(std::string_view label, const Items& range, Kernel&& kernel,
               detail::SourceLine source = detail::SourceLine()) {
  detail::launch_packs<N, detail::HintsOf<Items>>(detail::Anywhere{}, {label, source},
                                                  detail::as_range(range), kernel);
}

template <int N, detail::RangeLike Items, class Kernel>
void for_packs(const Items& range, Kernel&& kernel, detail::SourceLine source = detail::SourceLine()) {
  detail::launch_packs<N, detail::HintsOf<Items>>(detail::Anywhere{}, {{}, source}, detail::as_range(range),
                                                  kernel);
}

/// As `reduce`, with the kernel of a `for_packs`, which returns a pack of values. The operator takes plain
/// values, and combines those of the real lanes in `reduce`'s order.
template <int N, detail::PlaceLike Where, detail::RangeLike Items, class T, class Op, class Kernel>
T reduce_packs(const Where& where, std::string_view label, const Items& range, T initial, Op op,
               Kernel&& kernel, detail::SourceLine source = detail::SourceLine()) {
  return detail::launch_reduce_packs<N>(where, {label, source}, detail::as_range(range), initial, op, kernel);
}

template <int N, detail::PlaceLike Where, detail::RangeLike Items, class T, class Op, class Kernel>
T reduce_packs(const Where& where, const Items& range, T initial, Op op, Kernel&& kernel,
               detail::SourceLine source = detail::SourceLine()) {
  return detail::launch_reduce_packs<N>(where, {{}, source}, detail::as_range(range), initial, op, kernel);
}

template <int N, detail::RangeLike Items, class T, class Op, class Kernel>
T reduce_packs(std::string_view label, const Items& range, T initial, Op op, Kernel&& kernel,
               detail::SourceLine source = detail::SourceLine()) {
  return detail::launch_reduce_packs<N>(detail::Anywhere{}, {label, source}, detail::as_range(range), initial,
                                        op, kernel);
}

template <int N, detail::RangeLike Items, class T, class Op, class Kernel>
T reduce_packs(const Items& range, T initial, Op op, Kernel&& kernel,
               detail::SourceLine source = detail::SourceLine()) {
  return detail::launch_reduce_packs<N>(detail::Anywhere{}, {{}, source}, detail::as_range(range), initial,
                                        op, kernel);
}

}  // namespace weft
