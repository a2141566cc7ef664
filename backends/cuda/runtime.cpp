#include <cuda_runtime_api.h>

#include <cstdlib>
#include <weft/core/contract/link_guard.hpp>
#include <weft/runtime/shared_library.hpp>

#include "../gpu/runtime/driver.hpp"
#include "../gpu/runtime/libraries.hpp"

// NVTX is all in its header, and finds the profiler by itself.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

WEFT_DETAIL_DEFINES_BACKEND(cuda)

namespace weft::detail {

const Runtime& backend_runtime() { return gpu::runtime(); }

namespace gpu::vendor {

// The runtime has no way to ask. It has loaded the driver's library by now.
bool is_started(int device) {
  static const SharedLibrary driver(cudaGetDeviceCount, "cuDevicePrimaryCtxGetState", {"libcuda.so.1"});
  static const auto ask = driver.find<int(int, unsigned*, int*)>("cuDevicePrimaryCtxGetState");
  unsigned flags = 0;
  int active = 0;
  return ask == nullptr || ask(device, &flags, &active) != 0 || active != 0;
}

std::optional<double> load_of(const char* pci_id) {
  struct Percentages {
    unsigned kernels;
    unsigned memory;
  };
  static const SharedLibrary nvml(cudaGetDeviceCount, "nvmlInit_v2", {"libnvidia-ml.so.1"});
  static const auto start = nvml.find<int()>("nvmlInit_v2");
  static const auto find_device = nvml.find<int(const char*, void**)>("nvmlDeviceGetHandleByPciBusId_v2");
  static const auto measure = nvml.find<int(void*, Percentages*)>("nvmlDeviceGetUtilizationRates");
  static const bool ready = start != nullptr && find_device != nullptr && measure != nullptr && start() == 0;
  void* device = nullptr;
  Percentages busy{};
  if (!ready || find_device(pci_id, &device) != 0 || measure(device, &busy) != 0) return {};
  return busy.kernels / 100.0;
}

#ifdef NVTX_VERSION
bool wants_spans() { return std::getenv("NVTX_INJECTION64_PATH") != nullptr; }
void begin_span(const char* name) { nvtxRangePushA(name); }
void end_span() { nvtxRangePop(); }
#else
bool wants_spans() { return false; }
void begin_span(const char* /*name*/) {}
void end_span() {}
#endif

}  // namespace gpu::vendor

}  // namespace weft::detail
