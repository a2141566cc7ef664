// The order in which a thread takes the items of a `for_each` or a `for_packs`, chosen for the caches' sake.
#pragma once

#include "walk.hpp"

namespace weft::detail::cpu {

// Fewer items than this are taken in their own order.
inline constexpr Index fewest_to_order = 65536;

// What is remembered of one kernel from launch to launch.
struct ItemHistory {
  CostHistory cost;
  int votes_for_tiles = 0;
};

// Takes the boxes of one launch in strips or tiles, where those help. They gain 1.4 to 2.4 times on large
// stencils and on transposes. A position of a box stands for `lanes` items along its last axis.
class Traversal {
 public:
  // The history's pace is that of `paced` items.
  Traversal(ItemHistory& history, Index items, int lanes, int paced);

  // False if the boxes would be taken in their own order, or are too small to be asked one by one.
  bool may_help(const ItemWalk& box) const;
  bool may_help(const BoxTable& boxes) const;

  // How many positions a thread's piece of such boxes should have at least.
  Index grain(const BoxTable& boxes) const;

  // Runs the positions from `begin` up to `end` of an order that depends on the box alone.
  void run(const ItemWalk& box, Index begin, Index end) const;
  // Shares a whole box among threads, in pieces of at least `grain` positions.
  void share(const ItemWalk& box, Index grain, Launch& launch, Schedule* schedule) const;

 private:
  // Whether pieces of this size, which tiles need, leave every thread enough of them.
  bool affords(Index piece, Index size) const;

  ItemHistory& history_;
  int lanes_;
  bool is_large_, tries_tiles_;
};

// Runs a launch of `items` items on a scheduler.
void run_items(const ItemWalk& walk, Index items, ItemHistory& history, Launch& launch, Schedule* schedule);

}  // namespace weft::detail::cpu
