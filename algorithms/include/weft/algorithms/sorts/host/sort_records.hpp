// Sorts on the host: by bits where the keys are plain numbers, and else by merging.
#pragma once

#include <weft/algorithms/sorts/host/key_sort.hpp>
#include <weft/algorithms/sorts/host/merge_sort.hpp>
#include <weft/algorithms/sorts/sort_records.hpp>

namespace weft::detail {

template <class T, class Layout>
Column column_of(const Array<T, 1, Layout>& array) {
  constexpr Index size = sizeof(T);
  return {reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(array.data())), size,
          array.stride(0) * size};
}
inline Column column_of(NoValues /*none*/) { return {}; }

template <class Before, class Keys, class Values>
void sort_by_bits(const char* operation, const Keys& keys, const Values& values) {
  using Key = typename Keys::value_type;
  constexpr KeyKind kind = std::is_floating_point_v<Key> ? KeyKind::floating
                           : std::is_signed_v<Key>       ? KeyKind::signed_integer
                                                         : KeyKind::unsigned_integer;
  Task::run(host(), operation, keys.size(), Both{keys, values}, [&](Task& task, const auto& /*held*/) {
    sort_keys(task, {.count = keys.size(),
                     .kind = kind,
                     .keys = column_of(keys),
                     .values = column_of(values),
                     .descending = std::is_same_v<Before, Greater>,
                     .stable = !std::is_same_v<Before, TotalOrder>,
                     .positions = std::is_const_v<typename Keys::element_type>});
  });
}

template <class Keys, class Values, class Before>
void sort_records(OnHost /*version*/, const char* operation, const Keys& keys, const Values& values,
                  const Before& before) {
  if constexpr (sorts_by_bits<typename Keys::value_type, Before>) {
    sort_by_bits<Before>(operation, keys, values);
  } else {
    merge_sort_on_host(operation, Records<Keys, Values>{keys, values}, OrderOf<Before>{before});
  }
}

// The sort by bits can read the keys where they are.
template <class Keys, class Order, class Before>
void sort_positions(OnHost version, const char* operation, const Keys& keys, const Order& order,
                    const Before& before) {
  if constexpr (sorts_by_bits<typename Keys::value_type, Before>) {
    if (sharing(order, keys) == Sharing::none) return sort_by_bits<Before>(operation, keys, order);
  }
  sort_positions_of_copy(version, operation, keys, order, before);
}

}  // namespace weft::detail
