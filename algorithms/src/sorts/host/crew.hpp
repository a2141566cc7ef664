// The threads and the memory of a key sort.
#pragma once

#include <algorithm>
#include <atomic>

#include "records.hpp"

namespace weft::detail::cpu {

inline constexpr Index least_for_a_thread = 32768;

inline std::byte* take_memory(const char* label, Index bytes, Handle& owner) {
  const NewArray made = allocate({1, &bytes, 1, host(), MemoryKind::local, false, label});
  owner = Handle(made.reference);
  return static_cast<std::byte*>(made.data);
}

inline Index round_up(Index count, Index multiple) { return (count + multiple - 1) / multiple * multiple; }

struct Stretch {
  Index first;
  Index count;
};

// Some of a sort's threads: all of them, or one that has been left a stretch of its own.
struct Crew {
  Launch& launch;
  int first;
  int size;

  // Calls task(index, worker) for each index below `tasks`.
  template <class Task>
  void share(Index tasks, const Task& task) const {
    std::atomic<Index> next = 0;
    const auto work = [&](int worker) {
      for (Index index = 0; (index = next.fetch_add(1, std::memory_order_relaxed)) < tasks;)
        task(index, first + worker);
    };
    if (size == 1 || tasks <= 1) return work(0);
    run_workers(
        launch, static_cast<int>(std::min<Index>(size, tasks)),
        [](const void* context, int worker) { (*static_cast<decltype(&work)>(context))(worker); }, &work);
  }

  // A few pieces for each thread, so that a slow one holds up nobody.
  Index piece_length(Index count) const {
    const Index pieces =
        size == 1 ? 1 : std::clamp<Index>(count / (16 * least_for_a_thread), size, 4 * Index{size});
    return std::min(round_up(count / pieces + 1, key_batch), Index{1} << 30);
  }

  // Calls task(index, piece, worker) for each piece of a stretch.
  template <class Task>
  void share(Stretch whole, const Task& task) const {
    const Index length = piece_length(whole.count);
    share(pieces_of(whole), [&](Index index, int worker) {
      task(index, Stretch{whole.first + index * length, std::min(length, whole.count - index * length)},
           worker);
    });
  }
  Index pieces_of(Stretch whole) const { return (whole.count - 1) / piece_length(whole.count) + 1; }
};

}  // namespace weft::detail::cpu
