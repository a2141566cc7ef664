// What a thread keeps for itself while it runs a piece of a launch.
#pragma once

#include <cstddef>
#include <type_traits>

namespace weft::detail::cpu {

// A worker's own copy of a kernel shows the compiler that no store changes the kernel's pointers and strides.
// A kernel that is dear to copy is shared instead.
template <class Body>
using WorkerCopy =
    std::conditional_t<std::is_nothrow_copy_constructible_v<Body> && sizeof(Body) <= 2048, Body, Body&>;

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
