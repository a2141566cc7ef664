#pragma once

#include <weft/runtime/driver.hpp>

namespace weft::detail::gpu {

// What `backend_runtime` returns for either vendor.
const Runtime& runtime();

}  // namespace weft::detail::gpu
