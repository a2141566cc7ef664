#pragma once

#include <weft/core/contract/job.hpp>

namespace weft::detail::kokkos {

// Runs a job on the calling thread or on Kokkos's host threads, whichever its measured cost favours.
struct Scheduler {
  static constexpr const char* name = "kokkos";
  static void run(const Job& job);
  static int threads();
};

}  // namespace weft::detail::kokkos
