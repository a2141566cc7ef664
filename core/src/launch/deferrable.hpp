// Whether a launch is sure to give the same later.
#pragma once

#include <weft/runtime/allocation.hpp>
#include <weft/runtime/kept_launch.hpp>

namespace weft::detail {

// Whether the launch uses memory without an owner that was wrapped once `wrap_count()` had passed
// `wraps_before`.
bool uses_fresh_wrap(const Launch& launch, std::uint64_t wraps_before);

// Why a launch has to run at its call, and what would let it wait. Empty if it may be deferred: it then uses
// no memory that may change or die unseen, and writes none that the host may read meanwhile.
struct Obstacle {
  const Allocation* memory = nullptr;  // which `text` follows, if it is about an array
  const char* text = nullptr;
  explicit operator bool() const { return text != nullptr; }
};
Obstacle obstacle_to_deferring(const Launch& launch, const WorkType& type, const void* work,
                               std::uint64_t wraps_before);

// Whether a kernel's bytes hold an address from `first` up to `last`.
bool points_into(const WorkType& type, const void* work, const void* first, const void* last);

}  // namespace weft::detail
