// A launch without its types. The host cuts it into pieces that fit a device's grid, so a thread finds its
// indices with 32-bit arithmetic and no division.
#pragma once

#include <weft/core/contract/contract.hpp>
#include <weft/core/contract/teams.hpp>
#include <weft_vendor_kernel.hpp>

namespace weft::detail::gpu {

// The most threads in a block of `for_each`: few enough for a kernel that needs every register.
inline constexpr unsigned item_block_size = 256;

// A kernel of rank 1 that captures no more than this counts as light. In a long range its threads take
// several items each, as starting a block for every 256 would take about as long as their work.
inline constexpr std::size_t light_kernel_bytes = 128;
inline constexpr Index most_items_per_thread = 4;
inline constexpr Index plenty_of_threads = Index{1} << 21;

// A team of up to a row of lanes is narrow, and a larger one is wide: a block of its own.
inline constexpr unsigned widest_team = 256;

// For n below 2^31, n / value is (n + the high word of n * multiplier) >> shift.
struct Divisor {
  unsigned value;
  unsigned multiplier;
  unsigned shift;
};

// The first parameter of every kernel: one piece of the box. The grid's x is the last axis, y the one before
// it, and z all the others.
struct GridPiece {
  vendor::KernelRoute route;  // first, where HIP's kernels look for it
  unsigned count[3];          // items or groups along x, y and z
  unsigned block[3];          // the points of the box that a block covers
  Index begin[max_rank];
  Divisor folded[max_rank - 3];  // the extents of the axes within z, but for the first
  int items_left[max_rank];      // for groups: the items from the piece's first on, at most 2^31 - 1
};

// What a grid of groups covers.
struct GroupItems {
  const int* sizes;
  const Index* extent;
};

struct GridLaunch {
  const void* entry;  // takes a GridPiece and the body
  void* body;
  int rank;
  const Index* begin;
  const Index* extent;
  unsigned group_size = 0;  // the threads for each point of the box, or 0 if a point is one item
  std::size_t scratch_bytes = 0;
  GroupItems items{};
  unsigned named_block[3] = {};  // for items: the block that the launch asked for, if it did
  bool is_light = false;
  unsigned team_size =
      0;  // the threads for each item, along the block's x; its y and z are then the grid's x and y
  Index most_teams = 0;  // in one piece, where they have their scratch in global memory
};

// Gives the grid of a launch of items the teams that suit a request.
void shape_teams(GridLaunch& grid, const TeamRequest& request);
// The most scratch that a team can have in a device's shared memory.
std::size_t shared_scratch_limit(int device);

// Queues the grid on the launch's stream.
void start(Launch& launch, const GridLaunch& grid);

}  // namespace weft::detail::gpu
