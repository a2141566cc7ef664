// Integers of few bits and of mixed signs.
#include <ostream>
#include <weft/weft.hpp>

#include "../support.hpp"

using support::contains;
using support::message_of;
using weft::Array;
using weft::Index;
using weft::Vec;

TEST_CASE("the integers of a Vec are summed in 64 bits, and averaged in double") {
  using Pixel = Vec<std::uint8_t, 3>;
  using Total = Vec<std::uint64_t, 3>;
  const Pixel colour{200, 100, 50};
  const Array<Pixel, 2> image = weft::from_host(std::vector<Pixel>(512, colour), 2, 256);
  CHECK(weft::mean(image) == Vec<double, 3>{200, 100, 50});
  CHECK(weft::sum(image) == Total{102400, 51200, 25600});
  CHECK(weft::dot(image, image) == Total{512 * 40000UL, 512 * 10000UL, 512 * 2500UL});
  CHECK(weft::product(image.slice(weft::all, 0)) == Total{40000, 10000, 2500});
  CHECK(weft::to_vector(weft::sum(image, weft::Axis{1})) == std::vector<Total>(2, {51200, 25600, 12800}));
  CHECK(weft::to_vector(weft::mean(image, weft::Axis{0}))[255] == Vec<double, 3>{200, 100, 50});

  // The results go wherever the elements' own type would.
  using Pair = Vec<int, 2>;
  const Array<Pair> pairs = weft::from_host(std::vector<Pair>{{2'000'000'000, 1}, {2'000'000'000, 2}});
  const auto [large, small] = weft::sum(pairs);
  CHECK((large == 4'000'000'000 && small == 3));
  CHECK(weft::mean(pairs)[1] == 1.5);
  Pair middle = weft::mean(pairs);
  CHECK(middle == Pair{2'000'000'000, 1});
  middle -= weft::sum(pairs) / 2;
  CHECK(middle == Pair{});
  CHECK(weft::mean(image) == colour);
  CHECK(weft::sum(pairs) * 0.5 == Vec<double, 2>{2e9, 1.5});
  middle = middle + weft::sum(pairs) - weft::sum(pairs);
  CHECK(middle == Pair{});
  CHECK(weft::to_vector(weft::mean(pairs, weft::Axis{0}))[0] == Vec<double, 2>{2e9, 1.5});
  CHECK(weft::to_vector(weft::sum(pairs, weft::Axis{0}))[0] == Vec<Index, 2>{4'000'000'000, 3});
}

TEST_CASE("a result that its output cannot hold is an error") {
  const auto refused = [](const auto& call) {
    CHECK(
        contains(message_of([&] { call(), weft::wait(); }), "out of the range of the output's element type"));
  };
  const auto large = weft::from_host(std::vector<int>(300, 1 << 30));
  const Array<int> out(1);
  refused([&] { weft::sum(large, out); });
  refused([&] { weft::sum(large, weft::Axis{0}, out); });
  refused([&] { weft::histogram(large, 1, 0, INT32_MAX, Array<std::uint8_t>(1)); });
  refused([&] { weft::reduce_by_key(large, large); });
  weft::sum(large / (1 << 20), out);
  CHECK(weft::value_at(out, 0) == 300 * 1024);
}

TEST_CASE("no integer division traps") {
  constexpr int least = INT32_MIN;
  const auto a = weft::from_host({6, 0, 8, least, 7, -7}), b = weft::from_host({3, 0, 0, -1, -1, 2});
  CHECK(weft::to_vector(a / b) == std::vector{2, 0, 0, least, -7, -3});
  CHECK(weft::to_vector(weft::divides(a, b)) == weft::to_vector(a / b));
  CHECK(weft::to_vector(a % b) == std::vector{0, 0, 0, 0, 0, -1});
  CHECK(weft::count(a / 0U) == 0);
  using Pair = Vec<int, 2>;
  const auto pairs = weft::from_host({Pair{6, 0}, Pair{least, 2}});
  CHECK(weft::to_vector(12 / pairs) == std::vector<Pair>{{2, 0}, {0, 6}});
  CHECK(weft::to_vector(pairs / Pair{-1, 0}) == std::vector<Pair>{{-6, 0}, {least, 0}});
}

TEST_CASE("fractions add up before they become integers") {
  const Array<int> a(6), total(1);
  weft::iota(a, 0, 0.5);
  CHECK(weft::to_vector(a) == std::vector{0, 0, 1, 1, 2, 2});
  const auto halves = weft::from_host(std::vector(6, 0.5f));
  CHECK(weft::exclusive_scan(halves, a, 0.5, weft::with_total) == 3.5);
  CHECK(weft::to_vector(a) == std::vector{0, 1, 1, 2, 2, 3});
  weft::inclusive_scan(halves, a, total);
  CHECK((weft::value_at(a, 3) == 2 && weft::value_at(total, 0) == 3));
  weft::inclusive_scan_by_key(weft::from_host({1, 1, 1, 2, 2, 2}), halves, a);
  CHECK(weft::to_vector(a) == std::vector{0, 1, 1, 0, 1, 1});
}

TEST_CASE("a scalar that integer elements cannot hold is an error") {
  const Array<std::uint8_t> bytes(200);
  CHECK(contains(message_of([&] { weft::fill(bytes, 0.5); }), "fill: the value is 0.5, which the array's"));
  CHECK(contains(message_of([&] { weft::fill(bytes, 256); }), "the value is 256"));
  CHECK(contains(message_of([&] { weft::iota(bytes, 57); }), "iota: the last value is 256"));
  CHECK(contains(message_of([&] { weft::exclusive_scan(bytes, bytes, 1e9); }), "the initial value is 1"));
  CHECK(weft::count(bytes) == 0);
  weft::fill(bytes, -1);
  CHECK(weft::value_at(bytes, 0) == 255);
  weft::iota(bytes, 199, -1);
  CHECK(weft::sum(bytes) == 199 * 100);
}

TEST_CASE("signed and unsigned integers compare by value") {
  const Array<std::uint64_t> sizes = weft::from_host(std::vector<std::uint64_t>{0, 1, 1UL << 63, ~0UL});
  CHECK(weft::count(sizes < -1) == 0);
  CHECK(weft::count(sizes <= -1) == 0);
  CHECK(weft::count(sizes == -1) == 0);
  CHECK(weft::count(-1 != sizes) == 4);
  CHECK(weft::count(sizes > INT64_MIN) == 4);
  CHECK(weft::count(1 >= sizes) == 2);
  CHECK(weft::to_vector(weft::clamp(sizes, -1, 5)) == std::vector<std::uint64_t>{0, 1, 5, 5});
  CHECK(weft::to_vector(weft::max(sizes, -1)) == weft::to_vector(sizes));
  CHECK(weft::to_vector(weft::searchsorted(sizes, weft::from_host({-1, 1, 2}))) ==
        std::vector<Index>{0, 1, 2});
  static_assert(weft::less(-1, 0U) && weft::greater(0U, -1) && weft::min(-1, 3U) == 0);
}
