// assign and eval: an expression stored by one fused kernel.
#pragma once

#include <weft/algorithms/expressions/expression.hpp>
#include <weft/algorithms/expressions/tiling.hpp>
#include <weft/algorithms/layer/host/streaming.hpp>
#include <weft/core/launch/for_each.hpp>
#include <weft/core/launch/tile.hpp>

namespace weft {

namespace detail::lazy {

// The target is the track after the expression's operands.
template <class T, class Node>
struct Assignment {
  static constexpr int target = Node::operands;
  Node node;
  Walk<target + 1> walk;

  template <class AnyCursor>
  WEFT_INLINE T value(const AnyCursor& cursor) const {
    return static_cast<T>(node.template at<0>(cursor));
  }
};

template <class T, class Node>
struct AssignHostTile : Assignment<T, Node> {
  HostTiling tiling;

  void operator()(Index tile) const {
    Track spare[Node::operands + 1];
    tiling.visit(tile, this->walk.space, this->walk.tracks, spare, run, this);
  }

  // A chunk is computed before it is stored, so the loop vectorises even if the target is also an operand.
  [[gnu::flatten]] static void run(const void* context, const Track* tracks, Index length) {
    const auto& kernel = *static_cast<const AssignHostTile*>(context);
    constexpr int chunk = sizeof(T) <= 16 ? tuning::host_chunk : 1;
    T* const out = reinterpret_cast<T*>(tracks[Node::operands].data);
    const bool streams = chunk * sizeof(T) % streamed_line == 0 && kernel.tiling.streams &&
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
        stream_lines(out + first, &lines, sizeof lines);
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

// An item loads for all its elements before it stores any, so that the loads are in flight together. Rank 0
// stands for a flat walk.
template <class T, class Node, int Rank>
struct AssignDeviceTile : Assignment<T, Node> {
  static constexpr int items = tuning::device_tile_items, loads = tuning::device_loads_per_item;
  DeviceTiling tiling;

  // Calls `use(k, cursor)` for each of an item's elements that exists.
  template <class Use>
  WEFT_INLINE void for_elements(Index item, const Use& use) const {
    const auto& space = this->walk.space;
    Index tile = item / items;
    const int lane = static_cast<int>(item - tile * items);
    if constexpr (Rank == 0) {
      WEFT_UNROLL
      for (int k = 0; k < loads; ++k) {
        const Index at = (tile * loads + k) * items + lane;
        if (at < space.extents[0]) use(k, FlatCursor{this->walk.tracks, at});
      }
    } else {
      Extents<Rank> origin{};
      WEFT_UNROLL
      for (int axis = 0; axis < Rank - 1; ++axis)
        origin[axis] = take_index(tile, tiling.counts[axis]) << tiling.bits[axis];
      origin[Rank - 1] = tile << tiling.bits[Rank - 1];
      WEFT_UNROLL
      for (int k = 0; k < loads; ++k) {
        Cursor<Rank> cursor{this->walk.tracks, origin};
        bool inside = true;
        WEFT_UNROLL
        for (int axis = 0; axis < Rank; ++axis) {
          cursor.at[axis] += (k * items + lane) >> tiling.shifts[axis] & ((1 << tiling.bits[axis]) - 1);
          inside = inside && cursor.at[axis] < space.extents[axis];
        }
        if (inside) use(k, cursor);
      }
    }
  }

  WEFT_FLATTEN WEFT_INLINE void operator()(Index item) const {
    Storage<T, loads> values{};
    for_elements(item, [&](int k, const auto& cursor) { values[k] = this->value(cursor); });
    for_elements(item, [&](int k, const auto& cursor) { element_at<T>(cursor, Node::operands) = values[k]; });
  }
};

template <class T, int Rank, class Node>
void launch_assignment(const char* operation, Device device, Assignment<T, Node>&& work) {
  const Space space = work.walk.space;
  const Track* const tracks = work.walk.tracks;
  using Work = Assignment<T, Node>&&;
  if constexpr (backend_has_devices) {
    if (!device.is_host()) {
      const DeviceTiling tiling(space, tracks, Node::operands + 1);
      const Index items = tiling.tiles * tuning::device_tile_items;
      if (work.walk.is_flat()) {
        return weft::for_each(device, operation, items, AssignDeviceTile<T, Node, 0>{Work(work), tiling});
      }
      return weft::for_each(device, operation, items, AssignDeviceTile<T, Node, Rank>{Work(work), tiling});
    }
  }
  if constexpr (Node::is_custom) {
    if (space.size() <= tuning::few_elements) {
      return weft::for_each(host(), operation, space.size(), AssignElement<T, Node, Rank>{Work(work)});
    }
  }
  const HostTiling tiling(space, tracks, Node::operands + 1, true);
  weft::for_each(host(), operation, tiling.tiles, AssignHostTile<T, Node>{Work(work), tiling});
}

template <class T, int Rank, class Node>
void assign_to(const char* operation, const Operand& target, const Node& node, const Operand* operands) {
  constexpr int count = Node::operands;
  check_broadcast(operation, operands, count, target.space, target);
  Assignment<T, Node> work{node, EmptyWalk{target.space}};
  work.walk.set(0, operands, count);
  work.walk.set(count, &target, 1);
  const Device device = device_for(operation, work);
  if (target.space.size() == 0) return;

  const bool staged = disturbs(target, operands, count) || holds_target(node, target);
  Operand scratch{};
  if (staged) {
    scratch = scratch_like(target, device);
    work.walk.set(count, &scratch, 1);
  }
  work.walk.simplify(count);
  launch_assignment<T, Rank>(operation, device, static_cast<Assignment<T, Node>&&>(work));
  if (staged) detail::copy(target.view(), scratch.view());
}

template <class T, int Rank, class Layout, class Source>
void assign_as(const char* operation, const Array<T, Rank, Layout>& target, const Source& source) {
  static_assert(!std::is_const_v<T>, "This algorithm writes to an array that is read-only.");
  static_assert(
      requires(ValueOf<Source> value) { static_cast<T>(value); },
      "The values do not convert to the element type of the array that is to hold them.");
  const Operand to = operand_of(target);
  auto&& from = as_expression(source);
  if constexpr (backend_has_devices && requires { source.as_const(); }) {
    if (copy_across_devices(operation, to, from.operands[0], std::is_same_v<T, ValueOf<Source>>)) return;
  }
  assign_to<std::remove_const_t<T>, Rank>(operation, to, from.node, from.operands);
}

}  // namespace detail::lazy

/// Stores an expression, an array or a scalar, broadcast to the target's shape and converted as by
/// `static_cast`, with one kernel. The result is that of reading all before writing any. A plain array may be
/// on another device. A shape that does not fit throws ShapeMismatch and leaves the target untouched.
template <class T, int Rank, class Layout, class Source>
void assign(const Array<T, Rank, Layout>& target, const Source& source) {
  detail::lazy::assign_as("assign", target, source);
}
WEFT_DETAIL_ON_QUEUE(assign)

/// An expression's values in a new array without gaps, on its arrays' device.
template <class Layout = RowMajor, detail::lazy::Lazy Source>
Array<detail::lazy::ValueOf<Source>, Source::rank, Layout> eval(const Source& source) {
  using namespace detail::lazy;
  const auto& from = as_expression(source);
  const Space space = broadcast("eval", from.operands, Term<Source>::Node::operands);
  Array<ValueOf<Source>, Source::rank, Layout> result(device_for("eval", from), uninitialized,
                                                      "eval's result", space.logical<Source::rank>());
  assign_as("eval", result, from);
  return result;
}

/// As `assign(out, source)`.
template <detail::lazy::Lazy Source, class T, int Rank, class Layout>
void eval(const Source& source, const Array<T, Rank, Layout>& out) {
  detail::lazy::assign_as("eval", out, source);
}

template <class Layout = RowMajor, class Source, class... Out>
auto eval(const Queue& queue, const Source& source, const Out&... out) {
  const QueueScope scope(queue);
  if constexpr (sizeof...(Out) == 0) {
    return weft::eval<Layout>(source);
  } else {
    weft::eval(source, out...);
  }
}

/// Waits, and returns an expression's values with the last index fastest.
template <class Node, int Rank, bool OneRun>
auto to_vector(const Expression<Node, Rank, OneRun>& expression) {
  return weft::to_vector(weft::eval(expression));
}

}  // namespace weft
