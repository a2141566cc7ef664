// weft::OffsetArray: an array whose indices start at an origin.
#pragma once

#include <weft/core/array/transfer.hpp>

namespace weft {

namespace detail {

WEFT_INLINE Index first_of(All /*all*/, Index origin) { return origin; }
WEFT_INLINE Index first_of(Span part, Index /*origin*/) { return part.begin; }

struct Slicing {};

}  // namespace detail

/// A handle to an Array's memory, whose first element has the index `origin()`. `with_origin` makes one.
template <class T, int Rank = 1, class Layout = RowMajor>
class OffsetArray {
  using Base = Array<T, Rank, Layout>;
  using Hooks = detail::AccessHooks<T>;

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using layout = Layout;
  static constexpr int rank = Rank;

  /// An empty array.
  WEFT_INLINE OffsetArray() : shift_(0), origin_{} {}

  OffsetArray(const Base& array, const Extents<Rank>& origin)
      : shift_(detail::offset_of_origin(detail::view_of(array), origin.values)),
        base_(array),
        origin_(origin) {}

  /// It converts as its base does.
  template <class U, class Other>
    requires std::is_convertible_v<Array<U, Rank, Other>, Base>
  WEFT_INLINE OffsetArray(const OffsetArray<U, Rank, Other>& other) noexcept
      : shift_(other.shift_), base_(other.base_), origin_(other.origin_) {}

  template <class... Indices>
  WEFT_INLINE T& operator()(Indices... indices) const {
    if constexpr (Hooks::present) {
      const Index at[] = {static_cast<Index>(indices)...};
      const detail::Reference array = detail::ArrayAccess::reference(base_);
      bool inside = true;
      for (int axis = 0; axis < Rank; ++axis)
        inside = inside && at[axis] >= begin(axis) && at[axis] < end(axis);
      if (inside && Hooks::lets_pass(array)) [[likely]]
        return base_.data_[offset(indices...)];
      return Hooks::element(array, inside ? base_.data_ + offset(indices...) : nullptr, Rank, at,
                            base_.extents_.values, origin_.values);
    } else {
      return base_.data_[offset(indices...)];
    }
  }

  template <class... Indices>
    requires detail::AnyPacked<Indices...>
  WEFT_INLINE decltype(auto) operator()(Indices... indices) const {
    return weft_elements(*this, indices...);
  }

  template <class I>
    requires(Rank == 1)
  WEFT_INLINE decltype(auto) operator[](I index) const {
    return (*this)(index);
  }

  /// The same memory, with indices from 0.
  WEFT_INLINE const Base& base() const { return base_; }
  WEFT_INLINE Extents<Rank> origin() const { return origin_; }
  /// The first index of an axis, and the one past its last.
  WEFT_INLINE Index begin(int axis) const { return origin_[axis]; }
  WEFT_INLINE Index end(int axis) const { return origin_[axis] + base_.extent(axis); }

  /// How many elements past `data()`, which is the first, that element lies.
  template <class... Indices>
  WEFT_INLINE Index offset(Indices... indices) const {
    return base_.offset(indices...) - shift_;
  }
  WEFT_INLINE T* data() const { return base_.data(); }
  WEFT_INLINE Index extent(int axis) const { return base_.extent(axis); }
  WEFT_INLINE Extents<Rank> extents() const { return base_.extents(); }
  WEFT_INLINE Index stride(int axis) const { return base_.stride(axis); }
  WEFT_INLINE Extents<Rank> strides() const { return base_.strides(); }
  WEFT_INLINE Index size() const { return base_.size(); }
  WEFT_INLINE bool empty() const { return base_.empty(); }
  WEFT_INLINE bool is_contiguous() const { return base_.is_contiguous(); }
  Device device() const { return base_.device(); }
  const std::string& label() const { return base_.label(); }

  WEFT_INLINE OffsetArray<const T, Rank, Layout> as_const() const { return *this; }

  /// A copy with the same origin.
  OffsetArray<value_type, Rank, Layout> to(Device device) const { return {base_.to(device), origin_}; }
  OffsetArray<value_type, Rank, Layout> to(Host host) const { return {base_.to(host), origin_}; }

  /// As an Array's, but each element keeps its indices: the slice from -30 has the origin -30.
  template <class... Parts>
  WEFT_INLINE auto slice(Parts... parts) const {
    static_assert(!(std::is_same_v<Parts, StepSpan> || ...),
                  "A slice of a weft::OffsetArray keeps its elements' indices, which one with a step cannot. "
                  "Slice its base(), and give that an origin.");
    return OffsetArray<T, detail::slice_rank<Parts...>, detail::SliceLayout<Layout, Parts...>>(
        detail::Slicing{}, *this, parts...);
  }

 private:
  template <class, int, class>
  friend class OffsetArray;

  // Makes the slice in place, since moving an Array in a host kernel is a call.
  template <class Whole, class... Parts>
  WEFT_INLINE OffsetArray(detail::Slicing /*tag*/, const Whole& whole, Parts... parts)
      : shift_(0), base_(whole.base_.slice_from(whole.origin_, parts...)), origin_{} {
    int axis = 0, kept = 0;
    (keep(kept, whole.origin_[axis++], parts), ...);
  }

