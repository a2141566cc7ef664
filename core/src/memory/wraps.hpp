// Wraps of memory that queues can use. Work on one is ordered with work on every array that it overlaps.
#pragma once

#include <weft/runtime/allocation.hpp>

namespace weft::detail {

void enter_wrap(Allocation& wrap);

// Takes over the record of a wrap that has no handle left. If the wrap lay in one of the pool's arrays, this
// returns its reference to that.
[[nodiscard]] Allocation* end_wrap(Allocation* wrap) noexcept;

}  // namespace weft::detail
