// variance and quantile.
#include <algorithm>
#include <ostream>
#include <weft/ode.hpp>
#include <weft/weft.hpp>

#include "../support.hpp"

namespace {

using support::contains;
using support::message_of;
using weft::Array;
using weft::Axis;
using weft::from_host;
using weft::Index;
using weft::quantile;
using weft::to_vector;
using weft::variance;
using Doubles = std::vector<double>;

double two_pass_variance(const Doubles& values) {
  long double mean = 0, squares = 0;
  const auto count = static_cast<long double>(values.size());
  for (const double value : values) mean += (static_cast<long double>(value) - values.back()) / count;
  for (const double value : values) {
    const long double distance = static_cast<long double>(value) - values.back() - mean;
    squares += distance * distance;
  }
  return static_cast<double>(squares / count);
}

template <class T>
double sorted_quantile(std::vector<T> values, double q) {
  std::sort(values.begin(), values.end());
  const double position = q * static_cast<double>(values.size() - 1);
  const auto place = static_cast<std::size_t>(position);
  const auto low = static_cast<double>(values[place]);
  return low + (position - static_cast<double>(place)) *
                   (static_cast<double>(values[std::min(place + 1, values.size() - 1)]) - low);
}

template <class T>
std::vector<T> line_of(const std::vector<T>& values, Index first, Index step, Index count) {
  std::vector<T> line;
  for (Index k = 0; k < count; ++k) line.push_back(values.data()[first + k * step]);
  return line;
}

TEST_CASE("variance is accurate far from zero, and has the host's bits") {
  std::vector<float> alternating(20000, 1e6F);
  for (std::size_t k = 1; k < alternating.size(); k += 2) alternating[k] += 1;
  CHECK(variance(from_host(alternating)) == 0.25F);
  for (const Index n : {1, 2, 33, 511, 512, 4097, 20001}) {
    CAPTURE(n);
    Doubles values = support::random_values<double>(n, 5, 1e9, 1e9 + 0.7);
    if (n % 2 == 1) values[0] = 0.1;
    const double found = variance(from_host(values)), expected = two_pass_variance(values);
    CHECK(std::abs(found - expected) <= (support::strict_math ? 1e-13 : 1e-6) * expected);
    if (support::strict_math) CHECK(found == variance(weft::host(), weft::wrap(values)));
  }
}

TEST_CASE("variance has a reduction's forms, and is an argument of together") {
  constexpr Index rows = 1100;
  const Doubles values = support::random_values<double>(3 * rows, 6, -1, 3);
  const Array<double, 2> table = from_host(values, rows, 3);
  const Doubles columns = to_vector(variance(table, Axis{0}));
  const Array<double> three(3), one(1);
  variance(weft::transpose(table), Axis{1}, three);
  for (Index k = 0; k < 3; ++k) {
    const Doubles column = line_of(values, k, 3, rows);
    CHECK(columns.data()[k] == doctest::Approx(two_pass_variance(column)).epsilon(1e-13));
    if (support::strict_math) CHECK(columns.data()[k] == variance(from_host(column)));
  }
  if (support::strict_math) CHECK(to_vector(three) == columns);
  variance(table, one);
  const auto [mean, spread] = weft::together(weft::mean_of(table), weft::variance_of(table));
  CHECK(spread == doctest::Approx(two_pass_variance(values)).epsilon(1e-13));
  CHECK((to_vector(one)[0] == doctest::Approx(spread).epsilon(1e-15) &&
         mean == doctest::Approx(1).epsilon(0.1)));
  CHECK_THROWS_AS(variance(Array<double>(0)), weft::Error);
}

TEST_CASE("variance of integers, complex numbers, Vecs, and what is not finite") {
  CHECK(variance(from_host({2'000'000'000, 2'000'000'001})) == 0.25);
  CHECK(variance(from_host<weft::Complex<float>>({{1, 0}, {3, 4}})) == 5.0F);
  CHECK(variance(from_host<weft::Vec<int, 2>>({{1, 0}, {2, 4}})) == weft::Vec<double, 2>{0.25, 4});
  if (!support::strict_math) return;
  CHECK(variance(from_host(Doubles(600, 1e300))) == 0);
  CHECK(variance(from_host({1e200, -1e200})) == HUGE_VAL);
  for (const double bad : {HUGE_VAL, std::nan("")}) {
    for (const std::size_t n : {1U, 1024U}) {
      Doubles values(n, 1);
      values[n / 3] = bad;
      CHECK(std::isnan(variance(from_host(values))));
    }
  }
}

// Each q has few bits and the values are whole, so every way to interpolate is exact.
TEST_CASE_TEMPLATE("quantile agrees with a sort, and leaves its input alone", T, double, std::int8_t) {
  for (const Index n : {1, 2, 7, 256, 257, 17000, 32768}) {
    for (const int spread : {1, 3, sizeof(T) == 1 ? 128 : 1'000'000}) {
      const std::vector<int> whole =
          support::random_values<int>(n, 7, -spread + (spread == 1 ? 1 : 0), spread);
      const std::vector<T> values(whole.begin(), whole.end());
      const Array<T> a = from_host(values);
      for (const double q : n < 1000 ? Doubles{0, 0.125, 0.5, 1} : Doubles{0.625}) {
        CAPTURE(n);
        CAPTURE(q);
        CHECK(quantile(a, q) == sorted_quantile(values, q));
      }
      CHECK(to_vector(a) == values);
    }
  }
}

TEST_CASE("quantile along each axis, of any layout and of expressions") {
  const std::vector<int> values = support::random_values<int>(2 * 300 * 11, 8, -500, 500);
  const Array<int, 3> a = from_host(values, 2, 300, 11);
  const Index extents[] = {2, 300, 11}, strides[] = {3300, 11, 1};
  for (int axis = 0; axis < 3; ++axis) {
    Doubles expected;
    for (Index first = 0; first < a.size(); ++first) {
      if (first / strides[axis] % extents[axis] == 0)
        expected.push_back(sorted_quantile(line_of(values, first, strides[axis], extents[axis]), 0.75));
    }
    CHECK(to_vector(quantile(a, 0.75, Axis{axis})) == expected);
    CHECK(to_vector(weft::transposed(quantile(weft::transposed(a), 0.75, Axis{-1 - axis}))) == expected);
  }
  CHECK(quantile(weft::transposed(a), 0.25) == sorted_quantile(values, 0.25));
  CHECK(quantile(a * 2, 0.25) == 2 * sorted_quantile(values, 0.25));
  CHECK(quantile(a.slice(0, weft::all, 4), 0.5) == sorted_quantile(line_of(values, 4, 11, 300), 0.5));
}

TEST_CASE("quantile into an array, in a graph, and with origins") {
  const Array<float, 2> a = from_host(std::vector<float>{4, 1, 2, 8, 9, 0}, "a", 2, 3);
  const Array<float> middle(1);
  const weft::Graph graph = weft::record([&] { quantile(a, 0.5, middle); });
  weft::assign(a, a + 1);
  graph.run();
  CHECK(to_vector(middle)[0] == 4);
  const auto moved = quantile(weft::Queue(), weft::with_origin(a, 5, -1), 0.5, Axis{0});
  CHECK((moved.begin(0) == -1 && to_vector(moved) == std::vector<float>{7, 6, 2}));
  quantile(a, 1, Axis{1}, a.slice(weft::all, 0));
  CHECK(to_vector(a) == std::vector<float>{5, 2, 3, 10, 10, 1});

  CHECK(contains(message_of([&] { quantile(a, 50); }), "'a' (2 x 3): q is 50. Give a fraction from 0 to 1"));
  CHECK_THROWS_AS(quantile(a, 0.5, Axis{0}, middle), weft::ShapeMismatch);
  CHECK_THROWS_AS(quantile(Array<float>(0), 0.5), weft::Error);
  CHECK_THROWS_AS(quantile(Array<float, 2>(0, 3), 0.5, Axis{0}), weft::Error);
  CHECK(quantile(Array<float, 2>(0, 3), 0.5, Axis{1}).empty());
}

TEST_CASE("quantile of extreme values") {
  CHECK(quantile(from_host({INT64_MAX, INT64_MIN, INT64_MIN}), 0.75) == 0);
  CHECK(quantile(from_host({1.7e308, -1.7e308}), 0.5) == 0);
  if (!support::strict_math) return;
  CHECK(quantile(from_host({1.0, HUGE_VAL, 2.0}), 0.5) == 2);
  CHECK(quantile(from_host({1.0, -HUGE_VAL}), 0.5) == -HUGE_VAL);
  CHECK_THROWS_AS(quantile(from_host({1.0}), std::nan("")), weft::Error);
  for (const Index n : {1, 300, 32768}) {
    std::vector<float> values(static_cast<std::size_t>(2 * n), 3);
    values.back() = -std::nanf("");
    const std::vector<float> columns = to_vector(quantile(from_host(values, n, 2), 0, Axis{0}));
    CHECK((columns[0] == 3 && std::isnan(columns[1])));
  }
}

using V = weft::Vec<double, 2>;

// The first component grows at the rate p, and the second has a pole if p is above 2.
struct Growth {
  WEFT_FUNCTION V operator()(V u, double p, double /*t*/) const { return {p, p > 2.5 ? 9 * u[1] * u[1] : 0}; }
};

TEST_CASE("a summary of the members of an ensemble that did not fail") {
  const auto solution = weft::ode::solve(Growth{}, V{0, 1}, from_host({0.0, 3.0, 1.0, 2.0}));
  // [members]
  const auto last = solution.states.slice(weft::all, solution.times.size() - 1);
  const weft::Array<V> ends = weft::copy_if(last, solution.status == weft::ode::Status::ok);
  const auto [mean, spread] = weft::together(weft::mean_of(ends), weft::variance_of(ends));
  const V median = weft::quantile(ends, 0.5);
  // [/members]
  CHECK(ends.size() == 3);
  CHECK((mean[0] == doctest::Approx(1) && spread[0] == doctest::Approx(2.0 / 3) && spread[1] == 0));
  CHECK((median[0] == doctest::Approx(1) && median[1] == 1));
}

}  // namespace
