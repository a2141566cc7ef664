#include <weft/core/contract/link_guard.hpp>
#include <weft/runtime/driver.hpp>

#include "scheduler.hpp"

WEFT_DETAIL_DEFINES_BACKEND(serial)

namespace weft::detail {

const Runtime& backend_runtime() {
  using serial::Scheduler;
  static constexpr Runtime runtime{Scheduler::name, nullptr, Scheduler::run, Scheduler::threads};
  return runtime;
}

}  // namespace weft::detail
