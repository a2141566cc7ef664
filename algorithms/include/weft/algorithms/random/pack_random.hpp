// Random numbers inside pack kernels.
#pragma once

#include <weft/algorithms/layer/checks.hpp>
#include <weft/algorithms/random/distributions.hpp>
#include <weft/algorithms/random/pack_philox.hpp>
#include <weft/algorithms/random/seed.hpp>
#include <weft/core/values/pack.hpp>

namespace weft {

/// A `Random` for each lane of a pack, whose streams are a PackIndex or a Pack of integers. Its draws are
/// those of `Random`, as packs; their type is named as `float` or as `Pack<float, N>`.
template <int N>
class PackRandom {
  template <class T>
  using Lane = detail::packs::Lane<T>;
  template <class T>
  using ByLane = detail::packs::ByLane<T, N>;
  using Words = detail::packs::LanesOf<std::uint32_t, N>;

 public:
  template <detail::Integer A, detail::PackLike B, detail::Integer C = int>
    requires detail::Integer<Lane<B>>
  WEFT_INLINE PackRandom(A seed, const B& streams, C step = 0) : seed_(seed, 0, step), streams_(streams) {}

  WEFT_INLINE Pack<std::uint64_t, N> bits() { return uniform<std::uint64_t>(); }

  template <class T>
  WEFT_INLINE auto uniform() {
    return draw<Lane<T>>([]() WEFT_DETAIL_PART { return detail::Uniform<Lane<T>>{}; })[0];
  }

  template <class Wanted = void, detail::packs::Value Low, detail::packs::Value High>
  WEFT_INLINE auto uniform(Low low, High high) {
    using T =
        std::conditional_t<std::is_void_v<Wanted>, std::common_type_t<Lane<Low>, Lane<High>>, Lane<Wanted>>;
    return draw<T>([](T from, T to) WEFT_DETAIL_PART { return detail::UniformBetween<T>{from, to}; },
                   column<T>(low), column<T>(high))[0];
  }

  template <class Wanted = void, detail::packs::Value Mean = int, detail::packs::Value Deviation = int>
  WEFT_INLINE auto normal(Mean mean = 0, Deviation deviation = 1) {
    return normal_pair<Wanted>(mean, deviation)[0];
  }

  template <class Wanted = void, detail::packs::Value Mean = int, detail::packs::Value Deviation = int>
  WEFT_INLINE auto normal_pair(Mean mean = 0, Deviation deviation = 1) {
    using T = Lane<std::conditional_t<std::is_void_v<Wanted>, Mean, Wanted>>;
    return draw<T>([](T centre, T width) WEFT_DETAIL_PART { return detail::NormalPair<T>{centre, width}; },
                   column<T>(mean), column<T>(deviation));
  }

  WEFT_INLINE void skip(std::uint64_t words) {
    position_ += words;
    if (position_ % 4 != 0) fill(position_ / 4);
  }

 private:
  template <class T, class From>
  WEFT_INLINE static auto column(const From& value) {
    return detail::packs::column_of<N>(weft::cast<T>(value));
  }

  // For one draw of a `Random`. At a known position the compiler itself shares a block among draws.
  WEFT_INLINE PackRandom(const Seed& seed, const PackIndex<N>& streams, std::uint64_t position)
      : seed_(seed), streams_(streams), for_random_(streams) {
    if (WEFT_IS_CONSTANT(position)) for_random_.weft_count = 0;
    skip(position);
  }

  WEFT_INLINE void fill(std::uint64_t block) {
    if constexpr (detail::packs::lanes_in<N> > 1 && !detail::is_checked<Words>) {
      if (for_random_.weft_count != 0) {
        block_ = WEFT_ON_DEVICE_ELSE(block_, detail::LastBlocks<N>::at(seed_, for_random_, block));
        return;
      }
    }
    block_ = detail::philox_in_lanes(seed_.counter(block), streams_, seed_.key(block));
  }

  // Not by an index or by ?:, either of which would keep the words in memory.
  WEFT_INLINE Words word_at(std::uint64_t position) const {
    const auto word = position % 4;
    if (word == 0) return block_.first;
    if (word == 1) return block_.second;
    if (word == 2) return block_.third;
    return block_.fourth;
  }

  // The next words. They need one new block at most, so its code is there once.
  template <int Count>
  WEFT_INLINE void take(Words (&taken)[Count]) {
    const auto left = static_cast<int>((0 - position_) % 4);
    detail::packs::visit_lanes<Count>([&]<int K>(detail::packs::LaneNumber<K>)
                                          WEFT_DETAIL_PART { taken[K] = word_at(position_ + K); });
    if (left < Count) {
      fill((position_ + 3) / 4);
      detail::packs::visit_lanes<Count>([&]<int K>(detail::packs::LaneNumber<K>) WEFT_DETAIL_PART {
        if (K >= left) taken[K] = word_at(position_ + K);
      });
    }
    position_ += Count;
  }

  template <class T, class Make, class... Parameters>
  WEFT_INLINE auto draw(const Make& make, const Parameters&... parameters) {
    constexpr int count = decltype(make(parameters[0]...))::words;
    Words taken[count];
    take(taken);
    using Word = Pack<std::uint32_t, N>;
    const ByLane<std::uint32_t> a{Word(taken[0])}, b{Word(taken[1 % count])};
    const ByLane<std::uint32_t> c{Word(taken[2 % count])}, d{Word(taken[3 % count])};
    ByLane<T> first, second;
    detail::packs::over_lanes<N>([&](int at) WEFT_DETAIL_PART {
      const std::uint32_t words[4] = {a[at], b[at], c[at], d[at]};
      T values[2] = {};
      make(parameters[at]...)(words, values);
      first.set(at, values[0]);
      second.set(at, values[1]);
    });
    return Vec<detail::packs::Packed<T, N>, 2>{first.packed(), second.packed()};
  }

  Seed seed_;
  Pack<std::uint64_t, N> streams_;
  detail::PhiloxBlocks<N> block_{};  // the last one that words came from
  std::uint64_t position_ = 0;
  PackIndex<N> for_random_{};  // the streams, if blocks come from LastBlocks

  friend class Random;
};

template <class A, class B, class... C>
WEFT_DETAIL_GUIDE PackRandom(A, B, C...) -> PackRandom<detail::width_of<B>>;

}  // namespace weft
