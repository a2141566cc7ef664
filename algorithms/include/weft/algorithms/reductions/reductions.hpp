// Reductions of arrays and expressions. Each has four forms, and each form may take a place first:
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

template <class Reducer, class Where, class Source>
typename Reducer::Result run_form(const char* operation, Where device, const Source& source) {
  typename Reducer::Result result = reduce_to_value<Reducer>(operation, device, source);
  if constexpr (may_need_scale<Reducer>) rescale_norm(operation, device, source, result);
  return result;
}

template <class Reducer, class Where, class Source>
auto run_form(const char* operation, Where device, const Source& source, Axis axis) {
  auto result = reduce_to_new<Reducer>(operation, device, source, axis);
  if constexpr (may_need_scale<Reducer>) rescale_norms(operation, device, source, base_of(result), axis);
  return result;
}

// A norm's output may be part of its input, which the second pass still needs.
template <class Reducer, class Where, class Source, AnyOrigin Out>
void run_form(const char* operation, Where device, const Source& source, const Out& out) {
  if constexpr (may_need_scale<Reducer>) {
    const auto& target = one_element(operation, source, out);
    const Array<double> root(device, uninitialized, operation, 1);
    reduce_to_array<Reducer>(operation, device, source, root);
    rescale_norms(operation, device, source, root);
    assign_as<Where>(operation, target, make_call(Narrow<typename Out::value_type>{}, root));
  } else {
    reduce_to_array<Reducer>(operation, device, source, out);
  }
}

template <class Reducer, class Where, class Source, AnyOrigin Out>
void run_form(const char* operation, Where device, const Source& source, Axis axis, const Out& out) {
  if constexpr (may_need_scale<Reducer>) {
    const auto roots = run_form<Reducer>(operation, device, source, axis);
    output_along(operation, source, view_of(roots), out);
    assign_as<Where>(operation, base_of(out), make_call(Narrow<typename Out::value_type>{}, base_of(roots)));
  } else {
    reduce_to_array<Reducer>(operation, device, source, axis, out);
  }
}

template <class Reducer, class Where, class Source, class... AxisOrOut>
auto run_reduction(const char* operation, const Source& source, const AxisOrOut&... rest) {
  [[maybe_unused]] const FirstPassMode<Reducer> mode{};
  return run_form<Reducer>(operation, device_for<Where>(operation, source, rest...), source, rest...);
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
  const Domain domains[] = {broadcast("together", wanted.source.arrays())...};
  auto zipped = make_call(Zip{}, wanted.source...);
  check_same_shapes("together", domains, sizeof...(wanted), zipped.arrays());
  return zipped;
}

template <class... Reducers>
using SeveralOf = Several<NumbersOf<Reducers...>, Reducers...>;

// The second pass of the result with that number, if it is a norm.
template <int Number, class Where, class Reducer, class Source, class... T>
void rescale_member(const char* operation, Where device, const Wanted<Reducer, Source>& wanted,
                    Results<T...>& results) {
  if constexpr (may_need_scale<Reducer>)
    rescale_norm(operation, device, wanted.source, member<Number>(results.members));
}

template <int Number, class Where, class Reducer, class Source, class... T>
void rescale_member(const char* operation, Where device, const Wanted<Reducer, Source>& wanted,
                    const Array<Results<T...>>& results) {
  if constexpr (may_need_scale<Reducer>) {
    double* const root = &member<Number>(results.data()->members);
    rescale_norms(operation, device, wanted.source,
                  Hold(results).template array<Array<double>>(root, Extents{1}, Extents{1}));
  }
}

template <int... Numbers, class Where, class Out, class... Each>
void rescale_members(const char* operation, Where device, std::integer_sequence<int, Numbers...> /*all*/,
                     Out& results, const Each&... wanted) {
  (rescale_member<Numbers>(operation, device, wanted, results), ...);
}

}  // namespace detail::expressions

#define WEFT_REDUCTION(name, Reducer)                                                                     \
  template <class Where = Device, detail::expressions::ArrayOrExpression Source, class... AxisOrOut>      \
  auto name(const Source& source, const AxisOrOut&... rest) {                                             \
    using namespace detail::expressions;                                                                  \
    return run_reduction<detail::expressions::Reducer<ValueOf<Source>>, Where>(#name, as_reduced(source), \
                                                                               rest...);                  \
  }                                                                                                       \
  WEFT_DETAIL_PLACE_FIRST(name)                                                                           \
  template <detail::expressions::ArrayOrExpression Source>                                                \
  auto name##_of(const Source& source) {                                                                  \
    using namespace detail::expressions;                                                                  \
    return want<detail::expressions::Reducer<ValueOf<Source>>>(as_reduced(source));                       \
  }

