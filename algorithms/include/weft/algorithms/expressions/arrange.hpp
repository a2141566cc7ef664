// fill, iota and transpose, and the views that rearrange an array's axes.
#pragma once

#include <concepts>
#include <weft/algorithms/expressions/assign.hpp>
#include <weft/algorithms/expressions/conversion.hpp>
#include <weft/core/array/transfer.hpp>

namespace weft {

namespace detail::expressions {

// Counts in the type of `start`: modulo its range for an integer, and else in double precision at least.
template <class T, int Rank, class Layout, class Counter>
struct Iota {
  Array<T, Rank, Layout> target;
  Extents<Rank> position_strides;
  Counter start, step;

  template <class... Indices>
  WEFT_INLINE void operator()(Indices... indices) const {
    Index position = 0;
    int axis = 0;
    ((position += indices * (axis + 1 == Rank ? 1 : position_strides[axis]), ++axis), ...);
    using Factor = std::conditional_t<std::is_integral_v<Counter>, Counter, double>;
    target(indices...) = static_cast<T>(start + static_cast<Factor>(position) * step);
  }
};

// Throws unless integer elements hold both ends of a count.
template <class T>
void check_count(Number start, Number step, Index size) {
  const Number last(start.value + step.value * static_cast<long double>(size - 1), 20);
  if (!is_in_range<T>(start.value)) reject_element("iota", "the start", start);
  if (!is_in_range<T>(last.value)) reject_element("iota", "the last value", last);
}

}  // namespace detail::expressions

/// Sets every element. Throws for a number that integer elements cannot hold.
template <class T, int Rank, class Layout, std::convertible_to<T> Value = T>
void fill(const Array<T, Rank, Layout>& target, const Value& value) {
  using namespace detail::expressions;
  assign_as("fill", target, as_element<std::remove_const_t<T>>("fill", "the value", value));
}
template <class T, int Rank, class Layout, std::convertible_to<T> Value = T>
void fill(const OffsetArray<T, Rank, Layout>& target, const Value& value) {
  weft::fill(target.base(), value);
}
WEFT_DETAIL_ON_QUEUE(fill)

/// Sets the element at position k, counted with the last index fastest, to `start + k * step`. An integer
/// element gets the whole part, and the call throws if that is out of its range.
template <detail::Arithmetic T, int Rank, class Layout, std::convertible_to<T> Start = T,
          std::convertible_to<T> Step = T>
void iota(const Array<T, Rank, Layout>& target, Start start = 0, Step step = 1) {
  using namespace detail::expressions;
  using Exact = std::conditional_t<std::is_integral_v<T> && std::is_floating_point_v<decltype(+start + step)>,
                                   decltype(+start + step + 0.0), T>;
  if (target.empty()) return;
  if constexpr (std::is_integral_v<T>) check_count<T>(+start, +step, target.size());
  if (step != 0) detail::begin_output("iota", target);
  using Wrapping = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;
  using Counter = std::conditional_t<std::is_integral_v<Exact>, Wrapping, Exact>;
  const detail::Unchained unchained;
  weft::for_each("iota", indices(target),
                 Iota<T, Rank, Layout, Counter>{target, detail::dense_strides<RowMajor>(target.extents()),
                                                static_cast<Counter>(start), static_cast<Counter>(step)});
}
WEFT_DETAIL_ON_QUEUE(iota)

/// The same memory with the axes in reverse order: no copy. RowMajor becomes ColMajor, and the reverse.
template <class T, int Rank, class Layout>
auto transposed(const Array<T, Rank, Layout>& array) {
  using Other = std::conditional_t<std::is_same_v<Layout, RowMajor>, ColMajor, RowMajor>;
  using Reversed = std::conditional_t<Rank == 1 || std::is_same_v<Layout, Strided>, Layout, Other>;
  Extents<Rank> extents, strides;
  for (int axis = 0; axis < Rank; ++axis) {
    extents[axis] = array.extent(Rank - 1 - axis);
    strides[axis] = array.stride(Rank - 1 - axis);
  }
  return detail::Hold(array).array<Array<T, Rank, Reversed>>(array.data(), extents, strides);
}

/// Stores an array with its axes in reverse order. `out` may be the array itself, if that is square.
template <class T, class U, int Rank, class From, class To>
void transpose(const Array<T, Rank, From>& array, const Array<U, Rank, To>& out) {
  using namespace detail::expressions;
  const auto turned = weft::transposed(array);
  const Operand source = operand_of(array);
  check_output("transpose", operand_of(out), operand_of(turned).space, &source, 1);
  assign_as("transpose", out, turned);
}

/// The same in a new row-major array.
template <class T, int Rank, class Layout>
Array<std::remove_const_t<T>, Rank> transpose(const Array<T, Rank, Layout>& array) {
  Array<std::remove_const_t<T>, Rank> result(detail::device_for("transpose", array), uninitialized,
                                             array.label(), weft::transposed(array).extents());
  weft::transpose(array, result);
  return result;
}
WEFT_DETAIL_ON_QUEUE(transpose)

/// The same memory with an axis of extent 1 inserted, for broadcasting: Axis{1} makes a vector a column.
template <class T, int Rank, class Layout>
Array<T, Rank + 1, Strided> expand_dims(const Array<T, Rank, Layout>& array, Axis axis) {
  const detail::expressions::Operand source = detail::expressions::operand_of(array);
  const int added = detail::expressions::checked_axis("expand_dims", axis, Rank + 1, &source, 1);
  Extents<Rank + 1> extents, strides;
  for (int to = 0, from = 0; to <= Rank; ++to) {
    extents[to] = to == added ? 1 : array.extent(from);
    strides[to] = to == added ? 1 : array.stride(from++);
  }
  return detail::Hold(array).array<Array<T, Rank + 1, Strided>>(array.data(), extents, strides);
}

}  // namespace weft
