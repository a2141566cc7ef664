// A histogram's counting on the host, with a table for each part of the input.
#pragma once

#include <weft/algorithms/expressions/bricks.hpp>
#include <weft/algorithms/indexed/count_bins.hpp>
#include <weft/algorithms/indexed/host/tally.hpp>
#include <weft/algorithms/layer/hold.hpp>
#include <weft/core/launch/items/for_each.hpp>

namespace weft::detail::expressions {

// Finding the bins and counting them take turns, a chunk at a time, so that finding them vectorises.
template <class Node, bool Exact>
struct HistogramHostPart : Histogram<Node, Exact> {
  HostBricks bricks;
  Array<std::uint32_t, 2> tables;  // one row per part

  struct Counting {
    const HistogramHostPart& kernel;
    Tally& tally;
  };

  [[gnu::flatten]] static void run(const void* context, const Track* tracks, Index length) {
    constexpr int chunk = Tally::batch;
    const Counting& counting = *static_cast<const Counting*>(context);
    const Node& tree = counting.kernel.node;
    const Bins edges = counting.kernel.bins;
    if constexpr (Exact && (std::is_same_v<Node, Element<std::int32_t>> ||
                            std::is_same_v<Node, Element<std::uint32_t>>)) {
      if (edges.rule == BinRule::shift && edges.ends_fit) {
        return counting.tally.add_shifted(reinterpret_cast<const std::uint32_t*>(tracks[0].data), length,
                                          static_cast<std::uint32_t>(edges.origin), edges.shift);
      }
    }
    alignas(64) std::uint32_t found[chunk];
    for (Index first = 0; first < length; first += chunk) {
      const int present = length - first < chunk ? static_cast<int>(length - first) : chunk;
      // Counting reads no input, so without this the memory would be idle meanwhile.
      for (int slot = 0; slot < Node::operands; ++slot) {
        const Index size = tracks[slot].element_size;
        const std::byte* const ahead = tracks[slot].data + first * size + tuning::host_prefetch_bytes;
        for (Index byte = 0; byte < present * size; byte += 64) __builtin_prefetch(ahead + byte, 0, 2);
      }
      edges.with_rule<Exact>([&](auto rule) {
        for (int k = 0; k < present; ++k) {
          found[k] = edges.of<decltype(rule)::value>(tree.template at<0>(FlatCursor{tracks, first + k}));
        }
      });
      counting.tally.add(found, present);
    }
  }

  void operator()(Index part) const {
    const Index parts = tables.extent(0);
    assert_fits("a histogram's table", Tally::room(this->bins.count), tables.extent(1));
    Tally tally(tables.data() + part * tables.extent(1), this->bins.count);
    const Counting counting{*this, tally};
    Track spare[static_cast<unsigned>(Node::operands)];
    for (Index brick = bricks.total * part / parts; brick < bricks.total * (part + 1) / parts; ++brick) {
      bricks.visit(brick, this->walk.space, this->walk.tracks, spare, run, &counting);
    }
    const std::uint32_t* const totals = tally.finish();
    for (Index bin = 0; bin < this->bins.count; ++bin) {
      if (totals[bin] != 0) weft::atomic_add(this->counts(bin), totals[bin]);
    }
  }
};

template <int Rank, class Node, bool Exact>
void count_bins(OnHost /*version*/, const Histogram<Node, Exact>& work, Index size) {
  const Index table_size = Tally::room(work.bins.count);
  // Enough parts to balance the threads, few enough for their tables to stay small beside the input, and
  // never so few that a 32-bit count could overflow.
  const Index affordable = size / weft::max(tuning::host_histogram_values_per_word * table_size,
                                            Index{tuning::host_histogram_least_part});
  const Index parts = weft::max(
      weft::min(affordable, tuning::host_histogram_parts_per_thread * host_thread_count()), (size >> 30) + 1);
  const HostBricks bricks(work.walk.space, work.walk.tracks, Node::operands, false, size / parts + 1);
  const Array<std::uint32_t, 2> tables(host(), uninitialized, "histogram's tables", parts, table_size);
  detail::launch_each(host(), "histogram", parts, HistogramHostPart<Node, Exact>{work, bricks, tables});
}

}  // namespace weft::detail::expressions
