// The sizes and thresholds of the elementwise algorithms and reductions, each beside what it gains. None of
// them changes a result.
#pragma once

#include <cstddef>
#include <weft/core/index.hpp>

namespace weft::detail::tuning {

// Expressions on the host.
// The most in a brick: enough to hide its set-up, and few enough to balance the threads.
inline constexpr Index host_brick_elements = 4096;
// For the buffers of all a brick's operands, which then stay in the first-level cache.
inline constexpr Index host_staging_bytes = 32768;
// A target this large goes past the caches, which saves reading it before it is written.
inline constexpr Index host_streaming_bytes = Index{64} << 20;
// The processor does not foresee the jump after a line this short, so weft fetches so many lines ahead.
inline constexpr Index host_short_line_bytes = 1024;
inline constexpr Index host_lines_ahead = 2;
// A brick's side across a transposed operand, so that each of its cache lines is used in full.
inline constexpr Index host_transpose_side = 64;
// Shorter rows are joined in a buffer, where they fill whole vectors.
inline constexpr Index host_shortest_row = 32;
// A brick with shorter lines is copied along its longest axis instead, which makes fewer loops.
inline constexpr Index host_shortest_copied_line = 8;
// So many values of at most this size are computed before any is stored, so that the loop vectorises even if
// the target is an operand.
inline constexpr int host_values_before_store = 32;
inline constexpr std::size_t host_largest_held_value = 16;
// Up to here a user's function is shared element by element, so that a slow one still gets every thread.
inline constexpr Index few_elements = 16384;

// Expressions on a device.
// A brick's items, and the loads that each has in flight. One load for a thread cannot fill the memory bus.
inline constexpr int device_brick_items = 256;
inline constexpr int device_loads_per_item = 4;
// The most that one instruction moves.
inline constexpr std::size_t device_access_bytes = 16;
// A transposed array passes through a tile of this side, so that it is both read and written along memory.
// So many rows of items take turns at it. Larger elements would not fit a group's shared memory.
inline constexpr int device_transpose_side = 32;
inline constexpr int device_transpose_rows = 4;
inline constexpr std::size_t device_largest_transposed = 32;

// Reductions along an axis.
// Of the neighbouring results that one item works on, as vectors in the first-level cache.
inline constexpr Index host_strip_bytes = 4096;
// Strips are halved until each thread has so many, but stay wide enough to vectorise.
inline constexpr Index host_strips_per_thread = 2;
inline constexpr Index host_narrowest_strip = 64;
// Fewer lines would not fill a vector, so its lanes run along the reduced axis instead.
inline constexpr Index fewest_columns = 16;
// With a warp for each line, this makes a full block.
inline constexpr int device_lines_in_group = 8;

// quantile.
inline constexpr Index host_quantile_long_line = 32768;   // from here on, a sample narrows the search
inline constexpr Index device_quantile_short_line = 256;  // one item's; a longer one repays a table of counts
inline constexpr Index device_quantile_part = 16384;      // of a line, for one group

// Random fills: the 32-bit words that one item draws on the host, in whole vectors and within the cache.
inline constexpr int host_random_words = 1024;

// Histograms.
// Counting reads no input, so this much is fetched ahead to keep the memory busy meanwhile.
inline constexpr Index host_prefetch_bytes = 4096;
// A part has at least so many values, in all and for each word of its table, to repay clearing and adding it.
inline constexpr Index host_histogram_least_part = 16384;
inline constexpr Index host_histogram_values_per_word = 32;
// So that a slow thread holds up nobody.
inline constexpr Index host_histogram_parts_per_thread = 8;
inline constexpr int device_histogram_items = 256;
// Each group adds its whole table to the result, which these two keep a small part of the work.
inline constexpr Index device_histogram_least_part = 16384;
inline constexpr Index device_histogram_most_groups = 1024;
// So many counts fit shared memory, where atomics are cheap.
inline constexpr Index device_histogram_shared_bins = 8192;

// gather on the host: the indices that one item checks before it follows any, so that their misses overlap.
inline constexpr Index host_gather_batch = 1024;

// Scatter and scatter_add on the host.
// For the private copies of all threads, which spare them atomics.
inline constexpr Index private_copies_bytes = Index{1} << 30;
// So few additions do not repay a second thread.
inline constexpr Index serial_scatter_elements = 16384;
// Up to so many threads, for each element of a row, do better to read every index than to use atomics.
inline constexpr Index scatter_owners = 16;
// The indices that an owner lists without a branch before it adds.
inline constexpr Index host_scatter_batch = 512;

}  // namespace weft::detail::tuning
