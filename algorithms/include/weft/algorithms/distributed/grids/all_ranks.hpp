// Reductions over all ranks of a grid, whose bits do not depend on the ranks.
#pragma once

#include <limits>
#include <weft/algorithms/distributed/grids/grid.hpp>
#include <weft/algorithms/distributed/grids/planes.hpp>
#include <weft/algorithms/layer/plans.hpp>
#include <weft/core/launch/packs/for_packs.hpp>

namespace weft {

namespace detail {

// Keeps each item's value. That no multiply of the kernel fuses with the operator's add is part of the order.
template <class Kernel, class Values>
struct KeepValues {
  using weft_traits = TraitsOf<Kernel>;

  mutable Kernel kernel;
  Values values;

  WEFT_CALLS_ANY_CODE
  template <class... Indices>
  WEFT_ON_THE_WAY void operator()(Indices... indices) const {
    if constexpr (AnyPacked<Indices...>) {
      values(indices...) = kernel(indices...);
    } else {
      require_wide_enough<Kernel, typename Values::value_type, decltype(kernel(indices...))>();
      values(indices...) = static_cast<typename Values::value_type>(kernel(indices...));
    }
  }
};

namespace mpi {

template <class Plan, class Values, class Callable>
void store_values(const Plan& plan, const Values& values, Callable& callable) {
  KeepValues<Held<Callable>, Values> kernel{hold(callable), values};
  launch_items(plan, kernel);
}

template <class Plan, class Values, int N, class Callable, int Rank, class Order, class T>
void store_values(const Plan& plan, const Values& values, InPacks<N, Callable, Rank, Order, T>& packed) {
  KeepValues<Held<Callable>, Values> kernel{hold(packed.callable), values};
  launch_packs<N>(plan, kernel);
}

template <class Op, class... Ops>
concept OneOf = (std::is_same_v<Op, Ops> || ...);

// With these any order gives the same bits. The first kind may take the initial value on every rank.
template <class Op>
concept Idempotent = OneOf<Op, Min, Max, LogicalAnd, LogicalOr, BitAnd, BitOr>;
template <class Op, class T>
concept Exact = Idempotent<Op> || (std::is_integral_v<T> && OneOf<Op, Plus, BitXor>);

// Combines every rank's `local()`.
template <class Op, class T, class Local>
T combine_exactly(CollectiveCall& call, T mine, const Local& local) {
  call.attempt([&] { mine = local(); });
  mine = call.combine<Op>(mine);
  if constexpr (std::is_floating_point_v<T>) {
    if (weft::isnan(mine)) return std::numeric_limits<T>::quiet_NaN();  // its other bits depend on the order
  }
  return mine;
}

// An array's memory with its slowest axis first, and its fastest last.
template <class A>
auto stack_of(const A& array) {
  using Order = MemoryOrder<typename A::layout>;
  Extents<3> extents{{1, 1, 1}}, strides{{1, 1, 1}};
  for (int step = 0; step < A::rank; ++step) {
    const int at = step == 0 ? 0 : 3 - A::rank + step;
    extents[at] = array.extent(turned<Order, A::rank>(step));
    strides[at] = array.stride(turned<Order, A::rank>(step));
  }
  return Hold(array).template array<Stack<const typename A::value_type>>(array.data(), extents, strides);
}

// In place of an Overlap.
struct NoOverlap {
  void add_to(Intent& /*intent*/) const {}
  template <class Where, class Items, class Visit>
  void operator()(const Where& /*where*/, const Items& range, bool /*waits*/, const Visit& visit,
                  CollectiveCall* /*outer*/) const {
    visit(range);
  }
};

// What `all_ranks` gives.
template <int Rank, class Order>
struct AllRanks {
  static constexpr bool has_parts = true, parts_may_wait = true;
  using order = Order;
  static constexpr int rank = Rank;

  Field grid;
  Range<Rank, Order> wanted, mine;

  template <class Where, class Visit>
  void for_parts(const Where& /*where*/, bool /*waits*/, const Visit& visit) const {
    visit(mine);
  }

