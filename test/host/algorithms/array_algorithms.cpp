// The array algorithms over more types and ranks than the suite can afford on every back end.
#include <algorithm>
#include <numeric>
#include <thread>
#include <weft/weft.hpp>

#include "../../suite/support.hpp"

namespace {

using weft::Array;
using weft::Axis;
using weft::Index;

template <class T>
void check_strided_copy(T (*make)(Index)) {
  constexpr Index rows = 37, columns = 5;
  const Array<T, 2> from(rows, columns), to(columns, rows);
  for (Index k = 0; k < from.size(); ++k) from.data()[k] = make(k);
  weft::transpose(from, to);
  Index wrong = 0;
  for (Index k = 0; k < from.size(); ++k) wrong += to(k % columns, k / columns) == make(k) ? 0 : 1;
  CHECK(wrong == 0);
}

template <class T, class End>
void check_bins(const std::vector<T>& values, Index bins, End low, End high) {
  __extension__ using Exact = __int128;
  std::vector<Index> expected(bins);
  for (const Exact value : values) {
    if (value >= low && value < high)
      ++expected[static_cast<Index>((value - low) * bins / (Exact{high} - low))];
  }
  CHECK(weft::to_vector(weft::histogram(weft::from_host(values), bins, low, high)) == expected);
}

TEST_CASE("elements of any size pass through the host's buffers") {
  const weft::DeviceScope scope(weft::host());
  using Large = weft::Vec<Index, 5000>;  // more than the buffers hold
  check_strided_copy(+[](Index k) { return static_cast<std::uint8_t>(k); });
  check_strided_copy(+[](Index k) { return weft::Vec<Index, 3>{k, -k, 2 * k}; });
  check_strided_copy(+[](Index k) { return Large{k, 1}; });
}

TEST_CASE("a target too large for the caches is written whole, from any alignment") {
  const weft::DeviceScope scope(weft::host());
  const Index n = weft::detail::tuning::host_streaming_bytes / Index{sizeof(float)} + 77;
  const Array<float> guarded("guarded", n + 4);
  weft::fill(guarded.slice(weft::Span{3, n + 3}), 0.5f);
  CHECK(std::count(guarded.data() + 3, guarded.data() + n + 3, 0.5f) == n);
  CHECK((guarded(2) == 0 && guarded(n + 3) == 0));
}

TEST_CASE("a histogram counts long runs of one value, and values far outside") {
  const weft::DeviceScope scope(weft::host());
  std::vector<int> values = support::random_values<int>(70001, 3, -40000, 70000);
  for (const int value : {255, 0, 256, INT32_MIN, INT32_MAX}) values.insert(values.end(), 40000, value);
  check_bins(values, 256, 0, 256);
  check_bins(values, 100, -1600, 24000);
  check_bins(values, 255, -30000, 60001);
  check_bins(values, 257, 0, 257);
  check_bins(values, 4096, -4096, 61440);
  check_bins(values, 2, INT32_MAX - Index{3}, INT32_MAX + Index{5});
}

TEST_CASE("integer sums and products are 64-bit") {
  const weft::DeviceScope scope(weft::host());
  const Array<std::uint8_t> bytes("bytes", 1000);
  weft::fill(bytes, 255);
  static_assert(std::is_same_v<decltype(weft::sum(bytes)), std::uint64_t>);
  CHECK(weft::sum(bytes) == 255000);
  const auto large = weft::from_host({2000000000, -2000000000});
  CHECK(weft::product(large) == -4000000000000000000);
  CHECK(weft::product(Array<int>(0)) == 1);
  CHECK(weft::dot(large, large) == 8000000000000000000);
}

TEST_CASE("a float sum is about as accurate as a pairwise one") {
  const weft::DeviceScope scope(weft::host());
  const Array<float> tenths("tenths", 1 << 24);
  weft::fill(tenths, 0.1f);
  CHECK(weft::sum(tenths) == doctest::Approx(0.1f * double{1 << 24}).epsilon(1e-6));
}

TEST_CASE("the smaller reductions") {
  const weft::DeviceScope scope(weft::host());
  const auto x = weft::from_host({3e30f, -4e30f, 0.0f});
  CHECK(weft::norm(x) == doctest::Approx(5e30).epsilon(1e-6));
  CHECK((weft::any_of(x) && !weft::all_of(x)));
  CHECK((!weft::any_of(Array<float>(0)) && weft::all_of(Array<float>(0))));
  CHECK(weft::minimum(weft::from_host({HUGE_VALF})) == HUGE_VALF);
  CHECK(weft::mean(weft::from_host({1, 2})) == 1.5);

  const auto z = weft::from_host<weft::Complex<double>>({{3, 4}, {0, 12}});
  CHECK(weft::norm(z) == 13);
  CHECK(weft::sum(weft::conj(z)) == weft::Complex<double>(3, -16));
}

TEST_CASE("the norm of doubles survives squares that overflow or underflow") {
  const weft::DeviceScope scope(weft::host());
  for (const double unit : {0x1p-1074, 0x1p-600, 0x1p-530, 0x1p-480, 1.0, 0x1p508, 0x1p600, 0x1p1020, 0.0}) {
    CAPTURE(unit);
    CHECK(weft::norm(weft::from_host({3 * unit, 0.0, -4 * unit})) == 5 * unit);
    CHECK(weft::norm(weft::from_host<weft::Complex<double>>({{3 * unit, 4 * unit}, {0, 12 * unit}})) ==
          13 * unit);
    const Array<weft::Vec<double, 2>, 2> pairs(40, 20);
    weft::fill(pairs, weft::Vec<double, 2>{unit / 64, unit / 64});
    CHECK(weft::norm(pairs) == 40 * (unit / 64));
  }
  CHECK(weft::norm(Array<double>(0)) == 0);
  CHECK(weft::norm(weft::from_host({1.0, HUGE_VAL})) == HUGE_VAL);
  CHECK(weft::isnan(weft::norm(weft::from_host({1e200, double{NAN}}))));
}

TEST_CASE("the arg forms count in row-major order along any axis of any layout") {
  const weft::DeviceScope scope(weft::host());
  const Array<int, 3, weft::ColMajor> cube("cube", 40, 3, 600);
  weft::fill_uniform(cube, 1, 0, 20);
  const auto values = weft::to_vector(cube);
  CHECK(weft::argmin(cube) == std::min_element(values.begin(), values.end()) - values.begin());
  const Index steps[] = {1800, 600, 1};
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<Index> expected;
    for (Index start = 0; start < cube.size(); ++start) {
      if (start / steps[axis] % cube.extent(axis) != 0) continue;
      Index best = 0;
      for (Index k = 0; k < cube.extent(axis); ++k) {
        if (values[start + k * steps[axis]] < values[start + best * steps[axis]]) best = k;
      }
      expected.push_back(best);
    }
    CHECK(weft::to_vector(weft::argmin(cube, Axis{axis})) == expected);
  }
}

