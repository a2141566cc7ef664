// What a launch has done to each element so far. It is keyed by address, so that overlapping slices meet, and
// made a page at a time, so that a launch pays for what it touches and not for the size of its arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft::detail::checked {

// One item during one phase. Later phases and groups have larger stamps, and 0 is nobody.
using Stamp = std::uint32_t;

// A stamp, and in the lowest bit which of two kinds of access it made.
using Mark = std::uint32_t;

struct Cell {
  Mark write;           // a plain write
  Mark update;          // an atomic change; the bit says that it was atomic beyond its group
  Mark look;            // a read; the bit says that it was atomic
  std::uint32_t touch;  // its place, from 1, among the running item's touches
};

class Shadow {
 public:
  // One that will not be used needs no table.
  explicit Shadow(bool used = true) : recent_(used ? recent_count : 0) {}
  ~Shadow() { clear(); }
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;

  // The cell of the element of that size at an address. It stays where it is until `clear`.
  Cell& at(std::uintptr_t address, std::uint32_t size) {
    const std::uintptr_t number = number_of(address, size);
    const Key key{number / page_cells, size};
    Slot& recent = recent_[hash(key) % recent_count];
    if (recent.key != key) recent = {key, page_for(key)};
    return recent.page[number % page_cells];
  }
  // As `at`, but null rather than a new page.
  Cell* find(std::uintptr_t address, std::uint32_t size);

  void clear() noexcept;

  // Elements of one size that do not overlap get different numbers, however they are aligned.
  static std::uintptr_t number_of(std::uintptr_t address, std::uint32_t size) {
    return (size & (size - 1)) == 0 ? address >> __builtin_ctz(size) : address / size;
  }

 private:
  static constexpr std::size_t page_cells = 128;
  static constexpr std::size_t recent_count = 2048;

  struct Key {
    std::uintptr_t page = 0;
    std::uint32_t size = 0;
    friend bool operator==(const Key&, const Key&) = default;
  };
  struct Slot {
    Key key;
    Cell* page = nullptr;
  };

  static std::size_t hash(Key key) { return (key.page + key.size) * 0x9E3779B97F4A7C15 >> 32; }

  Slot& slot_for(Key key);
  Cell* page_for(Key key);
  Cell* new_page();

  std::vector<Slot> recent_;
  std::vector<Slot> table_;  // open addressing, at most half full
  std::size_t pages_ = 0;
  std::vector<Cell*> slabs_;
};

}  // namespace weft::detail::checked
