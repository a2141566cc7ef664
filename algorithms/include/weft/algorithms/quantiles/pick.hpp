// The portable selection. It moves no element and does not wait. A long line's key is found byte by byte from
// the top, by counting those that begin as it does. A short line is one item's, which halves a range of keys.
#pragma once

#include <weft/algorithms/layer/versions.hpp>
#include <weft/algorithms/quantiles/keys.hpp>
#include <weft/algorithms/tuning.hpp>
#include <weft/core/launch/groups/for_groups.hpp>

namespace weft::detail::quantiles {

template <class T>
struct Lines {
  Array<const T, 3> values;  // without gaps; the lines run along the middle axis
  Array<Picked> picked;      // one for each line
  Index place;               // of the wanted key, from 0

  WEFT_INLINE Index length() const { return values.extent(1); }
  WEFT_INLINE Key key(Index sheet, Index k, Index column) const {
    return Keys<T>::of(values(sheet, k, column));
  }
};

// The keys of a line on either side of a bound.
struct Sides {
  Index up_to = 0;  // how many are no greater
  Key below = 0, above = ~Key{0}, greatest = 0;

  WEFT_INLINE void add(Key key, Key bound) {
    up_to += key <= bound ? 1 : 0;
    below = key <= bound && key > below ? key : below;
    above = key > bound && key < above ? key : above;
    greatest = key > greatest ? key : greatest;
  }
  WEFT_INLINE Sides operator()(const Sides& a, const Sides& b) const {
    return {a.up_to + b.up_to, weft::max(a.below, b.below), weft::min(a.above, b.above),
            weft::max(a.greatest, b.greatest)};
  }
};

template <class T>
struct PickInShortLine : Lines<T> {
  WEFT_FUNCTION void operator()(Index sheet, Index column) const {
    // Each round drops half of the range and, after the first two, a key at least.
    for (Key low = 0, high = Keys<T>::last;;) {
      const Key middle = low + (high - low) / 2;
      Sides sides;
      for (Index k = 0; k < this->length(); ++k) sides.add(this->key(sheet, k, column), middle);
      if (low == high || sides.up_to == this->place + 1) {
        const Key next = sides.up_to > this->place + 1 ? sides.below : sides.above;
        this->picked(sheet * this->values.extent(2) + column) = {sides.below, next, sides.greatest};
        return;
      }
      if (sides.up_to > this->place) {
        high = sides.below;
      } else {
        low = sides.above;
      }
    }
  }
};

inline constexpr int digits = 256;

template <class T>
struct LongLines : Lines<T> {
  static constexpr int items = digits;
  Array<Index, 2> counts;  // by line and digit
  Array<Index> passed;     // how many of a line's keys lie below all that begin as the wanted one
  int shift;               // of the digit in hand

  // Calls use(key) for an item's share of its group's part of a line. Neighbouring groups take neighbouring
  // lines.
  template <class Use>
  WEFT_INLINE void visit(Index group, int item, const Use& use) const {
    const Index line = line_of(group), first = group / this->picked.size() * tuning::device_quantile_part;
    const Index sheet = line / this->values.extent(2), column = line % this->values.extent(2);
    const Index end = weft::min(first + tuning::device_quantile_part, this->length());
    for (Index k = first + item; k < end; k += items) use(this->key(sheet, k, column));
  }
  WEFT_INLINE Index line_of(Index group) const { return group % this->picked.size(); }
};

template <class T>
struct CountDigits : LongLines<T> {
  WEFT_FUNCTION void operator()(Group<digits> group) const {
    WEFT_SHARED Tile<std::uint32_t, digits> table;
    const Index line = this->line_of(group.index());
    const Key start = this->shift + 8 == Keys<T>::bits ? 0 : this->picked(line).wanted >> this->shift >> 8;
    group.each([&](const Item<digits>& item) { table(item.flat()) = 0; });
    group.each([&](const Item<digits>& item) {
      this->visit(group.index(), item.flat(), [&](Key key) {
        if (key >> this->shift >> 8 == start)
          item.atomic_add(table(static_cast<int>(key >> this->shift & 255)), 1U);
      });
    });
    group.each([&](const Item<digits>& item) {
      if (table(item.flat()) != 0) weft::atomic_add(this->counts(line, item.flat()), table(item.flat()));
    });
  }
};

template <class T>
struct ChooseDigit : LongLines<T> {
  WEFT_FUNCTION void operator()(Index line) const {
    Index below = this->passed(line);
    int digit = 0;
    while (digit + 1 < digits && below + this->counts(line, digit) <= this->place)
      below += this->counts(line, digit++);
    const Key start = this->shift + 8 == Keys<T>::bits ? 0 : this->picked(line).wanted;
    const Key wanted = start | static_cast<Key>(digit) << this->shift;
    const bool repeats = below + this->counts(line, digit) > this->place + 1;
    this->picked(line) = {wanted, repeats ? wanted : ~Key{0}, 0};
    this->passed(line) = below;
    for (int each = 0; each < digits; ++each) this->counts(line, each) = 0;
  }
};

template <class T>
struct FindNext : LongLines<T> {
  WEFT_FUNCTION void operator()(Group<digits> group) const {
    const Index line = this->line_of(group.index());
    const Key wanted = this->picked(line).wanted;
    auto sides = group.per_item(Sides{});
    group.each([&](const Item<digits>& item) {
      this->visit(group.index(), item.flat(), [&](Key key) { sides(item).add(key, wanted); });
    });
    const Sides all_sides = group.reduce(sides, Sides{});
    group.once([&] {
      weft::atomic_min(this->picked(line).next, all_sides.above);
      weft::atomic_max(this->picked(line).greatest, all_sides.greatest);
    });
  }
};

template <class T>
void pick(Portable version, const Lines<T>& lines) {
  const Device device = version.device;
  const Index count = lines.picked.size();
  if (lines.length() <= tuning::device_quantile_short_line) {
    return detail::launch_each(device, "quantile", Range<2>(lines.values.extent(0), lines.values.extent(2)),
                               PickInShortLine<T>{lines});
  }
  LongLines<T> work{lines, Array<Index, 2>(device, "quantile's counts", count, digits),
                    Array<Index>(device, "quantile's counts", count), 0};
  const Groups groups{count * ((lines.length() - 1) / tuning::device_quantile_part + 1)};
  for (work.shift = Keys<T>::bits - 8; work.shift >= 0; work.shift -= 8) {
    weft::for_groups<digits>(device, "quantile", groups, CountDigits<T>{work});
    detail::launch_each(device, "quantile", count, ChooseDigit<T>{work});
  }
  weft::for_groups<digits>(device, "quantile", groups, FindNext<T>{work});
}

}  // namespace weft::detail::quantiles