/// Integers are added or multiplied in 64 bits, and wrap. Floats keep their type, and their sum is about as
/// accurate as a pairwise one. No elements give 0 and 1.
WEFT_REDUCTION(sum, Sum)
WEFT_REDUCTION(product, Product)

/// NaN if there is one. These throw if there are no elements.
WEFT_REDUCTION(minimum, Minimum)
WEFT_REDUCTION(maximum, Maximum)

/// The first position of the extreme value, or of a NaN. At rank 1 and along an axis that is the array's own
/// index, and else it counts from 0 with the last index fastest. These throw if there are no elements.
WEFT_REDUCTION(argmin, ArgMinimum)
WEFT_REDUCTION(argmax, ArgMaximum)

/// How many elements are true or not zero, whether any is, and whether all are.
WEFT_REDUCTION(count, Count)
WEFT_REDUCTION(any_of, AnyOf)
WEFT_REDUCTION(all_of, AllOf)

/// A double for integers, also within a Vec. Throws if there are no elements.
WEFT_REDUCTION(mean, Mean)

/// The mean of the squared distances from the mean, taken in double precision and in one pass. It has the
/// type of `mean`, but is real for complex elements. NaN if an element is NaN or infinite. Throws if there
/// are none.
WEFT_REDUCTION(variance, Variance)

/// The root of the sum of squared magnitudes, taken in double precision. If the squares of doubles leave its
/// range, or all are zero, it reads the elements again and scales them.
WEFT_REDUCTION(norm, Norm)

#undef WEFT_REDUCTION

/// `sum(a * b)`, with integers widened before they are multiplied. Complex elements are not conjugated.
template <class Where = Device, detail::expressions::ArrayOrExpression A,
          detail::expressions::ArrayOrExpression B, class... AxisOrOut>
auto dot(const A& a, const B& b, const AxisOrOut&... rest) {
  using namespace detail::expressions;
  const auto products = make_call(WideProduct{}, a, b);
  return run_reduction<Sum<typename decltype(products)::value_type>, Where>("dot", products, rest...);
}
WEFT_DETAIL_PLACE_FIRST(dot)

template <detail::expressions::ArrayOrExpression A, detail::expressions::ArrayOrExpression B>
auto dot_of(const A& a, const B& b) {
  return weft::sum_of(detail::expressions::make_call(detail::expressions::WideProduct{}, a, b));
}

/// Several reductions in one pass over arrays of one shape:
/// `auto [low, total] = together(minimum_of(x), sum_of(x * y))`. Waits, and returns a Results.
template <class Where = Device, class... Reducers, class... Sources>
  requires(sizeof...(Reducers) > 0)
auto together(const detail::expressions::Wanted<Reducers, Sources>&... wanted) {
  using namespace detail::expressions;
  [[maybe_unused]] const FirstPassMode<SeveralOf<Reducers...>> mode{};
  const Where device = detail::device_for<Where>("together", wanted...);
  auto results = reduce_to_value<SeveralOf<Reducers...>>("together", device, zip(wanted...));
  rescale_members("together", device, detail::NumbersOf<Reducers...>{}, results, wanted...);
  return results;
}
WEFT_DETAIL_PLACE_FIRST(together)

/// As `together`, but leaves the Results in an array of one element, and on a GPU does not wait.
template <class Where = Device, detail::AnyOrigin Out, class... Reducers, class... Sources>
void together_into(const Out& out, const detail::expressions::Wanted<Reducers, Sources>&... wanted) {
  using namespace detail::expressions;
  [[maybe_unused]] const FirstPassMode<SeveralOf<Reducers...>> mode{};
  using Result = typename SeveralOf<Reducers...>::Result;
  static_assert(Out::rank == 1, "together_into takes an array of one element.");
  const auto results = detail::array_of<Array<typename Out::element_type>, false>(detail::Operand(out));
  static_assert(!may_need_scale<SeveralOf<Reducers...>> || std::is_same_v<typename Out::value_type, Result>,
                "With a norm, together_into needs an output of the Results that together returns.");
  const Where device = detail::device_for<Where>("together_into", wanted..., out);
  reduce_to_array<SeveralOf<Reducers...>>("together_into", device, zip(wanted...), results);
  rescale_members("together_into", device, detail::NumbersOf<Reducers...>{}, results, wanted...);
}
WEFT_DETAIL_PLACE_FIRST(together_into)

}  // namespace weft
