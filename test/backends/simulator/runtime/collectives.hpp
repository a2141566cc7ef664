// Barriers, shuffles and votes. Threads that have returned count as having arrived, as on the hardware.
#pragma once

namespace weft_sim {

void begin_collectives(unsigned threads);
/// The thread has returned from the kernel, which may be what others wait for.
void leave_collectives(unsigned thread);

}  // namespace weft_sim
