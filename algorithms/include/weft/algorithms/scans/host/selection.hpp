// A Selection on the host.
#pragma once

#include <weft/algorithms/scans/host/look_back.hpp>
#include <weft/algorithms/scans/host/vector_loops.hpp>
#include <weft/algorithms/scans/selection.hpp>

namespace weft::detail {

// The steps of a look-back, with a chunk's flags kept between them.
template <class Read, class Keep, class Out>
struct SelectionSteps : Selection<Read, Keep, Out> {
  using T = typename Out::value_type;
  using Value = Index;
  struct Memory {
    alignas(64) unsigned char flags[host_scan_chunk];
    Index kept;
  };
  static constexpr bool moves_words = (sizeof(T) == 4 || sizeof(T) == 8) && std::is_same_v<Out, Array<T>> &&
                                      std::is_same_v<Read, Array<const T>>;

  Index size;
  Array<Index> total;
  bool past_cache;

  static Index start() { return 0; }
  static Index combine(Index a, Index b) { return a + b; }

  WEFT_FLATTEN Index sum(Index chunk, Memory& memory) const {
    const Index first = chunk * host_scan_chunk, count = least(host_scan_chunk, size - first);
    assert_fits("a selection's flags", count, sizeof memory.flags);
    if (first < 0) __builtin_unreachable();  // which rids `unique` of its test for the first element
    const Keep flag = this->keep;
    memory.flags[0] = flag(first) ? 1 : 0;
    WEFT_INDEPENDENT
    for (Index k = 1; k < count; ++k) memory.flags[k] = flag(first + k) ? 1 : 0;
    static_assert(host_scan_chunk <= 0xffff);
    std::uint16_t kept = 0;
    for (Index k = 0; k < count; ++k) kept = static_cast<std::uint16_t>(kept + memory.flags[k]);
    return memory.kept = kept;
  }

  void finish(Index chunk, Index before, [[maybe_unused]] Index next, const Memory& memory) const {
    const Index first = chunk * host_scan_chunk, count = least(host_scan_chunk, size - first);
    const Index after = before + memory.kept;
    if (first + count == size) total(0) = after;
    if (after == before || after > this->out.size()) return;
    if constexpr (moves_words) {
      const T* const in = this->read.data();
      const Streaming streaming{(next + 1) * host_scan_chunk <= size ? in + next * host_scan_chunk : nullptr,
                                past_cache};
      compress_words({in + first, count, sizeof(T)}, memory.flags, this->out.data() + before, streaming);
    } else {
      // Storing every element costs less than a branch that cannot be predicted.
      for (Index k = 0, place = before; place < after; place += memory.flags[k++])
        this->out(place) = static_cast<T>(this->read(first + k));
    }
  }
};

template <class Read, class Keep, class Out>
Index run_selection(OnHost /*version*/, const char* operation, const Selection<Read, Keep, Out>& selection) {
  const Array<Index> total(host(), uninitialized, "a selection's count", 1);
  const Index size = selection.read.size();
  const bool past_cache = outgrows_cache(selection.out.size() * Index{sizeof(typename Out::value_type)});
  run_look_back(label_for(operation), SelectionSteps<Read, Keep, Out>{selection, size, total, past_cache},
                size, (size - 1) / host_scan_chunk + 1, scan_workers(size));
  return *total.data();
}

}  // namespace weft::detail
