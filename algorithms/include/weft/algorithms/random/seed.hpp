#pragma once

#include <cstdint>
#include <weft/core/array/layout.hpp>
#include <weft/core/values/vec.hpp>

namespace weft {

namespace detail {
template <int N>
class LastBlocks;
}

/// Names one sequence of random numbers. A plain integer converts to it, with stream and step 0.
class Seed {
 public:
  template <detail::Integer A, detail::Integer B = int, detail::Integer C = int>
  WEFT_INLINE constexpr Seed(A seed, B stream = 0, C step = 0)
      : seed_(static_cast<std::uint64_t>(seed)),
        stream_(static_cast<std::uint64_t>(stream)),
        step_(static_cast<std::uint64_t>(step)) {}

  /// The arguments of `philox` for a block of four words of the sequence.
  WEFT_INLINE constexpr Vec<std::uint32_t, 4> counter(std::uint64_t block) const {
    return {low(block), low(step_), low(stream_), high(stream_)};
  }
  WEFT_INLINE constexpr Vec<std::uint32_t, 2> key(std::uint64_t block) const {
    // The counter has no room for these high halves. Odd factors send them far from any nearby seed.
    return {low(seed_) + high(block) * 0x85EBCA6Bu, high(seed_) + high(step_) * 0xC2B2AE35u};
  }

 private:
  friend class Random;
  template <int>
  friend class detail::LastBlocks;

  WEFT_INLINE static constexpr std::uint32_t low(std::uint64_t x) { return static_cast<std::uint32_t>(x); }
  WEFT_INLINE static constexpr std::uint32_t high(std::uint64_t x) { return low(x >> 32); }

  std::uint64_t seed_, stream_, step_;
};

}  // namespace weft
