// Several arrays walked together by a kernel.
#pragma once

#include <weft/algorithms/expressions/axes.hpp>
#include <weft/algorithms/layer/arrays.hpp>
#include <weft/algorithms/layer/versions.hpp>

namespace weft::detail::expressions {

// Takes the index along one axis off a position, and spares the last axis its division.
WEFT_INLINE Index take_index(Index& position, Index extent) {
  const Index whole = position;
  position = whole < extent ? 0 : whole / extent;
  return whole - position * extent;
}

// A place in a walk whose tracks all have one axis, of stride 1.
struct FlatCursor {
  const Track* tracks;
  Index at;
  WEFT_INLINE Index offset(int /*slot*/) const { return at; }
};

template <int Rank>
struct Cursor {
  const Track* tracks;
  Extents<Rank> at;

  WEFT_INLINE Index offset(int slot) const { return along(slot, std::make_integer_sequence<int, Rank>{}); }

  template <int... Axes>
  WEFT_INLINE Index along(int slot, std::integer_sequence<int, Axes...> /*axes*/) const {
    return (... + (at[Axes] * tracks[slot].strides[Axes]));
  }
};

// Further along the first two axes.
template <int Rank>
WEFT_INLINE Cursor<Rank> moved(Cursor<Rank> cursor, Index along, Index across) {
  cursor.at[0] += along;
  cursor.at[1] += across;
  return cursor;
}

template <class T, class AnyCursor>
WEFT_INLINE T& element_at(const AnyCursor& cursor, int slot) {
  return reinterpret_cast<T*>(cursor.tracks[slot].data)[cursor.offset(slot)];
}

// What a kernel holds of its arrays. The holds are there for the launch to see.
template <int Count>
struct Walk {
  Hold holds[static_cast<unsigned>(Count)];
  Space space;
  Track tracks[static_cast<unsigned>(Count)];

  void set(int slot, Operands operands) {
    for (const Operand& operand : operands) {
      holds[slot] = operand.hold;
      tracks[slot++] = track_of(operand);
    }
  }

  // A guide below 0 keeps the axes' order.
  void simplify(int guide, int first = 0) {
    if (guide >= 0) order_axes(space, tracks, Count, guide, first);
    merge_axes(space, tracks, Count, first);
  }

  bool is_flat() const {
    bool flat = space.rank == 1;
    for (const Track& track : tracks) flat = flat && (track.strides[0] == 1 || space.extents[0] <= 1);
    return flat;
  }

  template <int Rank>
  WEFT_INLINE Cursor<Rank> cursor_at(Index position) const {
    Cursor<Rank> cursor{tracks, {}};
    WEFT_UNROLL
    for (int axis = 0; axis < Rank - 1; ++axis) cursor.at[axis] = take_index(position, space.extents[axis]);
    cursor.at[Rank - 1] = position;
    return cursor;
  }
};

// Becomes a Walk with no operands set, as a member of a kernel. With nested braces instead, g++ 12 warns of
// uninitialised holds in the clean-up after a later member's initialiser throws.
struct EmptyWalk {
  const Domain& domain;
  template <int Count>
  operator Walk<Count>() const {
    Walk<Count> walk{};
    walk.space = space_of(domain);
    return walk;
  }
};

// Over one array, with the last index fastest.
inline Walk<1> walk_over(const Operand& array) {
  Walk<1> walk{{array.hold}, space_of(array), {track_of(array)}};
  walk.simplify(-1);
  return walk;
}

}  // namespace weft::detail::expressions
