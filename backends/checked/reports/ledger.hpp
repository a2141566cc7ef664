// What lasts for a whole run: which launches are checked in full, and the faults that it went on after. At
// exit it says both.
#pragma once

#include <weft/core/launch/launch_state.hpp>

#include "report.hpp"

namespace weft::detail::checked {

// Counts the launch, and says whether it gets more than the checks of bounds and devices.
bool admit_to_full_checks(const Label& label);

// Throws the report, or under WEFT_CHECK_CONTINUE prints it unless its like has been.
void deliver(const Report& report);

}  // namespace weft::detail::checked
