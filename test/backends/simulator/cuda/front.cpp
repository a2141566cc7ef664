// The functions of cuda_runtime_api.h whose names or rules are CUDA's own, on the simulator.
#include "../front.hpp"

#include <cstdio>

namespace sim = weft_sim;
using namespace weft_sim::front;

// The figures are those of an H100, but for the parameter limit, which is that of toolkits before 12.1.
const sim::Vendor sim::vendor{.lanes = 32,
                              .parameter_bytes = 4096,
                              .shared_bytes = 48 << 10,
                              .shared_bytes_after_opt_in = 227 << 10,
                              .without_code = Status::no_kernel_image,
                              .without_driver = Status::insufficient_driver,
                              .threads_per_axis_fit_32_bits = false,
                              .launch_needs_current_device = true,
                              .lanes_need_mask = true,
                              .every_call_sets_last_error = false,
                              .unloads_at_exit = true,
                              .selecting_starts_device = true,
                              .bus_loses_atomics = false,
                              .faults_abort = false};

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
const char* cudaGetErrorName(cudaError_t error) {
#define WEFT_SIM_NAME(status, name)                                               \
  static_assert(static_cast<int>(sim::Status::status) == static_cast<int>(name)); \
  if (error == (name)) return #name
  WEFT_SIM_NAME(success, cudaSuccess);
  WEFT_SIM_NAME(invalid_value, cudaErrorInvalidValue);
  WEFT_SIM_NAME(out_of_memory, cudaErrorMemoryAllocation);
  WEFT_SIM_NAME(unloading, cudaErrorCudartUnloading);
  WEFT_SIM_NAME(invalid_configuration, cudaErrorInvalidConfiguration);
  WEFT_SIM_NAME(insufficient_driver, cudaErrorInsufficientDriver);
  WEFT_SIM_NAME(no_device, cudaErrorNoDevice);
  WEFT_SIM_NAME(invalid_device, cudaErrorInvalidDevice);
  WEFT_SIM_NAME(peer_access_unsupported, cudaErrorPeerAccessUnsupported);
  WEFT_SIM_NAME(no_kernel_image, cudaErrorNoKernelImageForDevice);
  WEFT_SIM_NAME(invalid_handle, cudaErrorInvalidResourceHandle);
  WEFT_SIM_NAME(not_ready, cudaErrorNotReady);
  WEFT_SIM_NAME(illegal_address, cudaErrorIllegalAddress);
  WEFT_SIM_NAME(launch_out_of_resources, cudaErrorLaunchOutOfResources);
  WEFT_SIM_NAME(peer_access_already_enabled, cudaErrorPeerAccessAlreadyEnabled);
  WEFT_SIM_NAME(launch_failure, cudaErrorLaunchFailure);
  WEFT_SIM_NAME(illegal_state, cudaErrorIllegalState);
  WEFT_SIM_NAME(capture_unsupported, cudaErrorStreamCaptureUnsupported);
  WEFT_SIM_NAME(capture_invalidated, cudaErrorStreamCaptureInvalidated);
  WEFT_SIM_NAME(unknown, cudaErrorUnknown);
  return "unrecognized error code";
}

// The one function of the driver's own library that the back end looks for.
extern "C" int cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* active) {
  *flags = 0;
  *active = sim::is_started(device) ? 1 : 0;
  return 0;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = sim::settings().driver ? CUDART_VERSION : 0;
  return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  sim::DeviceFacts facts;
  if (const cudaError_t error = result(sim::get_device_facts("GetDeviceProperties", &facts, device)))
    return error;
  cudaDeviceProp& p = *properties = common_properties<cudaDeviceProp>(facts);
  std::snprintf(p.name, sizeof p.name, "%s (CUDA)", facts.name);
  p.sharedMemPerBlockOptin = p.sharedMemPerMultiprocessor =
      static_cast<size_t>(facts.shared_bytes_after_opt_in);
  p.managedMemory = p.unifiedAddressing = p.canMapHostMemory = p.concurrentKernels = 1;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  sim::DeviceFacts facts;
  if (const cudaError_t error = result(sim::get_device_facts("DeviceGetAttribute", &facts, device)))
    return error;
  const std::pair<cudaDeviceAttr, int> table[] = {
      {cudaDevAttrWarpSize, facts.lanes},
      {cudaDevAttrMultiProcessorCount, facts.multiprocessors},
      {cudaDevAttrMaxThreadsPerBlock, facts.threads_per_block},
      {cudaDevAttrMaxThreadsPerMultiProcessor, facts.threads_per_multiprocessor},
      {cudaDevAttrMaxBlockDimX, facts.block_limit[0]},
      {cudaDevAttrMaxBlockDimY, facts.block_limit[1]},
      {cudaDevAttrMaxBlockDimZ, facts.block_limit[2]},
      {cudaDevAttrMaxGridDimX, facts.grid_limit[0]},
      {cudaDevAttrMaxGridDimY, facts.grid_limit[1]},
      {cudaDevAttrMaxGridDimZ, facts.grid_limit[2]},
      {cudaDevAttrMaxSharedMemoryPerBlock, facts.shared_bytes},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, facts.shared_bytes_after_opt_in},
      {cudaDevAttrConcurrentManagedAccess, facts.concurrent_managed_access},
      {cudaDevAttrManagedMemory, 1},
      {cudaDevAttrPageableMemoryAccess, 0},
      {cudaDevAttrComputeCapabilityMajor, 9},
      {cudaDevAttrComputeCapabilityMinor, 0}};
  return look_up(table, attribute, value);
}

cudaError_t cudaHostAlloc(void** address, size_t bytes, unsigned /*flags*/) {
  return result(sim::allocate(sim::Space::pinned, address, bytes));
}
cudaError_t cudaFreeHost(void* address) { return result(sim::free_pinned(address)); }
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  sim::Space space{};
  int device = 0;
  if (const cudaError_t error = result(sim::locate(address, &space, &device))) return error;
  constexpr cudaMemoryType types[] = {cudaMemoryTypeUnregistered, cudaMemoryTypeDevice, cudaMemoryTypeManaged,
                                      cudaMemoryTypeHost};
  *attributes = {};
  attributes->type = types[static_cast<int>(space)];
  attributes->device = space == sim::Space::pageable ? cudaInvalidDeviceId : device;
  if (space != sim::Space::pageable) attributes->devicePointer = const_cast<void*>(address);
  if (space != sim::Space::device) attributes->hostPointer = const_cast<void*>(address);
  return cudaSuccess;
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* address, size_t bytes, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
  if (flags != 0 || location.type == cudaMemLocationTypeInvalid) return invalid_value();
  return result(sim::prefetch_async(address, bytes,
                                    location.type == cudaMemLocationTypeDevice ? location.id : -1, stream));
}
#else
cudaError_t cudaMemPrefetchAsync(const void* address, size_t bytes, int device, cudaStream_t stream) {
  return result(sim::prefetch_async(address, bytes, device, stream));
}
#endif

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
