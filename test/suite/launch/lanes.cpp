#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <vector>
#include <weft/core.hpp>

namespace {

using weft::Index;

// [escape]
struct Orbit {
  weft::Complex<float> c, z;
  int steps;
};

weft::Array<int> escape_times(weft::Array<const weft::Complex<float>> points, int limit) {
  const weft::Array<int> times("times", points.size());
  weft::for_lanes(
      "mandelbrot", points.size(), WEFT_KERNEL(Index i) { return Orbit{points(i), 0, 0}; },
      WEFT_KERNEL(Orbit & orbit) {
        orbit.z = orbit.z * orbit.z + orbit.c;
        return ++orbit.steps < limit && weft::norm(orbit.z) <= 4;
      },
      WEFT_KERNEL(Index i, const Orbit& orbit) { times(i) = orbit.steps; });
  return times;
}
// [/escape]

struct Countdown {
  int left, taken, pauses;
};

struct Tally {
  int starts, steps, pauses, ends;
  bool operator==(const Tally&) const = default;
};

// Item i takes lengths(i) steps, and pauses after every fifth.
void count_down(const weft::Range<1>& range, weft::Array<const int> lengths, weft::Array<Tally> tallies) {
  weft::for_lanes(
      range,
      WEFT_KERNEL(Index i) {
        ++tallies(i).starts;
        return Countdown{lengths(i), 0, 0};
      },
      WEFT_KERNEL(Countdown & s) {
        WEFT_ASSERT(s.left > 0, "stepped past the end", s.left);
        ++s.taken;
        return --s.left > 0 && s.taken % 5 != 0;
      },
      WEFT_KERNEL(Index i, Countdown & s) {
        if (s.left > 0) return ++s.pauses > 0;
        tallies(i) = {tallies(i).starts, s.taken, s.pauses, tallies(i).ends + 1};
        return false;
      });
}

class Sealed {
 public:
  WEFT_FUNCTION explicit Sealed(int value) : value_(value) {}
  WEFT_FUNCTION int value() const { return value_; }

 private:
  int value_;
};

struct Base {
  short first, second;
};
struct Derived : Base {};
enum class Colour : std::uint8_t { red, green };

struct Assorted {
  bool flag;
  signed char small;
  Colour colour;
  double grid[2][2];
  std::array<Index, 2> pair;
  Derived derived;
  Countdown nested;
};

struct Large {
  int values[1100];
};

void carry_members(weft::Array<int> intact) {
  weft::for_lanes(
      intact.size(),
      WEFT_KERNEL(Index i) {
        const int k = static_cast<int>(i);
        return Assorted{k % 2 == 0,    -3,        Colour::green,    {{1, 2}, {3, k + 0.5}},
                        {i << 40, -i}, {{7, -8}}, {k % 7 + 1, 0, 0}};
      },
      WEFT_KERNEL(Assorted & s) {
        s.grid[0][1] += 1;
        return --s.nested.left > 0;
      },
      WEFT_KERNEL(Index i, const Assorted& s) {
        const int k = static_cast<int>(i);
        intact(i) += s.flag == (k % 2 == 0) && s.small == -3 && s.colour == Colour::green &&
                     s.grid[0][1] == 3 + k % 7 && s.grid[1][1] == k + 0.5 && s.pair[0] == i << 40 &&
                     s.pair[1] == -i && s.derived.second == -8;
      });
  weft::for_lanes(
      intact.size(), WEFT_KERNEL(Index i) { return Sealed(static_cast<int>(i) + 1); },
      WEFT_KERNEL(Sealed & s) {
        s = Sealed(2 * s.value());
        return s.value() < 1000;
      },
      WEFT_KERNEL(Index i, Sealed s) {
        intact(i) += s.value() >= 1000 && s.value() < 2000 && s.value() % (i + 1) == 0;
      });
  weft::for_lanes(
      intact.size(), WEFT_KERNEL(Index i) { return Large{{static_cast<int>(i)}}; },
      WEFT_KERNEL(Large & s) { return ++s.values[1099] < 3; },
      WEFT_KERNEL(Index i, const Large& s) { intact(i) += s.values[0] == i && s.values[1099] == 3; });
}

}  // namespace

TEST_CASE("for_lanes starts, pauses and ends each item of its range, and no other") {
  for (const int count : {0, 1, 15, 16, 17, 31, 32, 33, 100, 2500}) {
    CAPTURE(count);
    std::vector<int> lengths;
    std::vector<Tally> expected;
    for (int i = 0; i < count + 4; ++i) {
      const int length = i == 9 ? 300 : 1 + i * 7 % 23;
      lengths.push_back(length);
      expected.push_back(i >= 3 && i < count + 3 ? Tally{1, length, (length - 1) / 5, 1} : Tally{});
    }
    const weft::Array<Tally> tallies("tallies", count + 4);
    count_down(weft::Range({3}, {count + 3}), weft::from_host(lengths), tallies);
    CHECK(weft::to_vector(tallies) == expected);
  }
}

TEST_CASE("for_lanes reports a fault in a step") {
  const weft::Array<Tally> tallies("tallies", 3);
  const auto run = [&] {
    count_down(weft::Range{3}, weft::from_host({4, 0, 2}), tallies);
    weft::wait();
  };
  CHECK_THROWS_WITH_AS(run(), doctest::Contains("stepped past the end"), weft::KernelFault);
}

TEST_CASE("for_lanes finds escape times") {
  const auto points =
      weft::from_host<weft::Complex<float>>({{0, 0}, {3, 0}, {1, 0}, {0, 1}, {0.5f, 0}, {-2, 0}, {0, 2}});
  CHECK(weft::to_vector(escape_times(points, 50)) == std::vector<int>{50, 1, 3, 50, 5, 50, 2});
}

TEST_CASE("for_lanes carries every kind of state") {
  const weft::Array<int> intact("intact", 70);
  carry_members(intact);
  CHECK(weft::to_vector(intact) == std::vector<int>(70, 3));
}

TEST_CASE("for_lanes on the host takes any callable") {
  std::vector<int> digits(40);
  weft::for_lanes(
      weft::host(), "digits", digits.size(), [](Index i) { return weft::Vec<Index, 2>{Index{1} << i, 0}; },
      [](auto& s) { return ++s[1], (s[0] /= 10) != 0; },
      [&](Index i, const auto& s) { digits[static_cast<std::size_t>(i)] = static_cast<int>(s[1]); });
  CHECK((digits[0] == 1 && digits[10] == 4 && digits[39] == 12));
}
