// The tree in which `reduce` combines values. It depends on their number alone.
//
// A leaf is 512 consecutive values, read as 16 rows of 32. Each of the 32 lanes combines its column from the
// top down, and `fold_row` combines the lanes. A block is 8 leaves, combined by `fold_row` too. If there are
// several blocks, their results are reduced in the same way. Values missing at the end are left out.
#pragma once

#include <weft/core/contract/fold.hpp>

namespace weft::detail {

inline constexpr int leaf_rows = 16;
inline constexpr int leaf_size = leaf_rows * row_lanes;
inline constexpr int block_leaves = 8;
inline constexpr int block_size = block_leaves * leaf_size;

// How many pieces of a size cover a positive count.
WEFT_INLINE constexpr Index pieces_in(Index count, Index size) { return (count - 1) / size + 1; }

}  // namespace weft::detail
