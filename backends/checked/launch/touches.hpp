// The elements that the running item has touched, each with the bytes that it had before.
#pragma once

#include <cstring>
#include <vector>

#include "../hooks.hpp"
#include "../races/shadow.hpp"

namespace weft::detail::checked {

class Halos;

// An allocation, a tile or a piece of scratch that a launch has met.
struct TouchedMemory {
  Reference array{0};
  int tile = 0;  // which of its group's tiles, from 1; 0 for an array
  const std::byte* begin = nullptr;
  const std::byte* end = nullptr;  // of a tile
  int evidence = 0;                // of reads of poison, among its latest first touches
  std::uint32_t element_size = 0;  // of its latest touch
  int stores_of_pattern = 0;       // as integers; -1 once one has been read
  Halos* halos = nullptr;
  int stores_in_halos = 0;  // 1 once one has been seen, and -1 once a stale cell has been read
  std::uint8_t number = 0;  // among its launch's arrays, up to a limit
  bool has_raced = false;
  bool temporary = false;  // made and dropped by the running item
};

// An element as a kernel named it.
struct Site {
  Reference array;
  int tile;  // as in TouchedMemory, or -1 for a tile that belongs to no group
  int rank;
  const Index* indices;
  const Index* extents;
  const Index* origin = nullptr;
  const void* caller = nullptr;  // the code that asked

  Index first(int axis) const { return origin == nullptr ? 0 : origin[axis]; }
};

// A Site that owns its numbers, and so outlives the item.
struct SavedSite {
  explicit SavedSite(const Site& site) : array(site.array), tile(site.tile), rank(site.rank) {
    for (int axis = 0; axis < rank; ++axis) {
      indices[axis] = site.indices[axis];
      extents[axis] = site.extents[axis];
      origin[axis] = site.first(axis);
    }
  }
  operator Site() const { return {array, tile, rank, indices, extents, origin}; }

  Reference array;
  int tile;
  int rank;
  Index indices[max_rank] = {}, extents[max_rank] = {}, origin[max_rank] = {};
};

// How an item came to an element.
struct Path {
  const void* first_caller;
  const void* last_caller;  // null if it came only once
  std::uint8_t array;       // the number of its TouchedMemory
};

enum class TouchKind : std::uint8_t { read, write, load, update, group_update };

struct Touch {
  std::byte* address;
  Cell* cell;
  TouchedMemory* source;
  std::size_t first_word;      // of its indices, extents, origin and old bytes
  std::size_t place_in_chain;  // these two only in a chain
  Path path;
  Index plain_uses;  // those that no atomic operation accounts for
  ElementType element;
  std::uint8_t rank;
  std::uint8_t atomics = 0;    // a bit for each TouchKind
  bool compared = false;       // by atomic_compare_exchange
  bool overwritten = false;    // before an atomic operation
  bool follows_store = false;  // its item's last atomic one

  bool did(TouchKind access) const { return (atomics >> static_cast<int>(access) & 1) != 0; }
  void note(TouchKind access) { atomics |= static_cast<std::uint8_t>(1 << static_cast<int>(access)); }
  std::size_t offset() const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(source->begin);
  }
};

class Touches {
 public:
  // An element is listed once, however often it is touched.
  Touch& add(Cell& cell, TouchedMemory& source, std::byte* address, ElementType element, const Site& site) {
    if (cell.touch != 0) {
      Touch& known = of(cell);
      ++known.plain_uses;
      known.element.writable |= element.writable;
      return known;
    }
    const auto rank = static_cast<std::size_t>(site.rank);
    const std::size_t first = used_;
    used_ += 3 * rank + (element.size + sizeof(Index) - 1) / sizeof(Index);
    if (used_ > words_.size()) words_.resize(2 * used_);
    for (std::size_t axis = 0; axis < rank; ++axis) {
      words_[first + axis] = site.indices[axis];
      words_[first + rank + axis] = site.extents[axis];
      words_[first + 2 * rank + axis] = site.first(static_cast<int>(axis));
    }
    // Member by member: a whole one would be built on the stack, and copying that stalls.
    Touch& made = list_.emplace_back();
    made.address = address;
    made.cell = &cell;
    made.source = &source;
    made.first_word = first;
    made.plain_uses = 1;
    made.element = element;
    made.rank = static_cast<std::uint8_t>(rank);
    cell.touch = static_cast<std::uint32_t>(list_.size());
    note_bytes(made);
    return made;
  }

  Touch& of(const Cell& cell) { return list_[cell.touch - 1]; }
  std::vector<Touch>& list() { return list_; }
  void clear() {
    for (const Touch& touch : list_) touch.cell->touch = 0;
    list_.clear();
    used_ = 0;
  }

  const std::byte* old_bytes(const Touch& touch) const {
    return reinterpret_cast<const std::byte*>(&words_[touch.first_word + std::size_t{3} * touch.rank]);
  }
  // The common sizes are spelled out because a call of memcpy or memcmp would cost more than the rest.
  void note_bytes(const Touch& touch) {
    void* const old = &words_[touch.first_word + std::size_t{3} * touch.rank];
    if (touch.element.size == 4) {
      std::memcpy(old, touch.address, 4);
    } else if (touch.element.size == 8) {
      std::memcpy(old, touch.address, 8);
    } else {
      std::memcpy(old, touch.address, touch.element.size);
    }
  }
  bool changed(const Touch& touch) const {
    if (touch.element.size == 4) return std::memcmp(old_bytes(touch), touch.address, 4) != 0;
    if (touch.element.size == 8) return std::memcmp(old_bytes(touch), touch.address, 8) != 0;
    return std::memcmp(old_bytes(touch), touch.address, touch.element.size) != 0;
  }

  const Index* indices_of(const Touch& touch) const { return &words_[touch.first_word]; }
  SavedSite site_of(const Touch& touch) const {
    const Index* const indices = &words_[touch.first_word];
    const Index rank = touch.rank;
    return SavedSite(
        {touch.source->array, touch.source->tile, touch.rank, indices, indices + rank, indices + 2 * rank});
  }

 private:
  std::vector<Touch> list_;
  std::vector<Index> words_;
  std::size_t used_ = 0;
};

}  // namespace weft::detail::checked
