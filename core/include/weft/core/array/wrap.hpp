// Arrays over memory that the caller owns.
#pragma once

#include <weft/core/array/array.hpp>

namespace weft {

namespace detail {

template <class Layout, class T, int Rank>
Array<T, Rank, Layout> wrap_request(const ArrayRequest& request, T* data, const Extents<Rank>& extents,
                                    const Extents<Rank>& strides, Owner owner = {}) {
  Reference reference = wrap_memory(request, data, strides.values, owner);
  if (std::is_const_v<T>) reference.bits |= Reference::read_only;
  return ArrayAccess::make<Array<T, Rank, Layout>>(Handle(reference), data, extents, strides);
}

template <class Container>
concept Contiguous = requires(Container& container) {
  container.begin();
  container.size();
  requires std::is_pointer_v<decltype(container.data())>;
};

}  // namespace detail

/// The caller's memory on a device as an array without gaps: no copy, not owned. The extents may follow a
/// label, and `unified` or `pinned` if the memory is of that kind. `wrap<ColMajor>` chooses the layout.
template <class Layout = RowMajor, class T, detail::ArrayArgument... Arguments>
auto wrap(Device device, T* data, const Arguments&... arguments) {
  constexpr int rank = (0 + ... + detail::extents_in<Arguments>);
  static_assert(rank >= 1 && rank <= max_rank, "weft::wrap needs 1 to 6 extents after the pointer.");
  Extents<rank> extents{};
  detail::ArrayRequest request{sizeof(T), extents.values, 0, device};
  (detail::add_to_request(request, arguments), ...);
  return detail::wrap_request<Layout>(request, data, extents, detail::dense_strides<Layout>(extents));
}

template <class Layout = RowMajor, class T, detail::ArrayArgument... Arguments>
auto wrap(Host host, T* data, const Arguments&... arguments) {
  return weft::wrap<Layout>(Device(host), data, host, arguments...);
}

/// As `wrap`, with the strides given in elements. They may not be negative.
template <class T, int Rank>
Array<T, Rank, Strided> wrap_strided(Device device, T* data, Extents<Rank> extents,
                                     const Extents<Rank>& strides, std::string_view label = {}) {
  detail::ArrayRequest request{sizeof(T), extents.values, Rank, device};
  request.label = label;
  return detail::wrap_request<Strided>(request, data, extents, strides);
}

/// The elements of a `std::vector`, `std::array` or `std::span` as an array on the host.
template <detail::Contiguous Container>
auto wrap(Container&& container) {
  static_assert(
      std::is_lvalue_reference_v<Container> || requires { container.subspan(0); },
      "weft::wrap does not own memory, so it cannot take a temporary container. Use weft::from_host.");
  return wrap(host(), container.data(), container.size());
}

}  // namespace weft
