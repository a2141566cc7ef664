#include "halos.hpp"

#include <algorithm>
#include <utility>
#include <weft/runtime/allocation.hpp>

namespace weft::detail::checked {

Halos::Halos(const View& array, const HaloSides& sides)
    : array_(array), sides_(sides), flags_(static_cast<std::size_t>(array.size())), contents_(flags_.size()) {
  for (Index cell = 0; cell < array.size(); ++cell) {
    bool is_filled = false, is_beyond_wall = false, is_copied = false;
    for (int axis = 0; axis < array.rank; ++axis) {
      const Index index = index_of(cell, axis), width = sides.width[axis];
      if (index < width || index >= array.extents[axis] - width) {
        ((index < width ? sides.before : sides.after)[axis] == HaloSides::none ? is_beyond_wall : is_filled) =
            true;
      } else {
        const Index watched = width + std::max(width, pattern_layers);
        is_copied = is_copied || index < watched || index >= array.extents[axis] - watched;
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
  contents_[static_cast<std::size_t>(cell)] = Holds::anything;
}

bool Halos::note_deposit(Index cell) {
  Holds& content = contents_[static_cast<std::size_t>(cell)];
  if (content == Holds::copy) return false;
  note_write(cell);
  content = Holds::deposit;
  knows_contents_ = true;
  return true;
}

bool Halos::has_deposits() const { return std::ranges::find(contents_, Holds::deposit) != contents_.end(); }

// The indices in one side's halo that its owner is taken to have written along with a cell.
void Halos::add_guesses(std::vector<Index>& copies, int axis, Index cell, int inwards) const {
  const Index width = sides_.width[axis], cells = array_.extents[axis] - 2 * width;
  const Index edge = inwards > 0 ? width : width + cells - 1, layer = (index_of(cell, axis) - edge) * inwards;
  const auto wrote = [&](Index step) {
    return (flags(cell + step * inwards * array_.strides[axis]) & written) != 0;
  };
  if (layer >= std::max(width, pattern_layers)) return;
  const Index way = layer < 2 ? 1 : -1;
  const bool alternates = layer + 2 * way < cells && !wrote(way) && wrote(2 * way);
  for (Index depth = 0; depth < width; ++depth) {
    if (alternates ? (layer + depth) % 2 == 1 : depth >= layer)
      copies.push_back(edge - (depth + 1) * inwards);
  }
}

// A cell's own index, and those in the halos that change when it does.
std::vector<Index> Halos::copies_along(int axis, Index cell) const {
  const Index index = index_of(cell, axis);
  const Index width = sides_.width[axis], end = array_.extents[axis] - width, cells = end - width;
  std::vector<Index> copies{index};
  if (sides_.before[axis] == HaloSides::own_cells) {
    if (index - cells >= 0) copies.push_back(index - cells);
    if (index + cells < end + width) copies.push_back(index + cells);
  }
  if (sides_.before[axis] == HaloSides::other_cells) add_guesses(copies, axis, cell, 1);
  if (sides_.after[axis] == HaloSides::other_cells) add_guesses(copies, axis, cell, -1);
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
  for (const Index index : copies_along(axis, cell))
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
  if (std::exchange(knows_contents_, false)) std::ranges::fill(contents_, Holds::anything);
  for (const Index cell : std::exchange(stale_, {}))
    flags_[static_cast<std::size_t>(cell)] &= halo | written | offered;
}

void Halos::begin_exchange() {
  forget();
  in_exchange_ = true;
}

void Halos::end_exchange() {
  if (!std::exchange(in_exchange_, false)) return;
  for (Index cell = 0; cell < array_.size(); ++cell) {
    if ((flags(cell) & (halo | written)) != halo) continue;
    const std::byte* const value = array_.data + cell * static_cast<Index>(array_.element_size);
    const bool is_zero =
        std::all_of(value, value + array_.element_size, [](std::byte b) { return b == std::byte{}; });
    contents_[static_cast<std::size_t>(cell)] = is_zero ? Holds::anything : Holds::copy;
  }
  knows_contents_ = true;
  conclude();
}

}  // namespace weft::detail::checked
