// The handles by which a program knows streams and events.
#pragma once

#include "scheduler.hpp"

namespace weft_sim {

/// Null is the current device's legacy stream. Ends the call in progress if the handle is not a live stream.
Stream& stream_of(void* handle);

/// Handles are never reused, so a stale one is always caught.
void* new_handle();

}  // namespace weft_sim
