// Fortran's arrays as weft's, without a copy, through the C descriptors of Fortran 2018.
#pragma once

#include <ISO_Fortran_binding.h>

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <weft/core.hpp>
#include <weft/core/array/wrap_foreign.hpp>

namespace weft {

namespace detail {

// Each compiler numbers the types in its own way, and some give two names one number.
inline ForeignType::Kind kind_in_fortran(CFI_type_t code) {
// gfortran's header spells the size of a bool in C's words.
#pragma push_macro("_Bool")
#undef _Bool
#define _Bool bool  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
  if (code == CFI_type_Bool) return ForeignType::truth;
#pragma pop_macro("_Bool")
  const long integers[] = {CFI_type_signed_char, CFI_type_short,   CFI_type_int,      CFI_type_long,
                           CFI_type_long_long,   CFI_type_size_t,  CFI_type_int8_t,   CFI_type_int16_t,
                           CFI_type_int32_t,     CFI_type_int64_t, CFI_type_intptr_t, CFI_type_ptrdiff_t};
  for (const long integer : integers) {
    if (code == integer) return ForeignType::integer;
  }
  if (code == CFI_type_float || code == CFI_type_double) return ForeignType::real;
  if (code == CFI_type_long_double) return ForeignType::extended;
  if (code == CFI_type_float_Complex || code == CFI_type_double_Complex) return ForeignType::complex;
  if (code == CFI_type_char) return ForeignType::character;
  return code == CFI_type_struct ? ForeignType::other : ForeignType::unknown;
}

inline ForeignArray read_descriptor(const CFI_cdesc_t* descriptor, std::string_view label, ForeignType type,
                                    int rank) {
  ForeignArray array{"from_fortran", "Fortran array", label, type, rank};
  if (descriptor == nullptr)
    array.reject("has no descriptor, as an absent optional argument has none. Pass it.");
  if (descriptor->version != CFI_VERSION) {
    array.reject(
        "has no descriptor that this file's ISO_Fortran_binding.h describes. Declare the argument with (:) "
        "in a "
        "bind(C) interface, and use the header of the same Fortran compiler.");
  }
  if (descriptor->base_addr == nullptr && descriptor->attribute != CFI_attribute_other) {
    array.reject(descriptor->attribute == CFI_attribute_pointer
                     ? "is not associated. Point it at an array first."
                     : "is not allocated. Allocate it first.");
  }
  array.type = {kind_in_fortran(descriptor->type), descriptor->elem_len};
  array.rank = static_cast<unsigned char>(descriptor->rank);
  array.require(type, rank);
  array.data = descriptor->base_addr;
  bool has_rows = true;
  for (int axis = 0; axis < rank; ++axis) {
    const CFI_dim_t& dimension = descriptor->dim[axis];
    // gfortran gives an empty section such as a(5:1) a negative extent.
    array.extents[axis] = dimension.extent < 0 ? 0 : dimension.extent;
    array.byte_strides[axis] = dimension.sm;
    has_rows = has_rows && (axis == rank - 1 || dimension.extent > 0);
  }
  if (has_rows && descriptor->dim[rank - 1].extent == -1 && descriptor->attribute == CFI_attribute_other) {
    array.reject(
        "has an assumed size, so its last extent is unknown. Pass a section with an upper bound, such as "
        "a(1:n). If it is empty, give it bounds such as a(5:4): gfortran describes a(5:3) as of assumed "
        "size.");
  }
  return array;
}

}  // namespace detail

/// The array that a descriptor describes, on the host: no copy, not owned, and with indices from 0. ColMajor
/// takes any array or section whose first stride is 1, and Strided any whose strides are 0 or more. Another
/// type, rank or stride throws, as does an assumed size. A struct or a Vec stands for a derived type of its
/// size.
template <class T, int Rank = 1, class Layout = ColMajor>
Array<T, Rank, Layout> from_fortran(const CFI_cdesc_t* descriptor, std::string_view label = {}) {
  using detail::ForeignType;
  using Plain = std::remove_const_t<T>;
  constexpr ForeignType type =
      std::is_same_v<Plain, char> ? ForeignType{ForeignType::character, 1} : detail::foreign_type<Plain>();
  return detail::wrap_foreign<T, Rank, Layout>(detail::read_descriptor(descriptor, label, type, Rank), host(),
                                               detail::MemoryKind::local);
}

}  // namespace weft

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
