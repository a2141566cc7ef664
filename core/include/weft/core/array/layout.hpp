// Shapes, layouts and the arguments of a slice.
#pragma once

#include <type_traits>
#include <weft/core/index.hpp>
#include <weft/core/macros.hpp>

namespace weft {

/// The last index has stride 1, as in C.
struct RowMajor {};
/// The first index has stride 1, as in Fortran.
struct ColMajor {};
/// No stride is known at compile time.
struct Strided {};

/// One Index per axis: extents, strides or a position.
template <int Rank>
struct Extents {
  Index values[static_cast<unsigned>(Rank)];

  WEFT_INLINE constexpr Index& operator[](int axis) { return values[axis]; }
  WEFT_INLINE constexpr Index operator[](int axis) const { return values[axis]; }
  WEFT_INLINE constexpr Index product() const {
    // Unsigned, because huge extents may overflow before a zero among them is reached.
    std::uint64_t result = 1;
    for (const Index value : values) result *= static_cast<std::uint64_t>(value);
    return static_cast<Index>(result);
  }
  friend constexpr bool operator==(const Extents&, const Extents&) = default;
};

template <class... Values>
WEFT_DETAIL_GUIDE Extents(Values...) -> Extents<sizeof...(Values)>;

namespace detail {

// Indices may have any integer type, unscoped enumerations included.
template <class T>
concept Integer = std::is_integral_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, Index>);

// Lets a braced list mix integer types without a narrowing error.
struct Bound {
  template <Integer T>
  WEFT_INLINE constexpr Bound(T from) : value(static_cast<Index>(from)) {}
  Index value;
};

// The axis whose stride is 1 at compile time, or -1.
template <class Layout, int Rank>
inline constexpr int unit_axis = std::is_same_v<Layout, RowMajor>   ? Rank - 1
                                 : std::is_same_v<Layout, ColMajor> ? 0
                                                                    : -1;

template <class Layout, int Rank>
WEFT_INLINE constexpr Extents<Rank> dense_strides(const Extents<Rank>& extents) {
  Extents<Rank> strides{};
  std::uint64_t stride = 1;
  for (int step = 0; step < Rank; ++step) {
    const int axis = std::is_same_v<Layout, ColMajor> ? step : Rank - 1 - step;
    strides[axis] = static_cast<Index>(stride);
    stride *= static_cast<std::uint64_t>(extents[axis]);
  }
  return strides;
}

}  // namespace detail

/// In a slice: the indices from `begin` up to, but not including, `end`.
struct Span {
  WEFT_INLINE constexpr Span(detail::Bound from, detail::Bound to) : begin(from.value), end(to.value) {}
  Index begin;
  Index end;
};

/// In a slice: every `step`-th index of a Span. The step is at least 1.
struct StepSpan {
  WEFT_INLINE constexpr StepSpan(detail::Bound from, detail::Bound to, detail::Bound by)
      : begin(from.value), end(to.value), step(by.value) {}
  Index begin;
  Index end;
  Index step;
};

/// In a slice: the whole axis. An enumerator, since device code cannot name a global object.
enum class All { all };
using All::all;

namespace detail {

template <class Part>
concept SlicePart = Integer<Part> || std::is_same_v<Part, Span> || std::is_same_v<Part, StepSpan> ||
                    std::is_same_v<Part, All>;

template <class... Parts>
inline constexpr int slice_rank = (0 + ... + (Integer<Parts> ? 0 : 1));

template <class Layout, class... Parts>
constexpr bool slice_keeps_unit_stride() {
  constexpr int axis = unit_axis<Layout, sizeof...(Parts)>;
  constexpr bool whole_steps[] = {(std::is_same_v<Parts, Span> || std::is_same_v<Parts, All>)...};
  return axis >= 0 && whole_steps[axis < 0 ? 0 : axis];
}

// At rank 1 the two dense layouts are the same, and go by the default's name.
template <class Layout, class... Parts>
using SliceLayout =
    std::conditional_t<slice_keeps_unit_stride<Layout, Parts...>(),
                       std::conditional_t<slice_rank<Parts...> == 1, RowMajor, Layout>, Strided>;

}  // namespace detail

}  // namespace weft
