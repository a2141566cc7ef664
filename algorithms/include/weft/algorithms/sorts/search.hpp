// Binary search of a sorted array, for many values at once.
#pragma once

#include <weft/algorithms/sequences/sequence.hpp>
#include <weft/algorithms/sequences/tile_sizes.hpp>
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
    for (int k = 0; k < count; ++k) out(first + k) = low[k];
  }
};

}  // namespace detail

/// Sets out(i) to the place at which values(i) could go into `sorted` and keep it in order, from 0 to its
/// length. The order is that of `sort` with the same comparator, so NaN is last.
template <detail::Sequence Sorted, detail::Sequence Values, class Layout, class Before = Less>
void searchsorted(const Sorted& sorted, const Values& values, const Array<Index, 1, Layout>& out,
                  Side side = Side::left, Before before = {}) {
  using namespace detail;
  using Out = Array<Index, 1, Layout>;
  constexpr const char* operation = "searchsorted";
  auto among = reader_of(operation, sorted);
  auto wanted = reader_of(operation, values);
  check_same_length(operation, argument("values", wanted), argument("output", out));
  const Device device = detail::device_for(operation, among, wanted, out, before);
  const bool disturbs =
      sharing(out, among) != Sharing::none || sharing(out, wanted) == Sharing::other_elements;
  write_through(operation, disturbs, device, out, [&](const Out& target) {
    with_version(device, [&](auto version) {
      constexpr bool on_host = std::is_same_v<decltype(version), OnHost>;
      constexpr int batch = on_host ? host_search_batch : 1;
      using Kernel = Search<batch, decltype(among), decltype(wanted), Out, NanLast<Before>>;
      weft::for_each(version.device, operation, (out.size() + batch - 1) / batch,
                     Kernel{among, wanted, target, {before}, side});
    });
  });
}

/// The same, in a new array.
template <detail::Sequence Sorted, detail::Sequence Values, class Before = Less>
Array<Index> searchsorted(const Sorted& sorted, const Values& values, Side side = Side::left,
                          Before before = {}) {
  const Device device = detail::device_for("searchsorted", sorted, values, before);
  Array<Index> out(device, uninitialized, "searchsorted's result",
                   detail::reader_of("searchsorted", values).size());
  weft::searchsorted(sorted, values, out, side, before);
  return out;
}

WEFT_DETAIL_ON_QUEUE(searchsorted)

}  // namespace weft
