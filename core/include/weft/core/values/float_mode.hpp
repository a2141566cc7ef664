// The floating-point mode of a host thread: its rounding, its flushing of subnormals, and its traps.
#pragma once

#include <cfenv>

namespace weft::detail {

inline femode_t float_mode() {
  femode_t mode;
  fegetmode(&mode);
  return mode;
}

// Puts this thread in a mode while it lives. weft's own bookkeeping takes the default one, where nothing
// traps.
class FloatModeScope {
 public:
  explicit FloatModeScope(const femode_t* mode = FE_DFL_MODE) : outer_(float_mode()) { fesetmode(mode); }
  ~FloatModeScope() { fesetmode(&outer_); }
  FloatModeScope(const FloatModeScope&) = delete;
  FloatModeScope& operator=(const FloatModeScope&) = delete;

 private:
  femode_t outer_;
};

// Keeps the mode, but lets an overflow pass that the caller goes on to mend.
class OverflowAllowed : FloatModeScope {
 public:
  OverflowAllowed() : OverflowAllowed(float_mode()) {}

 private:
  explicit OverflowAllowed(femode_t mode) : FloatModeScope(&mode) { fedisableexcept(FE_OVERFLOW); }
};

}  // namespace weft::detail
