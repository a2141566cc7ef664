// Which cells of a grid's halos are stale.
//
// Where a periodic axis has one rank, this process owns the cells that its halo copies, and sees their
// writes. It cannot see another rank's, so it takes a launch that changed its own cell near the border to
// have changed the neighbour's too. Where a launch changes every other cell, as a red-black sweep does, it
// takes that pattern to go on across the border.
#pragma once

#include <vector>
#include <weft/core/array/view.hpp>

namespace weft::detail::checked {

class Halos {
 public:
  Halos(const View& array, const HaloSides& sides);
  // Null for an array that has none.
  static Halos* of(Reference array);

  // An element's number, or -1 for an access by another type.
  Index cell_at(const std::byte* address, std::size_t size) const {
    return size == array_.element_size ? (address - array_.data) / static_cast<Index>(size) : -1;
  }
  bool is_halo(Index cell) const { return (flags(cell) & halo) != 0; }
  bool is_stale(Index cell) const { return (flags(cell) & (stale | written)) == stale; }

  void note_write(Index cell);
  // An atomic update of a halo's cell. False if that holds a copy which is not zero, so that the sum is no
  // deposit.
  bool note_deposit(Index cell);
  bool has_deposits() const;
  // An access that left a halo's cell as it was, and is a store if the launch writes the grid at all.
  void note_possible_write(Index cell) { mark(cell, offered); }
  // Judges what one launch or copy has written.
  void conclude();

  // Makes all fresh. Until it is over, launches count as one.
  void begin_exchange();
  void end_exchange();
  // Makes all fresh, since something unseen may have written them.
  void forget();

 private:
  enum Flag : std::uint8_t { halo = 1, border = 2, stale = 4, written = 8, offered = 16 };
  enum class Holds : std::uint8_t { anything, copy, deposit };

  // So many layers of cells show whether a launch writes every other one.
  static constexpr Index pattern_layers = 4;

  std::uint8_t flags(Index cell) const { return flags_[static_cast<std::size_t>(cell)]; }
  void mark(Index cell, Flag flag);
  Index index_of(Index cell, int axis) const { return cell / array_.strides[axis] % array_.extents[axis]; }
  std::vector<Index> copies_along(int axis, Index cell) const;
  void add_guesses(std::vector<Index>& copies, int axis, Index cell, int inwards) const;
  void spoil_copies(Index cell, int axis, Index copy);

  View array_;
  HaloSides sides_;
  std::vector<std::uint8_t> flags_;
  std::vector<Holds> contents_;
  std::vector<Index> marked_, stale_;
  bool has_written_ = false, in_exchange_ = false, knows_contents_ = false;
};

}  // namespace weft::detail::checked
