// Whether all that a launch uses is sure to be the same later.
#pragma once

#include <weft/runtime/allocation.hpp>
#include <weft/runtime/kept_launch.hpp>

namespace weft::detail {

// Whether the launch uses memory without an owner that was wrapped once `wrap_count()` had passed
// `wraps_before`.
bool uses_fresh_wrap(const Launch& launch, std::uint64_t wraps_before);

// False if the launch uses memory that may change or die unseen: a fresh wrap, or what its kernel reaches
// through a plain pointer or a reference.
bool has_lasting_memory(const Launch& launch, const WorkType& type, const void* work,
                        std::uint64_t wraps_before);

// Whether a kernel's bytes hold an address from `first` up to `last`.
bool points_into(const WorkType& type, const void* work, const void* first, const void* last);

// The host may read a small array at any time, so a kernel that writes one is not deferred. Most kernels hold
// arrays that they could write and only read them, so each one's first launch is watched.
class SmallWrites {
 public:
  SmallWrites(const Launch& launch, const WorkType& type);
  bool are_ruled_out() const { return ruled_out_; }
  // After the launch has run.
  void learn() const;

 private:
  const WorkType& type_;
  bool ruled_out_ = true;
  std::vector<std::pair<const Allocation*, std::vector<std::byte>>> before_;
};

// A small array has changed under a deferred launch, which may have written it after all.
void note_written(const KeptLaunch& launch, const Allocation& memory);

}  // namespace weft::detail
