// The order in which a thread takes the items of a `for_each`, chosen for the caches' sake.
#pragma once

#include "walk.hpp"

namespace weft::detail::cpu {

// Whether a core fetches from memory faster along several streams than along one. Intel's do, by about a
// tenth, because their prefetchers follow each only to the end of a page. AMD's lose up to a third. Tests
// change it to reach both orders.
bool& likes_several_streams();

// Fewer items than this are taken in their own order.
inline constexpr Index fewest_to_order = 65536;

// What is remembered of one kernel from launch to launch.
struct ItemHistory {
  CostHistory cost;
  int votes_for_tiles = 0;
};

// Runs a launch of `items` items on a scheduler.
void run_items(const Walk& walk, Index items, ItemHistory& history, Launch& launch,
               void (*schedule)(const Job&));

}  // namespace weft::detail::cpu
