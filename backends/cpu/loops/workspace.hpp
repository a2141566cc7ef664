// What a thread keeps for itself while it runs a piece of a launch.
#pragma once

#include <cstddef>

namespace weft::detail::cpu {

// Memory for one piece of a launch: on the stack if small, else from the heap.
class Workspace {
 public:
  explicit Workspace(std::size_t bytes) : heap_(bytes <= sizeof local_ ? nullptr : allocate(bytes)) {}
  ~Workspace() {
    if (heap_ != nullptr) release(heap_);
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  void* data() { return heap_ != nullptr ? heap_ : local_; }

 private:
  static void* allocate(std::size_t bytes);
  static void release(void* memory) noexcept;
  alignas(128) unsigned char local_[8192];
  void* heap_;
};

}  // namespace weft::detail::cpu
