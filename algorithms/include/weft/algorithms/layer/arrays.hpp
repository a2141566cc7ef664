// What the algorithms do alike with an Array and an OffsetArray.
#pragma once

#include <weft/algorithms/layer/hold.hpp>
#include <weft/core/array/mirror.hpp>

namespace weft::detail {

// The array as it is, or with a domain's origin.
template <bool HasOrigin, class A>
auto at_origin(const A& array, [[maybe_unused]] const Domain& domain) {
  if constexpr (HasOrigin) {
    Extents<A::rank> origin;
    for (int axis = 0; axis < A::rank; ++axis) origin[axis] = domain.origin[axis];
    return weft::with_origin(array, origin);
  } else {
    return array;
  }
}

template <int Rank>
Extents<Rank> extents_of(const Domain& domain) {
  Extents<Rank> extents;
  for (int axis = 0; axis < Rank; ++axis) extents[axis] = domain.extents[axis];
  return extents;
}

// Uninitialised elements for a result with these indices.
template <class T, int Rank, bool HasOrigin, class Layout = RowMajor>
auto new_result(Device device, std::string_view label, const Domain& domain) {
  return at_origin<HasOrigin>(Array<T, Rank, Layout>(device, uninitialized, label, extents_of<Rank>(domain)),
                              domain);
}

// The memory of a view as an array of any type.
template <class A, bool HasOrigin>
auto array_of(const Operand& view) {
  Extents<A::rank> strides;
  for (int axis = 0; axis < A::rank; ++axis) strides[axis] = view.strides[axis];
  auto* const data = reinterpret_cast<typename A::element_type*>(view.data);
  return at_origin<HasOrigin>(view.hold.array<A>(data, extents_of<A::rank>(view), strides), view);
}

// Tell a back end that checks of an input and an output, which an algorithm may reach through pointers.
template <class T>
void note_input([[maybe_unused]] const char* operation, [[maybe_unused]] const View& in) {
  if constexpr (AccessHooks<T>::present) note_read(operation, in);
}
template <class T>
void note_output([[maybe_unused]] const View& out) {
  if constexpr (AccessHooks<T>::present) note_written(out);
}

template <class Out>
constexpr void require_writable() {
  static_assert(!std::is_const_v<typename Out::element_type>,
                "This algorithm writes to an array that is read-only.");
}

}  // namespace weft::detail
