// Groups on a GPU. A group is a block, an item is a thread, and a phase lies between two barriers. Neither
// can be merged with its neighbour: the code between phases may read what the one before wrote or the next
// will.
#pragma once

#include <new>
#include <weft/core/contract/contract.hpp>
#include <weft/core/launch/groups/tile.hpp>
#include <weft_vendor_kernel.hpp>

#include "position.hpp"

namespace weft::detail::gpu {

template <int Size>
WEFT_INLINE void barrier() {
  if constexpr (Size > row_lanes) {
    __syncthreads();
  } else if constexpr (Size > 1) {
    vendor::warp_barrier(~0U >> (row_lanes - Size));
  }
}

// Shared memory through which threads hand values over. All uses with one type and count share it, so each
// begins with a barrier.
template <class T, int Count>
WEFT_DEVICE_ONLY inline T* mailbox() {
  __shared__ Storage<T, Count> storage;
  return storage.data();
}

template <class Shape, class Body>
WEFT_INLINE void phase(const Body& body) {
  barrier<Shape::size>();
  body(position<Shape>());
  barrier<Shape::size>();
}

template <class Shape, class Body>
WEFT_INLINE void phase(Index count, const Body& body) {
  barrier<Shape::size>();
  const auto at = position<Shape>();
  for (Index k = at.flat; k < count; k += Shape::size) body(at, k);
  barrier<Shape::size>();
}

WEFT_CALLS_ANY_CODE
template <class Shape, class Body>
WEFT_INLINE auto once(Body& body) {
  using Result = std::decay_t<decltype(body())>;
  barrier<Shape::size>();
  if constexpr (Shape::size == 1) {
    return body();
  } else if constexpr (std::is_void_v<Result>) {
    if (position<Shape>().flat == 0) body();
    barrier<Shape::size>();
  } else {
    Result* const result = mailbox<Result, 1>();
    if (position<Shape>().flat == 0) ::new (static_cast<void*>(result)) Result(body());
    barrier<Shape::size>();
    return *result;
  }
}

}  // namespace weft::detail::gpu
