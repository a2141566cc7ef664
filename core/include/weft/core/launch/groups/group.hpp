// What a group kernel sees: its group, the group's items and their values.
#pragma once

#include <weft/core/contract/collectives.hpp>
#include <weft/core/launch/assert.hpp>
#include <weft/core/values/atomic.hpp>

namespace weft {

namespace detail {

// Where one group lies in its launch.
template <int Rank>
struct GroupPlace {
  Extents<Rank> index;
  Extents<Rank> count;
  Extents<Rank> origin;                     // the first item's global indices
  int inside[static_cast<unsigned>(Rank)];  // how many items along each axis are within the range
};

// Combines a value with one that comes before it.
template <class T, class Op>
struct After {
  const T& earlier;
  Op& op;
  WEFT_CALLS_ANY_CODE
  WEFT_INLINE T operator()(const T& value) const { return static_cast<T>(op(earlier, value)); }
};

}  // namespace detail

/// One item of a group during a phase.
template <int... Sizes>
class Item {
  using Shape = detail::GroupShape<Sizes...>;

 public:
  WEFT_INLINE Item(const detail::GroupPlace<Shape::rank>& group, const typename Shape::Position& at)
      : group_(group), at_(at) {}

  /// The index within the group.
  WEFT_INLINE int local(int axis = 0) const { return at_.local[axis]; }
  /// The position within the group, from 0 to its size, with the last axis fastest.
  WEFT_INLINE int flat() const { return at_.flat; }
  /// The index within the launch's range. It may lie past the end.
  WEFT_INLINE Index global(int axis = 0) const { return group_.origin[axis] + at_.local[axis]; }
  /// Whether the item is within the launch's range.
  WEFT_INLINE bool inside() const { return inside_along(std::make_integer_sequence<int, Shape::rank>{}); }

  /// Atomic among this group's items only, and so without a lock on a CPU. Returns the old value.
  template <class T, class Value>
  WEFT_INLINE T atomic_add(T& target, Value value) const {
    return detail::by_members(target, value, detail::GroupAtomicAdd{});
  }

 private:
  template <int... Axes>
  WEFT_INLINE bool inside_along(std::integer_sequence<int, Axes...> /*axes*/) const {
    return (... & (at_.local[Axes] < group_.inside[Axes] ? 1 : 0)) != 0;
  }

  const detail::GroupPlace<Shape::rank>& group_;
  typename Shape::Position at_;
};

/// One value per item, kept between phases. Made by `g.per_item`.
template <class T, int... Sizes>
class PerItem {
  static_assert(std::is_trivially_copyable_v<T>, "A per-item value must be trivially copyable.");
  static constexpr int slots = detail::Backend::slots((1 * ... * Sizes));

 public:
  WEFT_INLINE PerItem() {}  // NOLINT(modernize-use-equals-default): that would zero the values
  WEFT_INLINE explicit PerItem(const T& value) {
    const int used = WEFT_ON_DEVICE_ELSE(1, slots);
    for (int slot = 0; slot < used; ++slot) values_[slot] = value;
  }

  WEFT_INLINE T& operator()(const Item<Sizes...>& item) {
    return values_[detail::Backend::slot(item.flat())];
  }
  WEFT_INLINE const T& operator()(const Item<Sizes...>& item) const {
    return values_[detail::Backend::slot(item.flat())];
  }

 private:
  template <int...>
  friend class Group;
  template <int...>
  friend class Rows;
  detail::Storage<T, slots> values_;
};

/// Collectives that treat each row of a group, the items along its last axis, as a group of its own. Made by
/// `g.rows()`, and used between phases. On a GPU they need no barrier where a row lies within one warp.
template <int... Sizes>
class Rows {
  using Shape = detail::GroupShape<Sizes...>;
  using Collectives = detail::CollectivesOf<detail::Backend>;

 public:
  /// For each item, the combination of its row's values by an associative and commutative operator.
  template <class T, class Op>
  WEFT_INLINE PerItem<T, Sizes...> reduce(PerItem<T, Sizes...> values, Op op) const {
    Collectives::template row_reduce<Shape>(values.values_.data(), op);
    return values;
  }

