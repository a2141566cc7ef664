// `reduce` on a CPU: the tree of <weft/core/contract/reduce_tree.hpp>, with a leaf's 32 lanes in vector
// registers.
#pragma once

#include <weft/core/contract/reduce_tree.hpp>
#include <weft/core/launch/tile.hpp>

#include "loops.hpp"

namespace weft::detail::cpu {

// Combines the lanes with the 32 values from value(first) on, or starts them with two such rows. One alone
// could become a `memcpy`, whose narrow stores stall the wide loads after it.
template <bool Starts, class T, class Op, class Value>
[[gnu::always_inline, gnu::flatten]] inline void take_row(T* __restrict lanes, Op& op, const Value& value,
                                                          int first) {
  WEFT_ACROSS_LANES(row_lanes)
  for (int lane = 0; lane < row_lanes; ++lane) {
    if constexpr (Starts) {
      const T top = value(first + lane);
      lanes[lane] = static_cast<T>(op(top, value(first + row_lanes + lane)));
    } else {
      lanes[lane] = static_cast<T>(op(lanes[lane], value(first + lane)));
    }
  }
}

// `fold_row` of a whole row, in vectors for as long as its halves fill one.
template <int Half = row_lanes / 2, class T, class Op>
[[gnu::always_inline]] inline T fold_lanes(T* __restrict lanes, Op& op) {
  if constexpr (Half < 8) {
    return fold_row<Half>(lanes, 2 * Half, op);
  } else {
    WEFT_UNROLL_AS_VECTORS
    for (int lane = 0; lane < Half; ++lane) lanes[lane] = static_cast<T>(op(lanes[lane], lanes[lane + Half]));
    return fold_lanes<Half / 2>(lanes, op);
  }
}

// A whole leaf, whose k-th value is value(k).
template <class T, class Op, class Value>
[[gnu::always_inline, gnu::flatten]] inline T fold_whole_leaf(Op& op, const Value& value, int first = 0) {
  Storage<T, row_lanes> lanes;
  take_row<true>(lanes.data(), op, value, first);
  WEFT_AROUND_LANES
  for (int row = 2 * row_lanes; row < leaf_size; row += row_lanes) {
    WEFT_ONE_ROW_A_STEP;
    take_row<false>(lanes.data(), op, value, first + row);
  }
  return fold_lanes(lanes.data(), op);
}

// Up to a block of whole leaves, a row of each in turn. From memory, several streams may fetch faster than
// one; otherwise it is better to take one leaf at a time and keep its lanes in registers.
template <class T, class Op, class Value>
[[gnu::always_inline, gnu::flatten]] inline void fold_leaves_in_turn(Op& op, const Value& value, int count,
                                                                     T* leaves) {
  Storage<T, block_leaves * row_lanes> lanes;
  WEFT_AROUND_LANES
  for (int leaf = 0; leaf < count; ++leaf)
    take_row<true>(lanes.data() + leaf * row_lanes, op, value, leaf * leaf_size);
  for (int row = 2 * row_lanes; row < leaf_size; row += row_lanes) {
    WEFT_AROUND_LANES
    for (int leaf = 0; leaf < count; ++leaf) {
      take_row<false>(lanes.data() + leaf * row_lanes, op, value, leaf * leaf_size + row);
    }
  }
  WEFT_AROUND_LANES
  for (int leaf = 0; leaf < count; ++leaf) leaves[leaf] = fold_lanes(lanes.data() + leaf * row_lanes, op);
}

// A leaf of 1 to 512 stored values, which it overwrites.
template <class T, class Op>
[[gnu::noinline, gnu::flatten]] T fold_stored_leaf(T* values, int count, Op& op) {
  if (count == leaf_size) return fold_whole_leaf<T>(op, [&](int k) { return values[k]; });
  for (int first = row_lanes; first < count; first += row_lanes) {
    const int present = count - first < row_lanes ? count - first : row_lanes;
    WEFT_INDEPENDENT
    for (int lane = 0; lane < present; ++lane)
      values[lane] = static_cast<T>(op(values[lane], values[first + lane]));
  }
  return fold_row(values, count < row_lanes ? count : row_lanes, op);
}

// Replaces each run of `size` values by fold(run, length), and returns how many results there are.
template <class T, class Fold>
Index fold_runs(T* values, Index count, int size, const Fold& fold) {
  Index results = 0;
  for (Index first = 0; first < count; first += size) {
    values[results++] = fold(values + first, count - first < size ? static_cast<int>(count - first) : size);
  }
  return results;
}

// What a buffer holds on the way up the tree.
enum class Level { values, leaves };

template <class T, class Op>
[[gnu::noinline]] T finish_tree(T* buffer, Index count, Level level, Op& op) {
  for (; count > 1; level = level == Level::values ? Level::leaves : Level::values) {
    count = level == Level::values
                ? fold_runs(buffer, count, leaf_size,
                            [&](T* run, int length) { return fold_stored_leaf(run, length, op); })
                : fold_runs(buffer, count, block_leaves,
                            [&](T* run, int length) { return fold_row<block_leaves / 2>(run, length, op); });
  }
  return buffer[0];
}

// Fills `results` with one value for each unit: an item, a leaf or a block.
template <class T, int Rank, class Op, class Body>
struct ReduceLoop {
  Box<Rank> box;
  Body& body;
  Op& op;
  T* results;
  int unit_leaves;
  bool in_turn;

