#pragma once

#include <weft/core/launch/dispatch.hpp>

namespace weft {

namespace detail {

template <class Where, int Rank, class Order, class Callable>
void launch_items(const Where& where, const Label& label, const Range<Rank, Order>& range,
                  Callable& callable) {
  using Kernel = Held<Callable>;
  require_launchable<Where, Kernel>();
  constexpr bool fits = takes_indices<Kernel>(std::make_integer_sequence<int, Rank>{});
  static_assert(fits,
                "A for_each kernel takes one integer, such as weft::Index, for each axis of its range.");
  if constexpr (fits) {
    check_indices<Kernel>(label, range);
    Launch launch(where, label);
    Kernel kernel = capture(launch, callable);
    const Box<Rank> box = box_of<Order>(range);
    if (box.size() == 0) return;
    launch.begin(box.size());
    auto&& body = in_order<Order, Rank>(kernel);
    if (!may_use_device<Where> || launch.device().is_host()) {
      if constexpr (is_device_only<Kernel>) {
        reject_device_only_kernel(label);
      } else if constexpr (runs_in_packs<Kernel>) {
        HostFor<Kernel>::for_packs(launch, box, kernel);
      } else {
        HostBackend::for_each(launch, box, body);
      }
    } else if constexpr (may_use_device<Where>) {
      Backend::for_each(launch, box, body);
    }
    launch.end();
  }
}

}  // namespace detail

/// Runs `kernel(i, ...)` for every index of a range or a count, in no promised order, where the kernel's
/// arrays live. A Device, Queue or `host()` and then a label may come first. On a GPU it does not wait.
template <detail::PlaceLike Where, detail::RangeLike Items, class Kernel>
void for_each(const Where& where, std::string_view label, const Items& range, Kernel&& kernel,
              detail::SourceLine source = detail::SourceLine()) {
  detail::launch_items(where, {label, source}, detail::as_range(range), kernel);
}

template <detail::PlaceLike Where, detail::RangeLike Items, class Kernel>
void for_each(const Where& where, const Items& range, Kernel&& kernel,
              detail::SourceLine source = detail::SourceLine()) {
  detail::launch_items(where, {{}, source}, detail::as_range(range), kernel);
}

template <detail::RangeLike Items, class Kernel>
void for_each(std::string_view label, const Items& range, Kernel&& kernel,
              detail::SourceLine source = detail::SourceLine()) {
  detail::launch_items(detail::Anywhere{}, {label, source}, detail::as_range(range), kernel);
}

template <detail::RangeLike Items, class Kernel>
void for_each(const Items& range, Kernel&& kernel, detail::SourceLine source = detail::SourceLine()) {
  detail::launch_items(detail::Anywhere{}, {{}, source}, detail::as_range(range), kernel);
}

}  // namespace weft
