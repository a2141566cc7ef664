// The kernels of gather and scatter_add.
#pragma once

#include <weft/algorithms/indexed/scatter.hpp>

namespace weft::detail::expressions {

WEFT_INLINE bool is_within(Index index, Index extent) {
  return static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(extent);
}

// A fault's message is fixed when the kernel is compiled, so the launch's label names the array.
WEFT_INLINE bool is_good_index(Index index, Index extent) {
  return WEFT_ASSERT(is_within(index, extent),
                     "an index is outside the array's first axis and was skipped; it must be at least 0 and "
                     "below that extent",
                     index);
}

template <class From, class Indices, class To>
struct Gather {
  From from;
  Indices indices;
  To to;
  bool clears_skipped;

  template <class... Rest>
  WEFT_INLINE void operator()(Index k, Rest... rest) const {
    using T = typename To::value_type;
    const auto index = static_cast<Index>(indices(k));
    if (is_good_index(index, from.extent(0))) {
      to(k, rest...) = static_cast<T>(from(index, rest...));
    } else if (clears_skipped) {
      auto* const bytes = reinterpret_cast<unsigned char*>(&to(k, rest...));
      for (std::size_t byte = 0; byte < sizeof(T); ++byte) bytes[byte] = 0;
    }
  }
};

// The values are walked over the indices' axis, which is the last, and the axes of a row.
template <class Indices, class Node, int Rank>
struct IndexedValues {
  Indices indices;
  Node node;
  Walk<Node::operands + 1> walk;  // the last track is the target
  Index rows;
};

template <class Target, class Indices, class Node, int Rank>
struct ScatterEach : IndexedValues<Indices, Node, Rank> {
  Target target;

  template <class... Rest>
  WEFT_INLINE void operator()(Index k, Rest... rest) const {
    const auto index = static_cast<Index>(this->indices(k));
    if (!is_good_index(index, this->rows)) return;
    Cursor<Rank> cursor{this->walk.tracks, {}};
    int axis = Rank - 1;
    cursor.at[axis] = k;
    ((cursor.at[--axis] = rest), ...);
    target(index, rest...) += this->node.template at<0>(cursor);
  }
};

template <class Kernel>
void launch_gather(Portable version, std::string_view label, const Kernel& kernel) {
  weft::for_each(version.device, label, weft::indices(kernel.to), kernel);
}

// Threads on the host get private copies of the array, of at most so many bytes in all.
template <class T, int Rank, class Layout, class Indices, class Node>
void launch_scatter(Portable version, std::string_view label, const Array<T, Rank, Layout>& array,
                    const IndexedValues<Indices, Node, Rank>& work, Index private_bytes = 0) {
  using Order = std::conditional_t<std::is_same_v<Layout, ColMajor>, ColMajor, RowMajor>;
  const Scatter<T, Rank, Layout> sums(array, private_bytes);
  weft::for_each(version.device, label, Range<Rank, Order>(work.walk.space.template logical<Rank>()),
                 ScatterEach<Scatter<T, Rank, Layout>, Indices, Node, Rank>{work, sums});
}

}  // namespace weft::detail::expressions
