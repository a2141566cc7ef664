// Launches that the driver makes for itself.
#pragma once

#include <weft/runtime/driver.hpp>

#include "../grid.hpp"

namespace weft::detail::gpu {

void start(Stream stream, const Label& label, const vendor::KernelRoute& route, const GridLaunch& grid);

// These three are compiled by the GPU's compiler.
void start_strided_copy(Stream stream, const StridedCopy& copy);
// One of the library's kernels, to ask whether a device can run them.
const void* sample_kernel();
// Such as "sm_80, sm_90".
std::string compiled_architectures();

}  // namespace weft::detail::gpu
