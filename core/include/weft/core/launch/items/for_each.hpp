#pragma once

#include <weft/core/launch/ranges/at_position.hpp>
#include <weft/core/launch/teams/team_kernel.hpp>

namespace weft {

namespace detail {

// Whether a chain may hold a launch back. Any other launch first runs what is pending.
enum class Deferring : bool { never, in_chain };

// `Items` is a Box, or on the host Boxes.
template <bool MayUseDevice, bool MayChain, int Rank, class Order, class Kernel, class Hints, class Items>
struct ItemWork {
  Kernel kernel;
  Items box;

  static void run(Launch& launch, void* erased) {
    auto& [kernel, box] = *static_cast<ItemWork*>(erased);
    auto&& body = in_order<Order, Rank>(kernel);
    if (!MayUseDevice || launch.device().is_host()) {
      if constexpr (is_device_only<Kernel>) {
        reject_device_only_kernel(launch.label());
      } else if constexpr (runs_in_packs<Kernel>) {
        HostFor<Kernel>::for_packs(launch, box, kernel);
      } else {
        HostBackend::for_each(launch, box, body);
      }
    } else if constexpr (MayUseDevice && TakesHints<Backend>) {
      Backend::for_each(launch, box, body, Hints{});
    } else if constexpr (MayUseDevice) {
      Backend::for_each(launch, box, body);
    }
  }

  static void run_part(void* erased, const Index* begin, const Index* extent) {
    auto& [kernel, box] = *static_cast<ItemWork*>(erased);
    if constexpr (runs_in_packs<Kernel>) {
      HostFor<Kernel>::for_packs_in(begin, extent, box, kernel);
    } else {
      auto&& body = in_order<Order, Rank>(kernel);
      HostFor<Kernel>::for_each_in(begin, extent, box, body);
    }
  }

  // A tile is a few rows high, which would not fill packs that lie across the rows.
  static constexpr bool suits_tiles() {
    if constexpr (runs_in_packs<Kernel>) {
      return Kernel::axis == Rank - 1;
    } else {
      return !is_device_only<Kernel>;
    }
  }

  static constexpr WorkType type() {
    WorkType made = type_of_work<ItemWork, is_borrowed<Kernel>>;
    if constexpr (MayChain && Rank <= 3 && !is_borrowed<Kernel>) {
      if constexpr (WatchesReach<Backend>) {
        made.chaining = Chaining::watched;
      } else if constexpr (RunsParts<HostBackend> && suits_tiles()) {
        made.chaining = Chaining::in_parts;
        made.run_part = run_part;
      }
    }
    return made;
  }
};

template <Deferring Defers = Deferring::never, class Plan, class Callable>
void launch_items(const Plan& plan, Callable& callable) {
  using Kernel = Held<Callable>;
  using Items = PlainRange<typename Plan::range_type>;
  using Where = typename Plan::place_type;
  using Order = typename Items::order;
  constexpr int rank = Items::rank;
  const Items& items = as_range(plan.range);
  if constexpr (!fits_range<Plan, Kernel>()) {
    return;
  } else if constexpr (InParts<Items>) {
    items.for_parts(plan.where, false, [&](const Range<rank, Order>& part) {
      launch_items<Items::parts_may_wait ? Defers : Deferring::never>(plan.over(part), callable);
    });
  } else if constexpr (ManyBoxes<Items>) {
    check_indices<Kernel>(plan.label, items);
    if (items.size() == 0) return;
    const Device device = place_of_launch(plan, callable);
    if constexpr (host_walks_boxes<Kernel>) {
      using Work = ItemWork<false, false, rank, Order, Kernel, NoHints, decltype(items.boxes_on_host())>;
      if (device.is_host()) {
        Launch launch(plan.where, plan.label);
        return launch.submit(type_of_work<Work, is_borrowed<Kernel>>, items.size(),
                             [&] { return Work{capture(launch, callable), items.boxes_on_host()}; });
      }
    }
    if constexpr (!host_walks_boxes<Kernel> || may_use_device<Where>) {
      auto kernel = at_position(items, device, callable);
      launch_items(plan.over(items.size()), kernel);
    }
  } else {
    check_indices<Kernel>(plan.label, items);
    const Box<rank> box = box_of<Order>(items);
    if (box.size() == 0) return;
    using Work =
        ItemWork<may_use_device<Where>, Defers == Deferring::in_chain && !std::is_same_v<Where, Host>, rank,
                 Order, Kernel, typename Plan::hints, Box<rank>>;
    static constexpr WorkType type = Work::type();
    Launch launch(plan.where, plan.label);
    launch.submit(type, box.size(), [&] { return Work{capture(launch, callable), box}; },
                  {rank, rank > 1 && std::is_same_v<Order, ColMajor>, box.begin.values, box.extent.values});
  }
}

template <class Plan, class Callable>
void launch_for_each(const Plan& plan, Callable& callable) {
  auto&& kernel = as_item_kernel(plan, callable);
  launch_items<Deferring::in_chain>(plan, kernel);
}

}  // namespace detail

/// Runs `kernel(i, ...)` for every index of a range or a count, in no promised order, where the kernel's
/// arrays live. A Device, Queue or `host()` and then a label may come first. On a GPU it does not wait.
WEFT_DETAIL_LAUNCH((detail::RangeLike Items, class Kernel), void, for_each, (), (Kernel && kernel),
                   detail::launch_for_each(plan, kernel))

}  // namespace weft
