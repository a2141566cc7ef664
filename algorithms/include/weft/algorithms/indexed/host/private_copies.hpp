// Zeroed copies of a grid, one for each host thread that adds to it. Each launch ends by adding its threads'
// copies to the grid.
#pragma once

#include <weft/core/index.hpp>

namespace weft::detail::expressions {

// A small number that no other living thread has. 0 until the thread first needs one.
inline constinit thread_local int thread_number = 0;

class PrivateCopies {
 public:
  // Copies to add to the grid, and to clear.
  struct Used {
    void* const* copies;
    int count;
    bool atomically;  // since another launch is adding to the grid
  };

  // Grids that share memory have one `grid_key`.
  PrivateCopies(const void* grid_key, Index cells, Index cell_bytes, Index most_bytes);
  virtual ~PrivateCopies();
  PrivateCopies(const PrivateCopies&) = delete;
  PrivateCopies& operator=(const PrivateCopies&) = delete;

  // By `thread_number`, the copies that threads have claimed for their present work, or null.
  void* const* in_use() const { return in_use_; }
  // The same for a grid that has no copies.
  static void* const* none_in_use();

  // This thread's copy, or null if it is to add to the grid atomically. The thread that uses a copy touches
  // it first.
  void* claim() noexcept;

  static constexpr int most_threads = 1024;

 private:
  class Depositor;

  virtual void merge(const Used& used) const = 0;

  void* in_use_[most_threads] = {};
  Depositor* depositors_[most_threads] = {};
  Depositor* at_work_ = nullptr;  // a list of those in a launch, under the grid's lock
  const void* grid_key_;
  Index cells_;
  Index bytes_each_;
  Index copies_left_;
};

}  // namespace weft::detail::expressions