  // The reduction over all ranks. `in_parts` cuts a range of this rank's cells.
  template <class Plan, class T, class Op, class Callable, class Cutter>
  T combine(const Plan& plan, const T& initial, const Op& op, Callable& callable,
            const Cutter& in_parts) const {
    before_waiting("A reduction over all ranks");
    Intent intent("a reduction over all_ranks");
    intent.on(grid.state->identity).of_shape(digest_of_types<T>());
    in_parts.add_to(intent);
    Digest arguments = digest_of_types<Op>();
    for (int axis = 0; axis < Rank; ++axis) {
      for (const Index bound : {wanted.begin(axis), wanted.end(axis)})
        arguments = digest_with(arguments, static_cast<Digest>(bound));
    }
    intent.with("ranges, operators", arguments);
    return collectively(*grid.state->network, intent, [&](CollectiveCall& call) {
      if constexpr (Exact<Op, T>) {
        return combine_exactly<Op>(call, initial, [&] {
          T local = Idempotent<Op> || grid.state->part.me == 0 ? initial : T{};
          const auto add = [&](const Range<Rank, Order>& part) {
            local = reduce_as(plan.over(part), local, op, callable);
          };
          in_parts(plan.where, mine, true, add, &call);
          return local;
        });
      } else {
        return in_order(call, initial, op, [&](const auto& start, Index first) {
          fold_kernel(call, start, first, plan, callable, in_parts);
        });
      }
    });
  }

  // Follows the tree of planes.hpp. `fold_own(start, first)` gives this rank's planes to the subtrees that
  // `start()` makes.
  template <class T, class Op, class FoldOwn>
  T in_order(CollectiveCall& call, const T& initial, const Op& op, const FoldOwn& fold_own) const {
    const Box<Rank> box = box_of<Order>(mine);
    std::optional<Subtrees<T, Op>> subtrees;
    const auto start = [&]() -> Subtrees<T, Op>& {
      return subtrees.emplace(Rank == 3 ? box.extent[Rank / 2] : 1, Rank > 1 ? box.extent[Rank - 1] : 1,
                              planes_of(0, 0, -1).end, op);
    };
    call.together([&] { fold_own(start, planes_of(0, place_along(0), 1).begin); });
    for (int step = 0; step < Rank; ++step) {
      if (planes_of(step, 0, -1).end == 0) return initial;
    }

    T total = initial;
    for (int step = 0; subtrees && gathers_along(call, step, *subtrees); ++step) {
      const Stack<const T> next = subtrees->finish(step + 3 == Rank);
      if (step + 1 == Rank) {
        total = static_cast<T>(Op(op)(initial, *next.data()));
        break;
      }
      subtrees.emplace(1, next.extent(2), planes_of(step + 1, 0, -1).end, op);
      subtrees->template fold<T>(next, planes_of(step + 1, place_along(step + 1), 1).begin);
    }
    call.broadcast(&total, sizeof total, 0);
    return total;
  }

  // Gives the subtrees the values that `store(values, range)` puts in an array with some of this rank's
  // indices. They pass through memory a slab at a time, or else all at once.
  template <bool InSlabs, class T, class Op, class Store>
  void fold_stored(Subtrees<T, Op>& subtrees, Index first, Device device, const Store& store) const {
    constexpr int slowest = turned<Order, Rank>(0);
    const auto values_of = [&](Index begin, Index end) {
      Box<Rank> box = box_of(mine);
      box.begin[slowest] += begin - first;
      box.extent[slowest] = end - begin;
      const Array<T, Rank, Order> values(device, uninitialized, "a reduction's values", box.extent);
      store(weft::with_origin(values, box.begin), range_of<Order>(box));
      return stack_of(values);
    };
    const Index last = first + mine.extent(slowest);
    if constexpr (InSlabs) {
      const Index plane_bytes = mine.size() == 0 ? 1 : mine.size() / mine.extent(slowest) * Index{sizeof(T)};
      const Index slab_bytes = weft::min(4096 * items_to_fill(device), Index{64} << 20);
      subtrees.fold(first, last, 0, 8 * (1 + slab_bytes / 8 / plane_bytes), values_of);
    } else {
      subtrees.template fold<T>(values_of(first, last), first);
    }
  }

