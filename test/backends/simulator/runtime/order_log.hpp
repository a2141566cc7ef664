// Records what each piece of work was ordered after, once a test has called start_log().
#pragma once

#include <cstdint>
#include <vector>

#include "scheduler.hpp"

namespace weft_sim {

void log_submission(const LoggedWork& work, std::uint64_t previous_in_stream, const std::vector<Mark>& after);
/// All that is submitted from now on comes after this piece.
void log_host_wait(std::uint64_t id);

}  // namespace weft_sim
