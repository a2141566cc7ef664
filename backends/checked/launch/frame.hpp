// Notices a phase that changes its kernel's locals, by comparing the kernel's stack frames before and after.
//
// The phase runs behind a call that the compiler cannot see through. Meanwhile the kernel's frames are
// suspended, so nothing is spilled to them, and they change only through references that the phase holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft::detail::checked {

class FrameWatch {
 public:
  // The kernel's frames will lie below `top`.
  void begin_group(const void* top);

  // Tiles and per-item values are in the frames too, and may change.
  void exempt(const void* begin, std::size_t bytes);
  void end_exemption(const void* begin);

  // Notes all that lies from `bottom` up.
  void begin_phase(const void* bottom);
  void end_phase() { bottom_ = 0; }
  bool changed() const;
  // How many bytes `changed` compares.
  std::size_t watched_bytes() const;

 private:
  struct Part {
    std::uintptr_t begin;
    std::uintptr_t end;
  };

  template <class Visit>
  void for_watched_parts(const Visit& visit) const;

  std::uintptr_t top_ = 0;
  std::uintptr_t bottom_ = 0;  // 0 between phases
  std::vector<Part> exempt_;   // in order of `begin`
  std::vector<unsigned char> before_;
};

}  // namespace weft::detail::checked
