// Random numbers inside kernels.
#pragma once

#include <weft/algorithms/layer/checks.hpp>
#include <weft/algorithms/random/pack_random.hpp>
#include <weft/core/launch/assert.hpp>

namespace weft {

/// A Philox4x32-10 generator that costs nothing to make: give each item a stream of its own. What it draws
/// depends on the seed, the stream, the time step and the draws before, and on nothing else.
class Random {
 public:
  template <detail::Integer A, detail::Integer B, detail::Integer C = int>
  WEFT_INLINE Random(A seed, B stream, C step = 0) : seed_(seed, stream, step) {}
  /// A stream for each lane. Its draws name a pack as their type, as in `uniform<Pack<float, N>>()`.
  template <detail::Integer A, int N, detail::Integer C = int>
  WEFT_INLINE Random(A seed, const PackIndex<N>& streams, C step = 0)
      : seed_(seed, streams.weft_first, step),
        lanes_(static_cast<std::int16_t>(streams.weft_count)),
        packed_(true) {}
  template <detail::Integer A, class T, int N, detail::Integer C = int>
  WEFT_INLINE Random(A seed, const Pack<T, N>& /*streams*/, C step = 0) : seed_(seed, 0, step) {
    static_assert(N == 0, "A weft::Random has no room for a Pack of streams. Make it a weft::PackRandom.");
  }
  WEFT_INLINE explicit Random(Seed seed) : seed_(seed) {}

  /// 64 random bits.
  WEFT_INLINE std::uint64_t bits() { return uniform<std::uint64_t>(); }

  /// A float or double in [0, 1), or any value of an integer type.
  template <class T>
  WEFT_INLINE T uniform() {
    if constexpr (detail::PackLike<T>) {
      return in_lanes<T>([](auto& lanes) WEFT_DETAIL_PART { return lanes.template uniform<T>(); });
    } else {
      return draw<T>(detail::Uniform<T>{})[0];
    }
  }

  /// A float, double or integer in [low, high), by default in the ends' common type. The ends may come in
  /// either order, and equal ones give that number.
  template <class Wanted = void, detail::packs::Value Low, detail::packs::Value High>
  WEFT_INLINE auto uniform(Low low, High high) {
    if constexpr (detail::AnyPacked<Wanted, Low, High>) {
      return in_lanes<Wanted, Low, High>(
          [&](auto& lanes) WEFT_DETAIL_PART { return lanes.template uniform<Wanted>(low, high); });
    } else {
      using T = std::conditional_t<std::is_void_v<Wanted>, std::common_type_t<Low, High>, Wanted>;
      const auto one = static_cast<T>(low), other = static_cast<T>(high);
      return draw<T>(detail::UniformBetween<T>{other < one ? other : one, other < one ? one : other})[0];
    }
  }

  /// A normally distributed float or double.
  template <class T>
  WEFT_INLINE T normal(T mean = 0, std::type_identity_t<T> deviation = 1) {
    return normal_pair<T>(mean, deviation)[0];
  }

  /// Two independent ones, for the cost of one.
  template <class T>
  WEFT_INLINE Vec<T, 2> normal_pair(T mean = 0, std::type_identity_t<T> deviation = 1) {
    if constexpr (detail::PackLike<T>) {
      const auto pair = in_lanes<T>(
          [&](auto& lanes) WEFT_DETAIL_PART { return lanes.template normal_pair<T>(mean, deviation); });
      return {pair[0], pair[1]};
    } else {
      return draw<T>(detail::NormalPair<T>{mean, deviation});
    }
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

  template <class... Types, class Draw>
  WEFT_INLINE auto in_lanes(const Draw& draw_from) {
    constexpr int width = detail::packs::width_among<Types...>;
    WEFT_ASSERT(packed_, "a Random draws packs only if its stream is a PackIndex");
    const PackIndex<width> streams{{}, static_cast<Index>(seed_.stream_), lanes_};
    PackRandom<width> lanes(seed_, streams, position_);
    const auto values = draw_from(lanes);
    position_ = lanes.position_;
    return values;
  }

  template <class T, class Distribution>
  WEFT_INLINE Vec<T, Distribution::values> draw(const Distribution& distribution) {
#ifdef __OPTIMIZE__
    // Only where it costs nothing, or a generator that is kept in memory would keep its loop scalar.
    if (WEFT_IS_CONSTANT(packed_) || detail::is_checked<T>)
#endif
      WEFT_ASSERT(!packed_,
                  "a Random whose stream is a PackIndex draws packs: write uniform<weft::Pack<float, N>>()");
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
  std::int16_t lanes_ = 1;  // how many are real
  bool packed_ = false;
};

}  // namespace weft