  /// Replaces each value by the combination of those up to it in its row, and returns the rows' totals.
  template <class T, class Op>
  WEFT_INLINE PerItem<T, Sizes...> inclusive_scan(PerItem<T, Sizes...>& values, Op op) const {
    Collectives::template row_scan<Shape>(values.values_.data(), op);
    return broadcast(values, Shape::width - 1);
  }

  /// Replaces each value by the combination of `initial` and those before it in its row. Returns the
  /// combinations of `initial` and the whole rows.
  template <class T, class Op>
  WEFT_INLINE PerItem<T, Sizes...> exclusive_scan(PerItem<T, Sizes...>& values,
                                                  std::type_identity_t<T> initial, Op op) const {
    Collectives::template row_scan<Shape>(values.values_.data(), op);
    Collectives::template change_each<Shape>(values.values_.data(), detail::After<T, Op>{initial, op});
    const PerItem<T, Sizes...> totals = broadcast(values, Shape::width - 1);
    Collectives::template row_pick<Shape>(values.values_.data(), {-1, true}, initial);
    return totals;
  }

  /// For each item, the value at a place in its row. A place outside the row is a fault, and changes nothing.
  template <class T>
  WEFT_INLINE PerItem<T, Sizes...> broadcast(PerItem<T, Sizes...> values, int place) const {
    if (WEFT_ASSERT(place >= 0 && place < Shape::width,
                    "broadcast was given a place outside the row; count from 0 along the group's last axis",
                    place)) {
      Collectives::template row_pick<Shape>(values.values_.data(), {place, false}, values.values_[0]);
    }
    return values;
  }

  /// The values moved `distance` places towards the end of their rows, or towards the start if it is
  /// negative. The places that are left empty get `fill`.
  template <class T>
  WEFT_INLINE PerItem<T, Sizes...> shift(PerItem<T, Sizes...> values, int distance,
                                         std::type_identity_t<T> fill) const {
    const int back = distance < -Shape::width ? Shape::width : -distance;
    Collectives::template row_pick<Shape>(values.values_.data(), {back, true}, fill);
    return values;
  }
};

/// The argument of a `for_groups` kernel. Code between phases is the same for all items: it may read, loop
/// and return, but writes memory only in `once`. Every method but the accessors belongs between phases.
template <int... Sizes>
class Group {
  using Shape = detail::GroupShape<Sizes...>;
  using Collectives = detail::CollectivesOf<detail::Backend>;
  static_assert(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= max_rank && ((Sizes > 0) && ...),
                "A group has 1 to 6 sizes, each at least 1.");
  static_assert(
      (1.0 * ... * Sizes) <= 1024,
      "This group is too large: a GPU runs at most 1024 items in one. Use smaller sizes, and give each "
      "item several elements.");

 public:
  static constexpr int rank = Shape::rank;

  WEFT_INLINE Group(const detail::GroupPlace<rank>& place, void* scratch, int scratch_bytes)
      : place_(place), scratch_(static_cast<unsigned char*>(scratch)), scratch_left_(scratch_bytes) {}

  /// How many items the group has, in all or along an axis.
  WEFT_INLINE static constexpr int size() { return Shape::size; }
  WEFT_INLINE static constexpr int size(int axis) { return Shape::extent(axis); }
  /// Which group this is along an axis, from 0, and how many there are.
  WEFT_INLINE Index index(int axis = 0) const { return place_.index[axis]; }
  WEFT_INLINE Index count(int axis = 0) const { return place_.count[axis]; }

  /// A phase: every item runs `body(item)`, those past the range's end too, and sees all of the phase before.
  template <class Body>
  WEFT_INLINE void each(Body&& body) const {
    detail::Backend::phase<Shape>(Plain<Body>{place_, body});
  }

  /// A phase that runs `body(item, k)` for each k from 0 up to `count`. Item `k % size()` takes k.
  template <class Body>
  WEFT_INLINE void each(detail::Bound count, Body&& body) const {
    constexpr Index greatest = detail::limits_of<typename Counted<Body>::Counter>().greatest;
    if constexpr (greatest != INT64_MAX) {
      if (!WEFT_ASSERT(count.value <= greatest + 1,
                       "a phase's parameter cannot hold every k below this count; take a weft::Index",
                       count.value))
        return;
    }
    detail::Backend::phase<Shape>(count.value, Counted<Body>{place_, body});
  }

