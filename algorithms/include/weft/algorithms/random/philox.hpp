// The Philox4x32-10 function of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
#pragma once

#include <cstdint>
#include <weft/core/values/vec.hpp>

namespace weft {

namespace detail {

inline constexpr int philox_rounds = 10;
inline constexpr std::uint32_t philox_multiplier_0 = 0xD2511F53, philox_multiplier_1 = 0xCD9E8D57;
inline constexpr std::uint32_t philox_key_step_0 = 0x9E3779B9, philox_key_step_1 = 0xBB67AE85;

}  // namespace detail

/// 128 random bits that depend on the counter and the key alone.
WEFT_INLINE constexpr Vec<std::uint32_t, 4> philox(const Vec<std::uint32_t, 4>& counter,
                                                   const Vec<std::uint32_t, 2>& key) {
  std::uint32_t a = counter[0], b = counter[1], c = counter[2], d = counter[3];
  WEFT_UNROLL
  for (std::uint32_t number = 0; number < detail::philox_rounds; ++number) {
    const std::uint64_t first = std::uint64_t{a} * detail::philox_multiplier_0;
    const std::uint64_t second = std::uint64_t{c} * detail::philox_multiplier_1;
    a = static_cast<std::uint32_t>(second >> 32) ^ b ^ (key[0] + number * detail::philox_key_step_0);
    c = static_cast<std::uint32_t>(first >> 32) ^ d ^ (key[1] + number * detail::philox_key_step_1);
    b = static_cast<std::uint32_t>(second);
    d = static_cast<std::uint32_t>(first);
  }
  return {a, b, c, d};
}

}  // namespace weft
