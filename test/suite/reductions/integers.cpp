// Integers of few bits and of mixed signs.
#include <ostream>
#include <weft/weft.hpp>

#include "../support.hpp"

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
  const Array<Pair> along = weft::mean(pairs, weft::Axis{0});
  CHECK(weft::to_vector(along)[0] == Pair{2'000'000'000, 1});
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
