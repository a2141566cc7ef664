// Sorting: of an array, of values by their keys, and of positions.
//
// The portable version is a merge sort (merge_sort.hpp), which takes any key and any comparator. The host
// and the GPUs sort plain numbers by their bits instead (host/ and gpu/). All versions give the same order.
#pragma once

#include <weft/algorithms/expressions/assign.hpp>
#include <weft/algorithms/sorts/gpu/sort_records.hpp>
#include <weft/algorithms/sorts/host/sort_records.hpp>

namespace weft {

namespace detail {

template <class Where, class Keys, class Values, class Before>
void sort_on(const char* operation, const Keys& keys, const Values& values, const Before& before) {
  const Where device = device_for<Where>(operation, keys, values, before);
  if (keys.size() < 2) return;
  check_input(operation, keys);
  begin_output(operation, keys);
  if constexpr (is_any_array<Values>) begin_output(operation, values);
  with_kept_version(device, [=](auto version) { sort_records(version, operation, keys, values, before); });
}

}  // namespace detail

/// Sorts in place by a strict weak order, and keeps equal elements in their order. NaN comes last, unless the
/// comparator itself places it. Takes one copy of the array as scratch, and on a GPU does not wait.
template <class Where = Device, detail::AnyOrigin A, class Before>
void sort(const A& array, Before before) {
  detail::require_output<A>();
  detail::sort_on<Where>("sort", detail::base_of(array), detail::NoValues{}, before);
}

/// Sorts in place by `<`. NaN of either sign comes last, and -0 before +0.
template <class Where = Device, detail::AnyOrigin A>
void sort(const A& array) {
  constexpr bool has_total_order = detail::FloatOrDouble<typename A::value_type>;
  weft::sort<Where>(array, std::conditional_t<has_total_order, detail::TotalOrder, Less>{});
}

/// Sorts the keys, stably, and moves each value with its key. The two zeros are equal and NaN comes last.
template <class Where = Device, detail::AnyOrigin Keys, detail::AnyOrigin Values, class Before = Less>
void sort_by_key(const Keys& keys, const Values& values, Before before = {}) {
  using namespace detail;
  constexpr const char* operation = "sort_by_key";
  require_output<Keys>();
  require_output<Values>();
  check_same_indices(operation, argument("keys", keys), argument("values", values));
  if (sharing(base_of(keys), base_of(values)) != Sharing::none)
    reject_overlap(operation, argument("keys", keys), argument("values", values));
  sort_on<Where>(operation, base_of(keys), base_of(values), before);
}

/// Writes the indices of the keys in the order of a stable sort, so that the first names the least key.
template <class Where = Device, detail::AnyOrigin Keys, detail::AnyOrigin Order, class Before = Less>
void argsort(const Keys& keys, const Order& order, Before before = {}) {
  using namespace detail;
  constexpr const char* operation = "argsort";
  require_indices<Order>();
  const auto read = reader_of(operation, keys);
  const auto& out = base_of(order);
  check_same_indices(operation, argument("keys", keys), argument("output", order));
  note_sequence(operation, keys);
  begin_output(operation, out);
  const Where device = device_for<Where>(operation, read, out, before);
  with_kept_version(device, [=](auto version) { sort_positions(version, operation, read, out, before); });
  if constexpr (has_origin<Keys>)
    expressions::assign_as<Where>(operation, out, expressions::make_call(Plus{}, out, keys.begin(0)));
}

/// The same, in a new array with the keys' indices.
template <class Where = Device, detail::AnyOrigin Keys, class Before = Less>
  requires(!detail::Sequence<Before>)
auto argsort(const Keys& keys, Before before = {}) {
  auto order =
      detail::new_like<Index>(detail::device_for<Where>("argsort", keys, before), "argsort's result", keys);
  weft::argsort<Where>(keys, order, before);
  return order;
}

WEFT_DETAIL_PLACE_FIRST(sort)
WEFT_DETAIL_PLACE_FIRST(sort_by_key)
WEFT_DETAIL_PLACE_FIRST(argsort)

}  // namespace weft
