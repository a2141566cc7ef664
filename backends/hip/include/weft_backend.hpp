#pragma once

#include <weft/core/contract/link_guard.hpp>

#include "../../gpu/backend.hpp"

WEFT_DETAIL_NEEDS_BACKEND(hip)

namespace weft::detail {
using Backend = gpu::Backend;
}  // namespace weft::detail
