// weft::Array: a shared handle to elements on one device.
#pragma once

#include <weft/core/array/handle.hpp>
#include <weft/core/contract/access_hooks.hpp>
#include <weft/core/launch/assert.hpp>
#include <weft/core/launch/ranges/range.hpp>
#include <weft/core/values/pack/traits.hpp>

namespace weft {

/// Tags for an Array's constructor.
inline constexpr struct Uninitialized {
} uninitialized;  ///< skips the zero fill
inline constexpr struct Unified {
} unified;  ///< memory that the host and every device may use, and that moves to its user
inline constexpr struct Pinned {
} pinned;  ///< page-locked host memory, which copies reach without staging and kernels without a copy

namespace detail {

template <Integer Count>
void add_to_request(ArrayRequest& request, Count extent) {
  request.extents[request.rank++] = static_cast<Index>(extent);
}
template <int Rank>
void add_to_request(ArrayRequest& request, const Extents<Rank>& extents) {
  for (const Index extent : extents.values) add_to_request(request, extent);
}
inline void add_to_request(ArrayRequest& request, Place place) { request.place = place; }
inline void add_to_request(ArrayRequest& request, std::string_view label) { request.label = label; }
inline void add_to_request(ArrayRequest& request, Uninitialized /*tag*/) { request.zeroed = false; }
inline void add_to_request(ArrayRequest& request, Unified /*tag*/) { request.kind = MemoryKind::unified; }
inline void add_to_request(ArrayRequest& request, Pinned /*tag*/) { request.kind = MemoryKind::pinned; }

template <class T>
concept ArrayArgument =
    requires(ArrayRequest& request, const T& argument) { detail::add_to_request(request, argument); };

template <class T>
inline constexpr int extents_in = Integer<T> ? 1 : 0;
template <int Rank>
inline constexpr int extents_in<Extents<Rank>> = Rank;

}  // namespace detail

template <class T, int Rank, class Layout>
class OffsetArray;

/// A copy shares the memory and the last handle frees it. `Array<const T>` is the read-only form.
/// The layout fixes which stride is 1; a slice may leave gaps along the other axes.
template <class T, int Rank = 1, class Layout = RowMajor>
class Array {
  static_assert(Rank >= 1 && Rank <= max_rank, "A weft::Array has rank 1 to 6.");
  static_assert(
      std::is_trivially_copyable_v<T>,
      "The elements of a weft::Array must be trivially copyable, because devices copy them as bytes.");
  static_assert(
      !detail::AnyPacked<std::remove_const_t<T>>,
      "A weft::Array holds no packs, as a GPU's have one lane. Keep the plain values, and index the "
      "array with a weft::PackIndex.");
  static_assert(alignof(T) <= 128, "The elements of a weft::Array can be aligned to 128 bytes at most.");
  static_assert(std::is_same_v<Layout, RowMajor> || std::is_same_v<Layout, ColMajor> ||
                    std::is_same_v<Layout, Strided>,
                "The layout of a weft::Array is weft::RowMajor, weft::ColMajor or weft::Strided.");

  using Hooks = detail::AccessHooks<T>;
  static constexpr int unit_axis = detail::unit_axis<Layout, Rank>;
  static constexpr std::uintptr_t access = std::is_const_v<T> ? detail::Reference::read_only : 0;

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using layout = Layout;
  static constexpr int rank = Rank;

  /// An empty array.
  WEFT_INLINE Array() : data_(nullptr), extents_{}, strides_{} {}

  /// New zero-filled memory. The extents come last, as integers or as one `Extents`. Before them may stand a
  /// Device or Queue (default: the current device), `unified` or `pinned`, `uninitialized`, and a label.
  template <detail::ArrayArgument... Arguments>
  explicit Array(const Arguments&... arguments) {
    static_assert((0 + ... + detail::extents_in<Arguments>) == Rank,
                  "A weft::Array needs one extent per axis. The rank is its second template argument.");
    detail::ArrayRequest request{sizeof(T), extents_.values};
    (detail::add_to_request(request, arguments), ...);
    const detail::NewArray made = detail::allocate(request);
    handle_ = detail::Handle({made.reference.bits | access});
    data_ = static_cast<T*>(made.data);
    strides_ = detail::dense_strides<Layout>(extents_);
    if constexpr (Hooks::present) {
      if (!request.zeroed) Hooks::made_uninitialized(made.reference, data_, size());
    }
  }

  /// Any array converts to its read-only form, and to a layout that promises no more than its own.
  template <class U, class Other>
    requires(std::is_same_v<U, T> || std::is_same_v<const U, T>) &&
            (unit_axis < 0 || unit_axis == detail::unit_axis<Other, Rank>)
  WEFT_INLINE Array(const Array<U, Rank, Other>& other) noexcept
      : Array(detail::Handle(detail::ArrayAccess::handle(other), access), other.data(), other.extents(),
              other.strides()) {}

