// Philox, weft::Random and the fills.
#include <set>
#include <weft/weft.hpp>

#include "../support.hpp"

namespace {

using weft::Array;
using weft::Index;
using Words = weft::Vec<std::uint32_t, 4>;

struct PhiloxOf {
  Array<Words> counters;
  Array<weft::Vec<std::uint32_t, 2>> keys;
  WEFT_FUNCTION void operator()(Index i) const { counters(i) = weft::philox(counters(i), keys(i)); }
};

void walk(const Array<double>& position, std::uint64_t seed, int steps) {
  // [walk]
  for (int step = 0; step < steps; ++step) {
    weft::for_each(
        position.size(), WEFT_KERNEL(Index i) {
          weft::Random rng(seed, i, step);
          position(i) += rng.normal<double>();
        });
  }
  // [/walk]
}

void draw_bits(const Array<std::uint64_t, 3>& bits) {
  weft::for_each(
      weft::Range{2, 2}, WEFT_KERNEL(Index seed, Index stream) {
        weft::Random rng(seed, stream);
        bits(seed, stream, 0) = rng.bits();
        bits(seed, stream, 1) = rng.bits();
      });
}

TEST_CASE("philox gives Random123's known answers in a kernel") {
  const auto counters = weft::from_host<Words>(
      {{0, 0, 0, 0}, {~0U, ~0U, ~0U, ~0U}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}});
  weft::for_each(3, PhiloxOf{counters, weft::from_host<weft::Vec<std::uint32_t, 2>>(
                                           {{0, 0}, {~0U, ~0U}, {0xa4093822, 0x299f31d0}})});
  CHECK(weft::to_vector(counters) == std::vector<Words>{{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                                        {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                                                        {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}});
}

TEST_CASE("two seeds, two streams and two draws give eight different values") {
  const Array<std::uint64_t, 3> bits("bits", 2, 2, 2);
  draw_bits(bits);
  const auto values = weft::to_vector(bits);
  CHECK(std::set(values.begin(), values.end()).size() == 8);
  CHECK(values[0] == 0xe169c58d6627e8d5);
  CHECK(values[1] == 0x9b00dbd8bc57ac4c);
  CHECK(values[6] == weft::Random(1, 1).bits());
}

TEST_CASE("a fill is one generator's sequence in row-major order, whatever the layout") {
  for (const Index rows : {0, 1, 85, 86, 3001}) {
    const weft::Seed seed(0x123456789abcdef, rows, 5);
    const Array<float, 2> dense(rows, 3), padded(rows, 4);
    const Array<float, 2, weft::ColMajor> columns(rows, 3);
    const Array<Index> integers(3 * rows);
    weft::fill_uniform(dense, seed);
    weft::fill_uniform(weft::Queue(), columns, seed);
    weft::fill_uniform(padded.slice(weft::all, weft::Span{0, 3}), seed);
    weft::fill_uniform(integers, seed, -3, 1000);

    weft::Random for_floats(seed), for_integers(seed);
    std::vector<float> floats, with_gaps;
    std::vector<Index> whole;
    for (Index k = 0; k < 3 * rows; ++k) {
      with_gaps.push_back(floats.emplace_back(for_floats.uniform<float>()));
      if (k % 3 == 2) with_gaps.push_back(0);
      whole.push_back(for_integers.uniform<Index>(-3, 1000));
    }
    CHECK(weft::to_vector(dense) == floats);
    CHECK(weft::to_vector(columns) == floats);
    CHECK(weft::to_vector(padded) == with_gaps);
    CHECK(weft::to_vector(integers) == whole);
  }
}

TEST_CASE("normal numbers are the same in a fill, in a kernel and on the host") {
  const Array<double> filled("filled", 301), position("position", 301);
  weft::fill_normal(filled, 11, 2, 3);
  walk(position, 12, 2);
  const auto from_fill = weft::to_vector(filled), from_walk = weft::to_vector(position);
  weft::Random rng(11, 0);
  weft::Vec<double, 2> pair{};
  double worst = 0;
  for (Index i = 0; i < 301; ++i) {
    if (i % 2 == 0) pair = rng.normal_pair(2.0, 3.0);
    const double walked = weft::Random(12, i).normal<double>() + weft::Random(12, i, 1).normal<double>();
    worst += std::abs(from_fill[i] - pair[i % 2]) + std::abs(from_walk[i] - walked);
  }
  CHECK(worst < 1e-11);
}

TEST_CASE("the ends of a range may come in either order") {
  weft::Random rising(5), falling(5);
  CHECK(falling.uniform(9, -3) == rising.uniform(-3, 9));
  CHECK(falling.uniform(2.0, 1.0) == rising.uniform(1.0, 2.0));
}

TEST_CASE("fills reject ranges that make no sense") {
  const Array<Index> dice("dice", 4);
  CHECK(support::contains(support::message_of<weft::Error>([&] { weft::fill_uniform(dice, 1, 6, 6); }),
                          "fill_uniform: low and high for 'dice' (4) are 6 and 6"));
  CHECK(support::contains(support::message_of<weft::Error>([&] { weft::fill_uniform(dice, 1, 0, 2.5); }),
                          "are 0 and 2.5"));
  CHECK(support::contains(
      support::message_of<weft::Error>([] { weft::fill_normal(Array<double>(1), 1, 0, -2); }),
      "are 0 and -2"));
}

}  // namespace
