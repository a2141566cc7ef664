// Index spaces for launches.
#pragma once

#include <cstddef>
#include <utility>
#include <weft/core/array/layout.hpp>
#include <weft/core/launch/kernel_traits.hpp>

namespace weft {

namespace detail {

// A checked index space as back ends see it. The last axis runs fastest.
template <int Rank>
struct Box {
  Extents<Rank> begin;
  Extents<Rank> extent;

  WEFT_INLINE Index size() const { return extent.product(); }

  // The offsets from `begin` of the item at a position in running order.
  WEFT_INLINE Extents<Rank> offsets_at(Index position) const {
    Extents<Rank> offsets{};
    for (int axis = Rank - 1; axis > 0; --axis) {
      offsets[axis] = position % extent[axis];
      position /= extent[axis];
    }
    offsets[0] = position;
    return offsets;
  }

  WEFT_INLINE Extents<Rank> indices_at(Index position) const {
    Extents<Rank> at = offsets_at(position);
    for (int axis = 0; axis < Rank; ++axis) at[axis] += begin[axis];
    return at;
  }
};

// Calls `body` with one argument per axis, each in the type that it takes.
WEFT_CALLS_ANY_CODE
template <class Body, int Rank, int... Axes>
WEFT_ON_THE_WAY decltype(auto) call_at(Body& body, const Extents<Rank>& at,
                                       std::integer_sequence<int, Axes...> /*axes*/) {
  return body(static_cast<typename IndexFor<Body, Rank, Axes>::type>(at[Axes])...);
}

template <class Body, int Rank>
WEFT_ON_THE_WAY decltype(auto) call_at(Body& body, const Extents<Rank>& at) {
  return call_at(body, at, std::make_integer_sequence<int, Rank>{});
}

// Throws unless every end is at or after its beginning and the count of items fits an Index.
void check_range(int rank, const Index* begin, const Index* end);

// The same for the beginnings and then the ends.
template <class... Bounds>
[[gnu::noinline, gnu::cold]] void check_bounds(Bounds... bounds) {
  const Index values[] = {bounds...};
  check_range(sizeof...(Bounds) / 2, values, values + sizeof...(Bounds) / 2);
}
// For a range that ends before it begins.
template <class... Bounds>
[[noreturn, gnu::noinline, gnu::cold]] void reject_bounds(Bounds... bounds) {
  check_bounds(bounds...);
  __builtin_unreachable();
}

}  // namespace detail

/// A box of indices. `Range{a, b}` has rank 2; `Range({a}, {b})` is the half-open interval from a to b.
/// `Order` says which index runs fastest: the last for RowMajor, the first for ColMajor.
template <int Rank, class Order = RowMajor>
class Range {
  static_assert(Rank >= 1 && Rank <= max_rank, "A weft::Range has rank 1 to 6.");
  static_assert(std::is_same_v<Order, RowMajor> || std::is_same_v<Order, ColMajor>,
                "The order of a weft::Range is weft::RowMajor or weft::ColMajor.");

 public:
  static constexpr int rank = Rank;
  using order = Order;

  template <detail::Integer... Counts>
    requires(sizeof...(Counts) == Rank)
  WEFT_INLINE explicit Range(Counts... counts) : Range(Extents<Rank>{{static_cast<Index>(counts)...}}) {}

  WEFT_INLINE explicit Range(const Extents<Rank>& extents) : begin_{}, end_(extents) { check(); }

  template <std::size_t Count>
    requires(Count == Rank)
  WEFT_INLINE Range(const detail::Bound (&begin)[Count], const detail::Bound (&end)[Count]) {
    for (int axis = 0; axis < Rank; ++axis) {
      begin_[axis] = begin[axis].value;
      end_[axis] = end[axis].value;
    }
    check();
  }

  /// The same indices in another order.
  template <class Other>
  WEFT_INLINE Range(const Range<Rank, Other>& other, Order /*order*/)
      : begin_(other.begin_), end_(other.end_) {}

  WEFT_INLINE Index begin(int axis) const { return begin_[axis]; }
  WEFT_INLINE Index end(int axis) const { return end_[axis]; }
  WEFT_INLINE Index extent(int axis) const { return end_[axis] - begin_[axis]; }
  WEFT_INLINE Index size() const {
    Extents<Rank> extents{};
    for (int axis = 0; axis < Rank; ++axis) extents[axis] = extent(axis);
    return extents.product();
  }

 private:
  template <int, class>
  friend class Range;

  // Kernels make ranges too, for a team's loops, so the usual ones cost a few comparisons and need no
  // address. On a GPU the team checks.
  WEFT_INLINE void check() const {
    WEFT_ON_DEVICE_ELSE(void(), check_on_host(std::make_integer_sequence<int, Rank>{}));
  }
  template <int... Axes>
  [[gnu::always_inline]] void check_on_host(std::integer_sequence<int, Axes...> /*axes*/) const {
    constexpr Index far = Index{1} << (62 / Rank - 1);
    if ((... || (end_[Axes] < begin_[Axes]))) detail::reject_bounds(begin_[Axes]..., end_[Axes]...);
    if ((... || (begin_[Axes] < -far || end_[Axes] >= far)))
      detail::check_bounds(begin_[Axes]..., end_[Axes]...);
  }

