// histogram. Each part of the input is counted in a small table of its own, which is then added to the
// result.
#pragma once

#include <limits>
#include <weft/algorithms/expressions/assign.hpp>
#include <weft/algorithms/indexed/bins.hpp>
#include <weft/algorithms/indexed/host/tally.hpp>
#include <weft/core/launch/for_groups.hpp>

namespace weft {

namespace detail::lazy {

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

// Finding the bins and counting them take turns, a chunk at a time, so that finding them vectorises.
template <class Node, bool Exact>
struct HistogramHostPart : Histogram<Node, Exact> {
  HostTiling tiling;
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
    Tally tally(tables.data() + part * tables.extent(1), this->bins.count);
    const Counting counting{*this, tally};
    Track spare[static_cast<unsigned>(Node::operands)];
    for (Index tile = tiling.tiles * part / parts; tile < tiling.tiles * (part + 1) / parts; ++tile) {
      tiling.visit(tile, this->walk.space, this->walk.tracks, spare, run, &counting);
    }
    const std::uint32_t* const totals = tally.finish();
    for (Index bin = 0; bin < this->bins.count; ++bin) {
      if (totals[bin] != 0) weft::atomic_add(this->counts(bin), totals[bin]);
    }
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

template <class Node, bool Exact>
void count_on_host(const Histogram<Node, Exact>& work, Index size) {
  const Index table_size = Tally::room(work.bins.count);
  // Enough parts to balance the threads, few enough for their tables to stay small beside the input, and
  // never so few that a 32-bit count could overflow.
  const Index affordable = size / weft::max(32 * table_size, Index{tuning::host_histogram_least_part});
  const Index parts = weft::max(weft::min(affordable, Index{8} * host_thread_count()), (size >> 30) + 1);
  const HostTiling tiling(work.walk.space, work.walk.tracks, Node::operands, false, size / parts + 1);
  const Array<std::uint32_t, 2> tables(host(), uninitialized, "histogram's tables", parts, table_size);
  weft::for_each(host(), "histogram", parts, HistogramHostPart<Node, Exact>{work, tiling, tables});
}

}  // namespace detail::lazy

/// How many elements fall in each of `bins` equal parts of [low, high). The rest, and NaN, are ignored.
/// Integers between integer ends are binned exactly, and all else in double precision.
template <detail::lazy::Lazy Source, detail::Arithmetic Low, detail::Arithmetic High>
Array<Index> histogram(const Source& values, Index bins, Low low, High high) {
  using namespace detail::lazy;
  using T = ValueOf<Source>;
  using Node = typename Term<Source>::Node;
  static_assert(std::is_arithmetic_v<T>,
                "histogram counts real numbers. weft::map can turn elements into them.");
  constexpr bool exact = std::is_integral_v<T> && std::is_integral_v<Low> && std::is_integral_v<High>;
  const auto& source = as_expression(values);
  const Space space = broadcast("histogram", source.operands, Node::operands);
  const Bins edges = [&] {
    using Limits = std::numeric_limits<T>;
    if constexpr (exact) {
      return Bins(source.operands[0], bins, low, high, Limits::min(), Limits::max());
    } else {
      return Bins(source.operands[0], bins, static_cast<double>(low), static_cast<double>(high));
    }
  }();
  const Device device = device_for("histogram", source);
  Histogram<Node, exact> work{source.node, EmptyWalk{space}, edges, Array<Index>(device, "histogram", bins)};
  const Index size = space.size();
  if (size == 0) return work.counts;
  work.walk.set(0, source.operands, Node::operands);
  work.walk.simplify(whole_operand(space, source.operands, Node::operands));

  if (device.is_host()) {
    count_on_host(work, size);
  } else if constexpr (backend_has_devices) {
    namespace tuning = detail::tuning;
    const bool has_table = bins <= tuning::device_histogram_shared_bins;
    const Groups groups{(size - 1) / tuning::device_histogram_part + 1};
    weft::for_groups<tuning::device_histogram_items>(
        device, "histogram", with_scratch(groups, scratch_bytes<std::uint32_t>(has_table ? bins : 0)),
        HistogramGroup<Node, exact, Source::rank>{work, size, has_table});
  }
  return work.counts;
}

/// The same, replacing the contents of an array of `bins` elements.
template <detail::lazy::Lazy Source, detail::Arithmetic Low, detail::Arithmetic High, class T, class Layout>
void histogram(const Source& values, Index bins, Low low, High high, const Array<T, 1, Layout>& counts) {
  using namespace detail::lazy;
  const auto& source = as_expression(values);
  check_output("histogram", operand_of(counts), Space{1, {bins, 1, 1, 1, 1, 1}}, source.operands,
               Term<Source>::Node::operands);
  device_for("histogram", source, counts);
  assign_as("histogram", counts, weft::histogram(source, bins, low, high));
}
WEFT_DETAIL_ON_QUEUE(histogram)

}  // namespace weft
