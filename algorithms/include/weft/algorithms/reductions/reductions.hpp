// Reductions of arrays and expressions. Each has four forms, and each form may take a Queue first:
//
//   sum(e)                 waits, and returns the value
//   sum(e, out)            leaves it in an array of one element, and on a GPU does not wait
//   sum(e, Axis{k})        returns an array without that axis (of one element for rank 1), and does not wait
//   sum(e, Axis{k}, out)   the same, in a given array
//
// The bits of a result do not depend on the thread count.
#pragma once

#include <weft/algorithms/reductions/reduce_axis.hpp>
#include <weft/algorithms/reductions/reduce_whole.hpp>
#include <weft/core/values/float_mode.hpp>

namespace weft {

namespace detail::expressions {

template <class Reducer, class Source>
Space space_to_reduce(const char* operation, const Source& source) {
  constexpr int count = Term<Source>::Node::operands;
  const Space space = broadcast(operation, source.operands, count,
                                Reducer::needs_positions ? Origins::refused : Origins::allowed);
  if (Reducer::needs_values && space.size() == 0) reject_empty(operation, source.operands, count);
  check_inputs<typename Term<Source>::Node>(operation, source.operands);
  return space;
}

template <class Reducer, class Source>
typename Reducer::Result run_reduction(const char* operation, const Source& source) {
  const Space space = space_to_reduce<Reducer>(operation, source);
  const Array<typename Reducer::State>* const nowhere = nullptr;
  using T = ValueOf<Source>;
  constexpr bool rescales = std::is_same_v<Reducer, Norm<T>> && std::is_same_v<Component<T>, double>;
  [[maybe_unused]] const std::conditional_t<rescales, OverflowAllowed, int> allowed{};
  const typename Reducer::State state = reduce_whole<Reducer>(operation, source, space, nowhere);
  if constexpr (rescales) {
    // Squares may have overflowed, or lost bits to underflow. A power of two brings them into range exactly.
    if (state < 0x1p-960 || state > 0x1p1023 || weft::isinf(state)) {
      const double scale = state < 1 ? 0x1p600 : 0x1p-600;
      const auto squares = make_call(ScaledSquare{scale}, source);
      return weft::sqrt(reduce_whole<Sum<double>>(operation, squares, space, nowhere)) / scale;
    }
  }
  return Reducer::finish(state, space.size());
}

template <class Reducer, class Target>
struct Finish {
  Array<const typename Reducer::State> state;
  Target out;
  Index count;
  WEFT_INLINE void operator()(Index /*only*/) const {
    out(0) = static_cast<typename Target::value_type>(Reducer::finish(state(0), count));
  }
};

template <class Reducer, class Source, class T, class Layout>
void run_reduction(const char* operation, const Source& source, const Array<T, 1, Layout>& out) {
  static_assert(!std::is_const_v<T>, "This algorithm writes to an array that is read-only.");
  using State = typename Reducer::State;
  const Space space = space_to_reduce<Reducer>(operation, source);
  check_output(operation, operand_of(out), Space{1, {1, 1, 1, 1, 1, 1}}, source.operands,
               Term<Source>::Node::operands);
  const Device device = detail::device_for(operation, source, out);
  if constexpr (!Reducer::changes_state && std::is_same_v<Array<T, 1, Layout>, Array<State>>) {
    reduce_whole<Reducer>(operation, source, space, &out);
  } else {
    const Array<State> state(device, uninitialized, "partial results", 1);
    reduce_whole<Reducer>(operation, source, space, &state);
    const Unchained unchained;
    weft::for_each(device, operation, 1, Finish<Reducer, Array<T, 1, Layout>>{state, out, space.size()});
  }
}

template <class Reducer, class Source, class T, int Rank, class Layout>
void run_reduction(const char* operation, const Source& source, Axis axis,
                   const Array<T, Rank, Layout>& out) {
  static_assert(!std::is_const_v<T>, "This algorithm writes to an array that is read-only.");
  static_assert(Rank == (Source::rank > 1 ? Source::rank - 1 : 1),
                "The output of a reduction along an axis has one axis fewer than its input.");
  constexpr int count = Term<Source>::Node::operands;
  const Space space = broadcast(operation, source.operands, count);
  const int along = Source::rank - 1 - checked_axis(operation, axis, Source::rank, source.operands, count);
  const Operand target = operand_of(out);
  check_output(operation, target, without_axis(space, along), source.operands, count);
  if (Reducer::needs_values && space.extents[along] == 0) reject_empty(operation, source.operands, count);
  const Device device = detail::device_for(operation, source, out);
  if (out.empty()) return;
  check_inputs<typename Term<Source>::Node>(operation, source.operands);

  bool staged = holds_target(source.node, target);
  for (const Operand& operand : source.operands) staged = staged || overlaps(operand, target);
  const Operand place = staged ? scratch_like(target, device) : target;
  reduce_axis<Reducer, T>(operation, device, source, space, along, place);
  if (staged) detail::copy(target.view(), place.view());
}

template <class Reducer, class Source>
auto run_reduction(const char* operation, const Source& source, Axis axis) {
  constexpr int count = Term<Source>::Node::operands, rank = Source::rank > 1 ? Source::rank - 1 : 1;
  const Space space = broadcast(operation, source.operands, count);
  const int along = Source::rank - 1 - checked_axis(operation, axis, Source::rank, source.operands, count);
  Array<StoredAs<typename Reducer::Result>, rank> result(detail::device_for(operation, source), uninitialized,
                                                         operation,
                                                         without_axis(space, along).template logical<rank>());
  run_reduction<Reducer>(operation, source, axis, result);
  return result;
}

// One of the reductions that `together` does.
template <class Reducer, class Source>
struct Wanted {
  using is_weft_reduction = void;
  Source source;
};

template <class Reducer, class Source>
Wanted<Reducer, Source> want(const Source& source) {
  return {source};
}

template <class... Reducers, class... Sources>
auto zip(const Wanted<Reducers, Sources>&... wanted) {
  const Space spaces[] = {
      broadcast("together", wanted.source.operands, Term<Sources>::Node::operands, Origins::allowed)...};
  auto zipped = make_call(Zip{}, wanted.source...);
  check_same_shapes("together", spaces, sizeof...(wanted), zipped.operands, decltype(zipped.node)::operands);
  return zipped;
}

template <class... Reducers>
using SeveralOf = Several<NumbersOf<Reducers...>, Reducers...>;

}  // namespace detail::expressions

#define WEFT_REDUCTION(name, Reducer)                                                                 \
  template <detail::expressions::ArrayOrExpression Source, class... AxisOrOut>                        \
  auto name(const Source& source, const AxisOrOut&... rest) {                                         \
    using namespace detail::expressions;                                                              \
    return run_reduction<detail::expressions::Reducer<ValueOf<Source>>>(#name, as_expression(source), \
                                                                        rest...);                     \
  }                                                                                                   \
  WEFT_DETAIL_ON_QUEUE(name)                                                                          \
  template <detail::expressions::ArrayOrExpression Source>                                            \
  auto name##_of(const Source& source) {                                                              \
    using namespace detail::expressions;                                                              \
    return want<detail::expressions::Reducer<ValueOf<Source>>>(as_expression(source));                \
  }