  Extents<Rank> begin_;
  Extents<Rank> end_;
};

template <detail::Integer... Counts>
WEFT_DETAIL_GUIDE Range(Counts...) -> Range<sizeof...(Counts)>;
template <std::size_t Count>
WEFT_DETAIL_GUIDE Range(const detail::Bound (&)[Count], const detail::Bound (&)[Count])
    -> Range<static_cast<int>(Count)>;

/// A launch size for `for_groups` that counts whole groups rather than items.
template <int Rank>
struct Groups {
  template <detail::Integer... Counts>
  explicit Groups(Counts... along_axes) : counts(along_axes...) {}
  Range<Rank> counts;
};

template <detail::Integer... Counts>
Groups(Counts...) -> Groups<sizeof...(Counts)>;

namespace detail {

template <Integer Count>
Range<1> as_range(Count count) {
  return Range<1>(count);
}

template <int Rank, class Order>
const Range<Rank, Order>& as_range(const Range<Rank, Order>& range) {
  return range;
}

// What a launch asks of a GPU's blocks: their sides, fastest first, and how many fit one multiprocessor.
// Zeros leave the choice to weft.
template <int X, int Y, int Z, int LeastBlocks>
struct BlockHints {
  static constexpr int x = X, y = Y, z = Z, least_blocks = LeastBlocks;
};
using NoHints = BlockHints<0, 0, 0, 0>;

template <class Items, class Hints>
struct Hinted {
  Items items;
};

template <class Items>
struct HintsIn : std::type_identity<NoHints> {};
template <class Items, class Hints>
struct HintsIn<Hinted<Items, Hints>> : std::type_identity<Hints> {};
template <class Items>
using HintsOf = typename HintsIn<Items>::type;

// What a launch asks for its groups or teams, at run time.
template <class Items>
struct WithScratch {
  Items items;
  Index bytes;
};
template <class Items>
struct WithTeamSize {
  Items items;
  Index members;
};

template <class Items>
struct HintsIn<WithScratch<Items>> : HintsIn<Items> {};
template <class Items>
struct HintsIn<WithTeamSize<Items>> : HintsIn<Items> {};

// A range yields boxes, and launches nothing. Beside a Range, which is one box, there are two kinds. Both
// have a `rank` and an `order`.
//
// One that has many boxes at once gives their `size()`, their `bounds()`, and a table of them:
// `boxes_on_host()` or `boxes_for(device)`.
template <class Items>
concept ManyBoxes = Items::has_many_boxes;
// One that has parts, with other work between them, has `for_parts(where, waits, visit)`. That calls
// `visit(range)` for each part. `waits` tells it that a visit returns only when its work is done.
// `parts_may_wait` says whether a chain may hold a part back.
template <class Items>
concept InParts = Items::has_parts;

template <class Items>
  requires ManyBoxes<Items> || InParts<Items>
const Items& as_range(const Items& items) {
  return items;
}

template <class Items, class Hints>
auto as_range(const Hinted<Items, Hints>& hinted) -> decltype(as_range(hinted.items)) {
  return as_range(hinted.items);
}
template <class Items>
auto as_range(const WithScratch<Items>& request) -> decltype(as_range(request.items)) {
  return as_range(request.items);
}
template <class Items>
auto as_range(const WithTeamSize<Items>& request) -> decltype(as_range(request.items)) {
  return as_range(request.items);
}

// A count or a Range, with or without hints.
template <class T>
concept RangeLike = requires(const T& range) { detail::as_range(range); };

template <RangeLike Items>
using PlainRange = std::remove_cvref_t<decltype(detail::as_range(std::declval<const Items&>()))>;

// The order of ColMajor arrays in a list: the first index is the slowest, and the second the fastest.
struct ColMajorInList {};

// Between an axis of a range and that of its box, either way.
template <class Order, int Rank>
WEFT_INLINE constexpr int turned(int axis) {
  if (std::is_same_v<Order, ColMajorInList>) return axis == 0 ? 0 : Rank - axis;
  return std::is_same_v<Order, ColMajor> ? Rank - 1 - axis : axis;
}

// The order in which an array's indices run through its memory.
template <class Layout>
using MemoryOrder = std::conditional_t<std::is_same_v<Layout, ColMajor>, ColMajor, RowMajor>;

template <class Order = RowMajor, int Rank, class Any>
Box<Rank> box_of(const Range<Rank, Any>& range) {
  Box<Rank> box;
  for (int axis = 0; axis < Rank; ++axis) {
    const int source = turned<Order, Rank>(axis);
    box.begin[axis] = range.begin(source);
    box.extent[axis] = range.extent(source);
  }
  return box;
}

// The range of a box whose axes are in the range's own order.
template <class Order, int Rank>
Range<Rank, Order> range_of(const Box<Rank>& box) {
  return [&]<int... Axes>(std::integer_sequence<int, Axes...> /*axes*/) {
    const Bound begin[] = {box.begin[Axes]...}, end[] = {box.begin[Axes] + box.extent[Axes]...};
    return Range<Rank, Order>(begin, end);
  }(std::make_integer_sequence<int, Rank>{});
}

}  // namespace detail

}  // namespace weft
