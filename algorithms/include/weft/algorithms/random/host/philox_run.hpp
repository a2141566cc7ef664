// Philox for many counters at once.
#pragma once

#include <weft/algorithms/random/philox.hpp>

namespace weft::detail {

// philox_run makes whole batches of this many blocks.
inline constexpr int philox_batch = 32;

// Stores the four words of philox(counter, key) for `blocks` successive values of counter[0]. It is written
// by hand because compilers do not find the vector unit's widening multiply.
void philox_run(const Vec<std::uint32_t, 4>& counter, const Vec<std::uint32_t, 2>& key, int blocks,
                std::uint32_t* words);
// The same, with each word's top 24 bits as a fraction of 1.
void philox_run(const Vec<std::uint32_t, 4>& counter, const Vec<std::uint32_t, 2>& key, int blocks,
                float* fractions);

}  // namespace weft::detail
