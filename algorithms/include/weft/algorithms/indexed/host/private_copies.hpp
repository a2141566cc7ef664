// Zeroed blocks of host memory, one for each thread that asks.
#pragma once

#include <weft/core/index.hpp>

namespace weft::detail::expressions {

// A small number that no other living thread has. 0 until the thread first needs one.
inline constinit thread_local int thread_number = 0;

class PrivateCopies {
 public:
  PrivateCopies(Index bytes_each, Index most_bytes);
  ~PrivateCopies();
  PrivateCopies(const PrivateCopies&) = delete;
  PrivateCopies& operator=(const PrivateCopies&) = delete;

  // This thread's block, or null if it cannot have one. The thread that uses a block touches it first.
  void* own() {
    void* const block = in_use_[thread_number];
    return __builtin_expect(block != nullptr, 1) ? block : claim();
  }

  // Lists the blocks that were used since the last call, for `count` and `at`. False if there are none.
  bool take_unmerged();
  int count() const { return listed_count_; }
  void* at(int number) const { return listed_[number]; }

  static constexpr int most_threads = 1024;

 private:
  void* claim() noexcept;

  void* in_use_[most_threads] = {};
  void* blocks_[most_threads] = {};
  void* listed_[most_threads];
  int listed_count_ = 0;
  Index bytes_each_;
  Index blocks_left_;
};

}  // namespace weft::detail::expressions
