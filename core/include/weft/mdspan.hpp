// mdspans as weft Arrays and back, without a copy. Any type with std::mdspan's interface will do.
#pragma once

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <utility>
#include <version>
#include <weft/core/array/transfer.hpp>
#include <weft/core/error.hpp>

// WEFT_MDSPAN_NAMESPACE, where it is defined, holds the mdspan that `to_mdspan(a)` gives. A program may
// define it.
#ifndef WEFT_MDSPAN_NAMESPACE
#if defined(__cpp_lib_mdspan)
#include <mdspan>
#define WEFT_MDSPAN_NAMESPACE std
#elif __has_include(<mdspan/mdspan.hpp>)
#include <mdspan/mdspan.hpp>
#define WEFT_MDSPAN_NAMESPACE MDSPAN_IMPL_STANDARD_NAMESPACE
#endif
#endif

namespace weft {

namespace detail {

template <class M>
concept Mdspan = requires(const M& span) {
  typename M::extents_type;
  typename M::mapping_type;
  span.data_handle();
  span.mapping();
  M::rank();
  M::is_always_strided();
};

// The layouts have no common names, so one is told by the strides that it gives to a small example.
template <class M>
constexpr bool has_unit_stride(std::size_t axis) {
  using Shape = typename M::extents_type;
  using Mapping = typename M::mapping_type;
  if constexpr (std::is_constructible_v<Mapping, Shape>) {
    const auto example = []<std::size_t... Axes>(std::index_sequence<Axes...>) {
      return Shape((static_cast<void>(Axes), typename M::index_type{2})...);
    };
    return Mapping(example(std::make_index_sequence<M::rank_dynamic()>{})).stride(axis) == 1;
  } else {
    return false;
  }
}

template <class M>
using MdspanLayout = std::conditional_t<has_unit_stride<M>(M::rank() - 1), RowMajor,
                                        std::conditional_t<has_unit_stride<M>(0), ColMajor, Strided>>;

template <class M, int... Axes>
Index first_offset(const M& span, std::integer_sequence<int, Axes...> /*axes*/) {
  return span.empty() ? 0 : static_cast<Index>(span.mapping()((static_cast<void>(Axes), 0)...));
}

// Throws unless the extents fit the mdspan's static ones, and every offset its index type.
template <class M>
void require_extents_fit(const View& view) {
  Index last = 0;
  for (int axis = 0; axis < view.rank; ++axis) {
    const std::size_t fixed = M::static_extent(static_cast<std::size_t>(axis));
    const Index extent = view.extents[axis];
    if (fixed != ~std::size_t{0} && fixed != static_cast<std::size_t>(extent)) {
      throw ShapeMismatch("weft::to_mdspan: " + view.describe() + " does not have the extent " +
                          std::to_string(fixed) + " that the mdspan fixes for axis " + std::to_string(axis) +
                          ". Make that extent dynamic.");
    }
    last += extent > 0 ? (extent - 1) * view.strides[axis] : 0;
  }
  if (!std::in_range<typename M::index_type>(last + 1)) {
    throw Error("weft::to_mdspan: " + view.describe() + " spans " + std::to_string(last + 1) +
                " elements, more than the mdspan's index type can count. Use weft::Index for it.");
  }
}

[[noreturn]] inline void reject_mdspan_stride(const View& view, int axis, const std::string& instead) {
  throw Error("weft::to_mdspan: " + view.describe() + " has the stride " +
              std::to_string(view.strides[axis]) + " along axis " + std::to_string(axis) +
              ", where the mdspan's layout needs " + instead);
}

template <class M, int... Axes>
typename M::mapping_type mapping_of(const View& view, std::integer_sequence<int, Axes...> /*axes*/) {
  using Integer = typename M::index_type;
  using Mapping = typename M::mapping_type;
  const typename M::extents_type shape(static_cast<Integer>(view.extents[Axes])...);
  // The stride of an axis says nothing unless it has two elements.
  const auto matters = [&](int axis) { return view.extents[axis] > 1 && view.size() > 0; };
  if constexpr (std::is_constructible_v<Mapping, decltype(shape)>) {
    const Mapping mapping(shape);
    for (int axis = 0; axis < view.rank; ++axis) {
      const auto stride = static_cast<Index>(mapping.stride(static_cast<std::size_t>(axis)));
      if (!matters(axis) || stride == view.strides[axis]) continue;
      reject_mdspan_stride(view, axis,
                           std::to_string(stride) + ". Use layout_stride, or a weft::Strided array.");
    }
    return mapping;
  } else {
    for (int axis = 0; axis < view.rank; ++axis) {
      if (matters(axis) && view.strides[axis] == 0)
        reject_mdspan_stride(view, axis, "1 or more. Copy it with to().");
    }
    // Each library has its own type of array, so that type is taken from the mapping.
    using Strides = std::remove_cvref_t<decltype(std::declval<const Mapping&>().strides())>;
    return Mapping(shape, Strides{static_cast<Integer>(view.strides[Axes] > 0 ? view.strides[Axes] : 1)...});
  }
}

}  // namespace detail

/// An mdspan's memory on a device as an array with the same extents and strides: no copy, not owned. It is
/// RowMajor for `layout_right` and for `layout_left` at rank 1, ColMajor for `layout_left`, and else Strided.
template <detail::Mdspan M>
auto wrap(Device device, const M& span, std::string_view label = {}) {
  constexpr int rank = static_cast<int>(M::rank());
  static_assert(rank >= 1 && rank <= max_rank, "weft::wrap takes an mdspan of rank 1 to 6.");
  static_assert(M::is_always_strided() &&
                    std::is_same_v<typename M::data_handle_type, typename M::element_type*> &&
                    std::is_same_v<typename M::reference, typename M::element_type&>,
                "weft::wrap takes an mdspan with a strided layout over plain memory.");
  Extents<rank> extents{};
  Extents<rank> strides{};
  for (int axis = 0; axis < rank; ++axis) {
    extents[axis] = static_cast<Index>(span.extent(static_cast<std::size_t>(axis)));
    strides[axis] = static_cast<Index>(span.stride(static_cast<std::size_t>(axis)));
  }
  detail::ArrayRequest request{sizeof(typename M::element_type), extents.values, rank, device};
  request.label = label;
  const Index first = detail::first_offset(span, std::make_integer_sequence<int, rank>{});
  return detail::wrap_request<detail::MdspanLayout<M>>(request, span.data_handle() + first, extents, strides);
}

/// As above, for memory on the host.
template <detail::Mdspan M>
auto wrap(const M& span, std::string_view label = {}) {
  return weft::wrap(host(), span, label);
}

/// Waits for the array and gives its memory as an mdspan of type `M`, which owns nothing and points to the
/// array's device. Throws if `M` cannot have the array's extents and strides.
template <detail::Mdspan M, class T, int Rank, class Layout>
M to_mdspan(const Array<T, Rank, Layout>& array) {
  static_assert(M::rank() == Rank && std::is_convertible_v<T(*)[], typename M::element_type(*)[]>,
                "weft::to_mdspan needs an mdspan type with the array's rank and element type.");
  const detail::View view = detail::view_of(array);
  detail::require_extents_fit<M>(view);
  const auto mapping = detail::mapping_of<M>(view, std::make_integer_sequence<int, Rank>{});
  wait(array);
  return M(array.data(), mapping);
}

#ifdef WEFT_MDSPAN_NAMESPACE
/// As above, with dynamic extents of type Index, and `layout_right`, `layout_left` or `layout_stride` for
/// RowMajor, ColMajor or Strided.
template <class T, int Rank, class Layout>
auto to_mdspan(const Array<T, Rank, Layout>& array) {
  namespace md = WEFT_MDSPAN_NAMESPACE;
  using To = std::conditional_t<
      std::is_same_v<Layout, Strided>, md::layout_stride,
      std::conditional_t<std::is_same_v<Layout, ColMajor>, md::layout_left, md::layout_right>>;
  return weft::to_mdspan<md::mdspan<T, md::dextents<Index, static_cast<std::size_t>(Rank)>, To>>(array);
}
#endif

/// An mdspan has no origin, so its indices count from 0.
template <detail::Mdspan... M, class T, int Rank, class Layout>
auto to_mdspan(const OffsetArray<T, Rank, Layout>& array) {
  return weft::to_mdspan<M...>(array.base());
}

}  // namespace weft

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