  template <class Part>
  WEFT_INLINE void keep([[maybe_unused]] int& axis, [[maybe_unused]] Index origin,
                        [[maybe_unused]] Part part) {
    if constexpr (requires { detail::first_of(part, origin); }) {
      origin_[axis] = detail::first_of(part, origin);
      shift_ += base_.empty() ? 0 : origin_[axis] * base_.stride(axis);
      ++axis;
    }
  }

  Index shift_;  // what the base's `offset` gives for the origin
  Base base_;
  Extents<Rank> origin_;
};

/// The same memory, with these as the indices of its first element. No copy.
template <class T, int Rank, class Layout>
OffsetArray<T, Rank, Layout> with_origin(const Array<T, Rank, Layout>& array, const Extents<Rank>& origin) {
  return {array, origin};
}

template <class T, int Rank, class Layout, detail::Integer... Indices>
OffsetArray<T, Rank, Layout> with_origin(const Array<T, Rank, Layout>& array, Indices... origin) {
  static_assert(sizeof...(Indices) == Rank, "weft::with_origin takes one index per axis.");
  return {array, {{static_cast<Index>(origin)...}}};
}

template <class T, int Rank, class Layout, class... Origin>
OffsetArray<T, Rank, Layout> with_origin(const OffsetArray<T, Rank, Layout>& array, const Origin&... origin) {
  return weft::with_origin(array.base(), origin...);
}

/// Every index, from the origin on, in the array's memory order.
template <class T, int Rank, class Layout>
auto indices(const OffsetArray<T, Rank, Layout>& array) {
  return detail::range_of<detail::MemoryOrder<Layout>>(detail::Box<Rank>{array.origin(), array.extents()});
}

namespace detail {

template <class A>
inline constexpr bool has_origin = false;
template <class T, int Rank, class Layout>
inline constexpr bool has_origin<OffsetArray<T, Rank, Layout>> = true;

// These two take an Array as one with the origin 0.
template <class T, int Rank, class Layout>
const Array<T, Rank, Layout>& base_of(const Array<T, Rank, Layout>& array) {
  return array;
}
template <class T, int Rank, class Layout>
const Array<T, Rank, Layout>& base_of(const OffsetArray<T, Rank, Layout>& array) {
  return array.base();
}

template <class A>
Extents<A::rank> origin_of([[maybe_unused]] const A& array) {
  if constexpr (has_origin<A>) {
    return array.origin();
  } else {
    return {};
  }
}

template <class T, int Rank, class Layout>
View view_of(const OffsetArray<T, Rank, Layout>& array) {
  View view = view_of(array.base());
  for (int axis = 0; axis < Rank; ++axis) view.origin[axis] = array.begin(axis);
  return view;
}

// An Array or an OffsetArray.
template <class A>
concept AnyOrigin = requires(const A& array) { detail::base_of(array); };

}  // namespace detail

/// The two must have the same indices, and an Array's start at 0. To pair their first elements whatever the
/// origins, copy their bases.
template <detail::AnyOrigin To, detail::AnyOrigin From>
  requires(detail::has_origin<To> || detail::has_origin<From>)
void copy(const To& to, const From& from) {
  using namespace detail;
  static_assert(To::rank == From::rank, "weft::copy takes two arrays of the same rank.");
  check_same_indices("copy", view_of(to), view_of(from));
  weft::copy(base_of(to), base_of(from));
}

template <detail::AnyOrigin To, detail::AnyOrigin From>
  requires(detail::has_origin<To> || detail::has_origin<From>)
void copy(const Queue& queue, const To& to, const From& from) {
  const QueueScope scope(queue);
  weft::copy(to, from);
}

template <detail::AnyOrigin To, detail::AnyOrigin From>
void copy(Device device, const To& to, const From& from) {
  weft::copy(current_queue(device), to, from);
}

template <class T, int Rank, class Layout>
auto to_vector(const OffsetArray<T, Rank, Layout>& array) {
  return weft::to_vector(array.base());
}

template <class T, int Rank, class Layout>
void wait(const OffsetArray<T, Rank, Layout>& array) {
  weft::wait(array.base());
}

template <class T, int Rank, class Layout>
void prefetch(const OffsetArray<T, Rank, Layout>& array, detail::Place to) {
  weft::prefetch(array.base(), to);
}

template <class T, int Rank, class Layout>
OffsetArray<T, Rank, Layout> unordered(const OffsetArray<T, Rank, Layout>& array) {
  return {weft::unordered(array.base()), array.origin()};
}

/// The origin stays.
template <class T, int Rank, class Layout, detail::Integer... Counts>
void resize(OffsetArray<T, Rank, Layout>& array, Counts... extents) {
  Array<T, Rank, Layout> base = array.base();
  weft::resize(base, extents...);
  array = {base, array.origin()};
}

template <class Traits, class T, int Rank, class Layout>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                             const OffsetArray<T, Rank, Layout>& array) {
  return stream << array.base();
}

}  // namespace weft
