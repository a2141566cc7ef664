// One pass over memory on groups, for work in which each tile needs the total of all before it.
//
// A group draws a tile, sums it up and posts the sum. It then looks back to the nearest chunk of tiles whose
// total so far is posted, and adds what lies between from left to right. So the bits do not depend on how far
// it had to look. Only a running group holds a ticket, and posting a sum waits for nobody, so all groups end.
#pragma once

#include <weft/algorithms/sequences/tile_sizes.hpp>
#include <weft/core/array/array.hpp>
#include <weft/core/launch/groups/for_groups.hpp>
#include <weft/core/values/operators.hpp>

namespace weft::detail {

template <class T, int Items>
class LookBack {
 public:
  LookBack(Device device, Index tiles, Index tiles_in_chunk)
      : words_(device, "a scan's notices", 1 + (2 * tiles) * length),
        tiles_(tiles),
        tiles_in_chunk_(static_cast<int>(tiles_in_chunk)) {}

  // The group's tile. Groups start in any order, so their own numbers would not do.
  WEFT_INLINE Index draw(const Group<Items>& group) const {
    return group.once([&] { return static_cast<Index>(weft::atomic_add(words_(0), 1)); });
  }

  // For one item of the first tile, before `total_before`.
  WEFT_INLINE void start_from(const T& initial) const { post(tiles_, initial); }

  template <class Op>
  WEFT_INLINE T total_before(const Group<Items>& group, Index tile, const T& sum, const Op& op) const {
    // Place k of the window is the chunk k before this one. After it come this chunk's earlier tiles.
    WEFT_SHARED Tile<T, window + most_tiles> sums;
    WEFT_SHARED Tile<T, window> totals;
    const Index chunk = static_cast<std::uint32_t>(tile) / static_cast<std::uint32_t>(tiles_in_chunk_);
    const Index first = chunk * tiles_in_chunk_;
    const int earlier = static_cast<int>(tile - first);
    group.once([&] { post(tile, sum); });
    int nearest = window;
    while (nearest == window) {
      auto found = group.per_item(int{window});
      group.each(window + earlier, [&](const Item<Items>& item, Index k) {
        if (k < window && k > chunk) return;
        Storage<T, 1> total{};
        const bool has_total = k < window && peek(tiles_ + chunk - k, total[0]);
        if (k > 0) {
          sums(k) = k < window ? await_sum(first - k * tiles_in_chunk_, tiles_in_chunk_, op)
                               : await_sum(first + k - window, 1, op);
        }
        if (!has_total) return;
        totals(k) = total[0];
        found(item) = weft::min(found(item), static_cast<int>(k));
      });
      nearest = group.reduce(found, weft::min);
    }
    return group.once([&] {
      T total = totals(nearest);
      for (int k = nearest; k > 0; --k) total = static_cast<T>(op(total, sums(k)));
      if (earlier == 0 && nearest > 0) post(tiles_ + chunk, total);
      for (int k = 0; k < earlier; ++k) total = static_cast<T>(op(total, sums(window + k)));
      return total;
    });
  }

 private:
  static constexpr int window = Items < 2 ? 2 : Items < look_back_window ? Items : look_back_window;
  static constexpr int most_tiles = static_cast<int>(most_tiles_in_chunk);
  // A notice is a value in pieces of 32 bits, each in a word that says it is there, so it needs no fence.
  // Those of the tiles' sums come first, and then those of the totals before each chunk.
  static constexpr int length = static_cast<int>((sizeof(T) + 3) / 4);
  static constexpr std::uint64_t is_posted = std::uint64_t{1} << 32;

  WEFT_INLINE void post(Index notice, const T& value) const {
    std::uint32_t pieces[static_cast<unsigned>(length)] = {};
    __builtin_memcpy(pieces, __builtin_addressof(value), sizeof(T));
    for (int k = 0; k < length; ++k)
      weft::atomic_exchange(words_(1 + notice * length + k), is_posted | pieces[k]);
  }

  WEFT_INLINE bool peek(Index notice, T& value) const {
    std::uint32_t pieces[static_cast<unsigned>(length)];
    std::uint64_t all = is_posted;
    for (int k = 0; k < length; ++k) {
      const std::uint64_t word = atomic_peek(words_(1 + notice * length + k));
      pieces[k] = static_cast<std::uint32_t>(word);
      all &= word;
    }
    __builtin_memcpy(static_cast<void*>(__builtin_addressof(value)), pieces, sizeof(T));
    return all != 0;
  }

  template <class Op>
  WEFT_INLINE T await_sum(Index first, int count, const Op& op) const {
    Storage<T, most_tiles> parts{};
    for (bool complete = false; !complete;) {
      complete = true;
      WEFT_UNROLL
      for (int k = 0; k < most_tiles; ++k) complete &= peek(first + (k < count ? k : 0), parts[k]);
    }
    T sum = parts[0];
    WEFT_UNROLL
    for (int k = 1; k < most_tiles; ++k) {
      if (k < count) sum = static_cast<T>(op(sum, parts[k]));
    }
    return sum;
  }

  Array<std::uint64_t> words_;  // the next ticket, and the notices
  Index tiles_;
  int tiles_in_chunk_;
};

// Calls use(k) for each k below `count`, with neighbouring items on neighbouring values of k. A whole tile
// has no test between its steps, so that their loads are in flight together.
template <int Run, int Items, class Use>
WEFT_INLINE void for_tile(const Group<Items>& group, int count, const Use& use) {
  group.each([&](const Item<Items>& item) {
    if (count == Run * Items) {
      WEFT_UNROLL
      for (int row = 0; row < Run; ++row) use(row * Items + item.flat());
    } else {
      WEFT_KEEP_ROLLED
      for (int k = item.flat(); k < count; k += Items) use(k);
    }
  });
}

}  // namespace weft::detail
