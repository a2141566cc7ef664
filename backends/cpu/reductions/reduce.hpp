// `reduce` and `reduce_packs` on a CPU.
#pragma once

#include <weft/core/contract/buffer_bound.hpp>
#include <weft/core/values/results.hpp>

#include "../loops/loops.hpp"
#include "../loops/packs.hpp"
#include "leaves.hpp"
#include "reduce_plan.hpp"

namespace weft::detail::cpu {

// The tree of reduce_tree.hpp over the values that an ItemWalk or a PackWalk stores. It is compiled once for
// all kernels with these types.
template <class T, class Op, class Source>
class Fold {
  static constexpr bool of_items = std::is_same_v<Source, ItemWalk>;
  static constexpr bool splits = of_items && is_split<T>;

 public:
  using Values = std::conditional_t<splits, StoredValues<T>, WholeValues<T>>;
  // Folds so many whole leaves from a position on, without storing their values.
  using AsComputed = void(const Source& source, Op& op, Index first, int whole, T* leaves);

  Fold(Source& source, AsComputed* as_computed, Op& op, int rank, Index count)
      : source_(source), as_computed_(as_computed), op_(op), rank_(rank), count_(count) {}

  T run(Launch& launch, Schedule* schedule, bool in_order, ReducePlan::Histories& histories) {
    const ReducePlan plan(rank_, count_, in_order, histories);
    const bool by_blocks = plan.unit_leaves == block_leaves;
    const Index folded = by_blocks ? plan.units : pieces_in(count_, leaf_size);
    const Index stored = plan.unit_leaves != 0 ? 0 : splits ? folded * room : count_;
    assert_fits("a reduction's results", pieces_in(count_, by_blocks ? block_size : leaf_size), folded);

    Workspace workspace(sizeof(T) * static_cast<std::size_t>(stored + folded));
    results_ = static_cast<T*>(workspace.data());
    unit_leaves_ = plan.unit_leaves;
    T* const upper = results_ + stored;
    if (plan.unit_leaves != 0) {
      schedule(Job{fold_units, this, plan.units, 1, plan.history, &launch});
    } else {
      if constexpr (of_items) {
        schedule(Job{store_items, this, count_, source_.grain(), plan.history, &launch});
      } else {
        source_.share(histories.items, launch, schedule, results_);
      }
      for (Index leaf = 0; leaf < folded; ++leaf)
        upper[leaf] = fold_leaf(results_ + leaf * room, count_ - leaf * leaf_size);
    }
    return finish_tree(upper, folded, by_blocks ? Level::values : Level::leaves, op_);
  }

 private:
  static constexpr Index room = splits ? leaf_room<T> : leaf_size;
  // How many leaves are stored before they are combined. They stay in the first cache.
  static constexpr int chunk_leaves = splits || sizeof(T) > 8 ? 1 : sizeof(T) == 8 ? 2 : 4;

  T fold_leaf(T* stored, Index left) const {
    return fold_stored_leaf<T, Values>(stored, left < leaf_size ? static_cast<int>(left) : leaf_size, op_);
  }

  static void store_items(const void* context, Index begin, Index end) {
    const Fold& fold = *static_cast<const Fold*>(context);
    if constexpr (splits) {
      for (Index leaf = begin / leaf_size; begin < end; begin = ++leaf * leaf_size) {
        const Index stop = end - leaf * leaf_size < leaf_size ? end : (leaf + 1) * leaf_size;
        fold.source_.run(begin, stop, fold.results_ + leaf * room, begin % leaf_size);
      }
    } else {
      fold.source_.run(begin, end, fold.results_, begin);
    }
  }

  static void fold_units(const void* context, Index begin, Index end) {
    const Fold& fold = *static_cast<const Fold*>(context);
    const bool by_blocks = fold.unit_leaves_ == block_leaves;
    const Index unit_size = Index{fold.unit_leaves_} * leaf_size;
    const Index last = end * unit_size < fold.count_ ? end * unit_size : fold.count_;
    // At rank 1 and in packs it does not matter where a run of items ends, so small units are taken together.
    const int stretch = fold.rank_ == 1 || !of_items ? block_size : static_cast<int>(unit_size);
    Workspace workspace(sizeof(T) * room * chunk_leaves);
    Storage<T, block_leaves> block;
    for (Index first = begin * unit_size; first < last; first += stretch) {
      const int present = last - first < stretch ? static_cast<int>(last - first) : stretch;
      assert_fits("a reduction's leaves", present, block_leaves * leaf_size);
      T* const leaves = by_blocks ? block.data() : fold.results_ + first / leaf_size;
      int done = fold.as_computed_ == nullptr ? 0 : present / leaf_size;
      if (done != 0) fold.as_computed_(fold.source_, fold.op_, first, done, leaves);
      for (int next = done * leaf_size; next < present;) {
        const int stop =
            present - next < chunk_leaves * leaf_size ? present : next + chunk_leaves * leaf_size;
        T* stored = static_cast<T*>(workspace.data());
        fold.source_.run(first + next, first + stop, stored);
        for (; next < stop; next += leaf_size, stored += leaf_size)
          leaves[done++] = fold.fold_leaf(stored, stop - next);
      }
      if (by_blocks) fold.results_[first / block_size] = fold_row<block_leaves / 2>(leaves, done, fold.op_);
    }
  }

