// fill, iota and transpose, and the views that rearrange an array's axes.
#pragma once

#include <weft/algorithms/expressions/assign.hpp>
#include <weft/core/array/transfer.hpp>

namespace weft {

namespace detail::expressions {

template <class T, int Rank, class Layout>
struct Iota {
  Array<T, Rank, Layout> target;
  Extents<Rank> position_strides;
  T start, step;

  template <class... Indices>
  WEFT_INLINE void operator()(Indices... indices) const {
    Index position = 0;
    int axis = 0;
    ((position += indices * (axis + 1 == Rank ? 1 : position_strides[axis]), ++axis), ...);
    if constexpr (std::is_integral_v<T>) {
      using Wrapping = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;
      target(indices...) = static_cast<T>(static_cast<Wrapping>(start) +
                                          static_cast<Wrapping>(position) * static_cast<Wrapping>(step));
    } else {
      target(indices...) = static_cast<T>(start + static_cast<double>(position) * step);
    }
  }
};

}  // namespace detail::expressions

/// Sets every element.
template <class T, int Rank, class Layout>
void fill(const Array<T, Rank, Layout>& target, const std::type_identity_t<T>& value) {
  detail::expressions::assign_as("fill", target, value);
}
template <class T, int Rank, class Layout>
void fill(const OffsetArray<T, Rank, Layout>& target, const std::type_identity_t<T>& value) {
  weft::fill(target.base(), value);
}
WEFT_DETAIL_ON_QUEUE(fill)

/// Sets the element at position k, counted with the last index fastest, to `start + k * step`. Integers wrap.
template <detail::Arithmetic T, int Rank, class Layout>
void iota(const Array<T, Rank, Layout>& target, std::type_identity_t<T> start = 0,
          std::type_identity_t<T> step = 1) {
  if (step != 0) detail::begin_output("iota", target);
  const detail::Unchained unchained;
  weft::for_each("iota", indices(target),
                 detail::expressions::Iota<T, Rank, Layout>{
                     target, detail::dense_strides<RowMajor>(target.extents()), start, step});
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
