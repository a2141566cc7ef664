// Reductions with several results, and of the user's own types.
#include <cmath>
#include <limits>
#include <ostream>

#include "../support.hpp"

using weft::Array;
using weft::Index;
using weft::Indexed;
using weft::Results;

namespace {

struct Tally {
  double energy = 0;
  int pairs = 0;
  WEFT_FUNCTION void operator+=(const Tally& other) {
    energy += other.energy;
    pairs += other.pairs;
  }
};

}  // namespace

TEST_CASE("each of several results has its own operator") {
  for (const int n : {0, 1, 33, 9001}) {
    std::vector<double> steps(static_cast<std::size_t>(n), 5);
    for (int i = n / 3; i < n; i += 7) steps[i] = 2;
    const auto m = weft::from_host(support::counting<double>(n)), dt = weft::from_host(steps);
    // [several]
    const auto [mass, least] = weft::reduce(
        n, weft::Results{0.0, weft::Indexed<double>{1e300, -1}}, weft::together(weft::plus, weft::min),
        WEFT_KERNEL(int i) { return weft::Results{m(i), weft::Indexed<double>{dt(i), i}}; });
    // [/several]
    CHECK(mass == n * (n - 1.0) / 2);
    CHECK(least == (n == 0 ? Indexed{1e300, -1} : Indexed{2.0, n / 3}));
  }
}

TEST_CASE("results convert one by one, and one operator may serve them all") {
  auto sums = weft::reduce(
      weft::current_device(), 1000, Results{0.5, Index{0}, weft::Vec<double, 2>{}}, weft::plus,
      WEFT_KERNEL(int i) { return Results{0.25F, i, weft::Vec<double, 2>{1, 2}}; });
  CHECK(sums.get<0>() == 250.5);
  CHECK(++sums.get<1>() == 499501);
  CHECK(sums.get<2>() == weft::Vec<double, 2>{1000, 2000});
}

TEST_CASE_IF("each member of a Vec gets the bits of its own sum", support::strict_math, "strict math") {
  constexpr int n = 20011;
  const auto x = weft::from_host(support::random_values(n + 4, 5, -1.0F, 1.0F));
  // A CPU's registers hold the lanes of three sums, but not of five.
  using Three = weft::Vec<float, 3>;
  using Five = weft::Vec<float, 5>;
  const Three three =
      weft::reduce(n, Three{}, weft::plus, WEFT_KERNEL(int i) { return Three{x(i), x(i + 1), x(i + 2)}; });
  const Five five = weft::reduce(
      n, Five{}, weft::plus,
      WEFT_KERNEL(int i) { return Five{x(i), x(i + 1), x(i + 2), x(i + 3), x(i + 4)}; });
  for (int k = 0; k < 5; ++k) {
    const float own = weft::reduce(n, 0.0F, weft::plus, WEFT_KERNEL(int i) { return x(i + k); });
    CHECK(five[k] == own);
    if (k < 3) CHECK(three[k] == own);
  }
}

TEST_CASE_IF("an Indexed tie goes to the lower index, and a NaN wins", support::strict_math, "strict math") {
  const Indexed<float> early{1, 3}, late{1, 8}, nan{std::numeric_limits<float>::quiet_NaN(), 9};
  CHECK(weft::max(late, early) == early);
  CHECK(weft::max(early, late) == early);
  CHECK(weft::min(late, early) == early);
  CHECK(weft::max(early, Indexed<float>{2, 9}).index == 9);
  CHECK(weft::min(early, nan).index == 9);
  CHECK(weft::max(nan, early).index == 9);
}

TEST_CASE("plus adds a struct that has only +=") {
  const Tally total = weft::reduce(
      weft::current_device(), 700, Tally{}, weft::plus, WEFT_KERNEL(int i) { return Tally{0.5, i % 2}; });
  CHECK(total.energy == 350);
  CHECK(total.pairs == 350);
}
