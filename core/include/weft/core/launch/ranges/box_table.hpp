// Many boxes as one row of items, box after box.
#pragma once

#include <weft/core/launch/ranges/range.hpp>

namespace weft::detail {

// It points to numbers on one device: where each box's items start, each box's beginnings and extents, and a
// guide, which names the box of every 2^shift-th item. A box's first axis has one index, its own number.
struct BoxTable {
  const Index* numbers;
  Index count;
  int rank, shift;

  WEFT_INLINE Index size() const { return numbers[count]; }
  WEFT_INLINE Index start_of(Index box) const { return numbers[box]; }
  WEFT_INLINE const Index* begin_of(Index box) const { return numbers + count + 1 + box * 2 * rank; }
  WEFT_INLINE const Index* extent_of(Index box) const { return begin_of(box) + rank; }

  WEFT_INLINE Index box_at(Index position) const {
    const Index* const guide = begin_of(count) + (position >> shift);
    Index low = guide[0], high = guide[1];
    while (low < high) {
      const Index middle = (low + high + 1) / 2;
      if (start_of(middle) <= position) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  template <int Rank>
  WEFT_INLINE Extents<Rank> indices_at(Index position) const {
    Extents<Rank> at{{box_at(position)}};
    const Index* const begin = begin_of(at[0]);
    Index rest = position - start_of(at[0]);
    for (int axis = Rank - 1; axis > 1; --axis) {
      const Index extent = begin[Rank + axis];
      at[axis] = begin[axis] + rest % extent;
      rest /= extent;
    }
    at[1] = begin[1] + rest;
    return at;
  }

  // Calls visit(box, first, last) for the part of each box that lies between two positions. Those of the part
  // count from the box's start.
  template <class Visit>
  void visit(Index first, Index last, const Visit& visit) const {
    for (Index box = first < last ? box_at(first) : count; first < last; ++box) {
      const Index stop = start_of(box + 1) < last ? start_of(box + 1) : last;
      if (stop > first) visit(box, first - start_of(box), stop - start_of(box));
      first = stop;
    }
  }
};

// The same with its rank as a type, which a host takes in place of a Box.
template <int Rank>
struct Boxes : BoxTable {};

}  // namespace weft::detail
