// The whole reductions of distributed expressions. The ordinary calls reach these overloads through the
// namespace of their argument.
#pragma once

#include <weft/algorithms/distributed/arrays/blocks.hpp>
#include <weft/algorithms/distributed/expressions.hpp>
#include <weft/algorithms/distributed/grids/all_ranks.hpp>

namespace weft::detail::mpi {

// Whether any order gives the same bits, so that each rank may reduce its cells as it likes.
template <class Reducer>
inline constexpr bool has_no_order = std::is_integral_v<typename Reducer::State>;
template <class T, bool Greatest>
inline constexpr bool has_no_order<expressions::Extremum<T, Greatest>> = true;
template <class T, bool Greatest>
inline constexpr bool has_no_order<expressions::ArgExtremum<T, Greatest>> = true;
template <class Numbers, class... Reducers>
inline constexpr bool has_no_order<expressions::Several<Numbers, Reducers...>> =
    ((has_no_order<Reducers> && !Reducers::needs_positions) && ...);

// What combines a reducer's States. Sums, means and norms share theirs.
template <class Reducer, class Adding = expressions::Adding<typename Reducer::State>>
using JoinerOf =
    std::conditional_t<std::is_same_v<decltype(&Reducer::operator()), decltype(&Adding::operator())>, Adding,
                       OfStates<Reducer>>;

// Whether an expression's one array holds the States as they are.
template <class Reducer, class Node, class State = typename Reducer::State>
inline constexpr bool holds_states = std::is_same_v<Node, expressions::Element<State>> &&
                                     OneOf<Reducer, expressions::Adding<State>, expressions::Mean<State>>;

// Stores each cell's State, at its global indices.
template <class Reducer, class Node, class States>
struct StoreStates {
  static constexpr int rank = States::rank;
  Node node;
  expressions::Walk<Node::operands> walk;
  States states;
  Extents<rank> origin, position_strides;

