// The threads of a key sort.
#pragma once

#include <algorithm>
#include <atomic>
#include <weft/algorithms/layer/hold.hpp>

#include "records.hpp"

namespace weft::detail::cpu {

// Fewer records do not repay waking another thread.
inline constexpr Index least_for_a_thread = 32768;

inline Index round_up(Index count, Index multiple) { return (count + multiple - 1) / multiple * multiple; }

struct Segment {
  Index first;
  Index count;
};

// Some of a sort's threads: all of them, or one that has been left a segment of its own.
struct SortThreads {
  Task& task;
  int first;
  int size;

  // Calls step(index, worker) for each index below `steps`.
  template <class Step>
  void share(Index steps, const Step& step) const {
    std::atomic<Index> next = 0;
    const auto work = [&](int worker) {
      for (Index index = 0; (index = next.fetch_add(1, std::memory_order_relaxed)) < steps;)
        step(index, first + worker);
    };
    if (size == 1 || steps <= 1) return work(0);
    task.run_workers(static_cast<int>(std::min<Index>(size, steps)), work);
  }

  // A few pieces for each thread, so that a slow one holds up nobody.
  Index piece_length(Index count) const {
    const Index pieces =
        size == 1 ? 1 : std::clamp<Index>(count / (16 * least_for_a_thread), size, 4 * Index{size});
    return std::min(round_up(count / pieces + 1, key_batch), Index{1} << 30);
  }

  // Calls step(index, piece, worker) for each piece of a segment.
  template <class Step>
  void share(Segment whole, const Step& step) const {
    const Index length = piece_length(whole.count);
    share(pieces_of(whole), [&](Index index, int worker) {
      step(index, Segment{whole.first + index * length, std::min(length, whole.count - index * length)},
           worker);
    });
  }
  Index pieces_of(Segment whole) const { return (whole.count - 1) / piece_length(whole.count) + 1; }
};

}  // namespace weft::detail::cpu
