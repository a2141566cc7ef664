// What a call takes from its thread, and so must carry along when it runs later.
#pragma once

#include <algorithm>
#include <cstring>
#include <weft/core/values/float_mode.hpp>
#include <weft/runtime/machine.hpp>

namespace weft::detail {

class CallState {
 public:
  static CallState now() {
    CallState state;
    fegetmode(&state.mode_);
#if defined(__x86_64__)
    state.mode_.__mxcsr &= ~0x3FU;  // the exceptions that have been raised are no part of the mode
#endif
    state.thread_limit_ = thread_state.thread_limit;
    return state;
  }

  bool operator==(const CallState& other) const {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): opaque, and zeroed first
    return std::memcmp(&mode_, &other.mode_, sizeof mode_) == 0 && thread_limit_ == other.thread_limit_;
  }

  // Puts this thread in the state while it lives. A lower limit on threads stays.
  class Scope {
   public:
    explicit Scope(const CallState& state) : mode_(&state.mode_), outer_limit_(thread_state.thread_limit) {
      thread_state.thread_limit = std::min(outer_limit_, state.thread_limit_);
    }
    ~Scope() { thread_state.thread_limit = outer_limit_; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    FloatModeScope mode_;
    int outer_limit_;
  };

 private:
  femode_t mode_{};
  int thread_limit_ = INT_MAX;
};

}  // namespace weft::detail
