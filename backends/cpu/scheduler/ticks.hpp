// The scheduler's clock.
#pragma once

#include <cstdint>
#include <ctime>

namespace weft::detail::cpu {

using Ticks = std::int64_t;

inline Ticks nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// The thresholds are rough, so any clock near this rate serves.
inline constexpr float microsecond = 2500;

inline Ticks now() {
#ifdef __x86_64__
  return static_cast<Ticks>(__builtin_ia32_rdtsc());
#else
  return nanoseconds() * 5 / 2;
#endif
}

}  // namespace weft::detail::cpu
