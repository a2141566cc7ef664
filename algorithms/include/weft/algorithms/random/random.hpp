// Random numbers inside kernels.
#pragma once

#include <weft/algorithms/random/distributions.hpp>
#include <weft/algorithms/random/philox.hpp>
#include <weft/core/array/layout.hpp>

namespace weft {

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
  WEFT_INLINE static constexpr std::uint32_t low(std::uint64_t x) { return static_cast<std::uint32_t>(x); }
  WEFT_INLINE static constexpr std::uint32_t high(std::uint64_t x) { return low(x >> 32); }

  std::uint64_t seed_, stream_, step_;
};

/// A Philox4x32-10 generator that costs nothing to make: give each item a stream of its own. What it draws
/// depends on the seed, the stream, the time step and the draws before, and on nothing else.
class Random {
 public:
  template <detail::Integer A, detail::Integer B, detail::Integer C = int>
  WEFT_INLINE Random(A seed, B stream, C step = 0) : seed_(seed, stream, step) {}
  WEFT_INLINE explicit Random(Seed seed) : seed_(seed) {}

  /// 64 random bits.
  WEFT_INLINE std::uint64_t bits() { return uniform<std::uint64_t>(); }

  /// A float or double in [0, 1), or any value of an integer type.
  template <class T>
  WEFT_INLINE T uniform() {
    return draw<T>(detail::Uniform<T>{})[0];
  }

  /// A float, double or integer in [low, high), by default in the ends' common type. `low` must be below
  /// `high`, or equal, which gives `low`.
  template <class Wanted = void, detail::Arithmetic Low, detail::Arithmetic High>
  WEFT_INLINE auto uniform(Low low, High high) {
    using T = std::conditional_t<std::is_void_v<Wanted>, std::common_type_t<Low, High>, Wanted>;
    return draw<T>(detail::UniformBetween<T>{static_cast<T>(low), static_cast<T>(high)})[0];
  }

  /// A normally distributed float or double.
  template <class T>
  WEFT_INLINE T normal(T mean = 0, std::type_identity_t<T> deviation = 1) {
    return normal_pair<T>(mean, deviation)[0];
  }

  /// Two independent ones, for the cost of one.
  template <class T>
  WEFT_INLINE Vec<T, 2> normal_pair(T mean = 0, std::type_identity_t<T> deviation = 1) {
    return draw<T>(detail::NormalPair<T>{mean, deviation});
  }

  /// Passes over 32-bit words of the sequence, in constant time.
  WEFT_INLINE void skip(std::uint64_t words) {
    const std::uint64_t target = position_ + words;
    position_ = target - target % 4;
    while (position_ != target) next_word();
  }

 private:
  // The waiting words move up rather than being indexed, which would put them in a GPU's slow memory.
  WEFT_INLINE std::uint32_t next_word() {
    if (position_ % 4 == 0) {
      const auto block = philox(seed_.counter(position_ / 4), seed_.key(position_ / 4));
      first_ = block[0];
      second_ = block[1];
      third_ = block[2];
      fourth_ = block[3];
    }
    ++position_;
    const std::uint32_t word = first_;
    first_ = second_;
    second_ = third_;
    third_ = fourth_;
    return word;
  }

  template <class T, class Distribution>
  WEFT_INLINE Vec<T, Distribution::values> draw(const Distribution& distribution) {
    std::uint32_t words[4] = {next_word()};
    if constexpr (Distribution::words > 1) words[1] = next_word();
    if constexpr (Distribution::words > 2) {
      words[2] = next_word();
      words[3] = next_word();
    }
    Vec<T, Distribution::values> result;
    distribution(words, result.data());
    return result;
  }

  Seed seed_;
  std::uint64_t position_ = 0;
  std::uint32_t first_ = 0, second_ = 0, third_ = 0, fourth_ = 0;
};

}  // namespace weft
