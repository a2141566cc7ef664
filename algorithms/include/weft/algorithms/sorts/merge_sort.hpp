// A stable merge sort for any comparator. Each pass merges neighbouring runs into runs twice as long. A
// binary search finds the inputs of any piece of the output, so the last pass has as much parallel work as
// the first.
#pragma once

#include <weft/algorithms/sequences/sequence.hpp>
#include <weft/algorithms/sequences/tile_sizes.hpp>
#include <weft/core/launch/groups/for_groups.hpp>

namespace weft::detail {

struct NoValues {};

// The keys and the values that go with them.
template <class Keys, class Values>
struct Records {
  using Key = typename Keys::value_type;
  static constexpr bool has_values = !std::is_same_v<Values, NoValues>;
  Keys keys;
  Values values;

  WEFT_INLINE void take(Index to, const Records& source, Index from) const {
    keys(to) = source.keys(from);
    take_value(to, source, from);
  }
  WEFT_INLINE void take_value([[maybe_unused]] Index to, [[maybe_unused]] const Records& source,
                              [[maybe_unused]] Index from) const {
    if constexpr (has_values) values(to) = source.values(from);
  }

  Records spare(Device device) const {
    Records result{Keys(device, uninitialized, "a sort's spare keys", keys.size()), {}};
    if constexpr (has_values)
      result.values = Values(device, uninitialized, "a sort's spare values", keys.size());
    return result;
  }

  void copy_from(const Records& source) const {
    weft::copy(keys, source.keys);
    if constexpr (has_values) weft::copy(values, source.values);
  }
};

// A pass reads one side and writes the other. If a comparator throws, the caller's side keeps every record.
template <class R, class Pass>
void run_pass(const R (&sides)[2], int source, const Pass& pass) {
  try {
    pass();
  } catch (...) {
    if (source != 0) sides[0].copy_from(sides[1]);
    throw;
  }
}

// Two sorted stretches. Of equal keys, those of the first come first.
template <class Position>
struct Merge {
  Position a, a_end, b, b_end;

  // The two runs of a width that hold a position.
  WEFT_INLINE static Merge around(Position at, Position width, Position size) {
    const Position begin = at - at % (2 * width), middle = least(begin + width, size);
    return {begin, middle, middle, least(middle + width, size)};
  }

