// gather, scatter_add, Scatter and histogram.
#include <weft/weft.hpp>

#include "../support.hpp"

namespace {

using support::contains;
using support::message_of;
using weft::Array;
using weft::Index;

using Grid = Array<int, 2, weft::ColMajor>;

void deposit(const Grid& grid, Index particles) {
  // [scatter]
  const weft::Scatter density(grid);
  weft::for_each(particles, WEFT_KERNEL(Index p) { density(p % 3, p % 5) += 2; });
  // [/scatter]
  density.finish();
}

void deposit_unfinished(const Grid& grid, Index particles, Index most_bytes) {
  const weft::Scatter density(grid, most_bytes);
  weft::for_each(particles, WEFT_KERNEL(Index p) { density(p % 3, p % 5) += 2; });
}

TEST_CASE("gather and scatter_add agree with a loop") {
  // Few and many additions, to a small and a large target: every strategy.
  const Index cases[][2] = {{1, 0}, {7, 100}, {7, 20000}, {50000, 20000}};
  for (const auto& [size, count] : cases) {
    auto expected = support::random_values<int>(size, 7, -99, 99);
    const auto indices = support::random_values<Index>(count, 8, 0, size);
    const auto a = weft::from_host(expected);
    const auto on_device = weft::from_host(indices);
    std::vector<int> picked;
    for (const Index index : indices) picked.push_back(expected[index]);
    const Array<int> got = weft::gather(a, on_device);
    CHECK(weft::to_vector(got) == picked);
    weft::scatter_add(a, on_device, got);
    for (Index k = 0; k < count; ++k) expected[indices[k]] += picked[k];
    CHECK(weft::to_vector(a) == expected);
  }
}

TEST_CASE("gather and scatter_add move whole rows") {
  const auto table = weft::from_host(std::vector{1, 2, 3, 4, 5, 6}, 3, 2);
  const auto rows = weft::from_host<Index>({2, 0, 2});
  const auto picked = weft::gather(weft::Queue(), table, rows);
  CHECK(weft::to_vector(picked) == std::vector{5, 6, 1, 2, 5, 6});
  weft::scatter_add(table, rows, picked);
  CHECK(weft::to_vector(table) == std::vector{2, 4, 3, 4, 15, 18});
  weft::scatter_add(table, rows, table);
  CHECK(weft::to_vector(table) == std::vector{5, 8, 3, 4, 32, 40});
  weft::gather(table, rows, table);
  CHECK(weft::to_vector(table) == std::vector{32, 40, 5, 8, 32, 40});
}

TEST_CASE("a bad index among many spoils no other") {
  std::vector<Index> indices = support::counting<Index>(3001), expected = indices;
  const auto a = weft::from_host(indices);
  indices[1500] = -1;
  expected[1500] = 0;
  const Array<Index> out(a.size());
  const std::string text = message_of<weft::KernelFault>([&] {
    weft::gather(a, weft::from_host(indices), out);
    weft::wait();
  });
  CHECK(contains(text, "(-1)"));
  CHECK(weft::to_vector(out) == expected);
}

TEST_CASE("a bad index is skipped, and named with its array") {
  const auto a = weft::from_host(std::vector{10, 20, 30}, "a"),
             out = weft::from_host(std::vector{1, 1, 1}, "out");
  std::string text = message_of<weft::KernelFault>([&] {
    weft::gather(a, weft::from_host<Index>({2, 77, 0}), out);
    weft::wait();
  });
  CHECK((contains(text, "gather from 'a' (3)") && contains(text, "(77)")));
  CHECK(weft::to_vector(out) == std::vector{30, 1, 10});

  text = message_of<weft::KernelFault>([&] {
    weft::scatter_add(a, weft::from_host<Index>({1, -5, 1}), out);
    weft::wait();
  });
  CHECK((contains(text, "scatter_add to 'a' (3)") && contains(text, "(-5)")));
  CHECK(weft::to_vector(a) == std::vector{10, 60, 30});

  const auto two = weft::from_host(std::vector<Index>{0, 1}, "two");
  text = message_of<weft::ShapeMismatch>([&] { weft::scatter_add(a, two, out); });
  CHECK((contains(text, "'out' (3)") && contains(text, "'two' (2)")));
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::gather(a, two, out); }), "'out' (3)"));
}

TEST_CASE("a Scatter adds every deposit, with private copies or without") {
  const Grid grid("grid", 3, 5);
  deposit(grid, 15 * 3000);
  int expected = 6000;
  CHECK(weft::to_vector(grid) == std::vector(15, expected));
  for (const Index most_bytes : {0, 60, 1 << 20}) {
    deposit_unfinished(grid, 15 * 3000, most_bytes);
    expected += 6000;
    CHECK(weft::to_vector(grid) == std::vector(15, expected));
  }
}

TEST_CASE("a histogram of integers is exact") {
  const int cases[][4] = {{0, 4, 0, 4},        {1000, 1, -5, 5},     {40000, 256, 0, 1024},
                          {40000, 7, -49, 49}, {9000, 9000, 3, 777}, {100, 3, 5000, 6000}};
  for (const auto& [n, bins, low, high] : cases) {
    const auto values = support::random_values<int>(n, 9, -100, 1100);
    std::vector<Index> expected(bins);
    for (const int value : values) {
      if (value >= low && value < high) ++expected[Index{value - low} * bins / (high - low)];
    }
    CHECK(weft::to_vector(weft::histogram(weft::from_host(values), bins, low, high)) == expected);
  }
}

TEST_CASE("a long histogram counts each value once, in bins of a whole width or not") {
  const auto values = support::random_values<int>(40'001, 3, -70, 70);
  const auto array = weft::from_host(values);
  for (const int bins : {12, 7}) {
    for (const Index first : {0, 1}) {
      std::vector<Index> expected(static_cast<std::size_t>(bins));
      for (auto at = values.begin() + first; at != values.end(); ++at) {
        if (*at >= -60 && *at < 60) ++expected[(*at + 60) * bins / 120];
      }
      CHECK(weft::to_vector(weft::histogram(array.slice(weft::Span{first, array.size()}), bins, -60, 60)) ==
            expected);
    }
  }
  const auto bytes = weft::from_host(std::vector<std::uint8_t>{0, 127, 128, 255, 255});
  CHECK(weft::to_vector(weft::histogram(bytes, 2, 0, 256)) == std::vector<Index>{2, 3});
}

TEST_CASE("a histogram of floats is half-open and ignores NaN") {
  const float infinity = std::numeric_limits<float>::infinity();
  const auto values = weft::from_host(
      std::vector<float>{0, -0.0f, 49, 97.99999f, 98, -1e-30f, infinity, -infinity, std::nanf("")}, "values");
  const auto counts = weft::from_host(std::vector<Index>{9, 9}, "counts");
  weft::histogram(values, 2, 0, 98, counts);
  CHECK(weft::to_vector(counts) == std::vector<Index>{2, 2});

  CHECK(contains(message_of<weft::Error>([&] { weft::histogram(values, 0, 0, 1); }),
                 "'values' (9) cannot be counted in 0 bins"));
  CHECK(contains(message_of<weft::Error>([&] { weft::histogram(values, 2, 3, 1); }), "are 3 and 1"));
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::histogram(values, 3, 0, 1, counts); }),
                 "'counts' (2)"));
}

}  // namespace
