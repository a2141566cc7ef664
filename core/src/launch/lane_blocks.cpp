#include <algorithm>
#include <weft/core/device.hpp>
#include <weft/core/index.hpp>

namespace weft::detail {

// Lanes idle while a block drains, which asks for long blocks; threads idle while the last blocks run, which
// asks for many. So a thread's share is cut into about eight, where they are then still many packs long.
Index lane_block_size(Index items) {
  const Index share = (items - 1) / host_thread_count() + 1;
  const Index longest = std::clamp<Index>(share / 8, 512, 4096);
  const Index blocks = (share - 1) / longest + 1;
  return (share - 1) / blocks + 1;
}

}  // namespace weft::detail
