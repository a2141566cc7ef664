#pragma once

#include <weft/core/contract/link_guard.hpp>

#include "../backend.hpp"

WEFT_DETAIL_NEEDS_BACKEND(checked)

namespace weft::detail {
using Backend = checked::Backend;
}  // namespace weft::detail
