// A histogram's counting, with a table in each group's scratch.
#pragma once

#include <weft/algorithms/expressions/chunks.hpp>
#include <weft/algorithms/indexed/bins.hpp>
#include <weft/algorithms/tuning.hpp>
#include <weft/core/launch/groups/for_groups.hpp>

namespace weft::detail::expressions {

template <class Node, bool Exact>
struct Histogram {
  Node node;
  Walk<Node::operands> walk;
  Bins bins;
  Array<Index> counts;
};

// The groups take turns at the input, first in chunks as far as it is flat and aligned, and then singly.
template <class Node, bool Exact, int Rank>
struct HistogramGroup : Histogram<Node, Exact> {
  static constexpr int items = tuning::device_histogram_items;
  static constexpr int width = chunk_width(typename OperandTypes<Node>::type{});
  static constexpr int chunks = width > 4 ? 1 : 2;  // that an item loads together
  Index size;
  Index in_chunks;  // a multiple of what a group loads together
  bool has_table;   // otherwise the bins are too many for a group's scratch

  template <BinRule Rule, class Add>
  WEFT_INLINE void count(Index group, Index groups, int item, const Add& add) const {
    const auto bin_at = [&](const auto& cursor) {
      return this->bins.template of<Rule>(this->node.template at<0>(cursor));
    };
    constexpr int turn = chunks * items * width;
    WEFT_KEEP_ROLLED
    for (Index first = group * turn + item * width; first < in_chunks; first += groups * turn) {
      std::uint32_t found[static_cast<unsigned>(chunks * width)];
      WEFT_UNROLL
      for (int k = 0; k < chunks; ++k) {
        const auto operands = Chunks<Node, width>::at(this->walk.tracks, first + k * items * width);
        WEFT_UNROLL
        for (int lane = 0; lane < width; ++lane) found[k * width + lane] = bin_at(operands.cursor(lane));
      }
      WEFT_UNROLL
      for (const std::uint32_t bin : found) add(bin);
    }
    WEFT_KEEP_ROLLED
    for (Index at = in_chunks + group * items + item; at < size; at += groups * items)
      add(bin_at(this->walk.template cursor_at<Rank>(at)));
  }

  WEFT_FUNCTION void operator()(Group<items> group) const {
    const std::uint32_t outside = this->bins.count;
    const auto table = group.template scratch<std::uint32_t>(has_table ? outside : 0);
    group.each(table.size(), [&](const Item<items>& /*item*/, Index bin) { table(bin) = 0; });
    group.each([&](const Item<items>& item) {
      const auto add = [&](std::uint32_t bin) {
        if (bin != outside && has_table) item.atomic_add(table(bin), 1);
        if (bin != outside && !has_table) weft::atomic_add(this->counts(bin), 1);
      };
      this->bins.template with_rule<Exact>([&](auto rule) {
        this->template count<decltype(rule)::value>(group.index(), group.count(), item.flat(), add);
      });
    });
    group.each(table.size(), [&](const Item<items>& /*item*/, Index bin) {
      if (table(bin) != 0) weft::atomic_add(this->counts(bin), table(bin));
    });
  }
};

template <int Rank, class Node, bool Exact>
void count_bins(Portable version, const Histogram<Node, Exact>& work, Index size) {
  using Kernel = HistogramGroup<Node, Exact, Rank>;
  const Index bins = work.bins.count;
  const bool has_table = bins <= tuning::device_histogram_shared_bins;
  const bool is_wide = work.walk.is_flat() && Chunks<Node, Kernel::width>::are_aligned(work.walk.tracks);
  const Index in_chunks = is_wide ? size - size % (Kernel::chunks * Kernel::items * Kernel::width) : 0;
  // Never so few that a 32-bit count could overflow.
  const Groups groups{weft::min((size - 1) / tuning::device_histogram_least_part + 1,
                                weft::max(Index{tuning::device_histogram_most_groups}, size >> 30))};
  weft::for_groups<Kernel::items>(version.device, "histogram",
                                  with_scratch(groups, scratch_bytes<std::uint32_t>(has_table ? bins : 0)),
                                  Kernel{work, size, in_chunks, has_table});
}

}  // namespace weft::detail::expressions
