// The run-time half of the contract. The host is the one device, so there is no Driver.
#include <weft/core/contract/link_guard.hpp>
#include <weft/core/launch/launch_state.hpp>
#include <weft/runtime/driver.hpp>

WEFT_DETAIL_DEFINES_BACKEND(minimal)

namespace weft::detail {

namespace {

// Core's own loops on the host, such as copies, come this way.
void run_on_host(const Job& job) {
  const Launch::Running running(job.launch);
  job.run(job.context, 0, job.units);
}

int host_threads() { return 1; }

}  // namespace

const Runtime& backend_runtime() {
  static constexpr Runtime runtime{"minimal", nullptr, run_on_host, host_threads};
  return runtime;
}

}  // namespace weft::detail
