// The two ways in which workers run the units of a job from `first` on. In both, thread k starts on the k-th
// of equal parts. They return the ticks that the threads spent together, and rethrow the job's first
// exception.
#pragma once

#include "sharing.hpp"
#include "ticks.hpp"

namespace weft::detail::cpu {

// Each thread does its own part alone. The ticks are an estimate.
Ticks run_in_equal_parts(const Job& job, Index first, const Workers& workers, int threads);

// A thread whose part is done helps the others. `pace` is the expected ticks per unit, or negative.
Ticks run_balanced(const Job& job, Index first, float pace, const Workers& workers, int threads);

}  // namespace weft::detail::cpu
