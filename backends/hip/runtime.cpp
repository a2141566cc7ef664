#include <hip/hip_runtime_api.h>

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <weft/core/contract/link_guard.hpp>
#include <weft/runtime/shared_library.hpp>

#include "../gpu/runtime/driver.hpp"
#include "../gpu/runtime/libraries.hpp"

WEFT_DETAIL_DEFINES_BACKEND(hip)

namespace weft::detail {

const Runtime& backend_runtime() { return gpu::runtime(); }

namespace gpu::vendor {
namespace {

struct Roctx {
  int (*push)(const char*);
  int (*pop)();
};

// The library is loaded only under a profiler, which announces itself in one of these variables.
Roctx find_roctx() {
  const char* const push = "roctxRangePushA";
  const SharedLibrary library =
      std::getenv("ROCP_TOOL_LIBRARIES") != nullptr
          ? SharedLibrary(hipGetDeviceCount, push,
                          {"librocprofiler-sdk-roctx.so.1", "librocprofiler-sdk-roctx.so"})
      : std::getenv("HSA_TOOLS_LIB") != nullptr
          ? SharedLibrary(hipGetDeviceCount, push, {"libroctx64.so.4", "libroctx64.so"})
          : SharedLibrary(hipGetDeviceCount, push, {});
  return {library.find<int(const char*)>(push), library.find<int()>("roctxRangePop")};
}

const Roctx& roctx() {
  static const Roctx instance = find_roctx();
  return instance;
}

}  // namespace

// In HIP, selecting a device only notes it.
bool is_started(int /*device*/) { return true; }

std::optional<double> load_of(const char* pci_id) {
  std::string folder = pci_id;
  for (char& letter : folder) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  std::FILE* const file = std::fopen(("/sys/bus/pci/devices/" + folder + "/gpu_busy_percent").c_str(), "r");
  if (file == nullptr) return {};
  int percent = 0;
  const bool read = std::fscanf(file, "%d", &percent) == 1;
  std::fclose(file);
  if (!read) return {};
  return percent / 100.0;
}

bool wants_spans() { return roctx().push != nullptr && roctx().pop != nullptr; }

void begin_span(const char* name) {
  if (wants_spans()) roctx().push(name);
}

void end_span() {
  if (wants_spans()) roctx().pop();
}

}  // namespace gpu::vendor

}  // namespace weft::detail
