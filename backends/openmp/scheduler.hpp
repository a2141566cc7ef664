#pragma once

#include <weft/core/contract/job.hpp>

namespace weft::detail::openmp {

// Runs a job on the calling thread or in a parallel region, whichever its measured cost favours.
struct Scheduler {
  static constexpr const char* name = "openmp";
  static void run(const Job& job);
  static int threads();
};

}  // namespace weft::detail::openmp
