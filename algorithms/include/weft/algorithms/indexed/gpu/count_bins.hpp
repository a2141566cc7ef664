// A histogram on a GPU by the vendor's library, where that has weft's edges: for integers in bins of a whole
// width. It would bin floats in single precision, and keeps more than 256 bins out of shared memory.
#pragma once

#include <weft/algorithms/indexed/count_bins.hpp>
#include <weft/algorithms/layer/gpu/primitives.hpp>
#include <weft/core/launch/items/for_each.hpp>

namespace weft::detail::expressions {

// Of unsigned bytes or signed words, into 32-bit counts.
void count_words(Device device, Index count, const Operand& values, int bins, int low, int high,
                 const Operand& counts);

template <class Narrow>
struct Widen {
  Array<Index> wide;
  Array<const Narrow> narrow;
  WEFT_INLINE void operator()(Index i) const { wide(i) = narrow(i); }
};

template <int Rank, class T>
  requires(has_gpu_primitives && (std::is_same_v<T, std::uint8_t> || std::is_same_v<T, std::int32_t> ||
                                  std::is_same_v<T, std::uint32_t>))
void count_bins(OnGpu version, const Histogram<Element<T>, true>& work, Index size) {
  const Bins& bins = work.bins;
  const double high = bins.low + static_cast<double>(bins.range);
  // Unsigned words that read as negative then lie outside the bins, as they should.
  const bool ends_fit =
      bins.low >= (std::is_signed_v<T> ? INT32_MIN : 0) && high <= INT32_MAX && bins.range <= INT32_MAX;
  if (!work.walk.is_flat() || size > most_for_primitives || !ends_fit || bins.count > 256 ||
      bins.range % bins.count != 0) {
    return count_bins<Rank>(Portable(version), work, size);
  }
  const auto values = work.walk.holds[0].template array<Array<const T>>(
      reinterpret_cast<const T*>(work.walk.tracks[0].data), Extents<1>{{size}}, Extents<1>{{1}});
  const Array<std::uint32_t> counts(version.device, uninitialized, "histogram's counts", bins.count);
  count_words(version.device, size, Operand(values), static_cast<int>(bins.count), static_cast<int>(bins.low),
              static_cast<int>(high), Operand(counts));
  detail::launch_each(version.device, "histogram", counts.size(), Widen<std::uint32_t>{work.counts, counts});
}

}  // namespace weft::detail::expressions
