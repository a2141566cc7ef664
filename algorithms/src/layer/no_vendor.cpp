// For the back ends whose devices, if they have any, are neither CUDA's nor HIP's.
#include "libraries.hpp"

namespace weft::detail {

void add_vendor_libraries(std::vector<Checkup::Library>& /*libraries*/) {}

}  // namespace weft::detail
