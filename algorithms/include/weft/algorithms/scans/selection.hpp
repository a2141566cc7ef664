// Copying the elements that pass a test, in order and in one launch. A group takes one tile.
#pragma once

#include <weft/algorithms/scans/look_back.hpp>
#include <weft/algorithms/sequences/sequence.hpp>

namespace weft::detail {

// Copies the elements for which keep(i) holds. If `out` is too short, what it receives is unspecified.
template <class Read, class Keep, class Out>
struct Selection {
  using T = typename Out::value_type;
  Read read;
  Keep keep;
  Out out;
};

template <class Read>
struct IsSet {
  Read read;
  WEFT_INLINE bool operator()(Index i) const { return static_cast<bool>(read(i)); }
};

template <class Read, class Keep, class Out>
struct SelectTile : Selection<Read, Keep, Out> {
  using T = typename Out::value_type;
  // Larger elements are read again when they are written, so that any size fits a GPU's shared memory.
  static constexpr bool is_staged = sizeof(T) <= 16;
  static constexpr TileSizes sizes = tile_sizes(is_staged ? sizeof(T) : 1);
  static constexpr int items = sizes.items, run = sizes.scan_run, tile = items * run;
  using Member = Item<items>;

  LookBack<Index, items> look_back;
  Array<Index> total;

  WEFT_FUNCTION void operator()(Group<items> group) const {
    WEFT_SHARED Tile<T, is_staged ? tile : 1> staged;
    WEFT_SHARED Tile<bool, tile> passes;
    WEFT_SHARED Tile<std::uint16_t, tile> places;  // of the elements that pass
    const Index number = look_back.draw(group), first = number * tile, size = this->read.size();
    if (number == 0) group.once([&] { look_back.start_from(0); });
    const int present = static_cast<int>(least(Index{tile}, size - first));
    for_tile<run>(group, present, [&](int k) {
      passes(k) = this->keep(first + k);
      if (is_staged) staged(k) = static_cast<T>(this->read(first + k));
    });

    auto ends = group.per_item(0);
    group.each([&](const Member& item) {
      for (int k = 0, at = item.flat() * run; k < run; ++k, ++at)
        ends(item) += at < present && passes(at) ? 1 : 0;
    });
    const int kept = group.inclusive_scan(ends, Plus{});
    group.each([&](const Member& item) {
      for (int k = 0, at = item.flat() * run + run - 1; k < run; ++k, --at) {
        if (at < present && passes(at)) places(--ends(item)) = static_cast<std::uint16_t>(at);
      }
    });

    const Index before = look_back.total_before(group, number, kept, Plus{});
    if (first + present == size) group.once([&] { total(0) = before + kept; });
    if (before + kept > this->out.size()) return;
    group.each(kept, [&](const Member& /*item*/, Index k) {
      this->out(before + k) = is_staged ? staged(places(k)) : static_cast<T>(this->read(first + places(k)));
    });
  }
};

// Calls launch(total), and returns what its work leaves there. Pinned memory spares that a copy.
template <class Start>
Index awaited_count(Device device, const Start& launch) {
  const Array<Index> total(current_queue(device), pinned, uninitialized, "a selection's count", 1);
  launch(total);
  weft::wait(total);
  return *total.data();
}

// Returns how many elements are to be kept, whether or not they fitted.
template <class Read, class Keep, class Out>
Index run_selection(Portable version, const char* operation, const Selection<Read, Keep, Out>& selection) {
  using Kernel = SelectTile<Read, Keep, Out>;
  const Index tiles = (selection.read.size() - 1) / Kernel::tile + 1;
  // Sums are exact, so chunks only let a group see further back.
  const LookBack<Index, Kernel::items> look_back(version.device, tiles, most_tiles_in_chunk);
  return awaited_count(version.device, [&](const Array<Index>& total) {
    weft::for_groups<Kernel::items>(version.device, operation, Groups{tiles},
                                    Kernel{selection, look_back, total});
  });
}

}  // namespace weft::detail
