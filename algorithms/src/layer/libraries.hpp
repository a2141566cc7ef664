#pragma once

#include <weft/core/checkup.hpp>

namespace weft::detail {

// Each back end has this from gpu/libraries.cpp or from no_vendor.cpp.
void add_vendor_libraries(std::vector<Checkup::Library>& libraries);

}  // namespace weft::detail
