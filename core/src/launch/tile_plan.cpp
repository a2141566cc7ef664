#include "tile_plan.hpp"

#include <algorithm>
#include <weft/runtime/allocation.hpp>

#include "../../tools/system_facts.hpp"
#include "tiles.hpp"

namespace weft::detail {

namespace {

using Launches = std::span<const PendingLaunches::Kept>;

constexpr std::size_t most_together = 64;

Index round_down(Index value) { return value & -part_grain; }
Index round_up(Index value) { return round_down(value + part_grain - 1); }

// The box around some launches, and what they hold for each of its items.
struct Territory {
  int rank;
  std::size_t launches = 0;
  Interval around[most_tiled_axes] = {};
  double bytes_per_item = 0;

  // Stops before a launch that lies so far off that most of the box would be empty.
  explicit Territory(Launches all) : rank(all[0]->box().rank) {
    double largest = 0, volume = 0;
    for (const auto& launch : all) largest = std::max(largest, static_cast<double>(launch->items()));
    std::vector<const Allocation*> arrays;
    for (const auto& launch : all) {
      const ItemBox box = launch->box();
      Interval wider[most_tiled_axes] = {};
      double wider_volume = 1;
      for (int axis = 0; axis < rank; ++axis) {
        wider[axis] = {box.begin[axis], box.begin[axis] + box.extent[axis]};
        if (launches > 0)
          wider[axis] = {std::min(wider[axis].begin, around[axis].begin),
                         std::max(wider[axis].end, around[axis].end)};
        wider_volume *= static_cast<double>(wider[axis].end - wider[axis].begin);
      }
      if (wider_volume > 4 * largest) break;
      std::copy_n(wider, rank, around);
      volume = wider_volume;
      ++launches;
      for (const Handle& array : launch->arrays()) arrays.push_back(array.reference().allocation());
    }
    std::sort(arrays.begin(), arrays.end());
    arrays.erase(std::unique(arrays.begin(), arrays.end()), arrays.end());
    for (const Allocation* memory : arrays)
      bytes_per_item += static_cast<double>(bytes_used(*memory, volume)) / volume;
    bytes_per_item = std::max(bytes_per_item, 1.0);
  }

