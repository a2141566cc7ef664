#include "workspace.hpp"

#include <cstdlib>
#include <weft/core/array/view.hpp>

namespace weft::detail::cpu {

void* Workspace::allocate(std::size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, 128, bytes) != 0) reject_host_memory("a launch", bytes);
  return memory;
}

void Workspace::release(void* memory) noexcept { std::free(memory); }

}  // namespace weft::detail::cpu
