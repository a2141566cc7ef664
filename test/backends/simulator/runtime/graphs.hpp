// What the other calls must respect while a stream is being captured.
#pragma once

#include "scheduler.hpp"

namespace weft_sim {

/// If the stream is being captured, takes the work into its graph and returns true.
bool captured(Stream& stream, WorkKind kind, std::function<void()>& run);

/// For a call that no graph can hold. It fails, and spoils the stream's capture.
void refuse_in_capture(Stream& stream);

/// For a call that allocates or frees. It fails, and spoils every capture whose mode forbids it.
void refuse_unsafe_call();

std::size_t count_graphs();

}  // namespace weft_sim