  Index extent(int axis) const { return around[axis].end - around[axis].begin; }
};

// The size of the fewest equal pieces of an extent that are no longer than `longest`, or 0 for one piece.
Index piece_of(Index extent, Index longest) {
  return extent <= longest ? 0 : (extent - 1) / ((extent - 1) / longest + 1) + 1;
}

// A tile should stay near its core from one launch to the next. Rows are kept long, for the prefetcher's
// sake.
void size_tiles(const Territory& territory, Index reach, TilePlan::Axis* axes) {
  const auto items =
      static_cast<Index>(static_cast<double>(chain_caches().own) * 0.75 / territory.bytes_per_item) + 1;
  const int last = territory.rank - 1;
  if (last == 0) {
    axes[0].tile = round_up(items);
    return;
  }
  const Index least_depth = 2, least_height = 8;
  const Index depth = least_depth + 2 * reach, height = last == 1 ? 1 : least_height + 2 * reach;
  const auto shortest_row = static_cast<Index>(chain_caches().own / 512);
  axes[last].tile = round_up(
      piece_of(territory.extent(last), std::max({items / depth / height, shortest_row, part_grain})));
  Index across = axes[last].tile != 0 ? axes[last].tile : territory.extent(last);
  if (last == 2) {
    axes[1].tile = piece_of(territory.extent(1), std::max(items / depth / across, least_height));
    across *= axes[1].tile != 0 ? axes[1].tile : territory.extent(1);
  }
  axes[0].tile = std::max(items / across - 2 * reach, least_depth);
}

// Along the last axis an edge must also keep to each launch's own grain.
void move_edges(Launches launches, int number, bool is_last, Index reach, TilePlan::Axis& axis) {
  for (const auto& launch : launches) {
    const bool is_first = axis.back.empty();
    Index back = is_first ? 0 : axis.back.back() - reach,
          forwards = is_first ? 0 : axis.forwards.back() + reach;
    if (is_last) {
      const Index begin = launch->box().begin[number];
      back = begin + round_down(back - begin);
      forwards = is_first ? back : begin + round_up(forwards - begin);
    }
    axis.back.push_back(back);
    axis.forwards.push_back(forwards);
  }
}

}  // namespace

Caches& chain_caches() {
  static Caches caches = [] {
    const os::CacheSizes found = os::cache_sizes();
    // A virtual machine reports all of a cache that it shares with others.
    return Caches{found.second_level,
                  std::clamp(found.last_per_core, found.second_level, std::size_t{8} << 20)};
  }();
  return caches;
}

std::size_t bytes_used(const Allocation& memory, double items) {
  constexpr double most_per_item = 256;
  return static_cast<std::size_t>(std::min(static_cast<double>(memory.bytes), most_per_item * items));
}

Interval TilePlan::Axis::region(int number, std::size_t launch) const {
  const auto cut = static_cast<std::size_t>(number / 2);
  if (number % 2 != 0) return {cuts[cut] + back[launch], cuts[cut] + forwards[launch]};
  return {cut == 0 ? INT64_MIN : cuts[cut - 1] + forwards[launch],
          cut == cuts.size() ? INT64_MAX : cuts[cut] + back[launch]};
}

TilePlan::TilePlan(Launches launches, Index reach, int threads) {
  reach = std::min(reach, Index{1} << 30);
  const Territory territory(launches.first(std::min(launches.size(), most_together)));
  const int rank = territory.rank;
  size_tiles(territory, reach, axes_);
  for (int axis = 0; axis < rank; ++axis)
    move_edges(launches.first(territory.launches), axis, axis == rank - 1, reach, axes_[axis]);

  const auto wedge = [&](int axis, std::size_t count) {
    return axes_[axis].forwards[count - 1] - axes_[axis].back[count - 1] +
           (axis == rank - 1 ? part_grain : 1);
  };
  const auto most_slabs = [&](int axis, std::size_t count) {
    return std::max<Index>(territory.extent(axis) / (3 * wedge(axis, count)), 1);
  };
  // What a tile leaves for the next along the first axis must stay in the last cache, and every thread needs
  // a slab.
  const auto suits = [&](std::size_t count) {
    double bytes = territory.bytes_per_item, slabs = 1;
    for (int axis = 0; axis < rank; ++axis) {
      const Index tile = axes_[axis].tile,
                  slant = axis == 0 || axis < rank - 1 ? -axes_[axis].back[count - 1] : 0;
      bytes *= static_cast<double>(tile == 0 ? territory.extent(axis) : tile + slant);
      slabs *= static_cast<double>(most_slabs(axis, count));
    }
    return bytes <= static_cast<double>(chain_caches().shared) && slabs >= threads;
  };
  std::size_t most = territory.launches;
  while (most > 1 && !suits(most)) --most;
  // Stretches of equal length, rather than a short one at the end.
  const std::size_t stretches = (launches.size() - 1) / most + 1;
  launches_ = (launches.size() - 1) / stretches + 1;

  Index wanted = threads;
  for (int axis = 0; axis < rank && wanted > 1; ++axis) {
    const Index room = most_slabs(axis, launches_);
    // More slabs than threads let a quick thread take over, where their wedges are a small part.
    const Index slabs = room < wanted ? room : wanted * std::clamp<Index>(room / wanted / 6, 1, 4);
    for (Index slab = 1; slab < slabs; ++slab) {
      const Index cut = territory.around[axis].begin + territory.extent(axis) / slabs * slab;
      axes_[axis].cuts.push_back(axis == rank - 1 ? round_down(cut) : cut);
    }
    wanted = (wanted - 1) / slabs + 1;
  }
}

}  // namespace weft::detail
