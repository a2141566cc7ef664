#pragma once

#include <weft/core/launch/dispatch.hpp>

namespace weft {

namespace detail {

template <bool MayUseDevice, bool MayChain, int Rank, class Order, class Kernel, class Hints>
struct ItemWork {
  Kernel kernel;
  Box<Rank> box;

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

template <class Hints, class Where, int Rank, class Order, class Callable>
void launch_items(const Where& where, const Label& label, const Range<Rank, Order>& range,
                  Callable& callable) {
  using Kernel = Held<Callable>;
  require_launchable<Where, Kernel>();
  constexpr bool fits = takes_indices<Kernel>(std::make_integer_sequence<int, Rank>{});
  static_assert(fits,
                "A for_each kernel takes one integer, such as weft::Index, for each axis of its range.");
  if constexpr (fits) {
    check_indices<Kernel>(label, range);
    const Box<Rank> box = box_of<Order>(range);
    if (box.size() == 0) return;
    using Work = ItemWork<may_use_device<Where>, !std::is_same_v<Where, Host>, Rank, Order, Kernel, Hints>;
    static constexpr WorkType type = Work::type();
    Launch launch(where, label);
    LocalRoom<Work> local;
    launch.submit(type, ::new (launch.room_for(type, &local)) Work{capture(launch, callable), box},
                  box.size(),
                  {Rank, Rank > 1 && std::is_same_v<Order, ColMajor>, box.begin.values, box.extent.values});
  }
}

template <class Hints, class Where, OwnLaunches Items, class Callable>
void launch_items(const Where& where, const Label& label, const Items& items, Callable& callable) {
  items.template weft_for_each<Hints>(where, label, callable);
}

}  // namespace detail

/// Runs `kernel(i, ...)` for every index of a range or a count, in no promised order, where the kernel's
/// arrays live. A Device, Queue or `host()` and then a label may come first. On a GPU it does not wait.
template <detail::PlaceLike Where, detail::RangeLike Items, class Kernel>
void for_each(const Where& where, std::string_view label, const Items& range, Kernel&& kernel,
              detail::SourceLine source = detail::SourceLine()) {
  detail::launch_items<detail::HintsOf<Items>>(where, {label, source}, detail::as_range(range), kernel);
}

template <detail::PlaceLike Where, detail::RangeLike Items, class Kernel>
void for_each(const Where& where, const Items& range, Kernel&& kernel,
              detail::SourceLine source = detail::SourceLine()) {
  detail::launch_items<detail::HintsOf<Items>>(where, {{}, source}, detail::as_range(range), kernel);
}

template <detail::RangeLike Items, class Kernel>
void for_each(std::string_view label, const Items& range, Kernel&& kernel,
              detail::SourceLine source = detail::SourceLine()) {
  detail::launch_items<detail::HintsOf<Items>>(detail::Anywhere{}, {label, source}, detail::as_range(range),
                                               kernel);
}

template <detail::RangeLike Items, class Kernel>
void for_each(const Items& range, Kernel&& kernel, detail::SourceLine source = detail::SourceLine()) {
  detail::launch_items<detail::HintsOf<Items>>(detail::Anywhere{}, {{}, source}, detail::as_range(range),
                                               kernel);
}

}  // namespace weft
