// Arrays over memory that another language or library describes.
#pragma once

#include <weft/core/array/foreign_array.hpp>
#include <weft/core/array/wrap.hpp>
#include <weft/core/values/complex.hpp>
#include <weft/core/values/vec.hpp>

namespace weft::detail {

// An element as NumPy and files see it, to whom each level of Vec is one more axis.
template <class T>
struct ElementAxes {
  using Scalar = T;
  static constexpr int rank = 0;
  static constexpr Index count = 1;
  static constexpr void put_extents(Index* /*extents*/) {}
};
template <class T, int N>
struct ElementAxes<Vec<T, N>> {
  using Scalar = typename ElementAxes<T>::Scalar;
  static constexpr int rank = 1 + ElementAxes<T>::rank;
  static constexpr Index count = N * ElementAxes<T>::count;
  static constexpr void put_extents(Index* extents) {
    *extents = N;
    ElementAxes<T>::put_extents(extents + 1);
  }
};

template <class T>
constexpr ForeignType foreign_type() {
  if constexpr (std::is_same_v<T, bool>) {
    return {ForeignType::truth, sizeof(T)};
  } else if constexpr (std::is_integral_v<T>) {
    return {std::is_signed_v<T> ? ForeignType::integer : ForeignType::natural, sizeof(T)};
  } else if constexpr (std::is_floating_point_v<T>) {
    return {std::is_same_v<T, long double> ? ForeignType::extended : ForeignType::real, sizeof(T)};
  } else if constexpr (is_complex<T> || ForeignComplex<T>) {
    return {ForeignType::complex, sizeof(T)};
  } else {
    return {ForeignType::other, sizeof(T)};
  }
}

// The type of each number in an element. An enumeration counts as its integer.
template <class T>
constexpr ForeignType component_type() {
  using Scalar = typename ElementAxes<std::remove_const_t<T>>::Scalar;
  if constexpr (std::is_enum_v<Scalar>) {
    return foreign_type<std::underlying_type_t<Scalar>>();
  } else {
    constexpr ForeignType type = foreign_type<Scalar>();
    static_assert(
        type.kind != ForeignType::other && type.kind != ForeignType::extended &&
            type.bytes <= (type.kind == ForeignType::complex ? 16 : 8),
        "NumPy's arrays hold integers, floats, doubles, bools and complex numbers, and Vecs of these "
        "as one more axis. Give each member of a struct an array of its own.");
    return type;
  }
}

template <class T, int Rank, class Layout>
Array<T, Rank, Layout> wrap_foreign(const ForeignArray& foreign, Place place, MemoryKind kind) {
  Extents<Rank> extents, strides;
  for (int axis = 0; axis < Rank; ++axis) extents[axis] = foreign.extents[axis];
  foreign.find_strides(unit_axis<Layout, Rank>, std::is_same_v<Layout, ColMajor>, alignof(T), strides.values);
  return wrap_request<Layout>({sizeof(T), extents.values, Rank, place, kind, false, foreign.label},
                              static_cast<T*>(foreign.data), extents, strides);
}

}  // namespace weft::detail