  // Stores the values of the items from `begin` up to `end`.
  [[gnu::noinline, gnu::flatten]] void evaluate(Index begin, Index end, T* __restrict values) const {
    WorkerCopy<Body> kernel = body;
    const Box<Rank> items = box;
    cpu::run_items(items, begin, end, kernel, values);
  }

  static void run_items(const void* context, Index begin, Index end) {
    const auto& loop = *static_cast<const ReduceLoop*>(context);
    loop.evaluate(begin, end, loop.results + begin);
  }

  WEFT_WIDEST_VECTORS [[gnu::flatten]] static void run_leaves(const void* context, Index begin, Index end) {
    const ReduceLoop loop = *static_cast<const ReduceLoop*>(context);
    WorkerCopy<Body> kernel = loop.body;
    WorkerCopy<Op> op = loop.op;
    const Index unit_size = Index{loop.unit_leaves} * leaf_size;
    const Index last = end * unit_size < loop.box.size() ? end * unit_size : loop.box.size();
    Workspace workspace(sizeof(T) * (leaf_size + block_leaves));
    T* const values = static_cast<T*>(workspace.data());
    T* results = loop.results + begin;
    for (Index first = begin * unit_size; first < last; first += block_size) {
      const int present = last - first < block_size ? static_cast<int>(last - first) : block_size;
      T* const leaves = loop.unit_leaves == 1 ? results : values + leaf_size;
      int done = 0;
      if constexpr (Rank == 1 && sizeof(T) <= 16) {
        done = present / leaf_size;
        const Index start = loop.box.begin[0] + first;
        const auto value = [&](int k) __attribute__((always_inline, flatten)) {
          return static_cast<T>(kernel(start + k));
        };
        if (loop.in_turn) {
          fold_leaves_in_turn(op, value, done, leaves);
        } else {
          WEFT_AROUND_LANES
          for (int leaf = 0; leaf < done; ++leaf)
            leaves[leaf] = fold_whole_leaf<T>(op, value, leaf * leaf_size);
        }
      }
      for (; done * leaf_size < present; ++done) {
        const int count = present - done * leaf_size < leaf_size ? present - done * leaf_size : leaf_size;
        loop.evaluate(first + done * leaf_size, first + done * leaf_size + count, values);
        leaves[done] = fold_stored_leaf(values, count, loop.op);
      }
      if (loop.unit_leaves == 1) {
        results += done;
      } else {
        *results++ = fold_row<block_leaves / 2>(leaves, done, op);
      }
    }
  }
};

// The unit of work depends on the count alone, since it decides whether a multiply in the kernel can fuse
// with the operator's add. Few items are evaluated one by one, so that even 8 slow ones are shared among
// threads.
template <class Scheduler, class T, int Rank, class Op, class Body>
T reduce(Launch& launch, const Box<Rank>& box, Op& op, Body& body) {
  using Loop = ReduceLoop<T, Rank, Op, Body>;
  const Index count = box.size();
  const bool by_items = count <= 4 * block_size;
  const int unit_leaves = count <= 1024 * leaf_size ? 1 : block_leaves;
  const Index units = by_items ? count : pieces_in(count, Index{unit_leaves} * leaf_size);

  Workspace workspace(sizeof(T) * static_cast<std::size_t>(units));
  const Loop loop{box,         body,
                  op,          static_cast<T*>(workspace.data()),
                  unit_leaves, unit_leaves > 1 && likes_several_streams()};
  static CostHistory histories[3];
  if (by_items) {
    Scheduler::run(Job{Loop::run_items, &loop, units, grain_of(box), &histories[0], &launch});
  } else {
    Scheduler::run(Job{Loop::run_leaves, &loop, units, 1, &histories[unit_leaves == 1 ? 1 : 2], &launch});
  }
  return finish_tree(loop.results, units, !by_items && unit_leaves == 1 ? Level::leaves : Level::values, op);
}

}  // namespace weft::detail::cpu
