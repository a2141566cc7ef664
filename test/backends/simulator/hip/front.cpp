// The functions of hip_runtime_api.h whose names or rules are HIP's own, on the simulator.
#include "../front.hpp"

#include <cstdio>

namespace sim = weft_sim;
using namespace weft_sim::front;

// The figures are those of gfx90a, and the error rules those of ROCm before 7.
const sim::Vendor sim::vendor{.lanes = 64,
                              .parameter_bytes = 4096,
                              .shared_bytes = 64 << 10,
                              .shared_bytes_after_opt_in = 64 << 10,
                              .without_code = Status::invalid_kernel_file,
                              .without_driver = Status::no_device,
                              .threads_per_axis_fit_32_bits = true,
                              .launch_needs_current_device = false,
                              .lanes_need_mask = false,
                              .every_call_sets_last_error = true,
                              .unloads_at_exit = false,
                              .selecting_starts_device = false,
                              .bus_loses_atomics = true,
                              .faults_abort = true};

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
const char* hipGetErrorName(hipError_t error) {
#define WEFT_SIM_NAME(status, name)                                               \
  static_assert(static_cast<int>(sim::Status::status) == static_cast<int>(name)); \
  if (error == (name)) return #name
  WEFT_SIM_NAME(success, hipSuccess);
  WEFT_SIM_NAME(invalid_value, hipErrorInvalidValue);
  WEFT_SIM_NAME(out_of_memory, hipErrorOutOfMemory);
  WEFT_SIM_NAME(unloading, hipErrorDeinitialized);
  WEFT_SIM_NAME(invalid_configuration, hipErrorInvalidConfiguration);
  WEFT_SIM_NAME(insufficient_driver, hipErrorInsufficientDriver);
  WEFT_SIM_NAME(no_device, hipErrorNoDevice);
  WEFT_SIM_NAME(invalid_device, hipErrorInvalidDevice);
  WEFT_SIM_NAME(peer_access_unsupported, hipErrorPeerAccessUnsupported);
  WEFT_SIM_NAME(invalid_kernel_file, hipErrorInvalidKernelFile);
  WEFT_SIM_NAME(invalid_handle, hipErrorInvalidHandle);
  WEFT_SIM_NAME(not_ready, hipErrorNotReady);
  WEFT_SIM_NAME(illegal_address, hipErrorIllegalAddress);
  WEFT_SIM_NAME(launch_out_of_resources, hipErrorLaunchOutOfResources);
  WEFT_SIM_NAME(peer_access_already_enabled, hipErrorPeerAccessAlreadyEnabled);
  WEFT_SIM_NAME(launch_failure, hipErrorLaunchFailure);
  WEFT_SIM_NAME(illegal_state, hipErrorIllegalState);
  WEFT_SIM_NAME(capture_unsupported, hipErrorStreamCaptureUnsupported);
  WEFT_SIM_NAME(capture_invalidated, hipErrorStreamCaptureInvalidated);
  WEFT_SIM_NAME(unknown, hipErrorUnknown);
  return "unrecognized error code";
}

hipError_t hipDriverGetVersion(int* version) {
  *version = sim::settings().driver ? HIP_VERSION : 0;
  return hipSuccess;
}

hipError_t hipRuntimeGetVersion(int* version) {
  *version = HIP_VERSION;
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  sim::DeviceFacts facts;
  if (const hipError_t error = result(sim::get_device_facts("GetDeviceProperties", &facts, device)))
    return error;
  hipDeviceProp_t& p = *properties = common_properties<hipDeviceProp_t>(facts);
  std::snprintf(p.name, sizeof p.name, "%s (HIP)", facts.name);
  std::snprintf(p.gcnArchName, sizeof p.gcnArchName, "%s", facts.lanes == 64 ? "gfx90a" : "gfx1030");
  p.maxSharedMemoryPerMultiProcessor = static_cast<size_t>(facts.shared_bytes_after_opt_in);
  p.managedMemory = p.canMapHostMemory = p.concurrentKernels = 1;
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  sim::DeviceFacts facts;
  if (const hipError_t error = result(sim::get_device_facts("DeviceGetAttribute", &facts, device)))
    return error;
  const std::pair<hipDeviceAttribute_t, int> table[] = {
      {hipDeviceAttributeWarpSize, facts.lanes},
      {hipDeviceAttributeMultiprocessorCount, facts.multiprocessors},
      {hipDeviceAttributeMaxThreadsPerBlock, facts.threads_per_block},
      {hipDeviceAttributeMaxThreadsPerMultiProcessor, facts.threads_per_multiprocessor},
      {hipDeviceAttributeMaxBlockDimX, facts.block_limit[0]},
      {hipDeviceAttributeMaxBlockDimY, facts.block_limit[1]},
      {hipDeviceAttributeMaxBlockDimZ, facts.block_limit[2]},
      {hipDeviceAttributeMaxGridDimX, facts.grid_limit[0]},
      {hipDeviceAttributeMaxGridDimY, facts.grid_limit[1]},
      {hipDeviceAttributeMaxGridDimZ, facts.grid_limit[2]},
      {hipDeviceAttributeMaxSharedMemoryPerBlock, facts.shared_bytes},
      {hipDeviceAttributeSharedMemPerBlockOptin, facts.shared_bytes_after_opt_in},
      {hipDeviceAttributeConcurrentManagedAccess, facts.concurrent_managed_access},
      {hipDeviceAttributeManagedMemory, 1},
      {hipDeviceAttributePageableMemoryAccess, 0},
      {hipDeviceAttributeComputeCapabilityMajor, 9},
      {hipDeviceAttributeComputeCapabilityMinor, 0}};
  return look_up(table, attribute, value);
}

hipError_t hipHostMalloc(void** address, size_t bytes, unsigned /*flags*/) {
  return result(sim::allocate(sim::Space::pinned, address, bytes));
}
hipError_t hipHostFree(void* address) { return result(sim::free_pinned(address)); }
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* address) {
  sim::Space space{};
  int device = 0;
  if (const hipError_t error = result(sim::locate(address, &space, &device))) return error;
  *attributes = {};
#if HIP_VERSION_MAJOR >= 6
  constexpr hipMemoryType types[] = {hipMemoryTypeUnregistered, hipMemoryTypeDevice, hipMemoryTypeManaged,
                                     hipMemoryTypeHost};
  attributes->type = types[static_cast<int>(space)];
#else
  if (space == sim::Space::pageable) return invalid_value();
  attributes->memoryType = space == sim::Space::device ? hipMemoryTypeDevice : hipMemoryTypeHost;
#endif
  attributes->device = device;
  attributes->isManaged = space == sim::Space::managed ? 1 : 0;
  attributes->devicePointer = const_cast<void*>(address);
  if (space != sim::Space::device) attributes->hostPointer = const_cast<void*>(address);
  return hipSuccess;
}

hipError_t hipMemPrefetchAsync(const void* address, size_t bytes, int device, hipStream_t stream) {
  return result(sim::prefetch_async(address, bytes, device, stream));
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
