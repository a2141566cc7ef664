// Items that meet in one structure race only if they meet in one member. This keeps which bits each item
// changed, and in which elements that has to be looked into. The same serves a pack's lanes, which race only
// if they use what they read.
#pragma once

#include <unordered_set>

#include "../dry_runs/dry_run.hpp"
#include "../reports/report.hpp"

namespace weft::detail::checked {

class ChangedMembers {
 public:
  // An access changed an element from `before` to what it holds now.
  void note_change(std::byte* address, const std::byte* before, std::uint32_t size, Stamp stamp);

  // `make_report` gives the race as it would be reported without regard to members.
  template <class MakeReport>
  void suspect(const std::byte* address, const MakeReport& make_report) {
    if (!first_suspected_) first_suspected_ = make_report();
    suspected_.insert(address);
  }
  const std::optional<Report>& first_suspected() const { return first_suspected_; }

  // The rest is for a copy of the process. This takes back every change, and indexes the suspected ones.
  void rewind(const Timeline& timeline);
  // The bits that others changed with no order to the actor.
  Bytes changed_by_others(const std::byte* address, const Actor& actor) const;
  // One of those others.
  Stamp other_than(const std::byte* address, const Actor& actor) const;

 private:
  struct Change {
    std::byte* address;
    std::size_t start;
    std::uint32_t size;
    Stamp stamp;
  };
  struct Changed {
    Actor actor;
    Stamp stamp;
    Bytes bits;
  };
  struct History {
    Bytes bits;  // of all changes together
    std::unordered_multimap<Index, Changed> by_position;
  };

  std::vector<Change> changes_;
  Bytes bits_;
  std::unordered_set<const std::byte*> suspected_;
  std::optional<Report> first_suspected_;
  std::unordered_map<const std::byte*, History> histories_;
};

}  // namespace weft::detail::checked
