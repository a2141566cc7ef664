#include <algorithm>
#include <thread>
#include <weft/algorithms/scans/host/look_back.hpp>
#include <weft/algorithms/sequences/tile_sizes.hpp>

namespace weft::detail {

Index ChunkStates::draw() {
  return states_.empty() ? next_++ : __atomic_fetch_add(&next_, 1, __ATOMIC_RELAXED);
}

void ChunkStates::publish(Index chunk, State state) {
  __atomic_store_n(states_.data() + chunk, state, __ATOMIC_RELEASE);
}

Index ChunkStates::look_back(Index chunk) {
  // A sum is usually microseconds away. A longer wait means that its thread needs a core, perhaps this one.
  constexpr int patience = 20000;
  for (Index earlier = chunk - 1, spins = 0;;) {
    const unsigned char state = __atomic_load_n(states_.data() + earlier, __ATOMIC_ACQUIRE);
    if (state == totalled) return earlier;
    if (state == summed) {
      --earlier;
    } else if (++spins > patience) {
      if (__atomic_load_n(&broken_, __ATOMIC_RELAXED)) return -1;
      std::this_thread::yield();
    }
  }
}

void ChunkStates::abandon() { __atomic_store_n(&broken_, true, __ATOMIC_RELAXED); }

int scan_workers(Index elements) {
  const Index worth = elements / host_scan_share;
  return worth < 2 ? 1 : static_cast<int>(std::min<Index>(worth, host_thread_count()));
}

}  // namespace weft::detail
