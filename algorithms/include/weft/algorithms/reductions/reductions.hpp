// Reductions of arrays and expressions. Each has four forms, and each form may take a Queue first:
//
//   sum(e)                 waits, and returns the value
//   sum(e, out)            leaves it in an array of one element, and on a GPU does not wait
//   sum(e, Axis{k})        returns an array without that axis (of one element for rank 1), and does not wait
//   sum(e, Axis{k}, out)   the same, in a given array
//
// The bits of a result do not depend on the thread count.
#pragma once

#include <weft/algorithms/reductions/norm.hpp>

namespace weft {

namespace detail::expressions {

template <class Reducer, class Source>
typename Reducer::Result run_reduction(const char* operation, const Source& source) {
  [[maybe_unused]] const FirstPassMode<Reducer> mode{};
  typename Reducer::Result result = reduce_to_value<Reducer>(operation, source);
  if constexpr (may_need_scale<Reducer>) rescale_norm(operation, source, result);
  return result;
}

template <class Reducer, class Source>
auto run_reduction(const char* operation, const Source& source, Axis axis) {
  [[maybe_unused]] const FirstPassMode<Reducer> mode{};
  const auto result = reduce_to_new<Reducer>(operation, source, axis);
  if constexpr (may_need_scale<Reducer>) rescale_norms(operation, source, result, axis);
  return result;
}

template <class Reducer, class Source, class T, class Layout>
void run_reduction(const char* operation, const Source& source, const Array<T, 1, Layout>& out) {
  if constexpr (may_need_scale<Reducer>) {
    // The output may be part of the input, which the second pass still needs.
    const OverflowAllowed mode;
    check_one_result(operation, source, out);
    const Array<double> root(detail::device_for(operation, source, out), uninitialized, operation, 1);
    reduce_to_array<Reducer>(operation, source, root);
    rescale_norms(operation, source, root);
    assign_as(operation, out, make_call(Narrow<T>{}, root));
  } else {
    reduce_to_array<Reducer>(operation, source, out);
  }
}

template <class Reducer, class Source, class T, int Rank, class Layout>
void run_reduction(const char* operation, const Source& source, Axis axis,
                   const Array<T, Rank, Layout>& out) {
  if constexpr (may_need_scale<Reducer>) {
    detail::device_for(operation, source, out);
    const auto roots = run_reduction<Reducer>(operation, source, axis);
    check_output(operation, operand_of(out), operand_of(roots).space, source.operands,
                 Term<Source>::Node::operands);
    assign_as(operation, out, make_call(Narrow<T>{}, roots));
  } else {
    reduce_to_array<Reducer>(operation, source, axis, out);
  }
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

// The second pass of the result with that number, if it is a norm.
template <int Number, class Reducer, class Source, class... T>
void rescale_member(const char* operation, const Wanted<Reducer, Source>& wanted, Results<T...>& results) {
  if constexpr (may_need_scale<Reducer>)
    rescale_norm(operation, wanted.source, const_cast<double&>(member<Number>(results.members)));
}

template <int Number, class Reducer, class Source, class... T>
void rescale_member(const char* operation, const Wanted<Reducer, Source>& wanted,
                    const Array<Results<T...>>& results) {
  if constexpr (may_need_scale<Reducer>) {
    auto* const root = const_cast<double*>(&member<Number>(results.data()->members));
    rescale_norms(operation, wanted.source,
                  Hold(results).template array<Array<double>>(root, Extents{1}, Extents{1}));
  }
}

template <int... Numbers, class Out, class... Each>
void rescale_members(const char* operation, std::integer_sequence<int, Numbers...> /*all*/, Out& results,
                     const Each&... wanted) {
  (rescale_member<Numbers>(operation, wanted, results), ...);
}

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
/// range, or all are zero, it reads the elements again and scales them.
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
  [[maybe_unused]] const FirstPassMode<SeveralOf<Reducers...>> mode{};
  auto results = reduce_to_value<SeveralOf<Reducers...>>("together", zip(wanted...));
  rescale_members("together", detail::NumbersOf<Reducers...>{}, results, wanted...);
  return results;
}
WEFT_DETAIL_ON_QUEUE(together)

/// As `together`, but leaves the Results in an array of one element, and on a GPU does not wait.
template <class... T, class... Reducers, class... Sources>
void together_into(const Array<Results<T...>>& out,
                   const detail::expressions::Wanted<Reducers, Sources>&... wanted) {
  using namespace detail::expressions;
  [[maybe_unused]] const FirstPassMode<SeveralOf<Reducers...>> mode{};
  reduce_to_array<SeveralOf<Reducers...>>("together_into", zip(wanted...), out);
  rescale_members("together_into", detail::NumbersOf<Reducers...>{}, out, wanted...);
}
WEFT_DETAIL_ON_QUEUE(together_into)

}  // namespace weft
