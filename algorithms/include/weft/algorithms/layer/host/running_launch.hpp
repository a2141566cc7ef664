// The host launch whose items this thread is running, for objects that a user's kernel holds.
#pragma once

#include <weft/core/launch/launch_state.hpp>

namespace weft::detail {

class RunningLaunch {
 public:
  RunningLaunch() = default;
  // Empty outside a kernel.
  static RunningLaunch here() { return RunningLaunch(Launch::Running::launch()); }

  bool empty() const { return launch_ == nullptr; }
  bool operator==(const RunningLaunch& other) const = default;
  Index items() const { return launch_->items(); }

  // Runs on the launching thread, after all items and before the launch returns or throws.
  void at_end(Epilogue& epilogue) const { launch_->at_end(epilogue); }
  // Runs on this thread, before it turns to other work.
  static void at_leaving(Epilogue& epilogue) { Launch::Running::at_end(epilogue); }

 private:
  explicit RunningLaunch(Launch* launch) : launch_(launch) {}
  Launch* launch_ = nullptr;
};

}  // namespace weft::detail
