#include "halos.hpp"

#include <utility>
#include <weft/runtime/allocation.hpp>

namespace weft::detail::checked {

Halos::Halos(const View& array, const HaloSides& sides)
    : array_(array), sides_(sides), flags_(static_cast<std::size_t>(array.size())) {
  for (Index cell = 0; cell < array.size(); ++cell) {
    bool is_filled = false, is_beyond_wall = false, is_copied = false;
    for (int axis = 0; axis < array.rank; ++axis) {
      const Index index = cell / array.strides[axis] % array.extents[axis], width = sides.width[axis];
      if (index < width || index >= array.extents[axis] - width) {
        ((index < width ? sides.before : sides.after)[axis] == HaloSides::none ? is_beyond_wall : is_filled) =
            true;
      } else {
        is_copied = is_copied || index < 2 * width || index >= array.extents[axis] - 2 * width;
      }
    }
    if (!is_beyond_wall) flags_[static_cast<std::size_t>(cell)] = is_filled ? halo : is_copied ? border : 0;
  }
}

Halos* Halos::of(Reference array) {
  return array.allocation() == nullptr ? nullptr : static_cast<Halos*>(array.allocation()->halos.get());
}

void Halos::mark(Index cell, Flag flag) {
  std::uint8_t& flags = flags_[static_cast<std::size_t>(cell)];
  if ((flags & (halo | border)) == 0) return;
  if ((flags & (written | offered)) == 0) marked_.push_back(cell);
  flags |= flag;
}

void Halos::note_write(Index cell) {
  has_written_ = true;
  mark(cell, written);
}

// The index itself, and those in the halos that change when it does.
std::vector<Index> Halos::copies_along(int axis, Index index) const {
  const Index width = sides_.width[axis], end = array_.extents[axis] - width, cells = end - width;
  std::vector<Index> copies{index};
  if (sides_.before[axis] == HaloSides::own_cells) {
    if (index - cells >= 0) copies.push_back(index - cells);
    if (index + cells < end + width) copies.push_back(index + cells);
  }
  for (Index depth = 0; depth < width; ++depth) {
    if (sides_.before[axis] == HaloSides::other_cells && index == width) copies.push_back(depth);
    if (sides_.after[axis] == HaloSides::other_cells && index == end - 1) copies.push_back(end + depth);
  }
  return copies;
}

void Halos::spoil_copies(Index cell, int axis, Index copy) {
  if (axis == array_.rank) {
    std::uint8_t& flags = flags_[static_cast<std::size_t>(copy)];
    if (flags != halo) return;
    flags |= stale;
    stale_.push_back(copy);
    return;
  }
  for (const Index index : copies_along(axis, cell / array_.strides[axis] % array_.extents[axis]))
    spoil_copies(cell, axis + 1, copy + index * array_.strides[axis]);
}

void Halos::conclude() {
  if (in_exchange_) return;
  for (const Index cell : marked_) {
    if (flags(cell) == (border | written)) spoil_copies(cell, 0, 0);
  }
  for (const Index cell : std::exchange(marked_, {}))
    flags_[static_cast<std::size_t>(cell)] &= halo | border | (has_written_ ? 0 : stale);
  has_written_ = false;
  std::erase_if(stale_, [&](Index cell) { return (flags(cell) & stale) == 0; });
}

void Halos::forget() {
  for (const Index cell : std::exchange(stale_, {}))
    flags_[static_cast<std::size_t>(cell)] &= halo | written | offered;
}

void Halos::begin_exchange() {
  forget();
  in_exchange_ = true;
}

void Halos::end_exchange() {
  in_exchange_ = false;
  conclude();
}

}  // namespace weft::detail::checked
