// One launch over the indices of all the arrays of a list.
#pragma once

#include <weft/core/array/array_list.hpp>

namespace weft {

namespace detail {

template <int Rank>
struct KeptBoxes : Boxes<Rank> {
  SharedList list;
};

template <int Rank, class Order>
class ListRange {
 public:
  static constexpr bool has_many_boxes = true;
  using order = Order;
  static constexpr int rank = Rank;

  template <class A>
  explicit ListRange(const ArrayList<A>& list) : list_(ListAccess::state(list)) {
    if (list_.empty() && !list.empty()) reject_list_in_kernel();
  }

  Index size() const { return list_.empty() ? 0 : list_.boxes_on_host().size(); }

  // The least box that holds all the others, with its axes in the kernel's order.
  Box<Rank> bounds() const {
    Box<Rank> in_running_order, box;
    list_.bounds(in_running_order.begin.values, in_running_order.extent.values);
    for (int axis = 0; axis < Rank; ++axis) {
      box.begin[turned<Order, Rank>(axis)] = in_running_order.begin[axis];
      box.extent[turned<Order, Rank>(axis)] = in_running_order.extent[axis];
    }
    return box;
  }

  KeptBoxes<Rank> boxes_on_host() const { return {{list_.boxes_on_host()}, list_}; }
  HeldBoxes boxes_for(Device device) const { return list_.boxes_for(device); }

 private:
  SharedList list_;
};

}  // namespace detail

/// For `for_each`, `for_packs` and the reductions: every index of every array. The kernel takes the array's
/// number, and then its indices. The work is shared by elements, whatever the arrays' sizes.
template <class A>
auto indices(const ArrayList<A>& list) {
  return detail::ListRange<A::rank + 1, detail::OrderInList<A>>(list);
}

}  // namespace weft
