// The kernels that every launch goes through.
#pragma once

#include <weft/core/contract/contract.hpp>
#include <weft_vendor_kernel.hpp>

#include "captures.hpp"
#include "grid.hpp"
#include "position.hpp"

// A tool that runs kernels without a GPU compiler defines these two itself.
#ifndef WEFT_DYNAMIC_SHARED
#define WEFT_DYNAMIC_SHARED(name) extern __shared__ __attribute__((aligned(16))) unsigned char name[]
#define WEFT_KERNEL_ADDRESS(...) reinterpret_cast<const void*>(__VA_ARGS__)
#endif

namespace weft::detail::gpu {

// A point's offsets within its piece.
template <int Rank>
struct Offsets {
  unsigned along[static_cast<unsigned>(Rank)];
};

template <int Rank>
WEFT_DEVICE_ONLY inline Offsets<Rank> offsets_at(const GridPiece& piece, unsigned x,
                                                 [[maybe_unused]] unsigned y, [[maybe_unused]] unsigned z) {
  Offsets<Rank> offsets{};
  offsets.along[Rank - 1] = x;
  if constexpr (Rank > 1) offsets.along[Rank - 2] = y;
  if constexpr (Rank > 2) {
    WEFT_UNROLL
    for (int axis = Rank - 3; axis > 0; --axis) {
      const Divisor& extent = piece.folded[axis - 1];
      const unsigned outer = (z + __umulhi(z, extent.multiplier)) >> extent.shift;
      offsets.along[axis] = z - outer * extent.value;
      z = outer;
    }
    offsets.along[0] = z;
  }
  return offsets;
}

template <unsigned Threads, unsigned Occupancy, bool IsLight>
struct ItemBlock {
  static constexpr unsigned threads = Threads, occupancy = Occupancy;
  static constexpr bool is_light = IsLight;
};

template <int Rank, class Body>
WEFT_DEVICE_ONLY inline __attribute__((always_inline)) void run_item(const GridPiece& piece, Body& body,
                                                                     unsigned x, unsigned y, unsigned z) {
  const Offsets<Rank> offsets = offsets_at<Rank>(piece, x, y, z);
  Extents<Rank> at;
  WEFT_UNROLL
  for (int axis = 0; axis < Rank; ++axis) at[axis] = piece.begin[axis] + offsets.along[axis];
  if constexpr (vendor::copies_small_kernels && Rank > 1 && sizeof(Body) <= 256 &&
                alignof(Body) == sizeof(Index)) {
    Index words[sizeof(Body) / sizeof(Index)];
    __builtin_memcpy(words, __builtin_addressof(body), sizeof words);
    call_at(*reinterpret_cast<Body*>(words), at);
  } else {
    call_at(body, at);
  }
}

template <int Rank, class Body, class Block, std::size_t Bytes>
__global__ void __launch_bounds__(Block::threads, Block::occupancy)
    run_items(GridPiece piece, BodyOf<Body, Bytes> body) {
  refuse_host_containers(body);
  const unsigned first = blockIdx.x * (Rank > 1 || Block::is_light ? piece.block[0] : Block::threads);
  unsigned x = first + threadIdx.x;
  const unsigned y = Rank > 1 ? blockIdx.y * piece.block[1] + threadIdx.y : 0;
  const unsigned z = Rank > 2 ? blockIdx.z * piece.block[2] + threadIdx.z : 0;
  if (x >= piece.count[0] || (Rank > 1 && y >= piece.count[1]) || (Rank > 2 && z >= piece.count[2])) return;
  vendor::keep_route(piece.route);
  if constexpr (Block::is_light) {
    const unsigned end = first + piece.block[0] < piece.count[0] ? first + piece.block[0] : piece.count[0];
    // Unrolling would gain nothing: an item's loads may not pass the stores of the one before.
    WEFT_KEEP_ROLLED
    do {
      run_item<Rank>(piece, body, x, y, z);
    } while ((x += Block::threads) < end);
  } else {
    run_item<Rank>(piece, body, x, y, z);
  }
}

// The body finds its team from the block's shape. What is assumed here leaves it the code of one kind of
// team.
template <int Rank, class Body, bool IsWide, unsigned Occupancy, std::size_t Bytes>
__global__ void __launch_bounds__(widest_team, Occupancy)
    run_teams(GridPiece piece, BodyOf<Body, Bytes> body) {
  refuse_host_containers(body);
  if ((blockDim.x > row_lanes) != IsWide) __builtin_unreachable();
  const unsigned x = IsWide ? blockIdx.x : blockIdx.x * piece.block[0] + threadIdx.y;
  const unsigned y = Rank == 1 ? 0 : IsWide ? blockIdx.y : blockIdx.y * piece.block[1] + threadIdx.z;
  if (!IsWide && (x >= piece.count[0] || (Rank > 1 && y >= piece.count[1]))) return;
  vendor::keep_route(piece.route);
  run_item<Rank>(piece, body, x, y, Rank > 2 ? blockIdx.z : 0);
}

template <class Shape, class Body, unsigned Occupancy, std::size_t Bytes>
__global__ void __launch_bounds__(Shape::size, Occupancy)
    run_groups(GridPiece piece, BodyOf<Body, Bytes> body) {
  refuse_host_containers(body);
  WEFT_DYNAMIC_SHARED(weft_scratch);
  vendor::keep_route(piece.route);
  const auto offsets = offsets_at<Shape::rank>(piece, blockIdx.x, blockIdx.y, blockIdx.z);
  typename Body::Place place;
  WEFT_UNROLL
  for (int axis = 0; axis < Shape::rank; ++axis) {
    const auto size = static_cast<unsigned>(Shape::extent(axis));
    place.index[axis] = static_cast<unsigned>(piece.begin[axis]) + offsets.along[axis];
    place.count[axis] = body.groups[axis];
    place.origin[axis] = body.items.begin[axis] + place.index[axis] * size;
    place.inside[axis] = piece.items_left[axis] - static_cast<int>(offsets.along[axis] * size);
    // Once, ahead of the kernel's branches and loops, rather than again in each phase.
    if (Shape::rank > 1) vendor::compute_here(place.origin[axis] + position<Shape>().local[axis]);
  }
  body.run(place, weft_scratch);
}

template <int Rank, class Body, class Hints = NoHints>
GridLaunch item_grid(const Box<Rank>& box, Body& body, Hints /*hints*/ = {}) {
  constexpr unsigned threads = Hints::x == 0 ? item_block_size : Hints::x * Hints::y * Hints::z;
  constexpr bool is_light = Rank == 1 && Hints::x == 0 && sizeof(Body) <= light_kernel_bytes;
  using Block = ItemBlock<threads, vendor::occupancy_bound(threads, Hints::least_blocks), is_light>;
  const void* const entry =
      WEFT_KERNEL_ADDRESS(&run_items<Rank, std::remove_const_t<Body>, Block, sizeof(Body)>);
  return {.entry = entry,
          .body = as_parameter(body),
          .rank = Rank,
          .begin = box.begin.values,
          .extent = box.extent.values,
          .named_block = {Hints::x, Hints::y, Hints::z},
          .is_light = is_light};
}

template <int LeastBlocks, int Rank, class Body>
GridLaunch team_grid(const Box<Rank>& box, Body& body) {
  using Plain = std::remove_const_t<Body>;
  constexpr unsigned occupancy = vendor::occupancy_bound(widest_team, LeastBlocks);
  GridLaunch grid{nullptr, as_parameter(body), Rank, box.begin.values, box.extent.values};
  shape_teams(grid, request_in(body));
  grid.entry = grid.team_size > row_lanes
                   ? WEFT_KERNEL_ADDRESS(&run_teams<Rank, Plain, true, occupancy, sizeof(Body)>)
                   : WEFT_KERNEL_ADDRESS(&run_teams<Rank, Plain, false, occupancy, sizeof(Body)>);
  return grid;
}

template <int LeastBlocks, int... Sizes, int Rank, class Body>
GridLaunch group_grid(GroupShape<Sizes...> /*shape*/, const Box<Rank>& groups, std::size_t scratch_bytes,
                      Body& body) {
  using Shape = GroupShape<Sizes...>;
  static constexpr int sizes[] = {Sizes...};
  constexpr unsigned occupancy = vendor::occupancy_bound(Shape::size, LeastBlocks);
  const void* const entry =
      WEFT_KERNEL_ADDRESS(&run_groups<Shape, std::remove_const_t<Body>, occupancy, sizeof(Body)>);
  const GroupItems items{sizes, body.items.extent.values};
  return {entry,       as_parameter(body), Rank, groups.begin.values, groups.extent.values,
          Shape::size, scratch_bytes,      items};
}

}  // namespace weft::detail::gpu
