// The vendor's libraries that the families can call, for the doctor.
#include "../libraries.hpp"

#include <weft/algorithms/layer/gpu/primitives.hpp>
#include <weft/algorithms/linalg/gemm.hpp>
#include <weft_vendor_api.hpp>

namespace weft::detail {

void add_vendor_libraries(std::vector<Checkup::Library>& libraries) {
  const bool amd = std::string_view(gpu::vendor::maker) == "AMD";
  libraries.push_back({amd ? "rocBLAS" : "cuBLAS", gpu_blas() != nullptr, "faster matmul on a GPU"});
  libraries.push_back({amd ? "rocPRIM" : "CUB", has_gpu_primitives, "faster sorts on a GPU"});
}

}  // namespace weft::detail
