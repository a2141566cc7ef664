// gather and scatter_add on the host.
#pragma once

#include <weft/algorithms/indexed/gather_kernels.hpp>

namespace weft::detail::expressions {

// On the host, a core has only so many instructions and stores under way. With the indices checked first and
// several elements to a store, more cache misses overlap.
template <class Each>
struct GatherBatch {
  using T = typename decltype(Each::to)::value_type;
  static constexpr int step = sizeof(T) <= 8 ? 8 : 1;
  Each each;

  void operator()(Index batch) const {
    Index first = batch * tuning::host_gather_batch;
    const Index last = weft::min(first + tuning::host_gather_batch, each.indices.size());
    const FirstAxis rows = each.rows;
    Index bad = 0;
    for (Index k = first; k < last; ++k) bad += rows.holds(static_cast<Index>(each.indices(k))) ? 0 : 1;
    for (; bad == 0 && first + step <= last; first += step) {
      Storage<T, step> values;
      WEFT_UNROLL
      for (int k = 0; k < step; ++k)
        values[k] = static_cast<T>(each.from(static_cast<Index>(each.indices(first + k)) - rows.first));
      WEFT_UNROLL
      for (int k = 0; k < step; ++k) each.to(first + k) = values[k];
    }
    for (; first < last; ++first) each(first);
  }
};

// On the host an atomic add that misses the cache waits for memory alone. So a few threads do better to own a
// part of the target each, read all the indices, and make plain adds for theirs.
template <class T, class Indices, class Node, int Rank>
struct ScatterOwned : IndexedValues<Indices, Node, Rank> {
  Index rows_each;

  void add_row(Index k, Index row) const {
    const Index* const extents = this->walk.space.extents;
    const Index length = Rank == 1 ? 1 : extents[0];
    Index lines = 1;
    for (int axis = 1; axis < Rank - 1; ++axis) lines *= extents[axis];
    for (Index line = 0; line < lines; ++line) {
      Cursor<Rank> from = this->walk.template cursor_at<Rank>(line * length), to = from;
      from.at[Rank - 1] = k;
      to.at[Rank - 1] = row;
      for (Index column = 0; column < length; ++column, ++from.at[0], ++to.at[0]) {
        T& element = element_at<T>(to, Node::operands);
        element = wrapping<Plus>(element, static_cast<T>(this->node.template at<0>(from)));
      }
    }
  }

  void operator()(Index part) const {
    constexpr Index batch = tuning::host_scatter_batch;
    const Index first_row = part * rows_each, count = this->indices.size();
    const FirstAxis owned{this->rows.first + first_row, weft::min(rows_each, this->rows.count - first_row)};
    for (Index first = 0; first < count; first += batch) {
      // Listed without a branch, since whose an index is cannot be predicted.
      Index mine[batch];
      Index found = 0;
      for (Index k = first; k < first + batch && k < count; ++k) {
        const auto index = static_cast<Index>(this->indices(k));
        if (part == 0) this->rows.check(index);
        mine[found] = k;
        found += owned.holds(index) ? 1 : 0;
      }
      for (Index next = 0; next < found; ++next)
        add_row(mine[next], static_cast<Index>(this->indices(mine[next])) - this->rows.first);
    }
  }
};

template <class Kernel>
  requires(decltype(Kernel::from)::rank == 1)
void launch_gather(OnHost /*version*/, std::string_view label, const Kernel& kernel) {
  const Index batches = (kernel.indices.size() + tuning::host_gather_batch - 1) / tuning::host_gather_batch;
  detail::launch_each(host(), label, batches, GatherBatch<Kernel>{kernel});
}

template <class T, int Rank, class Layout, class Indices, class Node>
void launch_scatter(OnHost /*version*/, std::string_view label, const Array<T, Rank, Layout>& array,
                    const IndexedValues<Indices, Node, Rank>& work) {
  const Index additions = work.walk.space.size();
  const Index threads = additions > tuning::serial_scatter_elements ? host_thread_count() : 1;
  const bool copies_pay = threads > 1 && array.size() <= additions / threads;
  if (!copies_pay && threads <= tuning::scatter_owners * (additions / work.indices.size())) {
    const Index rows_each = work.rows.count / threads + 1;
    return detail::launch_each(host(), label, work.rows.count / rows_each + 1,
                               ScatterOwned<T, Indices, Node, Rank>{work, rows_each});
  }
  scatter_each(host(), label, array, work, copies_pay ? tuning::private_copies_bytes : 0);
}

}  // namespace weft::detail::expressions