  template <class... Indices>
  WEFT_INLINE void operator()(Indices... indices) const {
    expressions::Cursor<rank> cursor{walk.tracks, {}};
    Index position = 0;
    int axis = 0;
    ((cursor.at[rank - 1 - axis] = indices - origin[axis], position += indices * position_strides[axis],
      ++axis),
     ...);
    states(indices...) = Reducer::lift(node.template at<0>(cursor), position);
  }
};

template <class Reducer, class Where, class Local, class States>
void store_states(const char* operation, Where device, const Local& local, const Ownership& cells,
                  const States& states) {
  StoreStates<Reducer, decltype(local.node), States> kernel{
      local.node,
      expressions::EmptyWalk{cells.mine},
      states,
      {},
      dense_strides<RowMajor>(extents_of<States::rank>(cells.whole))};
  kernel.walk.set(0, local.arrays());
  for (int axis = 0; axis < States::rank; ++axis) kernel.origin[axis] = cells.mine.origin[axis];
  launch_each(device, operation, weft::indices(states), kernel);
}

template <class Reducer, class Where, class Local, class Order, int Count>
typename Reducer::State fold_in_order(CollectiveCall& call, const char* operation, Where device,
                                      const Spread<Local, Order, Count>& source) {
  using State = typename Reducer::State;
  constexpr int rank = Local::rank;
  constexpr bool as_they_are = holds_states<Reducer, decltype(source.local.node)>;
  const Ownership& cells = *source.shares[0].of;
  if constexpr (std::is_same_v<Order, ByRows>) {
    Array<const State, rank> states;
    if constexpr (as_they_are) {
      states = array_of<Array<const State, rank>, false>(source.local.operands[0]);
    } else {
      call.together([&] {
        const auto made = new_result<State, rank, true>(device, "a reduction's values", cells.mine);
        store_states<Reducer>(operation, device, source.local, cells, made);
        states = made.base();
      });
    }
    return fold_in_blocks<JoinerOf<Reducer>>(call, static_cast<const Distribution&>(cells), states);
  } else {
    const AllRanks<rank, Order> all{{{}, static_cast<const GridState*>(&cells)},
                                    range_over<rank, Order>(cells.whole),
                                    range_over<rank, Order>(cells.mine)};
    return all.in_order(call, Reducer::identity(), JoinerOf<Reducer>{}, [&](const auto& start, Index first) {
      if constexpr (as_they_are) {
        const auto states = array_of<Array<const State, rank, Order>, false>(source.local.operands[0]);
        start().template fold<State>(stack_of(states), first);
      } else {
        all.template fold_stored<true>(
            start(), first, device, [&](const auto& states, const auto& /*range*/) {
              store_states<Reducer>(operation, device, source.local, cells, states);
            });
      }
    });
  }
}

template <class Reducer, class Where, class Local, class Order, int Count>
typename Reducer::Result reduce_to_value(const char* operation, Where device,
                                         const Spread<Local, Order, Count>& source) {
  using State = typename Reducer::State;
  before_waiting("A reduction over all ranks");
  const Ownership& cells = *source.shares[0].of;
  Intent intent(operation);
  for (const Share& share : source.shares) intent.on(share.of->identity);
  intent.with("expressions", digest_of_types<Reducer, decltype(source.local.node)>());

  const State total = collectively(*cells.network, intent, [&](CollectiveCall& call) -> State {
    if (cells.whole.size() == 0) {
      call.together([&] {
        if (Reducer::needs_values)
          throw Error(intent.text() + ": it is empty on every rank, so there is none. Check its size first.");
      });
      return Reducer::identity();
    }
    call.attempt([&] { expressions::note_inputs(operation, source.local); });
    if constexpr (has_no_order<Reducer>) {
      return combine_exactly<Reducer>(call, Reducer::identity(), [&] {
        if (cells.mine.size() == 0) return Reducer::identity();
        const Array<State>* const nowhere = nullptr;
        State own = expressions::reduce_whole<Reducer>(
            operation, device, source.local, expressions::broadcast(operation, source.arrays()), nowhere);
        if constexpr (Reducer::needs_positions) own.position = position_in_whole(cells, own.position);
        return own;
      });
    } else {
      return fold_in_order<Reducer>(call, operation, device, source);
    }
  });
  return Reducer::finish(total, {cells.whole.size(), 0});
}

template <class Out, class Result>
struct StoreResult {
  Out out;
  Result result;
  WEFT_INLINE void operator()(Index /*only*/) const {
    out(0) = expressions::Narrow<typename Out::value_type>{}(result);
  }
};

template <class Reducer, class Where, class Local, class Order, int Count, class Out>
void reduce_to_array(const char* operation, Where device, const Spread<Local, Order, Count>& source,
                     const Out& given) {
  const auto& out = expressions::one_element(operation, source, given);
  using Store = StoreResult<std::remove_cvref_t<decltype(out)>, typename Reducer::Result>;
  launch_each(device, operation, 1, Store{out, mpi::reduce_to_value<Reducer>(operation, device, source)});
}

template <class Reducer, class Where, class Local, class Order, int Count, class Out>
void reduce_to_array(const char* /*operation*/, Where /*device*/,
                     const Spread<Local, Order, Count>& /*source*/, Axis /*axis*/, const Out& /*out*/) {
  static_assert(Count == 0,
                "A grid or a distributed array is reduced as a whole. To keep an axis, reduce this rank's "
                "part() or local(), or what weft::collect gives.");
}

template <class Where, class Local, class Order, int Count, class Roots, class... Along>
void rescale_norms(const char* operation, Where device, const Spread<Local, Order, Count>& source,
                   const Roots& roots, Along... /*axis*/) {
  if constexpr (sizeof...(Along) == 0) {
    double root = weft::value_at(roots, 0);
    expressions::rescale_norm(operation, device, source, root);
    launch_each(device, operation, 1, StoreResult<Roots, double>{roots, root});
  }
}

}  // namespace weft::detail::mpi
