// Sorting a base case with sorting networks. Both functions give up, with nothing written, if the codes are
// too clustered or the processor lacks the instructions.
#pragma once

#include <optional>

#include "codes.hpp"

namespace weft::detail::cpu {

struct NetworkMemory {
  std::byte* data;
  Index bytes;
  Lookahead ahead;
};

// Writes the codes to `out` in order.
bool sort_by_networks(const std::uint32_t* codes, Index count, CodeRange<std::uint32_t> range, std::byte* out,
                      NetworkMemory memory);

// Writes the slots in the stable order of their codes, and returns how many last bits that order leaves out.
template <class Code>
std::optional<int> rank_by_networks(const Code* codes, Index count, CodeRange<Code> range, Slot* slots,
                                    NetworkMemory memory);

}  // namespace weft::detail::cpu
