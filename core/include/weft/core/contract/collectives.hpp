// Group collectives, written on phases. A back end with shuffles supplies its own, in the order of fold.hpp.
// `values` points at this thread's slots of a per-item value.
#pragma once

#include <weft/core/contract/fold.hpp>
#include <weft/core/launch/groups/tile.hpp>

namespace weft::detail {

// Which item of its row an item takes a value from: a fixed one, or the one at a distance from itself.
struct RowSource {
  int place;
  bool is_relative;
  WEFT_INLINE int of(int own) const { return is_relative ? own + place : place; }
};

template <class B>
struct PortableCollectives {
  // The combination of the first `count` items' values, for every item.
  template <class Shape, class T, class Op>
  WEFT_INLINE static T group_reduce(const T* values, Op op, int count) {
    WEFT_SHARED Storage<T, Shape::size> shared;
    B::template phase<Shape>(
        [&](const typename Shape::Position& at) { shared[at.flat] = values[B::slot(at.flat)]; });
    return B::template once<Shape>([&] {
      check_operator(shared.data(), count, op, true);
      return fold_group(shared.data(), count, op);
    });
  }

  // An inclusive scan in place. Returns the last item's result.
  template <class Shape, class T, class Op>
  WEFT_INLINE static T group_scan(T* values, Op op) {
    WEFT_SHARED Storage<T, Shape::size> shared;
    B::template phase<Shape>(
        [&](const typename Shape::Position& at) { shared[at.flat] = values[B::slot(at.flat)]; });
    B::template once<Shape>([&] {
      check_operator(shared.data(), Shape::size, op, false);
      scan_group(shared.data(), Shape::size, op);
    });
    B::template phase<Shape>(
        [&](const typename Shape::Position& at) { values[B::slot(at.flat)] = shared[at.flat]; });
    return shared[Shape::size - 1];
  }

  // Gives each item the value of the one before it, and item 0 `first`.
  template <class Shape, class T>
  WEFT_INLINE static void group_shift(T* values, T first) {
    WEFT_SHARED Storage<T, Shape::size> shared;
    B::template phase<Shape>(
        [&](const typename Shape::Position& at) { shared[at.flat] = values[B::slot(at.flat)]; });
    B::template phase<Shape>([&](const typename Shape::Position& at) {
      values[B::slot(at.flat)] = at.flat == 0 ? first : shared[at.flat - 1];
    });
  }

  // Replaces each item's value by change(value). No item sees another's, so this needs no barrier.
  WEFT_CALLS_ANY_CODE
  template <class Shape, class T, class Change>
  WEFT_INLINE static void change_each(T* values, const Change& change) {
    B::template phase<Shape>([&](const typename Shape::Position& at) {
      values[B::slot(at.flat)] = change(values[B::slot(at.flat)]);
    });
  }

  // The rest work in place on each row, which is the items along the last axis, as if it were a group.

  template <class Shape, class T, class Op>
  WEFT_INLINE static void row_reduce(T* values, Op op) {
    for_rows<Shape>(values, [&](T* row) {
      check_operator(row, Shape::width, op, true);
      const T total = fold_group(row, Shape::width, op);
      for (int at = 0; at < Shape::width; ++at) row[at] = total;
    });
  }

  template <class Shape, class T, class Op>
  WEFT_INLINE static void row_scan(T* values, Op op) {
    for_rows<Shape>(values, [&](T* row) {
      check_operator(row, Shape::width, op, false);
      scan_group(row, Shape::width, op);
    });
  }

  template <class Shape, class T>
  WEFT_INLINE static void row_pick(T* values, RowSource source, T outside) {
    WEFT_SHARED Storage<T, Shape::size> shared;
    B::template phase<Shape>(
        [&](const typename Shape::Position& at) { shared[at.flat] = values[B::slot(at.flat)]; });
    B::template phase<Shape>([&](const typename Shape::Position& at) {
      const int own = at.local[Shape::rank - 1], from = source.of(own);
      values[B::slot(at.flat)] = from >= 0 && from < Shape::width ? shared[at.flat - own + from] : outside;
    });
  }

 private:
  template <class T, class Op>
  WEFT_INLINE static void check_operator([[maybe_unused]] const T* values, [[maybe_unused]] int count,
                                         [[maybe_unused]] Op& op, [[maybe_unused]] bool must_commute) {
    if constexpr (AccessHooks<T>::present) AccessHooks<T>::check_operator(values, count, op, must_commute);
  }

  template <class Shape, class T, class Change>
  WEFT_INLINE static void for_rows(T* values, const Change& change) {
    WEFT_SHARED Storage<T, Shape::size> shared;
    B::template phase<Shape>(
        [&](const typename Shape::Position& at) { shared[at.flat] = values[B::slot(at.flat)]; });
    B::template once<Shape>([&] {
      for (int first = 0; first < Shape::size; first += Shape::width) change(shared.data() + first);
    });
    B::template phase<Shape>(
        [&](const typename Shape::Position& at) { values[B::slot(at.flat)] = shared[at.flat]; });
  }
};

// A back end sets `has_collectives` if it supplies all of them.
template <class B>
using CollectivesOf = std::conditional_t<requires { B::has_collectives; }, B, PortableCollectives<B>>;

}  // namespace weft::detail
