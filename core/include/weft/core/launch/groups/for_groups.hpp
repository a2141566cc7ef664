#pragma once

#include <weft/core/launch/dispatch.hpp>
#include <weft/core/launch/groups/group.hpp>

namespace weft {

namespace detail {

// The items of a group launch, and its scratch.
template <int Rank>
struct GroupLaunch {
  Box<Rank> items;
  Index scratch_bytes = 0;
};

// The items in so many groups along an axis. Throws if that overflows.
Index items_in_groups(Index groups, int group_size);
// The size to allocate for a request of scratch. Throws if it is negative or beyond any device.
int checked_scratch_bytes(const Label& label, Index bytes);

template <class Shape, RangeLike Items>
auto group_launch(const Items& items) {
  const auto& range = as_range(items);
  return GroupLaunch<std::remove_cvref_t<decltype(range)>::rank>{box_of(range)};
}

template <class Shape, int Rank>
GroupLaunch<Rank> group_launch(const Groups<Rank>& groups) {
  Extents<Rank> items{};
  for (int axis = 0; axis < Rank && axis < Shape::rank; ++axis) {
    items[axis] = items_in_groups(groups.counts.extent(axis), Shape::extent(axis));
  }
  return {box_of(Range<Rank>(items))};
}

template <class Shape, class Items, class Hints>
auto group_launch(const Hinted<Items, Hints>& hinted) {
  return group_launch<Shape>(hinted.items);
}

template <class Shape, class Items>
auto group_launch(const WithScratch<Items>& request) {
  auto launch = group_launch<Shape>(request.items);
  launch.scratch_bytes = request.bytes;
  return launch;
}

template <class T>
concept GroupRange = requires(const T& range) { detail::group_launch<GroupShape<1>>(range); };

// A group kernel as back ends call it.
template <class Kernel, int... Sizes>
struct GroupBody {
  static constexpr int rank = sizeof...(Sizes);
  using Place = GroupPlace<rank>;
  using weft_traits = Calling<Kernel, Group<Sizes...>&>;
  mutable Kernel kernel;
  Box<rank> items;
  Extents<rank> groups;
  int scratch_bytes;

  WEFT_FLATTEN WEFT_INLINE void operator()(const Extents<rank>& index, void* scratch) const {
    Place place{index, groups, {}, {}};
    WEFT_UNROLL
    for (int axis = 0; axis < rank; ++axis) {
      const int size = GroupShape<Sizes...>::extent(axis);
      const Index left = items.extent[axis] - index[axis] * size;
      place.origin[axis] = items.begin[axis] + index[axis] * size;
      place.inside[axis] = left < size ? static_cast<int>(left) : size;
    }
    run(place, scratch);
  }

  // For a back end that finds a group's place more cheaply. `place.inside` may exceed the group's size.
  WEFT_CALLS_ANY_CODE
  WEFT_FLATTEN WEFT_INLINE void run(const Place& place, void* scratch) const {
    Group<Sizes...> group(place, scratch, scratch_bytes);
    kernel(group);
  }
};

template <bool MayUseDevice, class Kernel, class Hints, int... Sizes>
struct GroupWork {
  GroupBody<Kernel, Sizes...> body;

  static void run(Launch& launch, void* erased) {
    using Shape = GroupShape<Sizes...>;
    auto& body = static_cast<GroupWork*>(erased)->body;
    const Box<Shape::rank> groups{{}, body.groups};
    const auto scratch = static_cast<std::size_t>(body.scratch_bytes);
    if (!MayUseDevice || launch.device().is_host()) {
      if constexpr (is_device_only<Kernel>) {
        reject_device_only_kernel(launch.label());
      } else {
        HostBackend::for_groups<Shape>(launch, groups, scratch, body);
      }
    } else if constexpr (MayUseDevice && TakesHints<Backend>) {
      Backend::for_groups<Shape>(launch, groups, scratch, body, Hints{});
    } else if constexpr (MayUseDevice) {
      Backend::for_groups<Shape>(launch, groups, scratch, body);
    }
  }
};

template <int... Sizes, class Plan, class Callable>
void launch_groups(const Plan& plan, Callable& callable) {
  using Where = typename Plan::place_type;
  using Hints = typename Plan::hints;
  using Kernel = Held<Callable>;
  using Shape = GroupShape<Sizes...>;
  require_launchable<Where, Kernel>();
  const auto request = group_launch<Shape>(plan.range);
  constexpr bool same_rank = std::is_same_v<decltype(request), const GroupLaunch<Group<Sizes...>::rank>>;
  static_assert(same_rank,
                "for_groups needs one group size for each axis of its range. Range(a, b) has two axes, and "
                "the indices from a up to b are Range({a}, {b}).");
  static_assert(Hints::x == 0, "The block of a for_groups is its group. Leave with_blocks out.");
  constexpr bool fits = takes<Kernel, Group<Sizes...>&>();
  static_assert(fits, "A for_groups<Sizes...> kernel takes one weft::Group<Sizes...>, with the same sizes.");
  if constexpr (same_rank && fits) {
    const int scratch =
        request.scratch_bytes == 0 ? 0 : checked_scratch_bytes(plan.label, request.scratch_bytes);
    if (request.items.size() == 0) return;
    Box<Shape::rank> groups{};
    for (int axis = 0; axis < Shape::rank; ++axis) {
      groups.extent[axis] = (request.items.extent[axis] - 1) / Shape::extent(axis) + 1;
    }
    using Work = GroupWork<may_use_device<Where>, Kernel, Hints, Sizes...>;
    Launch launch(plan.where, plan.label);
    launch.submit(type_of_work<Work, is_borrowed<Kernel>>, request.items.size(),
                  [&] { return Work{{capture(launch, callable), request.items, groups.extent, scratch}}; });
  }
}

}  // namespace detail

/// A range, count or `Groups` whose groups or teams each get `bytes` of scratch; see `scratch_bytes`.
template <class Items>
  requires detail::RangeLike<Items> || detail::GroupRange<Items>
detail::WithScratch<Items> with_scratch(const Items& range, detail::Bound bytes) {
  return {range, bytes.value};
}

/// Covers a range or a count of items with groups of the given sizes, and runs `kernel(group)` for each, in
/// no promised order. A Device, Queue or `host()` and then a label may come first. On a GPU it does not wait.
WEFT_DETAIL_LAUNCH((int... Sizes, detail::GroupRange Items, class Kernel), void, for_groups, (),
                   (Kernel && kernel), detail::launch_groups<Sizes...>(plan, kernel))

}  // namespace weft