  // How many of the first `outputs` come from the first stretch.
  template <class Keys, class Before>
  WEFT_INLINE Position split(Position outputs, const Keys& keys, const Before& before) const {
    Position low = outputs - least(outputs, b_end - b), high = least(outputs, a_end - a);
    while (low < high) {
      const Position middle = low + (high - low) / 2;
      if (before(keys(b + outputs - 1 - middle), keys(a + middle))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  // The part that gives the outputs from `first` up to `last`, whose splits are known. A comparator that is
  // no strict weak order can make the splits cross, but never leads outside the stretches.
  WEFT_INLINE Merge part(Position first, Position first_split, Position last, Position last_split) const {
    const Position from_a = last_split < first_split ? 0 : least(last_split - first_split, last - first);
    return {a + first_split, a + first_split + from_a, b + first - first_split,
            b + last - first_split - from_a};
  }
};

// A group merges a tile of keys in shared memory, where each carries the place that it came
// from. With a width of 0 it sorts the tile from scratch.
template <class R, class Before>
struct MergeTiles {
  using Key = typename R::Key;
  static constexpr int items = tile_sizes(sizeof(Key)).items;
  static constexpr int run = tile_sizes(sizeof(Key)).merge_run;
  static constexpr int tile = items * run;
  using Member = Item<items>;

  // One of two copies of the tile.
  struct Half {
    Tile<Key, 2 * tile>& keys;
    Tile<std::uint16_t, R::has_values ? 2 * tile : 1>& origins;
    int base;

    WEFT_INLINE const Key& operator()(int at) const { return keys(base + at); }
    WEFT_INLINE int origin(int at) const { return R::has_values ? origins(base + at) : 0; }
    WEFT_INLINE void put(int at, const Key& key, int from) const {
      keys(base + at) = key;
      if (R::has_values) origins(base + at) = static_cast<std::uint16_t>(from);
    }
    WEFT_INLINE Half other() const { return {keys, origins, tile - base}; }
  };

  R source, target;
  Before before;
  Index width;
  Array<Index> splits;  // for each tile, that of its first output

  // As a kernel of its own, so that the groups do not wait for the search.
  WEFT_INLINE void operator()(Index index) const {
    const auto m = Merge<Index>::around(index * tile, width, source.keys.size());
    splits(index) = m.split(index * tile - m.a, source.keys, before);
  }

  WEFT_INLINE Merge<Index> inputs(Index index, int present) const {
    const Index first = index * tile, last = first + present;
    if (width == 0) return {first, last, last, last};
    const auto m = Merge<Index>::around(first, width, source.keys.size());
    return m.part(first - m.a, splits(index), last - m.a,
                  last == m.b_end ? m.a_end - m.a : splits(index + 1));
  }

  WEFT_INLINE void insert_run(const Half& half, int first, int last) const {
    for (int next = first + 1; next < last; ++next) {
      const Key key = half(next);
      const int origin = half.origin(next);
      int at = next;
      for (; at > first && before(key, half(at - 1)); --at) half.put(at, half(at - 1), half.origin(at - 1));
      half.put(at, key, origin);
    }
  }

  WEFT_INLINE void merge_run(const Half& half, Merge<int> m, int first, int last) const {
    const int done = first - m.a, from_a = m.split(done, half, before);
    m.a += from_a;
    m.b += done - from_a;
    for (int at = first; at < last; ++at) {
      const bool b_first = m.a == m.a_end || (m.b < m.b_end && before(half(m.b), half(m.a)));
      const int from = b_first ? m.b++ : m.a++;
      half.other().put(at, half(from), half.origin(from));
    }
  }

  WEFT_FUNCTION void operator()(Group<items> group) const {
    WEFT_SHARED Tile<Key, 2 * tile> keys;
    WEFT_SHARED Tile<std::uint16_t, R::has_values ? 2 * tile : 1> origins;
    const Index first = group.index() * tile;
    const int present = static_cast<int>(least(Index{tile}, source.keys.size() - first));
    const Merge<Index> in = inputs(group.index(), present);
    const int from_a = static_cast<int>(in.a_end - in.a);
    const auto place = [&](int k) { return k < from_a ? in.a + k : in.b + (k - from_a); };

    Half half{keys, origins, 0};
    group.each(present, [&](const Member& /*item*/, Index k) {
      half.put(static_cast<int>(k), source.keys(place(static_cast<int>(k))), static_cast<int>(k));
    });
    if (width == 0) {
      group.each([&](const Member& item) {
        insert_run(half, item.flat() * run, least(item.flat() * run + run, present));
      });
    }
    // Two parts of longer runs need just the last round.
    for (int sorted = width == 0 ? run : (tile + 1) / 2; sorted < (width == 0 ? present : tile);
         sorted *= 2) {
      group.each([&](const Member& item) {
        const int at = item.flat() * run;
        if (at >= present) return;
        const auto m =
            width == 0 ? Merge<int>::around(at, sorted, present) : Merge<int>{0, from_a, from_a, present};
        merge_run(half, m, at, least(at + run, present));
      });
      half.base = tile - half.base;
    }
    group.each(present, [&](const Member& /*item*/, Index k) {
      target.keys(first + k) = half(static_cast<int>(k));
      target.take_value(first + k, source, place(half.origin(static_cast<int>(k))));
    });
  }
};

template <class R, class Before>
void merge_sort_in_groups(const char* operation, Device device, const R& records, const Before& before) {
  using Kernel = MergeTiles<R, Before>;
  const Index size = records.keys.size(), tiles = (size - 1) / Kernel::tile + 1;
  const R sides[] = {records, records.spare(device)};
  const Array<Index> splits(device, uninitialized, "a sort's splits", tiles);
  int side = 0;
  for (Index width = 0; width < size; width = width == 0 ? Kernel::tile : 2 * width, side = 1 - side) {
    const Kernel kernel{sides[side], sides[1 - side], before, width, splits};
    run_pass(sides, side, [&] {
      if (width > 0) detail::launch_each(device, operation, tiles, kernel);
      weft::for_groups<Kernel::items>(device, operation, Groups{tiles}, kernel);
    });
  }
  if (side != 0) records.copy_from(sides[1]);
}

}  // namespace weft::detail
