#pragma once

#include <weft/core/contract/backend.hpp>

/// `WEFT_ASSERT(condition, "message")`, with an optional integer to report as a third argument, yields the
/// condition. If that is false it records a fault, which the queue's next wait throws at the latest. It never
/// traps, and stays on in release builds.
#define WEFT_ASSERT(condition, ...) \
  (static_cast<bool>(condition) || ::weft::detail::fail_assertion(__FILE__, __LINE__, __VA_ARGS__))

namespace weft::detail {

WEFT_INLINE bool fail_assertion(const char* file, int line, const char* message) {
  Backend::record_fault(Fault{message, file, line, false, 0});
  return false;
}

WEFT_INLINE bool fail_assertion(const char* file, int line, const char* message, Bound value) {
  Backend::record_fault(Fault{message, file, line, true, value.value});
  return false;
}

}  // namespace weft::detail
