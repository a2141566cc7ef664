// `reduce` on a CPU.
#pragma once

#include "leaves.hpp"
#include "loops.hpp"
#include "order.hpp"
#include "reduce_plan.hpp"

namespace weft::detail::cpu {

template <class T, int Rank, class Op, class Body>
struct ReduceLoop {
  using Values = StoredValues<T>;
  using Parameter = typename IndexFor<Body, Rank, Rank - 1>::type;

  Walk walk;
  Op& op;
  Index count;
  T* results;  // a value for each item, each leaf or each block
  int unit_leaves;

  static void store_items(const void* context, Index begin, Index end) {
    const auto& loop = *static_cast<const ReduceLoop*>(context);
    loop.walk.run(begin, end, {loop.results, capacity_for(loop.count), begin});
  }

  static void fold_units(const void* context, Index begin, Index end) {
    const auto& loop = *static_cast<const ReduceLoop*>(context);
    const int unit_size = loop.unit_leaves * leaf_size;
    const int at_once = Rank == 1 ? leaf_size : unit_size < chunk ? unit_size : chunk;
    Workspace workspace(sizeof(T) * static_cast<std::size_t>(capacity_for(at_once)));
    Storage<T, block_leaves> block;
    for (Index unit = begin; unit < end; ++unit) {
      const Index first = unit * unit_size;
      const int present = loop.count - first < unit_size ? static_cast<int>(loop.count - first) : unit_size;
      T* const leaves =
          loop.unit_leaves == block_leaves ? block.data() : loop.results + unit * loop.unit_leaves;
      int done = 0;
      if constexpr (Rank == 1 && sizeof(T) <= 16)
        done = loop.fold_as_computed(first, present / leaf_size, leaves);
      for (int next = done * leaf_size; next < present;) {
        const int stop = present - next < at_once ? present : next + at_once;
        Results stored{workspace.data(), capacity_for(at_once)};
        loop.walk.run(first + next, first + stop, stored);
        for (; next < stop; next += leaf_size, stored.first += leaf_size)
          leaves[done++] =
              fold_stored_leaf<T, Values>(stored, stop - next < leaf_size ? stop - next : leaf_size, loop.op);
      }
      if (loop.unit_leaves == block_leaves)
        loop.results[unit] = fold_row<block_leaves / 2>(leaves, done, loop.op);
    }
  }

  // Columns of split values start on cache lines, and not all in one set of the cache.
  static Index capacity_for(Index values) { return is_split<T> ? (values + 31) / 32 * 32 + 16 : values; }

 private:
  // How many values are stored before they are combined: as many as stay in the first cache.
  static constexpr int chunk = sizeof(T) <= 4 ? 8 * leaf_size : sizeof(T) <= 8 ? 4 * leaf_size : leaf_size;

  // Folds whole leaves without storing their values, and returns how many. A multiply in the kernel may then
  // fuse with the operator's add, so whether this is done depends on the range alone.
  int fold_as_computed(Index first, int whole, T* leaves) const {
    const Index start = walk.begin[0] + first;
    constexpr Index least =
        Counting<Parameter>::may_wrap && std::is_unsigned_v<Parameter> ? 0 : Counting<Parameter>::least;
    if (count <= ReducePlan::few || whole == 0 || start < least ||
        start + (whole * leaf_size - 1) > Counting<Parameter>::greatest)
      return 0;
    fold_leaves(*static_cast<Body*>(walk.body), op, start, whole, leaves,
                unit_leaves == block_leaves && likes_several_streams());
    return whole;
  }

  WEFT_KERNEL_LOOP WEFT_WIDEST_VECTORS [[gnu::noinline]] static void fold_leaves(Body& body, Op& shared_op,
                                                                                 Index first, int whole,
                                                                                 T* leaves, bool in_turn) {
    WorkerCopy<Body> kernel = body;
    WorkerCopy<Op> own_op = shared_op;
    const auto start = static_cast<typename Counting<Parameter>::type>(first);
    const auto value = [&](int k) WEFT_LAMBDA_IN_LOOP {
      const auto index = start + k;
      if constexpr (Counting<Parameter>::may_wrap) {
        if (index < (std::is_signed_v<Parameter> ? Counting<Parameter>::least : 0) ||
            index > Counting<Parameter>::greatest)
          __builtin_unreachable();
      }
      return static_cast<T>(kernel(static_cast<Parameter>(index)));
    };
    if (in_turn) return fold_leaves_in_turn(own_op, value, whole, leaves);
    WEFT_AROUND_LANES
    for (int leaf = 0; leaf < whole; ++leaf)
      leaves[leaf] = fold_whole_leaf<T>(own_op, value, leaf * leaf_size);
  }
};

template <class Scheduler, class T, int Rank, class Op, class Body>
T reduce(Launch& launch, const Box<Rank>& box, Op& op, Body& body) {
  using Loop = ReduceLoop<T, Rank, Op, Body>;
  using Values = typename Loop::Values;
  static ReducePlan::Histories histories;
  const Index count = box.size();
  const ReducePlan plan(Rank, count, histories);
  const bool by_blocks = plan.unit_leaves == block_leaves;
  const Index folded = by_blocks ? plan.units : pieces_in(count, leaf_size);
  const Index stored = plan.unit_leaves == 0 ? Loop::capacity_for(count) : 0;

  Workspace workspace(sizeof(T) * static_cast<std::size_t>(stored + folded));
  T* const values = static_cast<T*>(workspace.data());
  T* const results = values + stored;
  const Loop loop{ItemLoop<Rank, Body, Values>::walk(box, body), op, count, values, plan.unit_leaves};
  if (plan.unit_leaves == 0) {
    Scheduler::run(Job{Loop::store_items, &loop, count, loop.walk.grain(), plan.history, &launch});
    for (Index leaf = 0; leaf < folded; ++leaf) {
      const Index left = count - leaf * leaf_size;
      results[leaf] = fold_stored_leaf<T, Values>({values, stored, leaf * leaf_size},
                                                  left < leaf_size ? static_cast<int>(left) : leaf_size, op);
    }
  } else {
    Scheduler::run(Job{Loop::fold_units, &loop, plan.units, 1, plan.history, &launch});
  }
  return finish_tree(results, folded, by_blocks ? Level::values : Level::leaves, op);
}

}  // namespace weft::detail::cpu
