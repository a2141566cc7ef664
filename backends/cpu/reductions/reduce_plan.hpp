#pragma once

#include "../loops/order.hpp"

namespace weft::detail::cpu {

// How one `reduce` is cut into units of work.
struct ReducePlan {
  // Few items are evaluated one by one, so that even 8 slow ones are shared among threads.
  static constexpr Index few = 4 * block_size;

  struct Histories {
    ItemHistory items;
    CostHistory few_leaves, leaves, half_blocks, blocks;
  };

  // `in_order` is false for packs across the rows, each of which spans many leaves.
  ReducePlan(int rank, Index count, bool in_order, Histories& histories);

  int unit_leaves;  // 0 where a unit is one item
  Index units;
  CostHistory* history;
};

}  // namespace weft::detail::cpu
