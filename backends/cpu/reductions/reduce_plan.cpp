#include "reduce_plan.hpp"

namespace weft::detail::cpu {

namespace {

// Whether the items were so cheap, when they last ran, that a leaf is not too large a unit to share.
bool are_cheap(ReducePlan::Histories& histories) {
  constexpr float cheap = 16;
  if (histories.few_leaves.pace() > cheap * leaf_size) {
    histories.few_leaves.set_pace(-1);
    histories.items.cost.set_pace(-1);
  }
  const float pace = histories.items.cost.pace();
  return pace >= 0 && pace < cheap;
}

}  // namespace

// At rank 1 few items meet the same instructions whether they go one by one or by leaves, so their cost may
// choose. At a higher rank a unit ends within a row, and so its size depends on the count alone.
ReducePlan::ReducePlan(int rank, Index count, bool in_order, Histories& histories)
    : unit_leaves(1), history(&histories.leaves) {
  if (in_order && count > 1024 * leaf_size) {
    unit_leaves = block_leaves;
    history = &histories.blocks;
  } else if (in_order && count > few) {
    unit_leaves = count > 128 * leaf_size ? 4 : 1;
    if (unit_leaves > 1) history = &histories.half_blocks;
  } else if (rank == 1 && count > 2 * leaf_size && are_cheap(histories)) {
    history = &histories.few_leaves;
  } else {
    unit_leaves = 0;
    history = &histories.items.cost;
  }
  units = unit_leaves == 0 ? count : pieces_in(count, Index{unit_leaves} * leaf_size);
}

}  // namespace weft::detail::cpu
