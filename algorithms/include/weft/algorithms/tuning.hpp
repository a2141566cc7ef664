// The tile sizes and thresholds of the elementwise algorithms and reductions. None of them changes a result.
#pragma once

#include <cstddef>
#include <weft/core/index.hpp>

namespace weft::detail::tuning {

// Expressions on the host.
inline constexpr Index host_brick_elements = 4096;
inline constexpr Index host_staging_bytes = 32768;  // for all the operands of a tile: most of an L1 cache
inline constexpr Index host_streaming_bytes = Index{64} << 20;  // a target this large goes past the caches
inline constexpr Index host_short_line_bytes = 1024;
inline constexpr Index host_lines_ahead = 2;
inline constexpr Index host_transpose_side = 64;
inline constexpr Index host_shortest_row = 32;       // shorter rows are joined in a buffer
inline constexpr int host_values_before_store = 32;  // computed together, as vectors, and only then stored
inline constexpr Index few_elements =
    16384;  // up to here, threads share a user's function element by element

// Expressions on a device. One load per thread cannot fill the memory bus.
inline constexpr int device_brick_items = 256;
inline constexpr int device_loads_per_item = 4;
inline constexpr std::size_t device_access_bytes = 16;  // the most that one instruction moves
inline constexpr int device_transpose_side = 32;
inline constexpr int device_transpose_rows = 4;  // of items, which take turns at a tile's rows

// Reductions along an axis.
inline constexpr Index host_strip_bytes = 4096;  // of the neighbouring results that one item works on
inline constexpr Index host_narrowest_strip = 64;
inline constexpr Index fewest_columns = 16;  // below this, lanes run along the reduced axis instead
inline constexpr int device_lines_in_group = 8;

// quantile.
inline constexpr Index host_quantile_long_line = 32768;   // from here on, a sample narrows the search
inline constexpr Index device_quantile_short_line = 256;  // one item's; a longer one repays a table of counts
inline constexpr Index device_quantile_part = 16384;      // of a line, for one group

// Random fills: the 32-bit words that one item draws on the host.
inline constexpr int host_random_words = 1024;

// Histograms.
inline constexpr Index host_prefetch_bytes = 4096;
inline constexpr Index host_histogram_least_part = 16384;
inline constexpr int device_histogram_items = 256;
inline constexpr Index device_histogram_least_part = 16384;
inline constexpr Index device_histogram_most_groups = 1024;  // each adds its whole table to the result
inline constexpr Index device_histogram_shared_bins = 8192;

// gather on the host: the indices that one item checks and then follows.
inline constexpr Index host_gather_batch = 1024;

// Scatter and scatter_add on the host.
inline constexpr Index private_copies_bytes = Index{1} << 30;  // for all threads; beyond it, atomics
inline constexpr Index serial_scatter_elements = 16384;
inline constexpr Index scatter_owners = 16;  // threads that may each read every index, per element of a row
inline constexpr Index host_scatter_batch = 512;

}  // namespace weft::detail::tuning
