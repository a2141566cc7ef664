#include "shadow.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

namespace weft::detail::checked {

namespace {

constexpr std::size_t slab_pages = 128;

// Slabs are kept for later launches, up to 256 MB, since fresh memory costs more than the checks do.
struct SpareSlabs {
  static constexpr std::size_t limit = 1024;
  std::mutex mutex;
  std::size_t count = 0;
  Cell* slabs[limit] = {};
};

SpareSlabs& spare_slabs() {
  static auto* const spare = new SpareSlabs;  // never destroyed, as launches may outlive `main`
  return *spare;
}

}  // namespace

Cell* Shadow::find(std::uintptr_t address, std::uint32_t size) {
  if (table_.empty()) return nullptr;
  const std::uintptr_t number = number_of(address, size);
  Cell* const page = slot_for({number / page_cells, size}).page;
  return page == nullptr ? nullptr : page + number % page_cells;
}

void Shadow::clear() noexcept {
  if (slabs_.empty()) return;
  std::fill(std::begin(recent_), std::end(recent_), Slot{});
  table_.clear();
  pages_ = 0;
  SpareSlabs& spare = spare_slabs();
  const std::lock_guard lock(spare.mutex);
  for (Cell* const slab : slabs_) {
    if (spare.count < SpareSlabs::limit) {
      spare.slabs[spare.count++] = slab;
    } else {
      delete[] slab;
    }
  }
  slabs_.clear();
}

Shadow::Slot& Shadow::slot_for(Key key) {
  for (std::size_t at = hash(key);; ++at) {
    Slot& slot = table_[at & (table_.size() - 1)];
    if (slot.page == nullptr || slot.key == key) return slot;
  }
}

Cell* Shadow::page_for(Key key) {
  if (2 * pages_ >= table_.size()) {
    for (const Slot& old : std::exchange(table_, std::vector<Slot>(std::max<std::size_t>(32, 4 * pages_)))) {
      if (old.page != nullptr) slot_for(old.key) = old;
    }
  }
  Slot& slot = slot_for(key);
  if (slot.page == nullptr) slot = {key, new_page()};
  return slot.page;
}

Cell* Shadow::new_page() {
  if (pages_ % slab_pages == 0) {
    SpareSlabs& spare = spare_slabs();
    const std::lock_guard lock(spare.mutex);
    slabs_.push_back(spare.count > 0 ? spare.slabs[--spare.count] : new Cell[slab_pages * page_cells]);
  }
  Cell* const page = slabs_.back() + pages_++ % slab_pages * page_cells;
  std::memset(page, 0, page_cells * sizeof(Cell));
  return page;
}

}  // namespace weft::detail::checked