TEST_CASE("histograms are exact at the ends of the integer types") {
  const weft::DeviceScope scope(weft::host());
  std::vector<std::uint8_t> bytes(256);
  std::iota(bytes.begin(), bytes.end(), 0);
  check_bins(bytes, 256, 0, 256);
  check_bins(bytes, 4, -512, 512);
  check_bins(bytes, 7, -10, 300);
  check_bins(bytes, 2, 256, 512);

  std::vector<Index> wide = support::random_values<Index>(999, 2, INT64_MIN, INT64_MAX);
  constexpr Index third = INT64_MAX / 3;
  wide.insert(wide.end(), {INT64_MIN, INT64_MAX, 0, -1, third - 1, third, 2 * third - 1, 2 * third});
  check_bins(wide, 3, Index{0}, 3 * third);
  check_bins(wide, 1000, INT64_MIN, INT64_MAX);
  check_bins(wide, 8, -(Index{1} << 62), Index{1} << 62);
}

TEST_CASE("a Scatter takes complex numbers from several host threads at once, and can be used again") {
  const weft::DeviceScope scope(weft::host());
  const Array<weft::Complex<double>> grid("grid", 5000);
  const weft::Scatter sums(grid);
  const auto work = [&] {
    weft::for_each(weft::host(), 10000, [&](Index i) { sums(i % 5000) -= weft::Complex<double>(1, -2); });
  };
  for (const double round : {1, 2}) {
    std::thread other(work);
    work();
    other.join();
    sums.finish();
    CHECK(weft::to_vector(grid) == std::vector(5000, round * weft::Complex<double>(-4, 8)));
  }
}

