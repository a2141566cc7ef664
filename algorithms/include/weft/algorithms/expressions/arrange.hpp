// fill, iota and transpose, and the views that rearrange an array's axes.
#pragma once

#include <concepts>
#include <weft/algorithms/expressions/assign.hpp>
#include <weft/algorithms/expressions/conversion.hpp>

namespace weft {

namespace detail::expressions {

// Counts in the type of `start`: modulo its range for an integer, and else in double precision at least.
template <class T, int Rank, class Layout, class Counter>
struct Iota {
  Array<T, Rank, Layout> target;
  Extents<Rank> position_strides;
  Index first;
  Counter start, step;

  template <class... Indices>
  WEFT_INLINE void operator()(Indices... indices) const {
    Index position = first;
    int axis = 0;
    ((position += indices * (axis + 1 == Rank ? 1 : position_strides[axis]), ++axis), ...);
    using Factor = std::conditional_t<std::is_integral_v<Counter>, Counter, double>;
    target(indices...) = static_cast<T>(start + static_cast<Factor>(position) * step);
  }
};

// Throws unless integer elements hold both ends of a count.
template <class T>
void check_count(AnyNumber start, AnyNumber step, Index size) {
  const AnyNumber last(start.value + step.value * static_cast<long double>(size - 1), 20);
  const AnyNumber least = std::numeric_limits<T>::lowest(), most = std::numeric_limits<T>::max();
  const auto fits = [&](AnyNumber end) { return end.value > least.value - 1 && end.value < most.value + 1; };
  if (!fits(start)) reject_element("iota", "the start", start);
  if (!fits(last)) reject_element("iota", "the last value", last);
}

// For a box of an array of the extents `whole`, whose first element has the position `first` there.
template <class Where, class A, class Start, class Step>
void count_into(const A& target, const Extents<A::rank>& whole, Index first, Start start, Step step) {
  using T = typename A::value_type;
  using Exact = std::conditional_t<std::is_integral_v<T> && std::is_floating_point_v<decltype(+start + step)>,
                                   decltype(+start + step + 0.0), T>;
  using Wrapping = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;
  using Counter = std::conditional_t<std::is_integral_v<Exact>, Wrapping, Exact>;
  require_writable<A>();
  if (whole.product() == 0) return;
  if constexpr (std::is_integral_v<T>) check_count<T>(+start, +step, whole.product());
  if (step != 0) begin_output("iota", target);
  const Iota<T, A::rank, typename A::layout, Counter> kernel{
      target, dense_strides<RowMajor>(whole), first, static_cast<Counter>(start), static_cast<Counter>(step)};
  launch_each(device_for<Where>("iota", target), "iota", indices(target), kernel);
}

}  // namespace detail::expressions

/// Sets every element. Throws for a number that integer elements cannot hold.
template <class Where = Device, detail::AnyOrigin A,
          std::convertible_to<typename A::value_type> Value = typename A::value_type>
void fill(const A& target, const Value& value) {
  using namespace detail::expressions;
  assign_as<Where>("fill", target, as_element<typename A::value_type>("fill", "the value", value));
}
WEFT_DETAIL_PLACE_FIRST_WITH_BRACES(fill, typename A::value_type)

/// Sets the element at position k, counted from 0 with the last index fastest, to `start + k * step`. An
/// integer element gets the whole part, and the call throws if that is out of its range.
template <class Where = Device, detail::AnyOrigin A, detail::Arithmetic T = typename A::value_type,
          std::convertible_to<T> Start = T, std::convertible_to<T> Step = T>
void iota(const A& array, Start start = 0, Step step = 1) {
  detail::expressions::count_into<Where>(detail::base_of(array), array.extents(), 0, start, step);
}
WEFT_DETAIL_PLACE_FIRST(iota)

/// The same memory with the axes in reverse order: no copy. RowMajor becomes ColMajor, and the reverse.
template <detail::AnyOrigin A>
auto transposed(const A& array) {
  using Layout = typename A::layout;
  using Other = std::conditional_t<std::is_same_v<Layout, RowMajor>, ColMajor, RowMajor>;
  using Reversed = std::conditional_t<A::rank == 1 || std::is_same_v<Layout, Strided>, Layout, Other>;
  return detail::array_of<Array<typename A::element_type, A::rank, Reversed>, detail::has_origin<A>>(
      detail::expressions::with_axes_reversed(detail::Operand(array)));
}

/// Stores an array with its axes in reverse order. `out` may be the array itself, if that is square.
template <class Where = Device, detail::AnyOrigin A, detail::AnyOrigin Out>
void transpose(const A& array, const Out& out) {
  using namespace detail;
  static_assert(A::rank == Out::rank, "weft::transpose takes two arrays of the same rank.");
  const auto turned = weft::transposed(array);
  expressions::check_output("transpose", view_of(out), view_of(turned), Operand(array));
  expressions::assign_as<Where>("transpose", out, turned);
}

/// The same in a new row-major array.
template <class Where = Device, detail::AnyOrigin A>
auto transpose(const A& array) {
  using namespace detail;
  auto result = new_result<typename A::value_type, A::rank, has_origin<A>>(
      device_for<Where>("transpose", array), array.label(), view_of(weft::transposed(array)));
  weft::transpose<Where>(array, result);
  return result;
}
WEFT_DETAIL_PLACE_FIRST(transpose)

/// The same memory with an axis of extent 1 inserted, for broadcasting: Axis{1} makes a vector a column.
template <detail::AnyOrigin A>
auto expand_dims(const A& array, Axis axis) {
  using namespace detail::expressions;
  const detail::Operand source(array);
  return detail::array_of<Array<typename A::element_type, A::rank + 1, Strided>, detail::has_origin<A>>(
      with_axis(source, checked_axis("expand_dims", axis, A::rank + 1, source)));
}

}  // namespace weft
