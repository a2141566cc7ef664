#pragma once

#include <weft/core/contract/link_guard.hpp>

#include "../../cpu/backend.hpp"
#include "../scheduler.hpp"

WEFT_DETAIL_NEEDS_BACKEND(serial)

namespace weft::detail {
using Backend = cpu::Backend<serial::Scheduler>;
}  // namespace weft::detail
