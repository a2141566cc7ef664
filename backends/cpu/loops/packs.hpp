// The loops that a pack kernel is compiled into.
#pragma once

#include <weft/core/launch/ranges/range.hpp>
#include <weft/core/values/pack/registers.hpp>

#include "pack_walk.hpp"
#include "vector_hints.hpp"

namespace weft::detail::cpu {

// The loops for whole packs and for tails have one shape, so that the compiler hoists the same work out of
// both, and so rounds alike in both.
template <int Rank, class Body>
class PackLoop {
  using T = typename Body::Value;

  template <bool Whole, int Axis = 0>
  WEFT_IN_LOOP static void nest(const Body& kernel, const Box<Rank>& box, int count, Extents<Rank> at,
                                const Extents<Rank>& strides, T* values, Index place) {
    if constexpr (Axis < Rank) {
      WEFT_AROUND_LANES
      for (Index step = 0; step < box.extent[Axis]; step += Axis == Body::axis ? Body::lanes : 1) {
        at[Axis] = box.begin[Axis] + step;
        nest<Whole, Axis + 1>(kernel, box, count, at, strides, values, place + step * strides[Axis]);
      }
    } else if constexpr (std::is_void_v<T>) {
      kernel.run(count, at, nullptr, 0);
    } else {
      kernel.run(count, at, values + place, strides[Body::axis]);
    }
  }

  template <bool Whole>
  WEFT_ALIGNED_LOOP WEFT_WIDEST_VECTORS static void over_packs(void* body, const Index* begin,
                                                               const Index* extent, const PackSink& results) {
    WorkerCopy<Body> kernel = *static_cast<Body*>(body);
    Box<Rank> box;
    Extents<Rank> strides;
    WEFT_UNROLL
    for (int axis = 0; axis < Rank; ++axis) {
      box.begin[axis] = begin[axis];
      box.extent[axis] = extent[axis];
      strides[axis] = axis == Rank - 1 ? 1 : results.strides[axis];
    }
    // Masked, so that the compiler knows a tail from a whole pack, but not that its loop has one step.
    const int count = Whole ? Body::lanes : static_cast<int>(extent[Body::axis] & (Body::lanes - 1));
    nest<Whole>(kernel, box, count, {}, strides, static_cast<T*>(results.data), results.first);
  }

 public:
  static PackWalk walk(const Box<Rank>& box, Body& body) {
    WEFT_DETAIL_NEEDS_ONE_WIDTH();
    return {loops, __builtin_addressof(body), Rank, box.begin.values, box.extent.values};
  }
  static PackWalk walk(const Boxes<Rank>& boxes, Body& body) {
    WEFT_DETAIL_NEEDS_ONE_WIDTH();
    return {loops, __builtin_addressof(body), boxes};
  }

 private:
  static constexpr PackLoops loops{over_packs<true>, over_packs<false>, Body::axis, Body::lanes};
};

}  // namespace weft::detail::cpu
