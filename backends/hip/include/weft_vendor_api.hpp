// Where HIP's host API differs from CUDA's by more than the prefix.
#pragma once

#include <hip/hip_runtime_api.h>

#include <string>

#define WEFT_VENDOR(name) hip##name

namespace weft::detail::gpu::vendor {

using Status = hipError_t;
using Properties = hipDeviceProp_t;

inline constexpr const char* platform = "HIP";
inline constexpr const char* maker = "AMD";
inline constexpr const char* visibility_variable = "HIP_VISIBLE_DEVICES";
inline constexpr const char* architectures_variable = "CMAKE_HIP_ARCHITECTURES";
inline constexpr const char* no_device_advice =
    "Check that the amdgpu driver is loaded, that you may open /dev/kfd, and that rocminfo lists one";
inline constexpr const char* debugger = "rocgdb";

inline constexpr Status out_of_memory = hipErrorOutOfMemory;
inline constexpr Status unloading = hipErrorDeinitialized;

// The errors after which every call fails until the process ends.
inline constexpr Status sticky_errors[] = {hipErrorIllegalAddress, hipErrorLaunchTimeOut, hipErrorAssert,
                                           hipErrorLaunchFailure, hipErrorECCNotCorrectable};
inline constexpr Status wrong_architecture_errors[] = {hipErrorNoBinaryForGpu, hipErrorInvalidDeviceFunction,
                                                       hipErrorInvalidKernelFile, hipErrorInvalidImage};

// Coherent, so that the host sees a fault record or a result without a copy.
inline Status allocate_pinned(void** memory, std::size_t bytes) {
  return hipHostMalloc(memory, bytes, hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent);
}
inline Status release_pinned(void* memory) { return hipHostFree(memory); }

// To the host for a device of -1.
inline Status prefetch(const void* memory, std::size_t bytes, int device, hipStream_t stream) {
  return hipMemPrefetchAsync(memory, bytes, device < 0 ? hipCpuDeviceId : device, stream);
}

// All of it is available without asking.
inline std::size_t shared_bytes_after_opt_in(const Properties& device) { return device.sharedMemPerBlock; }

// Without the features that follow it, as in "gfx90a:sramecc+:xnack-".
inline std::string architecture_of(const Properties& device) {
  const std::string name = device.gcnArchName;
  return name.substr(0, name.find(':'));
}

inline std::string version_text(int version) {
  return std::to_string(version / 10000000) + "." + std::to_string(version / 100000 % 100);
}

}  // namespace weft::detail::gpu::vendor
