// The portable sorts.
#pragma once

#include <weft/algorithms/sorts/check_order.hpp>
#include <weft/algorithms/sorts/merge_sort.hpp>
#include <weft/algorithms/sorts/order.hpp>

namespace weft::detail {

// Whether a tuned version can sort by the keys' bits instead of comparing them.
template <class Key, class Before>
inline constexpr bool sorts_by_bits =
    (std::is_integral_v<Key> || std::is_same_v<Key, float> || std::is_same_v<Key, double>) &&
    sizeof(Key) <= 8 &&
    (std::is_same_v<Before, Less> || std::is_same_v<Before, Greater> || std::is_same_v<Before, TotalOrder>);

template <class Before>
using OrderOf = std::conditional_t<std::is_same_v<Before, TotalOrder>, Before, NanLast<Before>>;

// There are at least two keys. `values` may be NoValues.
template <class Keys, class Values, class Before>
void sort_records(Portable version, const char* operation, const Keys& keys, const Values& values,
                  Before before) {
  const OrderOf<Before> order{before};
  check_order(operation, version.device, keys, order, KeysToTry::spread);
  merge_sort_in_groups(operation, version.device, Records<Keys, Values>{keys, values}, order);
  check_order(operation, version.device, keys, order, KeysToTry::neighbours);
}

template <class Order>
struct WritePosition {
  Order order;
  WEFT_INLINE void operator()(Index i) const { order(i) = i; }
};

// Sorts a copy of the keys, with their positions as its values.
template <class Version, class Keys, class Order, class Before>
void sort_positions_of_copy(Version version, const char* operation, const Keys& keys, const Order& order,
                            const Before& before) {
  const Array<typename Keys::value_type> copied(Device(version.device), uninitialized, "argsort's keys",
                                                keys.size());
  weft::copy(copied, keys);
  detail::launch_each(version.device, operation, order.size(), WritePosition<Order>{order});
  if (keys.size() > 1) sort_records(version, operation, copied, order, before);
}

template <std::derived_from<Portable> Version, class Keys, class Order, class Before>
void sort_positions(Version version, const char* operation, const Keys& keys, const Order& order,
                    const Before& before) {
  sort_positions_of_copy(version, operation, keys, order, before);
}

}  // namespace weft::detail
