// Group collectives, written on phases. A back end with shuffles supplies its own, in the order of fold.hpp.
// `values` points at this thread's slots of a per-item value.
#pragma once

#include <weft/core/contract/fold.hpp>
#include <weft/core/launch/tile.hpp>

namespace weft::detail {

template <class B>
struct PortableCollectives {
  // The combination of the first `count` items' values, for every item.
  template <class Shape, class T, class Op>
  WEFT_INLINE static T group_reduce(const T* values, Op op, int count) {
    WEFT_SHARED Storage<T, Shape::size> shared;
    B::template phase<Shape>(
        [&](const typename Shape::Position& at) { shared[at.flat] = values[B::slot(at.flat)]; });
    return B::template once<Shape>([&] { return fold_group(shared.data(), count, op); });
  }

  // An inclusive scan in place. Returns the last item's result.
  template <class Shape, class T, class Op>
  WEFT_INLINE static T group_scan(T* values, Op op) {
    WEFT_SHARED Storage<T, Shape::size> shared;
    B::template phase<Shape>(
        [&](const typename Shape::Position& at) { shared[at.flat] = values[B::slot(at.flat)]; });
    B::template once<Shape>([&] { scan_group(shared.data(), Shape::size, op); });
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
};

// A back end sets `has_collectives` if it supplies all three.
template <class B>
using CollectivesOf = std::conditional_t<requires { B::has_collectives; }, B, PortableCollectives<B>>;

}  // namespace weft::detail
