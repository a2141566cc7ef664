// How scans, selections and sorts divide their work.
#pragma once

#include <cstddef>
#include <weft/core/index.hpp>

namespace weft::detail {

// Each item of a group takes a run of neighbouring elements. Odd runs keep the items on different banks of a
// GPU's shared memory, and the tiles stay within its 48 KiB.
struct TileSizes {
  std::size_t element_bytes;  // the largest that this row serves
  int items;
  int scan_run;  // with `items`, fixes the order of a scan's operations, and so its bits
  int merge_run;
};

inline constexpr TileSizes tile_table[] = {
    {4, 256, 15, 7}, {8, 256, 11, 5}, {16, 256, 7, 3}, {32, 128, 7, 3},
    {128, 64, 1, 1}, {512, 16, 1, 1}, {4096, 2, 1, 1}, {~std::size_t{0}, 1, 1, 1},
};

constexpr TileSizes tile_sizes(std::size_t element_bytes) {
  int row = 0;
  while (tile_table[row].element_bytes < element_bytes) ++row;
  return tile_table[row];
}

// A scan's chunk grows from one tile to the most once there would be plenty of them, so that a group looks
// further back in one step.
inline constexpr Index most_tiles_in_chunk = 4;
inline constexpr Index plenty_of_chunks = 256;
// How many chunks a group looks back over at once: about what a GPU starts during one such look.
inline constexpr int look_back_window = 64;

// On the host, in elements. A thread of a scan or a selection draws one chunk of the input at a time, and its
// current chunk and its next one fit in its cache together.
inline constexpr Index host_scan_chunk = 16384;
inline constexpr Index host_scan_share = 32768;      // the least that is worth another thread
inline constexpr Index host_block = 1024;            // staged in the first-level cache
inline constexpr Index host_staged_bytes = 65536;    // of the integers that a scan's kernel gives for a chunk
inline constexpr Index host_staged_chunks_each = 4;  // with fewer for a thread, all values are stored at once
inline constexpr Index host_merge_piece = 4096;      // merged in the cache, through many passes at once
inline constexpr int host_search_batch = 16;         // searches whose cache misses overlap

// From this length on, a selection sizes its result from a sample instead of counting first, which saves a
// pass over the input.
inline constexpr Index least_to_sample = Index{1} << 22;
inline constexpr int sample_rows = 64;
inline constexpr int sample_row_length = 128;
// A result is copied to memory of its own length only if its spare room is more than this part of it.
inline constexpr Index spare_room_divisor = 8;

}  // namespace weft::detail