  Source& source_;
  AsComputed* as_computed_;  // or null
  Op& op_;
  int rank_;
  Index count_;
  T* results_ = nullptr;  // a value for each item, each leaf or each block
  int unit_leaves_ = 0;
};

// A kernel of rank 1, compiled into the fold of whole leaves.
template <class T, class Op, class Body>
class LeafLoop {
  using Parameter = typename IndexFor<Body, 1, 0>::type;
  using Along = LoopCounter<Parameter>;
  static constexpr Index least = Along::may_wrap && std::is_unsigned_v<Parameter> ? 0 : Along::least;

 public:
  // A multiply in the kernel may fuse with the operator's add here, so this depends on the range alone.
  // Of values over 16 bytes, only Results may fuse.
  static bool suits(const Box<1>& box) {
    return box.size() > ReducePlan::few && box.begin[0] >= least &&
           box.begin[0] + (box.size() - 1) <= Along::greatest;
  }

  WEFT_KERNEL_LOOP WEFT_WIDEST_VECTORS static void fold_leaves(const ItemWalk& walk, Op& shared_op,
                                                               Index first, int whole, T* leaves) {
    WorkerCopy<Body, Parameter> kernel = *static_cast<Body*>(walk.body);
    WorkerCopy<Op, T, T> own_op = shared_op;
    using Counter = typename Along::type;
    const auto start = static_cast<Counter>(walk.begin[0] + first);
    const auto value = [&](Counter index) WEFT_LAMBDA_IN_LOOP {
      if constexpr (Along::may_wrap) {
        if (index < least || index > Along::greatest) __builtin_unreachable();
      }
      return static_cast<T>(kernel(static_cast<Parameter>(index)));
    };
    if constexpr (is_split<T>) {
      WordOf<T> zero = 0;
      if constexpr (sizeof(T) > 16 && !is_results<T> && fuses_across_calls) asm("" : "+r"(zero));
      const auto rounded = [&](Counter k)
                               WEFT_LAMBDA_IN_LOOP { return StoredValues<T>::rounded(value(k), zero); };
      WEFT_AROUND_LANES
      for (int leaf = 0; leaf < whole; ++leaf) {
        if constexpr (sums_in_memory<T, Op>) {
          leaves[leaf] = fold_split_sums<T>(own_op, rounded, start + leaf * leaf_size);
        } else {
          leaves[leaf] = fold_split_leaf<T>(own_op, rounded, start + leaf * leaf_size);
        }
      }
    } else {
      WEFT_AROUND_LANES
      for (int leaf = 0; leaf < whole; ++leaf)
        leaves[leaf] = fold_whole_leaf<T>(own_op, value, start + leaf * leaf_size);
    }
  }
};

template <class T, template <int> class Items, int Rank, class Op, class Body>
T reduce(Launch& launch, Schedule* schedule, const Items<Rank>& box, Op& op, Body& body) {
  using Tree = Fold<T, Op, ItemWalk>;
  using Loop = ItemLoop<Rank, Body, typename Tree::Values>;
  static ReducePlan::Histories histories;
  ItemWalk walk = Loop::walk(box, body);
  typename Tree::AsComputed* as_computed = nullptr;
  if constexpr (Rank == 1 && (sizeof(T) <= 16 || is_split<T>) && !Loop::keeps_scratch && !RunsInTeams<Body>) {
    if (LeafLoop<T, Op, Body>::suits(box)) as_computed = LeafLoop<T, Op, Body>::fold_leaves;
  }
  return Tree(walk, as_computed, op, Rank, box.size()).run(launch, schedule, true, histories);
}

template <template <int> class Items, int Rank, class Op, class Body>
auto reduce_packs(Launch& launch, Schedule* schedule, const Items<Rank>& box, Op& op, Body& body) {
  static ReducePlan::Histories histories;
  PackWalk walk = PackLoop<Rank, Body>::walk(box, body);
  return Fold<typename Body::Value, Op, PackWalk>(walk, nullptr, op, Rank, box.size())
      .run(launch, schedule, Body::axis == Rank - 1, histories);
}

}  // namespace weft::detail::cpu
