// Which item of its group a thread is.
#pragma once

#include <weft/core/contract/contract.hpp>
#include <weft_vendor_kernel.hpp>

namespace weft::detail::gpu {

// The block's x is the group's last axis, and its y all the others. Threads are then numbered as `flat` is.
template <class Shape>
WEFT_DEVICE_ONLY inline typename Shape::Position position() {
  constexpr unsigned width = Shape::extent(Shape::rank - 1);
  constexpr unsigned height = Shape::size / width;
  const unsigned x = vendor::known_below<width>(threadIdx.x);
  const unsigned y = height == 1 ? 0 : vendor::known_below<height>(threadIdx.y);
  typename Shape::Position at{{}, static_cast<int>(y * width + x)};
  at.local[Shape::rank - 1] = static_cast<int>(x);
  if constexpr (Shape::rank == 2) {
    at.local[0] = static_cast<int>(y);
  } else if constexpr (Shape::rank > 2) {
    at = Shape::position_of(at.flat);
  }
  return at;
}

}  // namespace weft::detail::gpu
