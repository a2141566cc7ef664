#include "arena.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>

#include "calls.hpp"

namespace weft_sim {
namespace {

// Both are NaN as floats and as doubles, and far out of range as indices.
constexpr std::uint32_t fresh_poison = 0x7ff7a5a5;
constexpr std::uint32_t freed_poison = 0x7ff7dead;

constexpr std::size_t alignment = 256;
constexpr std::size_t guard = 256;
constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t quarantine_bytes = std::size_t{1} << 20;
// The middle of a larger block is left alone, so that asking for gigabytes touches no memory.
constexpr std::size_t poisoned_at_each_end = std::size_t{4} << 20;

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }
std::size_t extent_of(std::size_t bytes) { return guard + round_up(bytes, alignment) + guard; }

template <class Action>
void for_poisoned_parts(char* start, std::size_t size, Action action) {
  const std::size_t head = std::min(size, poisoned_at_each_end);
  const std::size_t tail = std::min(size - head, poisoned_at_each_end);
  action(start, start + head);
  action(start + size - tail, start + size);
}

void poison(char* start, std::size_t size, std::uint32_t pattern) {
  for_poisoned_parts(start, size, [=](char* first, char* last) {
    std::fill(reinterpret_cast<std::uint32_t*>(first), reinterpret_cast<std::uint32_t*>(last), pattern);
  });
}

bool still_poisoned(const char* first, const char* last, std::uint32_t pattern) {
  // Once four bytes are right, the rest is right if it repeats them.
  const std::ptrdiff_t lead = std::min<std::ptrdiff_t>(4, last - first);
  for (const char* byte = first; byte < first + lead; ++byte) {
    if (*byte != static_cast<char>(pattern >> (reinterpret_cast<std::uintptr_t>(byte) % 4 * 8))) return false;
  }
  return std::memcmp(first, first + lead, static_cast<std::size_t>(last - first - lead)) == 0;
}

void protect(char* start, std::size_t size, bool open) {
  if (size > 0 && mprotect(start, size, open ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) {
    violation("cannot change the protection of %zu bytes of simulated memory", size);
  }
}

}  // namespace

Arena::Arena() {
  void* const mapped =
      mmap(nullptr, capacity + 2 * huge_page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) violation("cannot reserve %zu bytes of address space", capacity);
  base_ = static_cast<char*>(mapped) + (huge_page - reinterpret_cast<std::uintptr_t>(mapped) % huge_page);
  // mprotect takes time for every page in use, and there are 512 times fewer huge ones.
  madvise(base_, capacity, MADV_HUGEPAGE);
  vacant_[base_] = capacity;
}

bool Arena::contains(const void* address) const {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(base_) < capacity;
}

void Arena::set_open(bool open) {
  if (open != open_) protect(base_, used_, open);
  open_ = open;
}

char* Arena::take(std::size_t bytes) {
  if (bytes > capacity) return nullptr;
  const std::size_t size = extent_of(bytes);
  const auto found =
      std::find_if(vacant_.begin(), vacant_.end(), [=](const auto& gap) { return gap.second >= size; });
  if (found == vacant_.end()) return nullptr;
  const auto [start, room] = *found;
  vacant_.erase(found);
  if (room > size) vacant_[start + size] = room - size;

  const std::size_t reach = round_up(static_cast<std::size_t>(start - base_) + size, huge_page);
  if (reach > used_) {
    protect(base_ + used_, reach - used_, true);
    used_ = reach;
  }
  poison(start, size, fresh_poison);
  return start + guard;
}

void Arena::give_back(char* block, std::size_t bytes) {
  const Extent extent{block - guard, extent_of(bytes)};
  if (!still_poisoned(extent.start, block, fresh_poison)) {
    violation("something wrote before the start of a block of %zu bytes", bytes);
  }
  if (!still_poisoned(block + bytes, extent.start + extent.size, fresh_poison)) {
    violation("something wrote past the end of a block of %zu bytes", bytes);
  }
  while (quarantined_bytes_ > quarantine_bytes) reuse_oldest();
  poison(extent.start, extent.size, freed_poison);
  quarantine_.push_back(extent);
  quarantined_bytes_ += extent.size;
}

void Arena::reuse_oldest() {
  const Extent extent = quarantine_.front();
  quarantine_.pop_front();
  quarantined_bytes_ -= extent.size;
  for_poisoned_parts(extent.start, extent.size, [](const char* first, const char* last) {
    if (!still_poisoned(first, last, freed_poison)) violation("something wrote to memory after it was freed");
  });

  const auto gap = vacant_.emplace(extent.start, extent.size).first;
  const auto absorb_next = [this](auto left) {
    const auto right = std::next(left);
    if (right == vacant_.end() || left->first + left->second != right->first) return;
    left->second += right->second;
    vacant_.erase(right);
  };
  absorb_next(gap);
  if (gap != vacant_.begin()) absorb_next(std::prev(gap));
}

}  // namespace weft_sim
