// One launch over the indices of all the arrays of a list.
#pragma once

#include <weft/core/array/array_list.hpp>
#include <weft/core/launch/reductions/reduce.hpp>

namespace weft {

namespace detail {

// The portable way: a kernel of rank 1, whose item looks up its box.
template <class Body, int Rank>
struct AtPosition {
  mutable Body body;
  HeldBoxes boxes;

  template <class... Arguments>
  static constexpr bool weft_changes_itself() {
    return changes_along(std::make_integer_sequence<int, Rank>{});
  }
  template <int... Axes>
  static constexpr bool changes_along(std::integer_sequence<int, Axes...> /*axes*/) {
    return changes_itself<Body, typename IndexFor<Body, Rank, Axes>::type...>();
  }

  WEFT_ON_THE_WAY auto operator()(Index position) const {
    return call_at(body, boxes.table.template indices_at<Rank>(position));
  }
};

template <class Body, int Rank>
struct ParametersOf<AtPosition<Body, Rank>> {
  using type = TypeList<Index>;
};
template <class Body, int Rank>
inline constexpr bool is_device_only<AtPosition<Body, Rank>> = is_device_only<Body>;
template <class Body, int Rank>
inline constexpr bool is_borrowed<AtPosition<Body, Rank>> = is_borrowed<Body>;
template <class Kernel, class Order>
inline constexpr bool is_borrowed<Reversed<Kernel, Order>> = is_borrowed<Kernel>;

// For a back end that names items in its reports.
template <class Body, int Rank>
struct ItemNames<AtPosition<Body, Rank>> {
  static int write(const void* body, Index position, Index* indices) {
    using Order = typename OrderIn<Body>::type;
    const auto at =
        static_cast<const AtPosition<Body, Rank>*>(body)->boxes.table.template indices_at<Rank>(position);
    for (int axis = 0; axis < Rank; ++axis) indices[turned<Order, Rank>(axis)] = at[axis];
    return Rank;
  }
};

// The host's way: each box goes through the kernel's own loops.
template <int Rank>
struct KeptBoxes : Boxes<Rank> {
  SharedList list;
};

template <int Rank, class Order, class Kernel>
struct ListWork {
  Kernel kernel;
  KeptBoxes<Rank> boxes;

  static void run(Launch& launch, void* erased) {
    auto& [kernel, boxes] = *static_cast<ListWork*>(erased);
    if constexpr (runs_in_packs<Kernel>) {
      HostFor<Kernel>::for_packs(launch, boxes, kernel);
    } else {
      auto&& body = in_order<Order, Rank>(kernel);
      HostFor<Kernel>::for_each(launch, boxes, body);
    }
  }
};

template <int Rank, class Order>
class ListRange {
 public:
  using weft_own_launches = void;
  using order = Order;
  static constexpr int rank = Rank;

  template <class A>
  explicit ListRange(const ArrayList<A>& list) : list_(ListAccess::state(list)) {
    if (list_.empty() && !list.empty()) reject_list_in_kernel();
  }

  Index size() const { return list_.empty() ? 0 : list_.boxes_on_host().size(); }

  template <class Hints, class Where, class Callable>
  void weft_for_each(const Where& where, const Label& label, Callable& callable) const {
    using Kernel = Held<Callable>;
    if (!has_items<Where, Kernel>(label)) return;
    const Unchained unchained;
    const Device device = place_of_launch(where, label, callable);
    if constexpr (walks_boxes<Kernel>) {
      if (device.is_host()) {
        using Work = ListWork<Rank, Order, Kernel>;
        const WorkType& type = type_of_work<Work, is_borrowed<Kernel>>;
        Launch launch(where, label);
        LocalRoom<Work> local;
        return launch.submit(
            type, ::new (launch.room_for(type, &local)) Work{capture(launch, callable), kept()}, size());
      }
    }
    if constexpr (!walks_boxes<Kernel> || may_use_device<Where>) {
      auto kernel = by_position(device, callable);
      launch_items<Hints>(where, label, Range<1>(size()), kernel);
    }
  }

  template <class Where, class T, class Op, class Callable>
  T weft_reduce(const Where& where, const Label& label, const T& initial, Op op, Callable& callable,
                const Array<T>* target) const {
    using Kernel = Held<Callable>;
    if (!has_items<Where, Kernel>(label)) return without_items(where, label, initial, target);
    if (target == nullptr) settle("A reduction that returns its result");
    const Device device = place_of_launch(where, label, callable);
    T result = initial;
    if constexpr (walks_boxes<Kernel>) {
      if (device.is_host()) {
        reduce_on_host<Rank, Order>(where, label, kept(), initial, op, callable, target, result);
        return result;
      }
    }
    if constexpr (!walks_boxes<Kernel> || may_use_device<Where>) {
      auto kernel = by_position(device, callable);
      result = launch_reduce(where, label, Range<1>(size()), initial, op, kernel, target);
    }
    return result;
  }

 private:
  template <class Kernel>
  static constexpr bool walks_boxes = WalksBoxes<HostBackend> && !is_device_only<Kernel>;

  template <class Where, class Kernel>
  bool has_items(const Label& label) const {
    require_launchable<Where, Kernel>();
    static_assert(
        takes_indices<Kernel>(std::make_integer_sequence<int, Rank>{}),
        "A kernel over a list takes the array's number, and then one integer for each of its axes.");
    if constexpr (requires { Kernel::named_axis; })
      static_assert(Kernel::axis == Rank - 1, "Over a list, the PackIndex names the arrays' fastest axis.");
    if (size() == 0) return false;
    Box<Rank> in_running_order, bounds;
    list_.bounds(in_running_order.begin.values, in_running_order.extent.values);
    for (int axis = 0; axis < Rank; ++axis) {
      bounds.begin[turned<Order, Rank>(axis)] = in_running_order.begin[axis];
      bounds.extent[turned<Order, Rank>(axis)] = in_running_order.extent[axis];
    }
    check_indices<Kernel>(label, bounds);
    return true;
  }

  template <class Where, class T>
  static T without_items(const Where& where, const Label& label, const T& initial, const Array<T>* target) {
    if (target != nullptr) write_value(where, label, *target, initial);
    return initial;
  }

  KeptBoxes<Rank> kept() const { return {{list_.boxes_on_host()}, list_}; }

  template <class Callable>
  auto by_position(Device device, Callable& callable) const {
    Held<Callable> kernel = hold(callable);
    using Body = std::remove_cvref_t<decltype(in_order<Order, Rank>(kernel))>;
    return AtPosition<Body, Rank>{in_order<Order, Rank>(kernel), list_.boxes_for(device)};
  }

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
