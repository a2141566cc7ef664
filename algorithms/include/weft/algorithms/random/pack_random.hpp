// Random numbers inside pack kernels.
#pragma once

#include <weft/algorithms/random/distributions.hpp>
#include <weft/algorithms/random/philox.hpp>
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

 public:
  template <detail::Integer A, detail::PackLike B, detail::Integer C = int>
    requires detail::Integer<Lane<B>>
  WEFT_INLINE PackRandom(A seed, const B& streams, C step = 0)
      : seed_(seed, 0, step),
        low_(Pack<std::uint32_t, N>(streams)),
        high_(Pack<std::uint64_t, N>(streams) >> 32) {}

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
    if (position_ % 4 != 0) fill();
  }

 private:
  template <class T, class From>
  WEFT_INLINE static auto column(const From& value) {
    return detail::packs::column_of<N>(weft::cast<T>(value));
  }

  // Computes the block that holds the position.
  WEFT_INLINE void fill() {
    const Vec<std::uint32_t, 4> shared = seed_.counter(position_ / 4);
    const Vec<std::uint32_t, 2> key = seed_.key(position_ / 4);
    detail::packs::over_lanes<N>([&](int at) WEFT_DETAIL_PART {
      const auto block = philox({shared[0], shared[1], low_[at], high_[at]}, key);
      first_.set(at, block[0]);
      second_.set(at, block[1]);
      third_.set(at, block[2]);
      fourth_.set(at, block[3]);
    });
  }

  WEFT_INLINE ByLane<std::uint32_t> next_words() {
    if (position_ % 4 == 0) fill();
    const auto word = position_++ % 4;
    return word == 0 ? first_ : word == 1 ? second_ : word == 2 ? third_ : fourth_;
  }

  template <class T, class Make, class... Parameters>
  WEFT_INLINE auto draw(const Make& make, const Parameters&... parameters) {
    using Distribution = decltype(make(parameters[0]...));
    constexpr int count = Distribution::words;
    const ByLane<std::uint32_t> a = next_words(), b = count > 1 ? next_words() : a;
    const ByLane<std::uint32_t> c = count > 2 ? next_words() : a, d = count > 2 ? next_words() : a;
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
  ByLane<std::uint32_t> low_, high_;  // the streams' halves
  ByLane<std::uint32_t> first_{}, second_{}, third_{}, fourth_{};
  std::uint64_t position_ = 0;

  friend class Random;
};

template <class A, class B, class... C>
WEFT_DETAIL_GUIDE PackRandom(A, B, C...) -> PackRandom<detail::width_of<B>>;

}  // namespace weft
