// A reduction whose values are too large for a stack to hold a row of them. It follows the tree of
// reduce_tree.hpp in an array, on any back end.
#pragma once

#include <weft/core/launch/reductions/reduce_groups.hpp>
#include <weft/core/launch/reductions/write_result.hpp>

namespace weft::detail {

// A call still holds a dozen copies on its thread's stack.
inline constexpr std::size_t most_value_bytes = std::size_t{128} << 10;

[[noreturn]] void reject_value_size(const Label& label, std::size_t bytes, std::size_t most);

// An item is one of the columns from the position `first` on.
template <class T, int Rank, class Op, class Kernel>
struct FoldLargeColumn {
  using weft_traits = CallingAt<Kernel, Rank>;

  mutable Kernel kernel;
  mutable Op op;
  Box<Rank> box;
  Index first;
  Array<T> columns;

  WEFT_CALLS_ANY_CODE
  WEFT_FUNCTION void operator()(Index column) const {
    require_wide_enough<Kernel, T, decltype(call_at(kernel, box.begin))>();
    const Index leaf = first + column / row_lanes * leaf_size, top = leaf + column % row_lanes;
    for (Index at = top; at < leaf + leaf_size && at < box.size(); at += row_lanes) {
      const T value = static_cast<T>(call_at(kernel, box.indices_at(at)));
      columns(column) = at == top ? value : static_cast<T>(op(columns(column), value));
    }
  }
};

// An item is one block of those columns, which hold `count` values in all.
template <class T, class Op>
struct FoldLargeBlock {
  mutable Op op;
  Index count;
  Array<T> columns, results;

  WEFT_FUNCTION void operator()(Index block) const {
    for (int leaf = 0; leaf < block_leaves; ++leaf)
      fold(block * reduce_group_size + leaf * row_lanes, row_lanes, 1);
    fold(block * reduce_group_size, block_leaves, row_lanes);
    results(block) = columns(block * reduce_group_size);
  }

  // `fold_row`, of columns so far apart.
  WEFT_CALLS_ANY_CODE
  WEFT_FUNCTION void fold(Index first, int length, Index apart) const {
    for (int half = length / 2; half > 0; half /= 2) {
      for (Index left = first, right = first + half * apart; left < first + half * apart;
           left += apart, right += apart) {
        if (right / row_lanes * leaf_size + right % row_lanes < count)
          columns(left) = static_cast<T>(op(columns(left), columns(right)));
      }
    }
  }
};

template <class T, class Op>
struct FinishLarge {
  mutable Op op;
  Array<T> result, initial, total;

  WEFT_CALLS_ANY_CODE
  WEFT_FUNCTION void operator()(Index /*i*/) const { result(0) = static_cast<T>(op(initial(0), total(0))); }
};

// An array of one element with the combination of a non-empty box's values.
template <class T, class Where, int Rank, class Op, class Kernel>
Array<T> fold_large(const Where& where, const Queue& queue, const Label& label, const Box<Rank>& box,
                    const Op& op, const Kernel& kernel) {
  constexpr Index most_blocks = pieces_in(Index{64} << 20, reduce_group_size * sizeof(T));
  const Index blocks = pieces_in(box.size(), block_size);
  const Array<T> results(queue, uninitialized, "reduce's partial results", blocks);
  const Array<T> columns(queue, uninitialized, "reduce's columns",
                         weft::min(pieces_in(box.size(), leaf_size), most_blocks * block_leaves) * row_lanes);
  for (Index block = 0; block < blocks; block += most_blocks) {
    const Index first = block * block_size, count = weft::min(box.size() - first, most_blocks * block_size);
    const FoldLargeColumn<T, Rank, Op, Kernel> down{kernel, op, box, first, columns};
    launch_items(plan_of(where, label, pieces_in(count, leaf_size) * row_lanes), down);
    const FoldLargeBlock<T, Op> across{op, count, columns, results.slice(Span{block, blocks})};
    launch_items(plan_of(where, label, pieces_in(count, block_size)), across);
  }
  if (blocks == 1) return results;
  return fold_large<T>(where, queue, label, Box<1>{{0}, {blocks}}, op, ReadElement<T>{results});
}

// Queues the reduction of a box, and leaves it in result(0). `where` is the queue, or `host()`.
template <class Where, class T, int Rank, class Op, class Kernel>
void reduce_large(const Where& where, const Queue& queue, const Label& label, const Array<T>& result,
                  const Box<Rank>& box, const T& initial, const Op& op, const Kernel& kernel) {
  if (box.size() == 0) return write_value(where, label, result, initial);
  const Array<T> start(queue, uninitialized, "reduce's initial value", 1);
  write_value(where, label, start, initial);
  const FinishLarge<T, Op> finish{op, result, start, fold_large<T>(where, queue, label, box, op, kernel)};
  launch_items(plan_of(where, label, 1), finish);
}

}  // namespace weft::detail
