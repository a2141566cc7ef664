// Binary search of a sorted array, for many values at once.
#pragma once

#include <weft/algorithms/sequences/sequence.hpp>
#include <weft/algorithms/sequences/tile_sizes.hpp>
#include <weft/algorithms/sorts/check_order.hpp>
#include <weft/algorithms/sorts/order.hpp>

namespace weft {

/// Where among its equals `searchsorted` places a value: as `std::lower_bound` or as `std::upper_bound`.
enum class Side { left, right };

namespace detail {

// One item takes `Batch` values. Every search halves the same lengths, so they go in step and do not branch.
template <int Batch, class Sorted, class Values, class Out, class Before>
struct Search {
  Sorted sorted;
  Values values;
  Out out;
  Before before;
  Side side;
  Index origin;  // of `sorted`

  template <class Value>
  WEFT_INLINE bool precedes(Index at, const Value& value) const {
    return side == Side::left ? before(sorted(at), value) : !before(value, sorted(at));
  }

  WEFT_INLINE void operator()(Index item) const {
    const Index first = item * Batch;
    const int count = Batch == 1 ? 1 : static_cast<int>(least(Index{Batch}, out.size() - first));
    Storage<typename Values::value_type, Batch> wanted;
    Index low[static_cast<unsigned>(Batch)] = {};
    for (int k = 0; k < count; ++k) wanted[k] = values(first + k);
    for (Index length = sorted.size(); length > 0; length /= 2) {
      const Index half = length / 2, step = length - half;
      for (int k = 0; k < count; ++k) low[k] += step & -Index{precedes(low[k] + half, wanted[k])};
    }
    for (int k = 0; k < count; ++k) out(first + k) = origin + low[k];
  }
};

}  // namespace detail

/// Sets out(i) to the index at which values(i) could go into `sorted` and keep it in order, from its
/// first index to its end. The order is that of `sort` with the same comparator, so NaN is last.
template <class Where = Device, detail::Sequence Sorted, detail::Sequence Values, detail::AnyOrigin Given,
          class Before = Less>
void searchsorted(const Sorted& sorted, const Values& values, const Given& given, Side side = Side::left,
                  Before before = {}) {
  using namespace detail;
  require_indices<Given>();
  const auto& out = base_of(given);
  using Out = std::remove_cvref_t<decltype(out)>;
  constexpr const char* operation = "searchsorted";
  auto among = reader_of(operation, sorted);
  auto wanted = reader_of(operation, values);
  check_same_indices(operation, argument("values", values), argument("output", given));
  const Index origin = argument("sorted", sorted).array.origin[0];
  const Where device = detail::device_for<Where>(operation, among, wanted, out, before);
  if constexpr (std::is_same_v<typename Sorted::value_type, typename Values::value_type>)
    check_order(operation, device, among, NanLast<Before>{before}, KeysToTry::spread);
  const bool disturbs =
      sharing(out, among) != Sharing::none || sharing(out, wanted) == Sharing::other_elements;
  write_through(operation, disturbs, device, out, [&](const Out& target) {
    with_version(device, [&](auto version) {
      constexpr bool on_host = std::is_same_v<decltype(version), OnHost>;
      constexpr int batch = on_host ? host_search_batch : 1;
      using Kernel = Search<batch, decltype(among), decltype(wanted), Out, NanLast<Before>>;
      detail::launch_each(version.device, operation, (out.size() + batch - 1) / batch,
                          Kernel{among, wanted, target, {before}, side, origin});
    });
  });
}

/// The same, in a new array with the values' indices.
template <class Where = Device, detail::Sequence Sorted, detail::Sequence Values, class Before = Less>
auto searchsorted(const Sorted& sorted, const Values& values, Side side = Side::left, Before before = {}) {
  const Where device = detail::device_for<Where>("searchsorted", sorted, values, before);
  static_cast<void>(detail::reader_of("searchsorted", values));
  auto out = detail::new_like<Index>(device, "searchsorted's result", values);
  weft::searchsorted<Where>(sorted, values, out, side, before);
  return out;
}

WEFT_DETAIL_PLACE_FIRST(searchsorted)

}  // namespace weft
