// Which bytes of an element each of a kernel's accesses reads and writes, whatever the values are.
//
// A store of the value that was there changes no byte, and a read of one member looks like a read of all.
// But an access does the same in every item that comes to it by the same way, so a few items are surveyed in
// dry runs: once on store traps, and then with each member of each structure disguised.
#pragma once

#include <algorithm>
#include <unordered_map>

#include "../dry_runs/dry_run.hpp"

namespace weft::detail::checked {

// A bit for each byte of an element, or for each 64th of a larger one.
using Parts = std::uint64_t;
inline constexpr Parts whole_element = ~Parts{0};

Parts changed_parts(const std::byte* before, const std::byte* after, std::uint32_t size);

struct Footprint {
  Parts read = whole_element;
  Parts written = 0;
};

// Tells an access from the kernel's others. Where one function makes them all, their places in the code are
// the same, so it also counts how many elements the item has touched before, and whether this is its own.
using AccessKey = std::uint64_t;
AccessKey key_of(const Path& path, std::size_t earlier_touches, bool is_own);

// Whether an element has the indices of an item.
inline bool is_at(const Index* item, int item_rank, const Index* element, int element_rank) {
  return std::equal(item, item + std::min(item_rank, element_rank), element);
}

// An access reads what any surveyed item read there, and writes only if all of them did.
class Footprints {
 public:
  // Runs the item at a position, and returns whether it came to its end within so many seconds.
  using RunItem = std::function<bool(DryRun& dry_run, Index position, double seconds)>;

  const Footprint* find(AccessKey key) const {
    const auto found = known_.find(key);
    return found == known_.end() ? nullptr : &found->second;
  }
  // For an access of which a survey has said nothing.
  const Footprint* assume(AccessKey key) { return &known_[key]; }

  // In a copy of the process: surveys the item at a position and some others, and gives the findings.
  static std::string survey(const AnyBox& space, Index position, const RunItem& run);
  void learn(const std::string& findings);

 private:
  void add(AccessKey key, Footprint seen);

  std::unordered_map<AccessKey, Footprint> known_;
};

}  // namespace weft::detail::checked
