// Sorting: of an array, of values by their keys, and of positions.
//
// The portable version is a merge sort (merge_sort.hpp), which takes any key and any comparator. The host
// and the GPUs sort plain numbers by their bits instead (host/ and gpu/). All versions give the same order.
#pragma once

#include <weft/algorithms/sorts/gpu/sort_records.hpp>
#include <weft/algorithms/sorts/host/sort_records.hpp>

namespace weft {

namespace detail {

template <class Keys, class Values, class Before>
void sort_on(const char* operation, Device device, const Keys& keys, const Values& values,
             const Before& before) {
  if (keys.size() < 2) return;
  check_input(operation, keys);
  begin_output(operation, keys);
  if constexpr (is_any_array<Values>) begin_output(operation, values);
  with_kept_version(device, [=](auto version) { sort_records(version, operation, keys, values, before); });
}

}  // namespace detail

/// Sorts in place by a strict weak order, and keeps equal elements in their order. NaN comes last, unless the
/// comparator itself places it. Takes one copy of the array as scratch, and on a GPU does not wait.
template <class T, int Rank, class Layout, class Before>
void sort(const Array<T, Rank, Layout>& array, Before before) {
  detail::require_output<Array<T, Rank, Layout>>();
  detail::sort_on("sort", detail::device_for("sort", array, before), array, detail::NoValues{}, before);
}

/// Sorts in place by `<`. NaN of either sign comes last, and -0 before +0.
template <class T, int Rank, class Layout>
void sort(const Array<T, Rank, Layout>& array) {
  constexpr bool has_total_order = std::is_same_v<T, float> || std::is_same_v<T, double>;
  weft::sort(array, std::conditional_t<has_total_order, detail::TotalOrder, Less>{});
}

/// Sorts the keys, stably, and moves each value with its key. The two zeros are equal and NaN comes last.
template <class Key, int KeyRank, class KeyLayout, class Value, int ValueRank, class ValueLayout,
          class Before = Less>
void sort_by_key(const Array<Key, KeyRank, KeyLayout>& keys,
                 const Array<Value, ValueRank, ValueLayout>& values, Before before = {}) {
  using namespace detail;
  constexpr const char* operation = "sort_by_key";
  require_output<Array<Key, KeyRank>>();
  require_output<Array<Value, ValueRank>>();
  check_same_length(operation, argument("keys", keys), argument("values", values));
  if (sharing(keys, values) != Sharing::none)
    reject_overlap(operation, argument("keys", keys), argument("values", values));
  sort_on(operation, detail::device_for(operation, keys, values, before), keys, values, before);
}

/// Writes the positions of the keys in the order of a stable sort, so that keys(order(0)) is the least.
template <class Key, int Rank, class KeyLayout, class Layout, class Before = Less>
void argsort(const Array<Key, Rank, KeyLayout>& keys, const Array<Index, 1, Layout>& order,
             Before before = {}) {
  using namespace detail;
  constexpr const char* operation = "argsort";
  const auto read = reader_of(operation, keys);
  check_same_length(operation, argument("keys", read), argument("output", order));
  check_input(operation, keys);
  begin_output(operation, order);
  const Device device = detail::device_for(operation, read, order, before);
  with_kept_version(device, [=](auto version) { sort_positions(version, operation, read, order, before); });
}

/// The same, in a new array.
template <class Key, int Rank, class Layout, class Before = Less>
  requires(!detail::Sequence<Before>)
Array<Index> argsort(const Array<Key, Rank, Layout>& keys, Before before = {}) {
  Array<Index> order(detail::device_for("argsort", keys, before), uninitialized, "argsort's result",
                     keys.size());
  weft::argsort(keys, order, before);
  return order;
}

WEFT_DETAIL_ON_QUEUE(sort)
WEFT_DETAIL_ON_QUEUE(sort_by_key)
WEFT_DETAIL_ON_QUEUE(argsort)

}  // namespace weft