  /// Runs `body()` once for the group, and gives every item its value.
  template <class Body>
  WEFT_INLINE auto once(Body&& body) const {
    return detail::Backend::once<Shape>(body);
  }

  /// A value for each item, all starting as `value`, or undefined without one.
  template <class T>
  WEFT_INLINE PerItem<T, Sizes...> per_item(const T& value) const {
    return PerItem<T, Sizes...>(value);
  }
  template <class T>
  WEFT_INLINE PerItem<T, Sizes...> per_item() const {
    return PerItem<T, Sizes...>();
  }

  /// Combines the values of the first `count` items (1 or more; by default all) with an associative and
  /// commutative operator, and gives every item the result. The values are kept.
  template <class T, class Op>
  WEFT_INLINE T reduce(const PerItem<T, Sizes...>& values, Op op, int count = Shape::size) const {
    const bool fits =
        WEFT_ASSERT(count >= 1 && count <= Shape::size,
                    "a group's reduce was given this count; give one from 1 to the group's size", count);
    return Collectives::template group_reduce<Shape>(values.values_.data(), op, fits ? count : 1);
  }

  /// Replaces each value by the combination of those up to it, in `flat` order, and returns the total. The
  /// operator need only be associative: the earlier value is on its left.
  template <class T, class Op>
  WEFT_INLINE T inclusive_scan(PerItem<T, Sizes...>& values, Op op) const {
    return Collectives::template group_scan<Shape>(values.values_.data(), op);
  }

  /// Replaces each value by the combination of `initial` and those before it. Returns that of `initial` and
  /// all.
  WEFT_CALLS_ANY_CODE
  template <class T, class Op>
  WEFT_INLINE T exclusive_scan(PerItem<T, Sizes...>& values, std::type_identity_t<T> initial, Op op) const {
    const T total = inclusive_scan(values, op);
    Collectives::template change_each<Shape>(values.values_.data(), detail::After<T, Op>{initial, op});
    Collectives::template group_shift<Shape>(values.values_.data(), initial);
    return static_cast<T>(op(initial, total));
  }

  /// The same collectives, and two more, for each row of the group by itself.
  WEFT_INLINE Rows<Sizes...> rows() const { return {}; }

  /// The next `count` elements of the scratch asked for by `with_scratch`. Taking more than is left is a
  /// fault, and gives a tile of size 0.
  template <class T>
  WEFT_INLINE ScratchTile<T> scratch(detail::Bound count) const {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16,
                  "Scratch holds trivially copyable elements aligned to at most 16 bytes.");
    const bool fits =
        WEFT_ASSERT(count.value >= 0 && count.value <= scratch_left_ / static_cast<int>(sizeof(T)),
                    "the group took more scratch elements than are left; ask for more bytes in "
                    "weft::with_scratch",
                    count.value);
    const ScratchTile<T> tile(reinterpret_cast<T*>(scratch_), {{fits ? count.value : 0}});
    const int taken = static_cast<int>(scratch_bytes<T>(tile.size()));
    scratch_ += taken;
    scratch_left_ -= taken;
    return tile;
  }

 private:
  // The bodies of the two kinds of phase, as back ends call them.
  template <class Body>
  struct Plain {
    const detail::GroupPlace<rank>& place;
    Body& body;
    WEFT_CALLS_ANY_CODE
    WEFT_FLATTEN WEFT_INLINE void operator()(const typename Shape::Position& at) const {
      Item<Sizes...> item(place, at);
      body(item);
    }
  };

  template <class Body>
  struct Counted {
    using Counter = detail::IndexAt<std::remove_reference_t<Body>, 1, Item<Sizes...>&, Index>;
    const detail::GroupPlace<rank>& place;
    Body& body;
    WEFT_CALLS_ANY_CODE
    WEFT_FLATTEN WEFT_INLINE void operator()(const typename Shape::Position& at, Index k) const {
      Item<Sizes...> item(place, at);
      body(item, static_cast<Counter>(k));
    }
  };

  detail::GroupPlace<rank> place_;
  mutable unsigned char* scratch_;
  mutable int scratch_left_;
};

}  // namespace weft
