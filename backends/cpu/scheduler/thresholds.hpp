// The scheduler's thresholds, each beside what it gains. Times are in ticks.
#pragma once

#include <weft/core/index.hpp>

#include "ticks.hpp"

namespace weft::detail::cpu::threshold {

// Whether to fork.

// Waking and joining the workers costs about this much, so cheaper jobs stay on the calling thread. A launch
// of 64 items then takes 78 ns.
inline constexpr float fork_cost = 3 * microsecond;
inline constexpr float fork_cost_per_thread = 0.1F * microsecond;
// A job that was cheap forks after all once its rest looks like this many forks, so that new data cannot
// leave a slow launch on one thread. The margin keeps a cold cache from causing a fork.
inline constexpr float forks_to_change_course = 2;
// A job under that margin whose fork took longer than its work counts as this cheap, until it is timed again.
// Where forks are dear, such jobs then take under half the time.
inline constexpr float after_lost_fork = fork_cost;
// A cheap job first reads the clock after one part in this many, and then after every so many parts. A
// reading takes up to 30 ns.
inline constexpr Index opening_parts = 8, later_piece = 4;
// It writes its history when these bits of the clock are zero: one launch in 32. The others spare a store to
// a line that all launching threads read.
inline constexpr Ticks sampling_bits = 0x1F0;

// How many threads.

// Threads beyond the cores only take turns, and waking them is dear. Under this much for each they sleep on.
inline constexpr float brief_per_thread = 1000 * microsecond;
// Threads that launched together divide the workers for this long, since each uses a core between launches
// too.
inline constexpr auto crowd_memory = static_cast<Ticks>(20'000 * microsecond);
// What a fork waits for a worker whose core another process holds. A job that is shorter is faster alone.
inline constexpr auto time_slice = static_cast<Ticks>(4000 * microsecond);
// A fork that loses this much has stalled. Stalls add up, so that a single one changes nothing.
inline constexpr Ticks stall = time_slice / 4;
// Once stalls have cost `stall_debt`, short jobs do without forks for `stall_pause`.
inline constexpr Ticks stall_debt = 3 * time_slice;
inline constexpr Ticks stall_pause = 16 * time_slice;

// How to divide the work.

// Balancing costs cache misses between the threads, which less than this for each does not win back.
inline constexpr float balancing_per_thread = 10 * microsecond;
// Equal parts that end further apart than this are uneven. Their whole time is noted, so the next run
// balances.
inline constexpr float uneven_parts = 20 * microsecond;
// Grains shrink until each thread has this many, so that a few slow items still reach every thread.
inline constexpr Index grains_per_thread = 4;
// A piece is long enough to hide the atomic addition that takes it, and short enough that helpers find work.
inline constexpr float shortest_piece = 2 * microsecond;
inline constexpr float longest_piece = 400 * microsecond;
// Where the pace is unknown, a part has at least this many pieces, for the same reason.
inline constexpr Index pieces_at_unknown_pace = 64;
// This much at the end of a part is cheaper for its owner, whose cache holds the data.
inline constexpr float left_to_owner = 3 * microsecond;
// Looking at another thread's part costs a cache miss, which a short job cannot afford 127 times. A thread
// gets one look for this much work of its own.
inline constexpr float work_per_look = microsecond;

}  // namespace weft::detail::cpu::threshold
