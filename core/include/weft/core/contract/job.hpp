// A loop for the host's threads, without its types.
#pragma once

#include <weft/core/index.hpp>

namespace weft::detail {

class Launch;

// What a kernel's units cost when it last ran, in clock ticks each. Negative until it has run.
struct CostHistory {
  float ticks_per_unit = -1;

  // Any thread may be launching the same kernel.
  float pace() const {
    float ticks = 0;
    __atomic_load(&ticks_per_unit, &ticks, __ATOMIC_RELAXED);
    return ticks;
  }
  void set_pace(float ticks) { __atomic_store(&ticks_per_unit, &ticks, __ATOMIC_RELAXED); }
};

struct Job {
  // Runs the units from `begin` up to `end`.
  void (*run)(const void* context, Index begin, Index end);
  const void* context;
  Index units;
  // Pieces start at multiples of this, unless there are then too few to share among the threads.
  Index grain;
  // Null for a first touch, where each thread must do its own part and no other.
  CostHistory* history;
  // The launch that faults belong to, or null.
  Launch* launch;
};

}  // namespace weft::detail
