// The kernels of gather and scatter_add.
#pragma once

#include <weft/algorithms/indexed/scatter.hpp>

namespace weft::detail::expressions {

// The indices of an array's first axis.
struct FirstAxis {
  Index first, count;

  // An index's distance from the first, which for a bad one is `count` or more.
  WEFT_INLINE std::uint64_t place_of(Index index) const {
    return static_cast<std::uint64_t>(index) - static_cast<std::uint64_t>(first);
  }
  WEFT_INLINE bool holds(Index index) const { return place_of(index) < static_cast<std::uint64_t>(count); }

  // A fault's message is fixed when the kernel is compiled, so the launch's label names the array.
  WEFT_INLINE bool check(Index index) const {
    return WEFT_ASSERT(
        holds(index),
        "an index is outside the array's first axis and was skipped; it must be at least 0, or "
        "the origin, and below that axis's end",
        index);
  }
};

template <class From, class Indices, class To>
struct Gather {
  From from;
  Indices indices;
  To to;
  FirstAxis rows;
  bool clears_skipped;

  template <class... Rest>
  WEFT_INLINE void operator()(Index k, Rest... rest) const {
    using T = typename To::value_type;
    const auto index = static_cast<Index>(indices(k));
    if (rows.check(index)) {
      to(k, rest...) = static_cast<T>(from(index - rows.first, rest...));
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
  FirstAxis rows;
};

template <class Target, class Indices, class Node, int Rank>
struct ScatterEach : IndexedValues<Indices, Node, Rank> {
  Target target;

  template <class... Rest>
  WEFT_INLINE void operator()(Index k, Rest... rest) const {
    const auto index = static_cast<Index>(this->indices(k));
    if (!this->rows.check(index)) return;
    Cursor<Rank> cursor{this->walk.tracks, {}};
    int axis = Rank - 1;
    cursor.at[axis] = k;
    ((cursor.at[--axis] = rest), ...);
    target(index - this->rows.first, rest...) += this->node.template at<0>(cursor);
  }
};

template <class Version, class Kernel>
void launch_gather(Version version, std::string_view label, const Kernel& kernel) {
  detail::launch_each(version.device, label, weft::indices(kernel.to), kernel);
}

// Threads on the host get private copies of the array, of at most so many bytes in all.
template <class Where, class T, int Rank, class Layout, class Indices, class Node>
void scatter_each(Where device, std::string_view label, const Array<T, Rank, Layout>& array,
                  const IndexedValues<Indices, Node, Rank>& work, Index private_bytes) {
  using Order = std::conditional_t<std::is_same_v<Layout, ColMajor>, ColMajor, RowMajor>;
  Extents<Rank> extents = array.extents();
  extents[0] = work.indices.size();
  detail::launch_each(
      device, label, Range<Rank, Order>(extents),
      ScatterEach<Scatter<T, Rank, Layout>, Indices, Node, Rank>{work, Scatter(array, private_bytes)});
}

template <class A, class Work>
void launch_scatter(Portable version, std::string_view label, const A& array, const Work& work) {
  scatter_each(version.device, label, array, work, 0);
}

}  // namespace weft::detail::expressions
