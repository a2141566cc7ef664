// A progress bar that counts finished work on every back end.
#pragma once

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <string_view>
#include <weft/core/index.hpp>
#include <weft/core/queue.hpp>

namespace weft {

/// A bar on stderr with the share done, the rate and the time left. It redraws itself from a thread of its
/// own, so it keeps moving while the caller waits for a GPU. Any thread may call it.
class Progress {
 public:
  enum class Show {
    automatic,  ///< as WEFT_PROGRESS says, 0 or 1, and otherwise if stderr is a terminal
    always,     ///< as plain lines where stderr is not a terminal
    never
  };

  /// Throws if `total` is negative.
  Progress(std::string_view label, Index total, Show show = Show::automatic);
  /// Calls `finish`, but does not wait if an exception is on its way.
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Counts `amount` as done once the work now on the queue has finished. Never waits, and throws if `amount`
  /// is negative. The queue is this thread's current one on the device, which by default is the current
  /// device.
  void advance(Index amount = 1);
  /// With `host()` it counts at once, and may be called from a kernel that was launched on `host()`.
  void advance(Device device, Index amount = 1);
  /// The bar keeps a copy of the queue until it has seen that work finish.
  void advance(const Queue& queue, Index amount = 1);

  /// How much has finished. Does not wait.
  Index done() const;
  Index total() const;
  /// Whether the bar is drawn. If not, work need not be cut into pieces for its sake.
  bool shown() const;

  /// If the bar is shown, waits for the work that was counted and leaves a last line. It throws no kernel's
  /// fault: that stays with the queue. Later calls do nothing.
  void finish() noexcept;

 private:
  class State;
  State* state_;
};

}  // namespace weft

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