  template <class Source>
    requires requires { typename Source::is_weft_expression; }
  Array(const Source& /*expression*/) : Array() {
    static_assert(sizeof(Source) == 0,
                  "Assigning to a weft::Array replaces the handle, and stores no elements. Write "
                  "weft::assign(y, 2 * x + y) to store an expression, or weft::eval(...) for a new array.");
  }

  Array(const Array&) = default;
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): it copies first
  WEFT_INLINE Array& operator=(const Array& other) noexcept { return *this = Array(other); }
  // Not defaulted: in a nested kernel object, nvcc may then take it for a host function.
  WEFT_FUNCTION ~Array() {}
  /// Leaves `other` empty.
  WEFT_INLINE Array(Array&& other) noexcept
      : Array(static_cast<detail::Handle&&>(other.handle_), other.data_, other.extents_, other.strides_) {
    other.data_ = nullptr;
    other.extents_ = {};
    handle_.make_lasting();
  }
  WEFT_INLINE Array& operator=(Array&& other) noexcept {
    Array taken(static_cast<Array&&>(other));
    data_ = taken.data_;
    extents_ = taken.extents_;
    strides_ = taken.strides_;
    handle_ = static_cast<detail::Handle&&>(taken.handle_);
    return *this;
  }

  /// The element. Only the checked back end tests the indices.
  template <class... Indices>
  WEFT_INLINE T& operator()(Indices... indices) const {
    if constexpr (Hooks::present) {
      const bool inside =
          holds(std::make_integer_sequence<int, sizeof...(Indices)>{}, static_cast<Index>(indices)...);
      if (inside && Hooks::lets_pass(handle_.reference())) [[likely]]
        return data_[offset(indices...)];
      const Index at[] = {static_cast<Index>(indices)...};
      return Hooks::element(handle_.reference(), inside ? data_ + offset(indices...) : nullptr, Rank, at,
                            extents_.values, nullptr);
    } else {
      return data_[offset(indices...)];
    }
  }

  /// With a PackIndex or a Pack of integers on any axis, a pack of elements. Assigning to this very
  /// expression stores them.
  template <class... Indices>
    requires detail::AnyPacked<Indices...>
  WEFT_INLINE decltype(auto) operator()(Indices... indices) const {
    return weft_elements(*this, indices...);
  }

  /// `a(index)`, at rank 1.
  template <class I>
    requires(Rank == 1)
  WEFT_INLINE decltype(auto) operator[](I index) const {
    return (*this)(index);
  }

