// A kernel over many boxes as one of rank 1, whose item looks up its box. Any back end can run that.
#pragma once

#include <weft/core/launch/dispatch.hpp>

namespace weft::detail {

template <class Body, int Rank, class Table>
struct AtPosition {
  using weft_traits = CallingAt<Body, Rank>;

  mutable Body body;
  Table boxes;

  WEFT_ON_THE_WAY auto operator()(Index position) const {
    return call_at(body, boxes.table.template indices_at<Rank>(position));
  }
};

// For a back end that names items in its reports.
template <class Body, int Rank, class Table>
struct ItemNames<AtPosition<Body, Rank, Table>> {
  static int write(const void* body, Index position, Index* indices) {
    using Order = typename OrderIn<Body>::type;
    const auto& boxes = static_cast<const AtPosition<Body, Rank, Table>*>(body)->boxes;
    const auto at = boxes.table.template indices_at<Rank>(position);
    for (int axis = 0; axis < Rank; ++axis) indices[turned<Order, Rank>(axis)] = at[axis];
    return Rank;
  }
};

template <ManyBoxes Items, class Callable>
auto at_position(const Items& items, Device device, Callable& callable) {
  Held<Callable> kernel = hold(callable);
  auto&& body = in_order<typename Items::order, Items::rank>(kernel);
  using Wrapper =
      AtPosition<std::remove_cvref_t<decltype(body)>, Items::rank, decltype(items.boxes_for(device))>;
  return Wrapper{body, items.boxes_for(device)};
}

// Whether the host can do without that, and take each box through the kernel's own loops.
template <class Kernel>
inline constexpr bool host_walks_boxes = WalksBoxes<HostBackend> && !is_device_only<Kernel>;

}  // namespace weft::detail
