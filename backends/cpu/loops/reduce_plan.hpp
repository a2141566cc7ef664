#pragma once

#include <weft/core/contract/job.hpp>
#include <weft/core/contract/reduce_tree.hpp>

namespace weft::detail::cpu {

// How one `reduce` is cut into units of work.
struct ReducePlan {
  // Few items are evaluated one by one, so that even 8 slow ones are shared among threads.
  static constexpr Index few = 4 * block_size;

  struct Histories {
    CostHistory items, few_leaves, leaves, half_blocks, blocks;
  };

  ReducePlan(int rank, Index count, Histories& histories);

  int unit_leaves;  // 0 where a unit is one item
  Index units;
  CostHistory* history;
};

}  // namespace weft::detail::cpu