  /// How many elements past `data()` that element lies.
  template <class... Indices>
  WEFT_INLINE Index offset(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank, "A weft::Array takes one index per axis.");
    static_assert((detail::Integer<Indices> && ...), "The indices of a weft::Array are integers.");
    return offset_along(std::make_integer_sequence<int, sizeof...(Indices)>{},
                        static_cast<Index>(indices)...);
  }

  WEFT_INLINE T* data() const {
    if constexpr (Hooks::present) Hooks::data_taken(handle_.reference());
    return data_;
  }
  WEFT_INLINE Index extent(int axis) const { return extents_[axis]; }
  WEFT_INLINE Extents<Rank> extents() const { return extents_; }
  /// In elements.
  WEFT_INLINE Index stride(int axis) const { return axis == unit_axis ? 1 : strides_[axis]; }
  WEFT_INLINE Extents<Rank> strides() const {
    Extents<Rank> result = strides_;
    if constexpr (unit_axis >= 0) result[unit_axis] = 1;
    return result;
  }
  WEFT_INLINE Index size() const { return extents_.product(); }
  WEFT_INLINE bool empty() const { return size() == 0; }

  /// Whether the elements are `data()[0]` to `data()[size() - 1]`, the first index fastest for ColMajor and
  /// the last otherwise.
  WEFT_FUNCTION bool is_contiguous() const {
    const Extents<Rank> dense = detail::dense_strides<Layout>(extents_);
    for (int axis = 0; axis < Rank; ++axis) {
      if (extents_[axis] > 1 && stride(axis) != dense[axis]) return empty();
    }
    return true;
  }

  /// For a unified array, the device that was current when it was made.
  Device device() const { return detail::device_of(handle_.reference()); }
  const std::string& label() const { return detail::label_of(handle_.reference()); }

  WEFT_INLINE Array<const T, Rank, Layout> as_const() const { return *this; }

  /// A copy in new memory on a device, without gaps. A Strided array's copy has the last index fastest.
  Array<value_type, Rank, Layout> to(Device device) const;
  Array<value_type, Rank, Layout> to(Host host) const;

  /// A handle to part of the same memory. Each axis takes a Span, a StepSpan, `all`, or an integer, which
  /// drops it. A part out of range throws; in a kernel it records a fault and gives an empty array.
  template <class... Parts>
  WEFT_INLINE auto slice(Parts... parts) const {
    return slice_from(Extents<Rank>{}, parts...);
  }

 private:
  friend struct detail::ArrayAccess;
  template <class, int, class>
  friend class OffsetArray;

  // The parts count from an origin.
  template <class... Parts>
  WEFT_INLINE auto slice_from(const Extents<Rank>& origin, Parts... parts) const {
    static_assert(sizeof...(Parts) == Rank && (detail::SlicePart<Parts> && ...),
                  "slice takes one weft::Span, weft::StepSpan, weft::all or integer per axis.");
    static_assert(detail::slice_rank<Parts...> > 0,
                  "A slice keeps at least one axis. One element is a(i, j).");
    Cut<detail::slice_rank<Parts...>> cut{origin};
    (cut.take(*this, parts), ...);
    using Result = Array<T, detail::slice_rank<Parts...>, detail::SliceLayout<Layout, Parts...>>;
    if (!cut.valid) cut.extents = {};
    return detail::ArrayAccess::make<Result>(handle_, data_ + (cut.extents.product() == 0 ? 0 : cut.offset),
                                             cut.extents, cut.strides);
  }

  WEFT_INLINE Array(detail::Handle handle, T* data, const Extents<Rank>& extents,
                    const Extents<Rank>& strides)
      : data_(data), extents_(extents), strides_(strides), handle_(static_cast<detail::Handle&&>(handle)) {}

  template <int... Axes, class... Indices>
  WEFT_INLINE Index offset_along(std::integer_sequence<int, Axes...> /*axes*/, Indices... indices) const {
    return (... + (indices * stride(Axes)));
  }

  template <int... Axes, class... Indices>
  WEFT_INLINE bool holds(std::integer_sequence<int, Axes...> /*axes*/, Indices... indices) const {
    return (... && (static_cast<std::uint64_t>(indices) < static_cast<std::uint64_t>(extents_[Axes])));
  }

  // A slice in the making, one axis at a time.
  template <int Kept>
  struct Cut {
    Extents<Rank> origin;
    Extents<Kept> extents{};
    Extents<Kept> strides{};
    Index offset = 0;
    int axis = 0;
    int kept = 0;
    bool valid = true;

    WEFT_INLINE void take(const Array& from, All /*all*/) { keep(from, 0, from.extent(axis), 1); }
    WEFT_INLINE void take(const Array& from, Span part) { take(from, StepSpan(part.begin, part.end, 1)); }
    WEFT_INLINE void take(const Array& from, StepSpan part) {
      if (part.begin < origin[axis] || part.end < part.begin || part.end > end_of(from) || part.step < 1) {
        reject(from, part, false);
        part = StepSpan(origin[axis], origin[axis], 1);
      }
      const Index count = part.end == part.begin ? 0 : (part.end - part.begin - 1) / part.step + 1;
      keep(from, part.begin - origin[axis], count, count > 1 ? part.step : 1);
    }
    WEFT_INLINE void take(const Array& from, detail::Bound index) {
      if (index.value < origin[axis] || index.value >= end_of(from)) {
        reject(from, StepSpan(index, index, 1), true);
        index.value = origin[axis];
      }
      offset += (index.value - origin[axis]) * from.stride(axis);
      ++axis;
    }
    WEFT_INLINE Index end_of(const Array& from) const { return origin[axis] + from.extent(axis); }
    WEFT_INLINE void keep(const Array& from, Index begin, Index count, Index step) {
      offset += begin * from.stride(axis);
      extents[kept] = count;
      strides[kept++] = step * from.stride(axis++);
    }
    WEFT_INLINE void reject([[maybe_unused]] const Array& from, StepSpan part, [[maybe_unused]] bool single) {
      valid = false;
      if constexpr (Hooks::present)
        Hooks::bad_slice(from.handle_.reference(), Rank, from.extents_.values, origin.values, axis, part,
                         single);
      WEFT_ON_DEVICE_ELSE(
          void(WEFT_ASSERT(false, "a slice is out of bounds; it begins at this index", part.begin)),
          detail::reject_slice(from.handle_.reference(), axis, Span(origin[axis], end_of(from)), part,
                               single));
    }
  };

  T* data_;
  Extents<Rank> extents_;
  Extents<Rank> strides_;
  detail::Handle handle_;
};

/// Every index of an array, in its memory order.
template <class T, int Rank, class Layout>
auto indices(const Array<T, Rank, Layout>& array) {
  return Range<Rank, detail::MemoryOrder<Layout>>(array.extents());
}

/// A handle that keeps the memory alive but orders no work, so that queues can use parts of it at once.
template <class T, int Rank, class Layout>
Array<T, Rank, Layout> unordered(const Array<T, Rank, Layout>& array) {
  return detail::ArrayAccess::make<Array<T, Rank, Layout>>(
      detail::Handle(detail::ArrayAccess::handle(array), detail::Reference::unordered), array.data(),
      array.extents(), array.strides());
}

/// Blocks until all work on the array's memory, from any queue, has finished, and throws that work's fault.
template <class T, int Rank, class Layout>
void wait(const Array<T, Rank, Layout>& array) {
  detail::wait_for(detail::ArrayAccess::reference(array));
}

/// Hints that a unified array's memory should move to a device or a queue's device. Other arrays ignore it.
template <class T, int Rank, class Layout>
void prefetch(const Array<T, Rank, Layout>& array, detail::Place to) {
  detail::prefetch(detail::ArrayAccess::reference(array), to);
}

}  // namespace weft
