// A histogram's counting, with a table in each group's scratch.
#pragma once

#include <weft/algorithms/expressions/expression.hpp>
#include <weft/algorithms/indexed/bins.hpp>
#include <weft/algorithms/tuning.hpp>
#include <weft/core/launch/for_groups.hpp>

namespace weft::detail::expressions {

template <class Node, bool Exact>
struct Histogram {
  Node node;
  Walk<Node::operands> walk;
  Bins bins;
  Array<Index> counts;

  template <int Rank>
  WEFT_INLINE std::uint32_t bin_at(Index position) const {
    const auto value = node.template at<0>(walk.template cursor_at<Rank>(position));
    return bins.with_rule<Exact>([&](auto rule) { return bins.of<decltype(rule)::value>(value); });
  }
};

template <class Node, bool Exact, int Rank>
struct HistogramGroup : Histogram<Node, Exact> {
  static constexpr int items = tuning::device_histogram_items, loads = tuning::device_loads_per_item;
  Index size;
  bool has_table;  // otherwise the bins are too many for a group's scratch

  WEFT_FUNCTION void operator()(Group<items> group) const {
    const std::uint32_t outside = this->bins.count;
    const auto table = group.template scratch<std::uint32_t>(has_table ? outside : 0);
    group.each(table.size(), [&](const Item<items>& /*item*/, Index bin) { table(bin) = 0; });
    const Index begin = group.index() * tuning::device_histogram_part;
    const Index end =
        size - begin < tuning::device_histogram_part ? size : begin + tuning::device_histogram_part;
    group.each([&](const Item<items>& item) {
      for (Index first = begin + item.flat(); first < end; first += Index{loads} * items) {
        std::uint32_t found[loads];
        WEFT_UNROLL
        for (int k = 0; k < loads; ++k) {
          found[k] = first + k * items < end ? this->template bin_at<Rank>(first + k * items) : outside;
        }
        WEFT_UNROLL
        for (int k = 0; k < loads; ++k) {
          if (found[k] != outside && has_table) item.atomic_add(table(found[k]), 1);
          if (found[k] != outside && !has_table) weft::atomic_add(this->counts(found[k]), 1);
        }
      }
    });
    group.each(table.size(), [&](const Item<items>& /*item*/, Index bin) {
      if (table(bin) != 0) weft::atomic_add(this->counts(bin), table(bin));
    });
  }
};

template <int Rank, class Node, bool Exact>
void count_bins(Portable version, const Histogram<Node, Exact>& work, Index size) {
  const Index bins = work.bins.count;
  const bool has_table = bins <= tuning::device_histogram_shared_bins;
  const Groups groups{(size - 1) / tuning::device_histogram_part + 1};
  weft::for_groups<tuning::device_histogram_items>(
      version.device, "histogram", with_scratch(groups, scratch_bytes<std::uint32_t>(has_table ? bins : 0)),
      HistogramGroup<Node, Exact, Rank>{work, size, has_table});
}

}  // namespace weft::detail::expressions