 private:
  // A step is an axis in running order.
  int place_along(int step) const { return grid.state->part.place[turned<Order, Rank>(step)]; }

  // The planes of so many ranks from a place on, or of all for -1. They count from the first that any rank
  // has.
  Span planes_of(int step, int place, int count) const {
    const int axis = turned<Order, Rank>(step);
    const Split& split = grid.state->part.split;
    const Span along(wanted.begin(axis), wanted.end(axis));
    const int end = count < 0 || count > split.ranks[axis] - place ? split.ranks[axis] : place + count;
    const Index zero = split.cut(axis, 0, along).begin;
    return {split.cut(axis, place, along).begin - zero, split.cut(axis, end - 1, along).end - zero};
  }

  // Hands the subtrees along an axis to its first rank, by pairs of ranks. True on that rank.
  template <class T, class Op>
  bool gathers_along(CollectiveCall& call, int step, Subtrees<T, Op>& subtrees) const {
    const int axis = turned<Order, Rank>(step), place = place_along(step);
    const auto rank_at = [&](int other) {
      const int* const own = grid.state->part.place;
      int there[] = {own[0], own[1], own[2]};
      there[axis] = other;
      return grid.state->part.split.rank_at(there);
    };
    for (int apart = 1; apart < grid.state->part.split.ranks[axis]; apart *= 2) {
      if (place % (2 * apart) != 0) {
        subtrees.send(call, rank_at(place - apart));
        return false;
      }
      if (place + apart < grid.state->part.split.ranks[axis])
        subtrees.receive(call, rank_at(place + apart), planes_of(step, place + apart, apart));
    }
    return true;
  }

  // Where the rim comes last, the values cannot be folded slab by slab.
  template <class Start, class Plan, class Callable, class Cutter>
  void fold_kernel(CollectiveCall& call, const Start& start, Index first, const Plan& plan,
                   Callable& callable, const Cutter& in_parts) const {
    std::optional<QueueScope> scope;
    bool has_exchanged = false;
    const auto store = [&](const auto& values, const Range<Rank, Order>& range) {
      has_exchanged = true;
      const auto visit = [&](const Range<Rank, Order>& part) {
        store_values(plan.over(part), values, callable);
      };
      in_parts(plan.where, range, false, visit, &call);
    };
    try {
      if constexpr (std::is_same_v<typename Plan::place_type, Queue>) scope.emplace(plan.where);
      fold_stored<std::is_same_v<Cutter, NoOverlap>>(start(), first, place_of_launch(plan, callable), store);
    } catch (...) {
      // The neighbours wait for this rank's halos.
      if (!has_exchanged) in_parts(plan.where, mine, true, [](const Range<Rank, Order>& /*part*/) {}, &call);
      throw;
    }
  }
};

template <class Plan, int Rank, class Order, class T, class Op, class Callable>
T reduce_parts(const Plan& plan, const AllRanks<Rank, Order>& items, T initial, const Op& op,
               Callable& callable) {
  return items.combine(plan, initial, op, callable, NoOverlap{});
}

}  // namespace mpi
}  // namespace detail

/// A range for `reduce` or `reduce_packs` over the cells of all ranks, or those of them in a range of global
/// indices. The launch is collective, and every rank gets the result. Its bits depend on the global indices
/// alone, not on the ranks.
template <class T, int Rank, class Layout, class Order>
auto all_ranks(const DistributedGrid<T, Rank, Layout>& grid, const Range<Rank, Order>& global) {
  return detail::mpi::AllRanks<Rank, Layout>{
      detail::mpi::GridAccess::field(grid), {global, Layout{}}, weft::indices(grid, global)};
}

template <class T, int Rank, class Layout>
auto all_ranks(const DistributedGrid<T, Rank, Layout>& grid) {
  return weft::all_ranks(grid, Range<Rank>(grid.extents()));
}

}  // namespace weft
