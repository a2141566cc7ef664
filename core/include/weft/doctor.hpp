// The doctor: what this program was built for, what the machine has, and what is wrong between the two.
#pragma once

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <weft/core/array/transfer.hpp>
#include <weft/core/checkup.hpp>
#include <weft/core/launch/items/for_each.hpp>

// All of this has internal linkage, so that each file reports its own flags and runs its own code.
namespace weft::detail {
namespace {

struct TrialKernel {
  Array<double> to;
  Array<const double> from;
  WEFT_FUNCTION void operator()(Index i) const { to(i) = from(i) + 1; }
};

inline double time_trial_kernel(Device device, Index items, int launches, bool wait_for_each) {
  const Queue queue(device);
  const Array<double> a(queue, "doctor a", items), b(queue, "doctor b", items);
  // Both arrays are written before the clock starts, since untouched pages would read as one page of zeros.
  weft::for_each(queue, "doctor", items, TrialKernel{b, a});
  weft::for_each(queue, "doctor", items, TrialKernel{a, b});
  queue.wait();
  double least = 0;
  for (int round = 0; round < 3; ++round) {
    const TrialKernel kernel{b, a};
    const double start = trial_clock();
    for (int launch = 0; launch < launches; ++launch) {
      weft::for_each(queue, "doctor", items, kernel);
      if (wait_for_each) queue.wait();
    }
    queue.wait();
    const double seconds = (trial_clock() - start) / launches;
    if (round == 0 || seconds < least) least = seconds;
  }
  check_trial(weft::to_vector(b.slice(Span{items > 4096 ? items - 4096 : 0, items})), 3);
  return least;
}

inline std::string this_compiler() {
#ifdef __clang__
  const std::string host =
      "clang " WEFT_DETAIL_TEXT_OF(__clang_major__) "." WEFT_DETAIL_TEXT_OF(__clang_minor__);
#else
  const std::string host = "g++ " __VERSION__;
#endif
  const std::string nvcc =
      WEFT_DETAIL_TEXT_OF(__CUDACC_VER_MAJOR__) "." WEFT_DETAIL_TEXT_OF(__CUDACC_VER_MINOR__);
  return nvcc[0] != '_' ? "nvcc " + nvcc + " with " + host : host;
}

}  // namespace
}  // namespace weft::detail

namespace weft {

/// Examines how the program's kernels were compiled, the machine and every device, on each of which it times
/// a kernel for a fraction of a second. What goes wrong is in the result, not thrown. It empties the devices'
/// caches.
static inline Checkup doctor() {
  return detail::examine(detail::this_compiler(), {detail::file_optimising, detail::file_vectors},
                         detail::time_trial_kernel);
}

}  // namespace weft

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
