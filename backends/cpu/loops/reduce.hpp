// `reduce` on a CPU.
#pragma once

#include <weft/core/contract/buffer_bound.hpp>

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
    if constexpr (is_split<T>) {
      for (Index leaf = begin / leaf_size; begin < end; begin = ++leaf * leaf_size) {
        const Index stop = end - leaf * leaf_size < leaf_size ? end : (leaf + 1) * leaf_size;
        loop.walk.run(begin, stop, loop.results + leaf * leaf_room<T>, begin % leaf_size);
      }
    } else {
      loop.walk.run(begin, end, loop.results, begin);
    }
  }

  static void fold_units(const void* context, Index begin, Index end) {
    const auto& loop = *static_cast<const ReduceLoop*>(context);
    const bool by_blocks = loop.unit_leaves == block_leaves;
    const Index unit_size = Index{loop.unit_leaves} * leaf_size;
    const Index last = end * unit_size < loop.count ? end * unit_size : loop.count;
    // At rank 1 it does not matter where a run of items ends, so small units are taken together.
    const int stretch = Rank == 1 ? block_size : static_cast<int>(unit_size);
    Workspace workspace(sizeof(T) * leaf_room<T> * chunk_leaves);
    Storage<T, block_leaves> block;
    for (Index first = begin * unit_size; first < last; first += stretch) {
      const int present = last - first < stretch ? static_cast<int>(last - first) : stretch;
      assert_fits("a reduction's leaves", present, block_leaves * leaf_size);
      T* const leaves = by_blocks ? block.data() : loop.results + first / leaf_size;
      int done = 0;
      if constexpr (Rank == 1 && sizeof(T) <= 16 && !ItemLoop<Rank, Body, Values>::keeps_scratch)
        done = loop.fold_as_computed(first, present / leaf_size, leaves);
      for (int next = done * leaf_size; next < present;) {
        const int stop =
            present - next < chunk_leaves * leaf_size ? present : next + chunk_leaves * leaf_size;
        T* stored = static_cast<T*>(workspace.data());
        loop.walk.run(first + next, first + stop, stored);
        for (; next < stop; next += leaf_size, stored += leaf_size)
          leaves[done++] =
              fold_stored_leaf<T, Values>(stored, stop - next < leaf_size ? stop - next : leaf_size, loop.op);
      }
      if (by_blocks) loop.results[first / block_size] = fold_row<block_leaves / 2>(leaves, done, loop.op);
    }
  }

 private:
  using Along = Counting<Parameter>;

  // How many leaves are stored before they are combined. They stay in the first cache.
  static constexpr int chunk_leaves = is_split<T> || sizeof(T) > 8 ? 1 : sizeof(T) == 8 ? 2 : 4;
  static constexpr Index least = Along::may_wrap && std::is_unsigned_v<Parameter> ? 0 : Along::least;

  // Folds whole leaves without storing their values, and returns how many. A multiply in the kernel may then
  // fuse with the operator's add, so whether this is done depends on the range
  // alone.
  int fold_as_computed(Index first, int whole, T* leaves) const {
    const Index start = walk.begin[0] + first;
    if (count <= ReducePlan::few || whole == 0) return 0;
    if (walk.begin[0] < least || walk.begin[0] + (count - 1) > Along::greatest) return 0;
    fold_leaves(*static_cast<Body*>(walk.body), op, start, whole, leaves,
                unit_leaves == block_leaves && likes_several_streams());
    return whole;
  }

  WEFT_KERNEL_LOOP WEFT_WIDEST_VECTORS [[gnu::noinline]] static void fold_leaves(Body& body, Op& shared_op,
                                                                                 Index first, int whole,
                                                                                 T* leaves, bool in_turn) {
    WorkerCopy<Body, Parameter> kernel = body;
    WorkerCopy<Op, T, T> own_op = shared_op;
    const auto start = static_cast<typename Along::type>(first);
    const auto value = [&](int k) WEFT_LAMBDA_IN_LOOP {
      const auto index = start + k;
      if constexpr (Along::may_wrap) {
        if (index < least || index > Along::greatest) __builtin_unreachable();
      }
      return static_cast<T>(kernel(static_cast<Parameter>(index)));
    };
    if (in_turn) return fold_leaves_in_turn(own_op, value, whole, leaves);
    WEFT_AROUND_LANES
    for (int leaf = 0; leaf < whole; ++leaf)
      leaves[leaf] = fold_whole_leaf<T>(own_op, value, leaf * leaf_size);
  }
};

template <class Scheduler, class T, template <int> class Items, int Rank, class Op, class Body>
T reduce(Launch& launch, const Items<Rank>& box, Op& op, Body& body) {
  using Loop = ReduceLoop<T, Rank, Op, Body>;
  using Values = typename Loop::Values;
  static ReducePlan::Histories histories;
  const Index count = box.size();
  const ReducePlan plan(Rank, count, histories);
  const bool by_blocks = plan.unit_leaves == block_leaves;
  const Index folded = by_blocks ? plan.units : pieces_in(count, leaf_size);
  const Index room = is_split<T> ? folded * leaf_room<T> : count;
  const Index stored = plan.unit_leaves == 0 ? room : 0;
  assert_fits("a reduction's results", pieces_in(count, by_blocks ? block_size : leaf_size), folded);

  Workspace workspace(sizeof(T) * static_cast<std::size_t>(stored + folded));
  T* const values = static_cast<T*>(workspace.data());
  T* const results = values + stored;
  const Loop loop{ItemLoop<Rank, Body, Values>::walk(box, body), op, count, values, plan.unit_leaves};
  if (plan.unit_leaves == 0) {
    Scheduler::run(Job{Loop::store_items, &loop, count, loop.walk.grain(), plan.history, &launch});
    for (Index leaf = 0; leaf < folded; ++leaf) {
      const Index left = count - leaf * leaf_size;
      results[leaf] = fold_stored_leaf<T, Values>(values + leaf * leaf_room<T>,
                                                  left < leaf_size ? static_cast<int>(left) : leaf_size, op);
    }
  } else {
    Scheduler::run(Job{Loop::fold_units, &loop, plan.units, 1, plan.history, &launch});
  }
  return finish_tree(results, folded, by_blocks ? Level::values : Level::leaves, op);
}

}  // namespace weft::detail::cpu
