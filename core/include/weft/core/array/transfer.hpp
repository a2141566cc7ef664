// Moving elements between arrays, devices and the host's containers.
#pragma once

#include <initializer_list>
#include <vector>
#include <weft/core/array/view.hpp>
#include <weft/core/array/wrap.hpp>

namespace weft {

namespace detail {

template <class T, int Rank, class Layout>
View view_of(const Array<T, Rank, Layout>& array) {
  return View(ArrayAccess::reference(array), array.data(), sizeof(T), Rank, array.extents().values,
              array.strides().values);
}

// For an algorithm's input, all of which it reads.
template <class T, int Rank, class Layout>
void check_input([[maybe_unused]] const char* operation, [[maybe_unused]] const Array<T, Rank, Layout>& in) {
  if constexpr (AccessHooks<T>::present) note_read(operation, view_of(in));
}

template <class T, int Rank, class Layout>
bool may_overlap_itself(const Array<T, Rank, Layout>& array) {
  return (Rank > 1 || std::is_same_v<Layout, Strided>) && !array.is_contiguous();
}

// For an algorithm's output, each of whose indices gets a value of its own. Throws if it overlaps itself.
template <class T, int Rank, class Layout>
void begin_output(const char* operation, const Array<T, Rank, Layout>& out) {
  if (may_overlap_itself(out)) check_single_values(operation, view_of(out));
  if constexpr (AccessHooks<T>::present) note_written(view_of(out));
}

// A vector of so many elements, or OutOfMemory.
template <class T>
std::vector<T> host_vector(Index size) {
  try {
    return std::vector<T>(static_cast<std::size_t>(size));
  } catch (const std::bad_alloc&) {
    reject_host_memory("to_vector", static_cast<std::size_t>(size) * sizeof(T));
  }
}

// Ordinary host memory, with the last index fastest.
template <class T, int Rank>
View host_view(const T* data, const Extents<Rank>& extents) {
  return View(Reference{0}, data, sizeof(T), Rank, extents.values, dense_strides<RowMajor>(extents).values);
}

}  // namespace detail

/// Copies between arrays of the same extents on any two devices, in any layouts. If they overlap, all is read
/// before any is written. Ordinary host memory is free for use on return; other copies are queued.
template <class T, class U, int Rank, class To, class From>
void copy(const Array<T, Rank, To>& to, const Array<U, Rank, From>& from) {
  static_assert(
      std::is_same_v<T, std::remove_const_t<U>>,
      "weft::copy needs a writable destination with the source's element type. weft::assign converts.");
  if (detail::may_overlap_itself(to) && to.extents() == from.extents())
    detail::check_single_values("copy", detail::view_of(to), from.strides().values);
  detail::copy(detail::view_of(to), detail::view_of(from));
}

template <class T, class U, int Rank, class To, class From>
void copy(const Queue& queue, const Array<T, Rank, To>& to, const Array<U, Rank, From>& from) {
  const QueueScope scope(queue);
  weft::copy(to, from);
}

template <class To, class Value>
  requires std::is_convertible_v<Value, typename To::element_type> && requires { typename To::layout; }
void copy(const To& /*to*/, const Value& /*value*/) {
  static_assert(sizeof(To) == 0,
                "weft::copy takes two arrays. To set every element, write weft::fill(a, value).");
}

template <class T, int Rank, class Layout>
Array<std::remove_const_t<T>, Rank, Layout> Array<T, Rank, Layout>::to(Device device) const {
  Array<value_type, Rank, Layout> result(device, uninitialized, label(), extents_);
  weft::copy(result, *this);
  return result;
}

template <class T, int Rank, class Layout>
Array<std::remove_const_t<T>, Rank, Layout> Array<T, Rank, Layout>::to(Host host) const {
  Array<value_type, Rank, Layout> result(host, uninitialized, label(), extents_);
  weft::copy(result, *this);
  return result;
}

/// A new array with a copy of a host container's elements, on the current device. After the container may
/// come what an Array's constructor takes: a device, a label, and extents, filled with the last index
/// fastest.
template <class Container, detail::ArrayArgument... Arguments>
  requires detail::Contiguous<const Container>
auto from_host(const Container& values, const Arguments&... arguments) {
  using T = std::remove_cvref_t<decltype(*values.data())>;
  constexpr int rank = (0 + ... + detail::extents_in<Arguments>);
  if constexpr (rank == 0) {
    return weft::from_host(values, arguments..., values.size());
  } else {
    Array<T, rank> result(uninitialized, arguments...);
    detail::check_element_count(detail::view_of(result), static_cast<Index>(values.size()));
    detail::copy(detail::view_of(result), detail::host_view(values.data(), result.extents()));
    return result;
  }
}

template <class T>
Array<T> from_host(std::initializer_list<T> values) {
  return weft::from_host(std::vector<T>(values));
}

template <std::same_as<bool> Bool, detail::ArrayArgument... Arguments>
auto from_host(const std::vector<Bool>& values, const Arguments&... arguments) {
  // std::vector<bool> packs its bits, so it has no elements to copy from.
  struct Unpacked : Array<Bool> {
    const Bool* begin() const { return this->data(); }
  } bytes{Array<Bool>(host(), values.size())};
  for (std::size_t i = 0; i < values.size(); ++i) bytes.data()[i] = values[i];
  return weft::from_host(bytes, arguments...);
}

/// Waits for the array and copies it to the host, with the last index fastest.
template <class T, int Rank, class Layout>
std::vector<std::remove_const_t<T>> to_vector(const Array<T, Rank, Layout>& array) {
  using Value = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Value, bool> || !std::is_default_constructible_v<Value>) {
    const Array<Value, Rank> staged(host(), uninitialized, array.extents());
    weft::copy(staged, array);
    return std::vector<Value>(staged.data(), staged.data() + staged.size());
  } else {
    std::vector<Value> result = detail::host_vector<Value>(array.size());
    detail::copy(detail::host_view(result.data(), array.extents()), detail::view_of(array));
    return result;
  }
}

/// Points the handle at new memory of the same kind, device and label. Elements that fit are kept and the
/// rest are zero. Other handles keep the old memory, and so does this one if the call throws.
template <class T, int Rank, class Layout, detail::Integer... Counts>
void resize(Array<T, Rank, Layout>& array, Counts... extents) {
  static_assert(sizeof...(Counts) == Rank, "weft::resize needs one extent per axis.");
  Extents<Rank> wanted{{static_cast<Index>(extents)...}};
  const detail::View old = detail::view_of(array);
  const detail::NewArray made = detail::allocate(detail::request_like(old, wanted.values));
  const auto result = detail::ArrayAccess::make<Array<std::remove_const_t<T>, Rank, Layout>>(
      detail::Handle(made.reference), static_cast<std::remove_const_t<T>*>(made.data), wanted,
      detail::dense_strides<Layout>(wanted));
  detail::copy_common_part(detail::view_of(result), old);
  array = result;
}

/// Prints nested rows in brackets, whichever device is current. Past 1000 elements it prints the corners.
template <class Traits, class T, int Rank, class Layout>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                             const Array<T, Rank, Layout>& array) {
  detail::print(stream, detail::view_of(array),
                [](std::basic_ostream<char, Traits>& out, const void* element) {
                  if constexpr (std::is_integral_v<T>) {
                    out << +*static_cast<const T*>(element);  // so that 8-bit integers print as numbers
                  } else {
                    out << *static_cast<const T*>(element);
                  }
                });
  return stream;
}

}  // namespace weft
