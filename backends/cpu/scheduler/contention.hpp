// What else wants the cores: other threads that launch, and other processes.
#pragma once

#include <atomic>

#include "thresholds.hpp"

namespace weft::detail::cpu {

// Counts the threads that are inside a large job, and remembers a crowd for a while: between its launches a
// thread is still using a core.
class Crowd {
 public:
  // A launch inside a kernel or a parallel region takes no further core, so it is not counted.
  explicit Crowd(bool may_fork) : joined_(may_fork && !is_inside) {
    const int recent = recent_size.load(std::memory_order_relaxed);
    size_ = joined_ ? inside.fetch_add(1, std::memory_order_relaxed) + 1 : recent;
    if (!joined_) return;
    is_inside = true;
    if (size_ == 1 && recent == 1) return;
    const Ticks time = now();
    if (size_ < recent && time < recent_until.load(std::memory_order_relaxed)) {
      size_ = recent;
      return;
    }
    recent_size.store(size_, std::memory_order_relaxed);
    recent_until.store(time + threshold::crowd_memory, std::memory_order_relaxed);
  }
  ~Crowd() {
    if (!joined_) return;
    is_inside = false;
    inside.fetch_sub(1, std::memory_order_relaxed);
  }
  Crowd(const Crowd&) = delete;
  Crowd& operator=(const Crowd&) = delete;

  int share_of(int threads) const { return threads > size_ ? threads / size_ : 1; }

 private:
  static inline std::atomic<int> inside{0};
  static inline std::atomic<int> recent_size{1};
  static inline std::atomic<Ticks> recent_until{0};
  static inline constinit thread_local bool is_inside = false;
  bool joined_;
  int size_;
};

// Where other processes hold the cores, a fork waits whole time slices for its last worker. Once forks have
// lost a few of those, short jobs stay on the calling thread for a while.
class Stalls {
 public:
  static bool advise_against_fork(float expected_ticks) {
    const Ticks until = avoid_until.load(std::memory_order_relaxed);
    if (until == 0 || expected_ticks < 0 || expected_ticks > static_cast<float>(threshold::time_slice))
      return false;
    if (now() < until) return true;
    avoid_until.store(0, std::memory_order_relaxed);
    return false;
  }

  // What a fork took beyond the time that its work would have taken one thread.
  static void note(Ticks lost) {
    constexpr Ticks slice = threshold::time_slice;
    const Ticks before = debt.load(std::memory_order_relaxed);
    if (before == 0 && lost < threshold::stall) return;
    // Each fork that goes well forgives an eighth.
    const Ticks after = lost < threshold::stall ? before * 7 / 8 : before + (lost < slice ? lost : slice);
    debt.store(after, std::memory_order_relaxed);
    if (after > before && after > threshold::stall_debt) {
      debt.store(threshold::stall_debt, std::memory_order_relaxed);
      avoid_until.store(now() + threshold::stall_pause, std::memory_order_relaxed);
    }
  }

 private:
  static inline std::atomic<Ticks> debt{0};
  static inline std::atomic<Ticks> avoid_until{0};
};

}  // namespace weft::detail::cpu
