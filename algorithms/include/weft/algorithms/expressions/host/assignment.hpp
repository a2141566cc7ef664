// Storing an expression on the host: one vectorised loop over the runs of a brick.
#pragma once

#include <weft/algorithms/expressions/assignment.hpp>
#include <weft/algorithms/layer/host/streaming.hpp>

namespace weft::detail::expressions {

template <class T, class Node>
struct AssignHostBrick : Assignment<T, Node> {
  HostBricks bricks;

  void operator()(Index brick) const {
    Track spare[Node::operands + 1];
    bricks.visit(brick, this->walk.space, this->walk.tracks, spare, run, this);
  }

  // A chunk is computed before it is stored, so the loop vectorises even if the target is also an operand.
  [[gnu::flatten]] static void run(const void* context, const Track* tracks, Index length) {
    const auto& kernel = *static_cast<const AssignHostBrick*>(context);
    constexpr int chunk = sizeof(T) <= tuning::host_largest_held_value ? tuning::host_values_before_store : 1;
    T* const out = reinterpret_cast<T*>(tracks[Node::operands].data);
    const bool streams = chunk * sizeof(T) % streamed_line == 0 && kernel.bricks.streams &&
                         reinterpret_cast<std::uintptr_t>(out) % streamed_line == 0;
    Index first = 0;
    for (; chunk > 1 && first + chunk <= length; first += chunk) {
      Storage<T, chunk> values;
      WEFT_INDEPENDENT
      for (int k = 0; k < chunk; ++k) values[k] = kernel.value(FlatCursor{tracks, first + k});
      if (streams) {
        // A copy, so that `values` can otherwise stay in registers.
        alignas(streamed_line) Storage<T, chunk> lines;
        for (int k = 0; k < chunk; ++k) lines[k] = values[k];
        stream_bytes(out + first, &lines, sizeof lines);
      } else {
        for (int k = 0; k < chunk; ++k) out[first + k] = values[k];
      }
    }
    WEFT_INDEPENDENT
    for (; first < length; ++first) out[first] = kernel.value(FlatCursor{tracks, first});
  }
};

template <class T, class Node, int Rank>
struct AssignElement : Assignment<T, Node> {
  WEFT_INLINE void operator()(Index position) const {
    const Cursor<Rank> cursor = this->walk.template cursor_at<Rank>(position);
    element_at<T>(cursor, Node::operands) = this->value(cursor);
  }
};

template <int Rank, class T, class Node>
void launch_assignment(OnHost /*version*/, const char* operation, Assignment<T, Node>&& work) {
  using Work = Assignment<T, Node>&&;
  const Space space = work.walk.space;
  if constexpr (Node::is_custom) {
    if (space.size() <= tuning::few_elements) {
      return detail::launch_each(host(), operation, space.size(), AssignElement<T, Node, Rank>{Work(work)});
    }
  }
  const HostBricks bricks(space, work.walk.tracks, Node::operands + 1, true);
  detail::launch_each(host(), operation, bricks.total, AssignHostBrick<T, Node>{Work(work), bricks});
}

}  // namespace weft::detail::expressions
