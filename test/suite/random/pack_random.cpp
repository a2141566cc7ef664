#include <weft/algorithms/random/random.hpp>

#include "../pack_support.hpp"

using weft::Array;
using weft::Index;

namespace {

template <class I, class Generator>
WEFT_FUNCTION void draw_all(Generator& random, I i, const Array<double, 2>& out) {
  using Float = support::Like<float, I>;
  using Double = support::Like<double, I>;
  out(0, i) = random.template uniform<Float>();
  out(1, i) = random.template uniform<Double>();
  out(2, i) = random.template uniform<support::Like<int, I>>(-5, 1000);
  random.skip(6);
  out(3, i) = random.uniform(weft::cast<double>(i), 100.0);
  // Rounded, as the two forms may fuse their products differently.
  out(4, i) = weft::rint(64 * random.template normal<Double>(1, 2));
}

struct ByIndex {
  template <class I>
  WEFT_FUNCTION void operator()(I i, const Array<double, 2>& out) const {
    weft::Random random(42, i + (Index{1} << 32) - 3, 7);
    draw_all(random, i, out);
  }
};

struct ByPack {
  template <class I>
  WEFT_FUNCTION void operator()(I i, const Array<double, 2>& out) const {
    if constexpr (std::is_integral_v<I>) {
      weft::Random random(42, 5 - i * i, 7);
      draw_all(random, i, out);
    } else {
      weft::PackRandom random(42, 5 - i * i, 7);
      draw_all(random, i, out);
    }
  }
};

// Generators that differ in one argument each take turns, in draws that straddle blocks.
struct InTurns {
  int steps;
  template <class I>
  WEFT_FUNCTION void operator()(I i, const Array<double, 2>& out) const {
    for (int other = 0; other < 3; ++other) {
      weft::Random one(42, i, 7), two(42 + (other == 0), i + (other == 1), 7 + (other == 2));
      support::Like<std::uint64_t, I> hash = 0;
      for (int step = 0; step < steps; ++step) {
        hash = hash * 3 + one.template uniform<support::Like<std::uint32_t, I>>();
        hash = hash * 5 + two.template uniform<support::Like<std::uint32_t, I>>();
        hash = hash * 7 + one.template uniform<support::Like<std::uint64_t, I>>();
      }
      out(other, i) = weft::cast<double>(hash >> 12);
    }
  }
};

}  // namespace

TEST_CASE("each lane draws the numbers that its item would") {
  support::check_as_plain<8, double>(5, 21, ByIndex{});
  support::check_as_plain<8, double>(5, 21, ByPack{});
}

TEST_CASE("generators that draw packs in a loop do not disturb each other") {
  support::check_as_plain<4, double>(3, 21, InTurns{9});
}
