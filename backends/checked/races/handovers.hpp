// The order that atomic stores and loads make. A store that changes its place publishes what its party, an
// item or a group, has done and seen so far, and a load of that place acquires it.
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "shadow.hpp"

namespace weft::detail::checked {

class Handovers {
 public:
  bool empty() const { return releases_.empty(); }

  // The party's stamps below `until` are covered.
  void store(const void* address, Stamp party, Stamp until);
  // `touches` is how many elements the running item has touched by now.
  void load(const void* address, std::size_t touches);
  // For a plain access that its item made after its last store.
  void withhold(const Cell& cell, Stamp stamp) { withheld_[&cell] = stamp; }

  void end_item();
  void end_party();

  // Whether the running item's touch of this number follows a party's earlier access to the cell.
  bool follows(std::size_t touch, const Cell& cell, Stamp party, Stamp earlier);

 private:
  struct Release {
    Stamp party, until;
    std::vector<std::size_t> seen;  // the releases that its party had acquired
    Stamp known_to_follow = 0;      // spares a long chain a second search
  };
  struct Acquired {
    std::size_t release, touches;
  };

  bool leads_to(std::size_t release, Stamp party, Stamp earlier);

  std::vector<Release> releases_;
  std::unordered_map<const void*, std::size_t> latest_;
  std::unordered_map<const Cell*, Stamp> withheld_;
  std::vector<Acquired> acquired_;
};

}  // namespace weft::detail::checked
