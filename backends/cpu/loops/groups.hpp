// The loop that runs some of a launch's groups on one thread.
#pragma once

#include <weft/core/launch/ranges/range.hpp>

#include "vector_hints.hpp"
#include "workspace.hpp"

namespace weft::detail::cpu {

template <int Rank, class Body>
struct GroupLoop {
  const Box<Rank>& groups;
  std::size_t scratch_bytes;
  Body& body;

  WEFT_KERNEL_LOOP WEFT_WIDEST_VECTORS [[gnu::noinline]] static void run(const void* context, Index begin,
                                                                         Index end) {
    const auto& loop = *static_cast<const GroupLoop*>(context);
    WorkerCopy<Body> body = loop.body;
    Workspace workspace(loop.scratch_bytes);
    void* const scratch = workspace.data();
    const Box<Rank> box = loop.groups;
    Extents<Rank> at = box.indices_at(begin);
    for (Index position = begin; position < end; ++position) {
      body(at, scratch);
      bool carry = true;
      WEFT_UNROLL
      for (int axis = Rank - 1; axis >= 0; --axis) {
        at[axis] += carry ? 1 : 0;
        carry = axis > 0 && at[axis] == box.begin[axis] + box.extent[axis];
        if (carry) at[axis] = box.begin[axis];
      }
    }
  }
};

}  // namespace weft::detail::cpu
