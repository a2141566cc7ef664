// The libraries that the families can call, for the doctor.
#include "libraries.hpp"

#include <unistd.h>

#include <cstdlib>
#include <weft/algorithms/linalg/gemm.hpp>

#include "../sorts/host/quick.hpp"

namespace weft::detail {

namespace {

bool on_path(const char* program) {
  const char* const value = std::getenv("PATH");
  const std::string path = std::string(value != nullptr ? value : "") + ':';
  for (std::size_t begin = 0, end = 0; (end = path.find(':', begin)) != std::string::npos; begin = end + 1) {
    if (access((path.substr(begin, end - begin) + '/' + program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

}  // namespace

std::vector<Checkup::Library> optional_libraries(bool uses_gpus) {
  std::vector<Checkup::Library> libraries{
      {"CBLAS", host_blas() != nullptr, "faster matmul on the host"},
      {"Highway", cpu::has_quick_sort(), "faster sorts of small arrays and few distinct keys"},
      {"MPI", on_path("mpiexec") || on_path("mpirun"), "distributed arrays"}};
  if (uses_gpus) add_vendor_libraries(libraries);
  return libraries;
}

}  // namespace weft::detail
