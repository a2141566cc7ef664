// Copying the elements that pass a test, in order: a scan of their flags gives each its place.
#pragma once

#include <weft/algorithms/scans/prefix_in_groups.hpp>

namespace weft::detail {

// Copies the elements for which keep(i) holds. If `out` is too short, what it receives is unspecified.
template <class Read, class Keep, class Out>
struct Selection {
  using T = typename Out::value_type;
  Read read;
  Keep keep;
  Out out;

  // As the end of a scan of the flags.
  WEFT_INLINE void operator()(Index i, Index place) const {
    if (place < out.size() && keep(i)) out(place) = static_cast<T>(read(i));
  }
};

// Leaves in total(0) how many elements are to be kept, whether or not they fitted.
template <class Read, class Keep, class Out>
void run_selection(Portable version, const char* operation, const Selection<Read, Keep, Out>& selection,
                   const Array<Index>& total) {
  using P = Prefix<true, Index, Keep, Selection<Read, Keep, Out>, Plus>;
  run_prefix(version, operation, P{selection.keep, selection, {}, selection.read.size(), {}, total});
}

}  // namespace weft::detail