TEST_CASE("scatter_add reads its values before it adds any") {
  const weft::DeviceScope scope(weft::host());
  const auto a = weft::from_host({1, 10, 100}), next = weft::from_host({1, 2, 0});
  weft::scatter_add(a, next, weft::map([=](int k) { return a((k + 2) % 3); }, next));
  CHECK(weft::to_vector(a) == std::vector{101, 11, 110});
}

// Pearson's statistic for 64 classes that should be equally likely. It exceeds 130 once in a million trials.
template <class Fraction>
double chi_squared(Index draws, Fraction fraction) {
  double counts[64] = {}, total = 0;
  for (Index k = 0; k < draws; ++k) ++counts[std::min(63, static_cast<int>(64 * fraction(k)))];
  const double expected = static_cast<double>(draws) / 64;
  for (const double count : counts) total += (count - expected) * (count - expected) / expected;
  return total;
}

TEST_CASE("random numbers have their distributions") {
  const weft::DeviceScope scope(weft::host());
  constexpr Index n = 400000;
  const auto below = [](double x) { return 0.5 * std::erfc(-x / std::sqrt(2.0)); };
  const Array<float> normal("normal", n);
  weft::fill_normal(normal, 3);
  CHECK(chi_squared(n, [&](Index k) { return below(normal(k)); }) < 130);
  CHECK(chi_squared(n / 2, [&](Index k) {
          return below((normal(2 * k) + normal(2 * k + 1)) / std::sqrt(2.0));
        }) < 130);
  CHECK(chi_squared(n, [&](Index k) { return below((weft::Random(4, k).normal(1.0, 2.0) - 1) / 2); }) < 130);
  CHECK(chi_squared(n, [](Index k) { return weft::Random(k, 0).uniform<double>(); }) < 130);
  CHECK(chi_squared(n, [](Index k) { return weft::Random(5, 0, k << 32).uniform(-1.0f, 3.0f) / 4 + 0.25; }) <
        130);
  CHECK(chi_squared(n, [](Index k) { return (weft::Random(6, k).uniform(-32, 32) + 32) / 64.0; }) < 130);
}

TEST_CASE("uniform numbers stay below their upper end") {
  const weft::DeviceScope scope(weft::host());
  const std::uint32_t ones[] = {~0U, ~0U, ~0U, ~0U};
  const auto largest = [&]<class T>(auto distribution, T value) { return distribution(ones, &value), value; };
  using weft::detail::Uniform;
  using weft::detail::UniformBetween;
  CHECK(largest(Uniform<float>{}, 0.0f) == std::nextafter(1.0f, 0.0f));
  CHECK(largest(Uniform<double>{}, 0.0) == std::nextafter(1.0, 0.0));
  CHECK(largest(UniformBetween<float>{100, 101}, 0.0f) < 101);
  CHECK(largest(UniformBetween<int>{INT32_MIN, INT32_MAX}, 0) == INT32_MAX - 1);
  CHECK(largest(UniformBetween<Index>{INT64_MIN, INT64_MAX}, Index{0}) == INT64_MAX - 1);
}

TEST_CASE("skip passes over words") {
  const weft::DeviceScope scope(weft::host());
  for (const std::uint64_t words : {0, 1, 2, 3, 4, 9}) {
    weft::Random stepping(1, 2), skipping(1, 2);
    for (std::uint64_t k = 0; k <= words; ++k) stepping.uniform<unsigned>();
    skipping.uniform<unsigned>();
    skipping.skip(words);
    CHECK(stepping.bits() == skipping.bits());
  }
}

// The manual's example.
TEST_CASE("standardising the columns of a table") {
  const weft::DeviceScope scope(weft::host());
  const Array<double, 2> table("table", 1000, 4);
  // [standardise]
  weft::fill_normal(table, 42, 10.0, 3.0);
  const auto centred = table - weft::mean(table, Axis{0});  // nothing is stored yet
  const auto spread = weft::norm(centred, Axis{0}) / std::sqrt(1000.0);
  weft::assign(table, centred / spread);  // one kernel
  const auto [squares, outliers] =
      weft::together(weft::dot_of(table, table), weft::count_of(weft::abs(table) > 2));
  // [/standardise]
  CHECK(squares == doctest::Approx(4000));
  CHECK((outliers > 120 && outliers < 250));
}

}  // namespace
