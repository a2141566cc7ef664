// Chooses a launch's block, and cuts its box into pieces that fit the device's grid.
#include "launch.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <weft/core/error.hpp>
#include <weft/runtime/allocation.hpp>

#include "calls.hpp"
#include "devices.hpp"

namespace weft::detail::gpu {
namespace {

// Keeps a thread's offset within 32 bits, as HIP also demands, and within the reach of a Divisor.
constexpr Index most_threads_per_axis = (Index{1} << 31) - 1;

// Which of x, y and z an axis of the box lies along.
int direction_of(int axis, int rank) { return std::min(rank - 1 - axis, 2); }

unsigned at_most(Index count, Index limit) { return static_cast<unsigned>(std::min(count, limit)); }

// Short rows are taken whole, several to a block, so that few lanes idle. Long ones are taken 64 or 32 items
// at a time, so that neighbouring rows meet in one block's cache; with too few rows for that, the block
// widens.
void shape_item_block(const GridLaunch& grid, const DeviceLimits& limits, unsigned (&block)[3]) {
  Index along[3] = {1, 1, 1};
  for (int axis = 0; axis < grid.rank; ++axis) along[direction_of(axis, grid.rank)] *= grid.extent[axis];
  const bool pads_little = (-along[0] & 63) <= along[0] / 8;
  block[0] = along[0] < 128 ? static_cast<unsigned>(along[0]) : pads_little ? 64 : 32;
  block[1] = at_most(along[1], item_block_size / block[0]);
  block[2] = at_most(along[2], std::min(item_block_size / (block[0] * block[1]), limits.block[2]));
  block[0] *=
      at_most(std::max<Index>(along[0] / block[0], 1), item_block_size / (block[0] * block[1] * block[2]));
}

Divisor divisor_of(Index value) {
  const auto wide = static_cast<std::uint64_t>(value);
  const auto shift = static_cast<unsigned>(std::bit_width(wide - 1));
  const std::uint64_t multiplier = (((std::uint64_t{1} << shift) - wide) << 32) / wide + 1;
  return {static_cast<unsigned>(value), static_cast<unsigned>(multiplier), shift};
}

// Checks that a kernel's scratch fits beside its tiles, and opts in to the larger limit the first time that
// it is needed on a device.
void reserve_scratch(int device, const Label& label, const GridLaunch& grid) {
  struct Usage {
    std::size_t fixed_bytes;
    bool opted_in;
  };
  static auto& mutex = *new std::mutex;
  static auto& known = *new std::map<std::pair<const void*, int>, Usage>;

  const DeviceLimits& limits = limits_of(device);
  const std::lock_guard lock(mutex);
  auto found = known.find({grid.entry, device});
  if (found == known.end()) {
    WEFT_VENDOR(FuncAttributes) attributes{};
    const Status status = WEFT_VENDOR(FuncGetAttributes)(&attributes, grid.entry);
    if (status != success) fail(status, "loading " + label.describe(), device);
    found = known.emplace(std::pair(grid.entry, device), Usage{attributes.sharedSizeBytes, false}).first;
  }
  Usage& usage = found->second;
  // Scratch starts at a multiple of 16.
  const std::size_t fixed = (usage.fixed_bytes + 15) / 16 * 16;
  const std::size_t room =
      limits.shared_bytes_after_opt_in - std::min(fixed, limits.shared_bytes_after_opt_in);
  if (grid.scratch_bytes > room) {
    throw Error(label.describe() + " asks for " + std::to_string(grid.scratch_bytes) +
                " bytes of scratch for each group, but device " + std::to_string(device) + " (" +
                limits.name + ") has " + std::to_string(room) +
                " beside the kernel's tiles. Ask for less, or use an Array.");
  }
  if (usage.opted_in || fixed + grid.scratch_bytes <= limits.shared_bytes) return;
  const Status status = WEFT_VENDOR(FuncSetAttribute)(
      grid.entry, WEFT_VENDOR(FuncAttributeMaxDynamicSharedMemorySize), static_cast<int>(room));
  if (status != success) fail(status, "reserving scratch for " + label.describe(), device);
  usage.opted_in = true;
}

// Some releases of ROCm 6 crash in the launch of a kernel that has no code for the card, but answer this.
void require_code_for(int device, const Label& label, const GridLaunch& grid) {
  std::atomic<bool>& known = has_run_a_kernel(device);
  if (known.load(std::memory_order_relaxed)) return;
  WEFT_VENDOR(FuncAttributes) attributes{};
  const Status status = WEFT_VENDOR(FuncGetAttributes)(&attributes, grid.entry);
  if (status != success) fail(status, "launching " + label.describe(), device);
  known.store(true, std::memory_order_relaxed);
}

// Kernels number their groups in 32 bits.
void check_group_counts(const Label& label, const GridLaunch& grid) {
  for (int axis = 0; axis < grid.rank; ++axis) {
    if (grid.extent[axis] <= Index{1} << 32) continue;
    throw Error(
        label.describe() + " has " + std::to_string(grid.extent[axis]) + " groups along axis " +
        std::to_string(axis) +
        ", and a GPU runs at most 2^32 along each. Use larger groups, or give each item several elements.");
  }
}

// Moves `offset` on to the next piece, and returns whether there is one.
bool advance(const GridLaunch& grid, const Index* step, Index* offset) {
  for (int axis = grid.rank - 1; axis >= 0; --axis) {
    if (grid.extent[axis] - offset[axis] > step[axis]) {
      offset[axis] += step[axis];
      return true;
    }
    offset[axis] = 0;
  }
  return false;
}

void cut_piece(const GridLaunch& grid, const Index* step, const Index* offset, GridPiece& piece) {
  std::fill_n(piece.count, 3, 1U);
  for (int axis = 0; axis < grid.rank; ++axis) {
    const unsigned extent = at_most(grid.extent[axis] - offset[axis], step[axis]);
    const int direction = direction_of(axis, grid.rank);
    piece.begin[axis] = grid.begin[axis] + offset[axis];
    piece.count[direction] *= extent;
    if (direction == 2 && axis > 0) piece.folded[axis - 1] = divisor_of(extent);
    if (grid.group_size == 0) continue;
    const Index items_before = piece.begin[axis] * grid.items.sizes[axis];
    piece.items_left[axis] =
        static_cast<int>(at_most(grid.items.extent[axis] - items_before, most_threads_per_axis));
  }
}

}  // namespace

void shape_teams(GridLaunch& grid, const TeamRequest& request) {
  // With fewer threads than this a large card idles, and with more scratch for each it holds too few of them.
  constexpr Index enough_threads = Index{1} << 16, scratch_for_each_thread = 128;
  // A block ends with its slowest team, so it is small. Every card has this much shared memory for one.
  constexpr unsigned narrow_block = 128, block_scratch = 32 << 10;

  const auto scratch = static_cast<unsigned>(request.scratch_room());
  unsigned size = std::bit_ceil(at_most(request.size, widest_team));
  if (request.size == 0) {
    Index teams = 1;
    for (int axis = 0; axis < grid.rank; ++axis) teams *= grid.extent[axis];
    size = row_lanes;
    while (size < widest_team && (teams < enough_threads / size || scratch > scratch_for_each_thread * size))
      size *= 2;
  }
  if (request.spill != nullptr) size = std::max(size, 2U * row_lanes);

  const unsigned together =
      size > row_lanes ? 1 : std::clamp(block_scratch / std::max(scratch, 1U), 1U, narrow_block / size);
  grid.team_size = size;
  grid.most_teams = request.spill_teams;
  grid.named_block[0] = at_most(grid.extent[grid.rank - 1], together);
  // A block's z holds at most 64.
  grid.named_block[1] =
      grid.rank == 1 ? 1 : at_most(grid.extent[grid.rank - 2], std::min(together / grid.named_block[0], 64U));
  grid.named_block[2] = 1;
  if (request.spill == nullptr)
    grid.scratch_bytes = std::size_t{scratch} * grid.named_block[0] * grid.named_block[1];
}

// The rest is for the values that a wide team's rows hand over, and for the route of faults.
std::size_t shared_scratch_limit(int device) { return limits_of(device).shared_bytes_after_opt_in - 1024; }

void start(Stream stream, const Label& label, const vendor::KernelRoute& route, const GridLaunch& grid) {
  const DeviceLimits& limits = limits_of(stream.device);
  const DeviceGuard guard(stream.device);
  require_code_for(stream.device, label, grid);
  if (grid.group_size > 0) check_group_counts(label, grid);
  if (grid.scratch_bytes > 0) reserve_scratch(stream.device, label, grid);

  // For groups, `piece.block` stays 1: it counts the points of the box that one block covers.
  GridPiece piece{route, {}, {1, 1, 1}, {}, {}, {}};
  if (grid.named_block[0] != 0) {
    std::copy_n(grid.named_block, 3, piece.block);
  } else if (grid.group_size == 0 && grid.rank == 1) {
    piece.block[0] = item_block_size;
  } else if (grid.group_size == 0) {
    shape_item_block(grid, limits, piece.block);
  }
  const auto width = grid.group_size == 0 ? 0 : static_cast<unsigned>(grid.items.sizes[grid.rank - 1]);
  const dim3 threads = grid.team_size != 0    ? dim3(grid.team_size, piece.block[0], piece.block[1])
                       : grid.group_size == 0 ? dim3(piece.block[0], piece.block[1], piece.block[2])
                                              : dim3(width, grid.group_size / width);
  if (grid.is_light)
    piece.block[0] *= at_most(std::max<Index>(grid.extent[0] / plenty_of_threads, 1), most_items_per_thread);

  Index room[3];
  for (int direction = 0; direction < 3; ++direction) {
    const unsigned side =
        grid.team_size != 0 ? widest_team : std::max(grid.group_size, piece.block[direction]);
    const Index blocks = at_most(limits.grid[direction], most_threads_per_axis / side);
    room[direction] = blocks * piece.block[direction];
  }
  Index step[max_rank];
  Index teams_left = grid.most_teams != 0 ? grid.most_teams : INT64_MAX;
  for (int axis = grid.rank - 1; axis >= 0; --axis) {
    Index& left = room[direction_of(axis, grid.rank)];
    step[axis] = std::min({grid.extent[axis], left, teams_left});
    left /= step[axis];
    teams_left /= step[axis];
  }

  Index offset[max_rank] = {};
  void* arguments[] = {&piece, grid.body};
  const auto blocks = [&](int direction) {
    return (piece.count[direction] - 1) / piece.block[direction] + 1;
  };
  do {
    cut_piece(grid, step, offset, piece);
    const Status status = WEFT_VENDOR(LaunchKernel)(grid.entry, dim3(blocks(0), blocks(1), blocks(2)),
                                                    threads, arguments, grid.scratch_bytes, native(stream));
    if (status != success) fail(status, "launching " + label.describe(), stream.device);
  } while (advance(grid, step, offset));
}

void start(Launch& launch, const GridLaunch& grid) {
  vendor::KernelRoute route({launch.device_fault(), launch.ticket()});
  for (int at = 0; at < launch.array_count(); ++at) {
    const Allocation& memory = *launch.arrays()[at].allocation();
    if (memory.pool != nullptr && !memory.is_shared() && !launch.arrays()[at].is(Reference::read_only))
      route.add({reinterpret_cast<std::uintptr_t>(memory.block.data), memory.bytes});
  }
  start({launch.device().number(), launch.stream()}, launch.label(), route, grid);
}

}  // namespace weft::detail::gpu
