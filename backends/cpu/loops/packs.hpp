// `for_packs` and `reduce_packs` on a CPU.
#pragma once

#include <weft/core/launch/ranges/range.hpp>

#include "leaves.hpp"
#include "pack_walk.hpp"
#include "reduce_plan.hpp"
#include "workspace.hpp"

namespace weft::detail::cpu {

// The loops for whole packs and for tails have one shape, so that the compiler hoists the same work out of
// both, and so rounds alike in both.
template <int Rank, class Body>
class PackLoop {
  using T = typename Body::Value;

  template <bool Whole, int Axis = 0>
  WEFT_IN_LOOP static void nest(const Body& kernel, const Box<Rank>& box, int count, Extents<Rank> at,
                                const Extents<Rank>& strides, T* values, Index place) {
    if constexpr (Axis < Rank) {
      WEFT_AROUND_LANES
      for (Index step = 0; step < box.extent[Axis]; step += Axis == Body::axis ? Body::lanes : 1) {
        at[Axis] = box.begin[Axis] + step;
        nest<Whole, Axis + 1>(kernel, box, count, at, strides, values, place + step * strides[Axis]);
      }
    } else if constexpr (std::is_void_v<T>) {
      kernel.run(count, at, nullptr, 0);
    } else {
      kernel.run(count, at, values + place, strides[Body::axis]);
    }
  }

  template <bool Whole>
  WEFT_PACK_LOOP WEFT_WIDEST_VECTORS static void over_packs(void* body, const Index* begin,
                                                            const Index* extent, const PackResults& results) {
    WorkerCopy<Body> kernel = *static_cast<Body*>(body);
    Box<Rank> box;
    Extents<Rank> strides;
    WEFT_UNROLL
    for (int axis = 0; axis < Rank; ++axis) {
      box.begin[axis] = begin[axis];
      box.extent[axis] = extent[axis];
      strides[axis] = axis == Rank - 1 ? 1 : results.strides[axis];
    }
    // Masked, so that the compiler knows a tail from a whole pack, but not that its loop has one step.
    const int count = Whole ? Body::lanes : static_cast<int>(extent[Body::axis] & (Body::lanes - 1));
    nest<Whole>(kernel, box, count, {}, strides, static_cast<T*>(results.data), results.first);
  }

 public:
  static PackWalk walk(const Box<Rank>& box, Body& body) {
    return {loops, __builtin_addressof(body), Rank, box.begin.values, box.extent.values};
  }
  static PackWalk walk(const Boxes<Rank>& boxes, Body& body) {
    return {loops, __builtin_addressof(body), boxes};
  }

 private:
  static constexpr PackLoops loops{over_packs<true>, over_packs<false>, Body::axis, Body::lanes};
};

// Computes the values of some leaves, and then folds them.
template <class T, class Op>
struct PackFold {
  const PackWalk& walk;
  Op& op;
  Index count;
  T* leaves;

  static void run(const void* context, Index begin, Index end) {
    const auto& fold = *static_cast<const PackFold*>(context);
    constexpr Index chunk = sizeof(T) > 8 ? 1 : 4;
    Workspace workspace(sizeof(T) * chunk * leaf_size);
    T* const values = static_cast<T*>(workspace.data());
    for (Index leaf = begin; leaf < end;) {
      const Index first = leaf * leaf_size, stop = (end - leaf < chunk ? end : leaf + chunk) * leaf_size;
      const Index length = (stop < fold.count ? stop : fold.count) - first;
      fold.walk.run_items(first, first + length, values);
      for (Index done = 0; done < length; done += leaf_size) {
        const int present = length - done < leaf_size ? static_cast<int>(length - done) : leaf_size;
        fold.leaves[leaf++] = fold_stored_leaf<T, WholeValues<T>>(values + done, present, fold.op);
      }
    }
  }
};

template <class Scheduler, template <int> class Items, int Rank, class Op, class Body>
auto reduce_packs(Launch& launch, const Items<Rank>& box, Op& op, Body& body) {
  using T = typename Body::Value;
  static CostHistory of_packs, of_leaves;
  PackWalk walk = PackLoop<Rank, Body>::walk(box, body);
  const Index count = box.size();
  // Few packs are shared one by one, as each may be slow. Packs across the rows span many leaves.
  if (count <= ReducePlan::few || Body::axis != Rank - 1) {
    Workspace values(sizeof(T) * static_cast<std::size_t>(count));
    Scheduler::run(walk.job(of_packs, launch, values.data()));
    return finish_tree(static_cast<T*>(values.data()), count, Level::values, op);
  }
  const Index leaves = pieces_in(count, leaf_size);
  Workspace results(sizeof(T) * static_cast<std::size_t>(leaves));
  const PackFold<T, Op> fold{walk, op, count, static_cast<T*>(results.data())};
  Scheduler::run(Job{PackFold<T, Op>::run, &fold, leaves, 4, &of_leaves, &launch});
  return finish_tree(fold.leaves, leaves, Level::leaves, op);
}

}  // namespace weft::detail::cpu
