#include "workspace.hpp"

#include <cstdlib>
#include <string>
#include <weft/core/error.hpp>

namespace weft::detail::cpu {

void* Workspace::allocate(std::size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, 128, bytes) != 0) {
    throw OutOfMemory("a launch could not get " + std::to_string(bytes) +
                      " bytes of working memory on the host. Free some arrays, or launch a smaller range.");
  }
  return memory;
}

void Workspace::release(void* memory) noexcept { std::free(memory); }

}  // namespace weft::detail::cpu
