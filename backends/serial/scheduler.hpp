#pragma once

#include <weft/core/contract/job.hpp>
#include <weft/core/launch/launch_state.hpp>

namespace weft::detail::serial {

// Runs everything on the calling thread.
struct Scheduler {
  static constexpr const char* name = "serial";

  static void run(const Job& job) {
    const Launch::Running running(job.launch);
    job.run(job.context, 0, job.units);
  }

  static int threads() { return 1; }
};

}  // namespace weft::detail::serial
