#include <algorithm>
#include <limits>
#include <weft/algorithms/scans/select.hpp>
#include <weft/algorithms/sorts/search.hpp>

#include "../sequence_support.hpp"

namespace {

using support::contains;
using support::message_of;
using weft::Array;
using weft::from_host;
using weft::Index;
using weft::to_vector;
using Ints = std::vector<int>;

struct Below {
  int limit;
  WEFT_FUNCTION bool operator()(int value) const { return value < limit; }
};

template <class T>
std::vector<T> kept_by(std::vector<T> values, Below test) {
  std::erase_if(values, [&](T value) { return !test(value); });
  return values;
}

TEST_CASE("copy_if: keeps none, some or all, in order") {
  for (const Index n : support::lengths_around(support::scan_tile<Index>)) {
    for (const Below test : {Below{0}, Below{50}, Below{100}}) {
      CAPTURE(n);
      const Ints values = support::random_values(n, 1, 0, 100);
      Ints expected = kept_by(values, test);
      const Array<int> in = from_host(values);
      CHECK(to_vector(weft::copy_if(in, test)) == expected);

      const auto count = static_cast<Index>(expected.size());
      expected.insert(expected.end(), values.begin() + count, values.end());
      const Array<int> out = n % 2 == 0 ? in : from_host(values);
      CHECK(weft::copy_if(weft::Queue(), in, out, test) == count);
      CHECK(to_vector(out) == expected);
    }
  }
}

TEST_CASE("copy_if: a strided input and output, by a mask that is an expression") {
  const std::vector<short> values = support::random_values<short>(20000, 2, 0, 100);
  const std::vector<short> expected = kept_by(values, Below{30});
  const support::Column<short> in(values), out(std::vector<short>(expected.size()));
  CHECK(weft::copy_if(in.array, out.array, weft::map(Below{30}, in.array)) == out.array.size());
  CHECK(to_vector(out.array) == expected);
  CHECK(out.neighbours_intact());
  CHECK(contains(message_of<weft::ShapeMismatch>(
                     [&] { weft::copy_if(in.array, out.array, weft::map(Below{30}, out.array)); }),
                 "copy_if: the input 'matrix' (20000) and the mask made from 'matrix'"));
}

TEST_CASE("copy_if: words and large elements, by a stored mask") {
  const auto mask = weft::from_host(std::vector<std::uint8_t>{0, 2, 1, 0, 255});
  const weft::Array<double> words = weft::from_host({1.0, 2.0, 3.0, 4.0, 5.0}), kept(5);
  CHECK(weft::copy_if(words, kept, mask) == 3);
  CHECK(weft::to_vector(kept) == std::vector<double>{2, 3, 5, 0, 0});
  using Large = weft::Vec<double, 5>;
  const auto large =
      weft::copy_if(weft::from_host(std::vector<Large>{{1}, {2}, {3}, {4}, {5, 6, 7, 8, 9}}), mask);
  CHECK(support::same_bytes(weft::to_vector(large), std::vector<Large>{{2}, {3}, {5, 6, 7, 8, 9}}));
}

TEST_CASE("copy_if: an output that is too short is left alone") {
  const Array<int> out = from_host(Ints{8, 9}, "out");
  CHECK(contains(
      message_of<weft::ShapeMismatch>([&] { weft::copy_if(from_host({1, 7, 2, 3}), out, Below{5}); }),
      "copy_if: the output 'out' (2) has no room for 3 results"));
  CHECK(to_vector(out) == Ints{8, 9});
}

TEST_CASE("unique: agrees with std") {
  for (const Index n : {Index{0}, Index{1}, Index{100}, weft::detail::host_scan_chunk + 1}) {
    std::vector<Index> values = support::random_values<Index>(n, 3, 0, 2);
    const Array<Index> in = from_host(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    CHECK(to_vector(weft::unique(in)) == values);
    CHECK(to_vector(in.slice(weft::Span{0, weft::unique(in, in)})) == values);
  }
}

TEST_CASE("searchsorted: agrees with std on both sides") {
  for (const Index n : {0, 1, 2, 7, 8, 1000}) {
    std::vector<Index> sorted = support::random_values<Index>(n, 4, 0, 2), left, right;
    for (std::size_t i = 1; i < sorted.size(); ++i) sorted[i] += sorted[i - 1];
    const std::vector<Index> wanted = support::counting<Index>(n / 2 + 19, -3);
    for (const Index value : wanted) {
      left.push_back(std::lower_bound(sorted.begin(), sorted.end(), value) - sorted.begin());
      right.push_back(std::upper_bound(sorted.begin(), sorted.end(), value) - sorted.begin());
    }
    const Array<Index> among = from_host(sorted), values = from_host(wanted);
    CHECK(to_vector(weft::searchsorted(among, values)) == left);
    weft::searchsorted(weft::Queue(), among, values, values, weft::Side::right);
    CHECK(to_vector(values) == right);
  }
  const Array<Index> three("three", 3), two("two", 2);
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::searchsorted(three, three, two); }),
                 "searchsorted: the values 'three' (3) and the output 'two' (2)"));
}

TEST_CASE("searchsorted: NaN is last in a descending order too") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const Array<float> sorted = from_host({9.0F, 5.0F, 5.0F, nan, nan}), values = from_host({5.0F, -1.0F, nan});
  CHECK(to_vector(weft::searchsorted(sorted, values, weft::Side::left, weft::greater)) ==
        std::vector<Index>{1, 3, 3});
  CHECK(to_vector(weft::searchsorted(sorted, values, weft::Side::right, weft::greater)) ==
        std::vector<Index>{3, 3, 5});
}

}  // namespace
