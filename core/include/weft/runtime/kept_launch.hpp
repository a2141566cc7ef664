// A launch that outlives the call which made it.
#pragma once

#include <string>
#include <vector>
#include <weft/runtime/queue_state.hpp>

namespace weft::detail {

// One more handle to an array, from any reference to it.
Handle handle_to(Reference array);

class KeptLaunch {
 public:
  // Takes over the work of a resolved launch, which lies in its lasting room, and keeps its arrays alive.
  KeptLaunch(Launch& launch, const WorkType& type, void* work, Index items, const ItemBox& box);
  ~KeptLaunch();
  KeptLaunch(const KeptLaunch&) = delete;
  KeptLaunch& operator=(const KeptLaunch&) = delete;

  Label label() const { return {text_, source_}; }
  Device device() const { return device_; }
  // The queue that the call named, if any. Only to compare with.
  const QueueState* queue() const { return queue_; }
  Index items() const { return items_; }
  const WorkType& type() const { return type_; }
  void* work() const { return work_; }
  ItemBox box() const { return {rank_, reversed_, begin_, extent_}; }
  const std::vector<Handle>& arrays() const { return arrays_; }

  // Gives a launch that was made with `device()` and `label()` the arrays.
  void note_arrays(Launch& launch) const;
  // Runs it alone, on this thread's queue.
  void run() const;
  // Puts it on a stream that is being captured, for a graph that will run on `queue`.
  void capture(Stream stream, QueueState& queue) const;

 private:
  const WorkType& type_;
  void* work_;
  std::string text_;
  SourceLine source_;
  Device device_;
  const QueueState* queue_;
  Index items_;
  int rank_;
  bool reversed_;
  bool owns_arrays_;
  Index begin_[max_rank] = {}, extent_[max_rank] = {};
  std::vector<Handle> arrays_;
};

// Rethrows the current exception of a kernel that ran in a chain. One of the standard's types, or a plain
// Error, gets the kernel's name before its text.
[[noreturn]] void rethrow_from(const Label& label);

}  // namespace weft::detail
