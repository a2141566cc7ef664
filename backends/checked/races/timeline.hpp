// Who is running, and whether an earlier item could be running at the same time on a GPU.
//
// A launch is a row of units, and a unit is a row of steps. A unit is a group, whose steps are its phases and
// the code between them, or in a launch of items a block, which is a single step. Each step takes the same
// number of stamps, one for each of its slots, so a stamp tells who had it.
#pragma once

#include <string>
#include <vector>

#include "../launch/run.hpp"
#include "shadow.hpp"

namespace weft::detail::checked {

// Who had a stamp, in terms that hold for another run of the same launch.
struct Actor {
  Index position;    // of the item or the group
  Stamp step, slot;  // within the group

  bool has_no_order_with(const Actor& other) const {
    return position != other.position || (step == other.step && slot != other.slot);
  }
};

class Timeline {
 public:
  // `group_sizes` is null in a launch of items.
  Timeline(const AnyBox& space, const int* group_sizes);

  bool has_groups() const { return sizes_ != nullptr; }
  bool has_teams() const { return sizes_ == team_sizes; }
  int group_size() const { return group_size_; }
  // A group's slots are its items and then these two.
  int once_slot() const { return group_size_; }
  int between_slot() const { return group_size_ + 1; }

  // Both return false if the stamps ran out and started again, so that all earlier ones must be forgotten.
  bool next_unit(Index position);
  bool next_step();

  Stamp stamp(int slot) const { return step_ + static_cast<Stamp>(slot); }
  // Keeps what `describe` needs of this unit after it has ended.
  void remember_unit() { remember_ = true; }

  bool in_this_unit(Stamp stamp) const { return stamp >= units_.back().first; }
  // Whether a stamp of this unit has no order with the running step.
  bool runs_beside(Stamp stamp) const { return stamp >= step_ || in_other_inner_team(stamp); }

  // The inner teams of one call take their steps in turn, but have no order among them.
  void begin_inner_teams() { inner_teams_.push_back({step_, step_}); }
  void next_inner_team() { inner_teams_.back().running = step_; }
  void end_inner_teams() { inner_teams_.pop_back(); }
  int team_depth() const { return static_cast<int>(inner_teams_.size()); }
  bool in_other_inner_team(Stamp stamp) const {
    for (const InnerTeams& teams : inner_teams_) {
      if (stamp >= teams.first && stamp < teams.running) return true;
    }
    return false;
  }

  Stamp end_of_step() const { return step_ + slots_; }
  // An item, or a group's first stamp.
  Stamp party_of(Stamp stamp) const { return has_groups() ? unit_of(stamp).first : stamp; }
  Actor actor_of(Stamp stamp) const;

  // Such as "item (2, 3)" or "item 5 of group 1".
  std::string describe(const Actor& actor) const;
  std::string describe(Stamp stamp) const { return describe(actor_of(stamp)); }

 private:
  struct Unit {
    Stamp first;
    Index position;  // of the group, or of the block's first item
  };

  struct InnerTeams {
    Stamp first, running;  // the first stamps of the first of them, and of the running one
  };

  const Unit& unit_of(Stamp stamp) const;

  AnyBox space_;
  const int* sizes_;
  int group_size_ = 1;
  Stamp slots_;
  Stamp step_ = 1;
  std::vector<Unit> units_;
  std::vector<InnerTeams> inner_teams_;
  bool remember_ = false;
};

// Writes the indices that the kernel gets for a position, and returns their count.
int indices_at(const AnyBox& space, Index position, Index* indices);
// Such as "3" or "(2, 3)".
std::string indices_text(int rank, const Index* indices);

}  // namespace weft::detail::checked
