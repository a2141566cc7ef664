// Arrays to and from NumPy's .npy files.
#pragma once

#include <concepts>
#include <weft/algorithms/layer/hold.hpp>
#include <weft/algorithms/npy/file.hpp>
#include <weft/core/array/offset_array.hpp>
#include <weft/core/array/wrap_foreign.hpp>
#include <weft/core/queue.hpp>

namespace weft {

namespace detail::npy {

// With the axes of an element after these.
template <class T>
Header header_of(const Index* extents = nullptr, int rank = 0) {
  using Axes = ElementAxes<std::remove_const_t<T>>;
  Header header{component_type<T>(), {extents, extents + rank}};
  header.shape.resize(header.shape.size() + Axes::rank);
  Axes::put_extents(header.shape.data() + rank);
  return header;
}

// Whether the host can take the array's own memory for a file's values in that order.
template <class Order, class T, int Rank, class Layout>
bool lies_as_in_file(const Array<T, Rank, Layout>& array) {
  return Hold(array).is_on_host() && array.strides() == dense_strides<Order>(array.extents());
}

template <class Order, class T, int Rank, class Layout>
void read_in_order(Reader& reader, const Array<T, Rank, Layout>& array, bool is_new) {
  if (is_new && lies_as_in_file<Order>(array)) {
    weft::wait(array);
    begin_output("read_npy", array);
    return reader.read(array.data());
  }
  const Array<T, Rank, Order> staged(host(), uninitialized, array.label(), array.extents());
  weft::wait(staged);
  begin_output("read_npy", staged);
  reader.read(staged.data());
  weft::copy(array, staged);
}

// An array that is not new keeps its values if the file turns out to be bad.
template <class T, int Rank, class Layout>
void read_into(Reader& reader, const Array<T, Rank, Layout>& array, bool is_new) {
  if (reader.header().fortran_order) return read_in_order<ColMajor>(reader, array, is_new);
  read_in_order<RowMajor>(reader, array, is_new);
}

}  // namespace detail::npy

/// Waits for an array on any device and writes it for `numpy.load`. A Vec is one more axis, and an origin is
/// not kept. A file that exists is replaced in one step, and is left as it was if the call throws.
template <class T, int Rank, class Layout>
void write_npy(const std::string& path, const Array<T, Rank, Layout>& array) {
  using Rows = Array<std::remove_const_t<T>, Rank>;
  const Rows staged = detail::npy::lies_as_in_file<RowMajor>(array)
                          ? Rows()
                          : Rows(host(), uninitialized, array.label(), array.extents());
  detail::check_input("write_npy", array);
  if (!staged.empty()) weft::copy(staged, array);
  weft::wait(array);
  weft::wait(staged);
  detail::npy::write(path, detail::npy::header_of<T>(array.extents().values, Rank),
                     staged.empty() ? array.data() : staged.data());
}

/// A new array on the current device, labelled with the path. The file may have any order, byte order and
/// type of number. Each value becomes the nearest T; one that is too large, or a fraction for an integer,
/// throws.
template <class T = double, int Rank = 1, class Layout = RowMajor>
Array<T, Rank, Layout> read_npy(const std::string& path) {
  using Value = std::remove_const_t<T>;
  detail::npy::Reader reader(path, Rank, detail::npy::header_of<Value>());
  Extents<Rank> extents;
  for (int axis = 0; axis < Rank; ++axis) extents[axis] = reader.header().shape.data()[axis];
  const Array<Value, Rank, Layout> array(uninitialized, path, extents);
  detail::npy::read_into(reader, array, true);
  return array;
}

/// The same into an array of the file's extents, which keeps its values if the call throws.
template <class T, int Rank, class Layout>
void read_npy(const std::string& path, const Array<T, Rank, Layout>& array) {
  static_assert(!std::is_const_v<T>, "weft::read_npy writes to an array that is read-only.");
  detail::npy::Reader reader(path, Rank, detail::npy::header_of<T>());
  reader.require_extents(array.extents().values);
  detail::npy::read_into(reader, array, false);
}

template <class T, int Rank, class Layout>
void write_npy(const std::string& path, const OffsetArray<T, Rank, Layout>& array) {
  weft::write_npy(path, array.base());
}

template <class T, int Rank, class Layout>
void read_npy(const std::string& path, const OffsetArray<T, Rank, Layout>& array) {
  weft::read_npy(path, array.base());
}

/// With a Device, a Queue or `host()` first, which gets the new array and does the copies.
template <class T = double, int Rank = 1, class Layout = RowMajor, std::convertible_to<detail::Place> Where,
          class... Target>
auto read_npy(const Where& where, const std::string& path, const Target&... target) {
  const std::conditional_t<std::is_same_v<Where, Queue>, QueueScope, DeviceScope> scope(where);
  if constexpr (sizeof...(Target) == 0) {
    return weft::read_npy<T, Rank, Layout>(path);
  } else {
    read_npy(path, target...);
  }
}

template <std::convertible_to<detail::Place> Where, class Source>
void write_npy(const Where& where, const std::string& path, const Source& array) {
  const std::conditional_t<std::is_same_v<Where, Queue>, QueueScope, DeviceScope> scope(where);
  write_npy(path, array);
}

}  // namespace weft
