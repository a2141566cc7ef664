// Philox for every lane of a pack.
#pragma once

#include <weft/algorithms/random/philox.hpp>
#include <weft/algorithms/random/seed.hpp>
#include <weft/core/values/pack.hpp>

namespace weft::detail {

template <int N>
struct PhiloxBlocks {
  packs::LanesOf<std::uint32_t, N> first, second, third, fourth;
};

// A word lies in the low half of a 64-bit lane, where the widening multiply takes it, and the high half holds
// whatever falls there.
template <int N>
WEFT_INLINE PhiloxBlocks<N> philox_in_wide_lanes(const Vec<std::uint32_t, 4>& counter,
                                                 const Pack<std::uint64_t, N>& streams,
                                                 const Vec<std::uint32_t, 2>& key) {
  using Wide = Pack<std::uint64_t, N>;
  const auto times = [](const Wide& x, std::uint32_t factor) WEFT_DETAIL_PART {
    return Wide(packs::each_register<packs::LanesOf<std::uint64_t, N>>(
        [=](const auto& part) WEFT_DETAIL_PART { return packs::low_halves_times(part, factor); },
        x.weft_lanes));
  };
  Wide a = counter[0], b = counter[1], c = streams, d = streams >> 32, key_0 = key[0], key_1 = key[1];
  WEFT_UNROLL
  for (int number = 0; number < philox_rounds; ++number) {
    const Wide first = times(a, philox_multiplier_0), second = times(c, philox_multiplier_1);
    a = (second >> 32) ^ (b ^ key_0);
    c = (first >> 32) ^ (d ^ key_1);
    b = second;
    d = first;
    key_0 += philox_key_step_0;
    key_1 += philox_key_step_1;
  }
  const auto low = [](const Wide& x) WEFT_DETAIL_PART { return packs::convert<std::uint32_t>(x.weft_lanes); };
  return {low(a), low(b), low(c), low(d)};
}

// `philox` with each lane's stream as the last two words of the counter.
template <int N>
WEFT_INLINE PhiloxBlocks<N> philox_in_lanes(const Vec<std::uint32_t, 4>& counter,
                                            const Pack<std::uint64_t, N>& streams,
                                            const Vec<std::uint32_t, 2>& key) {
  if constexpr (packs::multiplies_low_halves && packs::lanes_in<N> > 1) {
    return philox_in_wide_lanes(counter, streams, key);
  } else {
    using Halves = packs::ByLane<std::uint32_t, N>;
    const Halves low(cast<std::uint32_t>(streams)), high(cast<std::uint32_t>(streams >> 32));
    Halves first, second, third, fourth;
    packs::over_lanes<N>([&](int at) WEFT_DETAIL_PART {
      const auto block = philox({counter[0], counter[1], low[at], high[at]}, key);
      first.set(at, block[0]);
      second.set(at, block[1]);
      third.set(at, block[2]);
      fourth.set(at, block[3]);
    });
    return {first.packed().weft_lanes, second.packed().weft_lanes, third.packed().weft_lanes,
            fourth.packed().weft_lanes};
  }
}

// The blocks that a host thread computed last for a `Random`, which has no room for them.
template <int N>
class LastBlocks {
 public:
  [[gnu::always_inline]] static const PhiloxBlocks<N>& at(const Seed& seed, const PackIndex<N>& streams,
                                                          std::uint64_t block) {
    static thread_local LastBlocks last;
    const Name name{seed.seed_, seed.step_, block, streams.weft_first, streams.weft_count};
    if (name != last.name_) {
      last.name_ = name;
      last.blocks_ = philox_in_lanes<N>(seed.counter(block), streams, seed.key(block));
    }
    return last.blocks_;
  }

 private:
  struct Name {
    std::uint64_t seed, step, block;
    Index first;
    int count;  // 0 until there is one
    bool operator==(const Name&) const = default;
  };
  Name name_;
  alignas(64) PhiloxBlocks<N> blocks_;  // alike for every width of register
};

}  // namespace weft::detail
