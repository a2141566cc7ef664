// What a GPU asks of a kernel's captures. It gets their bytes, which one pass of the compiler has laid out
// and another reads.
#pragma once

#include <type_traits>
#include <weft_vendor_kernel.hpp>

#include "grid.hpp"

namespace weft::detail::gpu {

// The type of a kernel's body, with its size as a part of the kernel's name. nvcc compiles the device's names
// in the host's pass, and stops here. Under hipcc the runtime finds no kernel of the host's name, and prints
// that.
template <class Body, std::size_t Bytes>
struct CapturesOfOneSizeOnHostAndGpu {
  static_assert(sizeof(Body) == Bytes,
                "This kernel captures something whose size differs between the host and the GPU. Give it the "
                "same members with and without __CUDA_ARCH__, or launch on weft::host().");
  using type = Body;
};
template <class Body, std::size_t Bytes>
using BodyOf = typename CapturesOfOneSizeOnHostAndGpu<Body, Bytes>::type;

// No trait tells a std::vector from a handle such as a Kokkos View, but on a device only the first has
// anything to release. This leaves no code in a kernel.
template <class Body>
WEFT_DEVICE_ONLY inline __attribute__((always_inline)) void refuse_host_containers(
    [[maybe_unused]] Body& body) {
  if constexpr (!std::is_trivially_destructible_v<Body>) vendor::refuse_if_it_releases(body);
}

template <class Body>
void* as_parameter(Body& body) {
  static_assert(sizeof(GridPiece) + sizeof(Body) <= vendor::parameter_bytes,
                "This kernel captures too much for a GPU, whose parameters hold 4 KB (32 KB from CUDA 12.1). "
                "Put large tables in a weft::Array, or launch on weft::host().");
  // See WEFT_DETAIL_NOT_FOR_CAPTURE.
  static_assert(
      std::is_nothrow_destructible_v<Body>,
      "This kernel captures a weft::Pack or a weft::Mask, which has one lane on a GPU. Capture plain "
      "numbers and make the pack inside the kernel, or launch on weft::host().");
  return const_cast<void*>(static_cast<const void*>(__builtin_addressof(body)));
}

}  // namespace weft::detail::gpu