/// Integers are added or multiplied in 64 bits, and wrap. Floats keep their type, and their sum is about as
/// accurate as a pairwise one. No elements give 0 and 1.
WEFT_REDUCTION(sum, Sum)
WEFT_REDUCTION(product, Product)

/// NaN if there is one. These throw if there are no elements.
WEFT_REDUCTION(minimum, Minimum)
WEFT_REDUCTION(maximum, Maximum)

/// The first position of the extreme value, or of a NaN, counted with the last index fastest. These throw if
/// there are no elements.
WEFT_REDUCTION(argmin, ArgMinimum)
WEFT_REDUCTION(argmax, ArgMaximum)

/// How many elements are true or not zero, whether any is, and whether all are.
WEFT_REDUCTION(count, Count)
WEFT_REDUCTION(any_of, AnyOf)
WEFT_REDUCTION(all_of, AllOf)

/// A double for integers, also within a Vec. Throws if there are no elements.
WEFT_REDUCTION(mean, Mean)

/// The root of the sum of squared magnitudes, taken in double precision. If the squares of doubles leave its
/// range, or all are zero, `norm(e)` reads the elements again and scales them. The other forms do not.
WEFT_REDUCTION(norm, Norm)

#undef WEFT_REDUCTION

/// `sum(a * b)`, with integers widened before they are multiplied. Complex elements are not conjugated.
template <detail::expressions::ArrayOrExpression A, detail::expressions::ArrayOrExpression B,
          class... AxisOrOut>
auto dot(const A& a, const B& b, const AxisOrOut&... rest) {
  using namespace detail::expressions;
  const auto products = make_call(WideProduct{}, a, b);
  return run_reduction<Sum<typename decltype(products)::value_type>>("dot", products, rest...);
}
WEFT_DETAIL_ON_QUEUE(dot)

template <detail::expressions::ArrayOrExpression A, detail::expressions::ArrayOrExpression B>
auto dot_of(const A& a, const B& b) {
  return weft::sum_of(detail::expressions::make_call(detail::expressions::WideProduct{}, a, b));
}

/// Several reductions in one pass over arrays of one shape:
/// `auto [low, total] = together(minimum_of(x), sum_of(x * y))`. Waits, and returns a Results.
template <class... Reducers, class... Sources>
auto together(const detail::expressions::Wanted<Reducers, Sources>&... wanted) {
  using namespace detail::expressions;
  return run_reduction<SeveralOf<Reducers...>>("together", zip(wanted...));
}
WEFT_DETAIL_ON_QUEUE(together)

/// As `together`, but leaves the Results in an array of one element, and on a GPU does not wait.
template <class... T, class... Reducers, class... Sources>
void together_into(const Array<Results<T...>>& out,
                   const detail::expressions::Wanted<Reducers, Sources>&... wanted) {
  using namespace detail::expressions;
  run_reduction<SeveralOf<Reducers...>>("together_into", zip(wanted...), out);
}
WEFT_DETAIL_ON_QUEUE(together_into)

}  // namespace weft
