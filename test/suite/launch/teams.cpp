// Teams: their loops, inner teams and scratch, at every size that a GPU gives them.
#include <limits>

#include "../support.hpp"

namespace {

using support::contains;
using support::message_of;
using weft::Array;
using weft::Index;
using weft::Range;
using weft::Team;

constexpr int team_sizes[] = {1, 3, 8, 32, 48, 1000};
const std::vector<int> inner_counts{0, 1, 2, 7, 8, 15, 16, 21, 31, 32, 33, 47, 64, 65, 255, 257, 1000};

// x -> scale * x + shift. Composing these is associative, but not commutative.
struct Affine {
  unsigned scale, shift;
  bool operator==(const Affine&) const = default;
};
struct Compose {
  WEFT_FUNCTION Affine operator()(Affine first, Affine second) const {
    return {first.scale * second.scale, first.shift * second.scale + second.shift};
  }
};
WEFT_FUNCTION Affine affine_at(Index k) {
  return {static_cast<unsigned>(2 * k + 3), static_cast<unsigned>(k)};
}

// It has no identity, no default and no padding to spare, and is larger than one turn of a GPU's hand-over.
struct Tally {
  WEFT_FUNCTION explicit Tally(int one) : counts{} { counts[one % 37] = 1; }
  int counts[37];
};
struct AddTallies {
  WEFT_FUNCTION Tally operator()(Tally a, const Tally& b) const {
    for (int k = 0; k < 37; ++k) a.counts[k] += b.counts[k];
    return a;
  }
};

struct RowTotals {
  double sum, least;
  weft::Vec<float, 3> vector;
  Index largest_at;
  int tallied;
  bool operator==(const RowTotals&) const = default;
};

template <class Items>
void check_reductions(const Items& rows) {
  const auto counts = weft::from_host(inner_counts);
  const Array<RowTotals> out(counts.size());
  constexpr double far = support::strict_math ? std::numeric_limits<double>::infinity() : 1e300;
  weft::for_each(
      rows, WEFT_KERNEL(Team team, int i) {
        const int count = counts(i);
        using V = weft::Vec<float, 3>;
        const RowTotals totals{
            team.reduce(count, 7, weft::plus, [&](int k) { return k + 0.5; }),
            team.reduce(count, far, weft::min, [&](unsigned) { return far; }),
            team.reduce(Range({-3}, {count - 3}), V{1, 2, 3}, weft::plus,
                        [&](Index k) {
                          if (k < 0) return V{};
                          return V{1, static_cast<float>(k), -2};
                        }),
            team.reduce(count, weft::Indexed<int>{-1, -1}, weft::max,
                        [&](int k) { return weft::Indexed<int>{k % 10, k}; })
                .index,
            team.reduce(count, Tally(5), AddTallies{}, [&](auto k) { return Tally(static_cast<int>(k)); })
                .counts[5]};
        team.once([&] { out(i) = totals; });
      });
  const auto found = weft::to_vector(out);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const int count = inner_counts[i];
    const auto kept = static_cast<float>(weft::max(count - 3, 0));
    CAPTURE(count);
    CHECK(found[i] == RowTotals{7 + count * count / 2.0,
                                far,
                                {1 + kept, 2 + kept * (kept - 1) / 2, 3 - 2 * kept},
                                weft::min(count - 1, 9),
                                1 + (count + 31) / 37});
  }
}

void check_scans(int size) {
  const auto counts = weft::from_host(inner_counts);
  const Array<Affine, 2> maps(counts.size(), 1001);
  weft::for_each(
      weft::with_team_size(counts.size(), size), WEFT_KERNEL(Team team, int i) {
        team.each(counts(i), [&](int k) { maps(i, k) = affine_at(k); });
        const Affine total = team.scan(
            counts(i), Affine{5, 1}, Compose{}, [&](int k) { return maps(i, k); },
            [&](int k, Affine before) { maps(i, k) = before; });
        team.once([&] { maps(i, counts(i)) = total; });
      });
  std::vector<Affine> expected;
  for (const int count : inner_counts) {
    Affine before{5, 1};
    for (int k = 0; k <= 1000; before = Compose{}(before, affine_at(k++)))
      expected.push_back(k <= count ? before : Affine{});
  }
  CHECK(weft::to_vector(maps) == expected);
}

// None of a row's indices passes, all do, or some. Each use overwrites what its test read.
void check_counted_passes(int size, int one_in) {
  const auto counts = weft::from_host(inner_counts);
  const Array<int, 2> marks(counts.size(), 1001);
  const auto passes = WEFT_KERNEL(int k) { return one_in != 0 && (k * k + k / 7) % one_in == 0; };
  weft::for_each(
      weft::with_team_size(counts.size(), size), WEFT_KERNEL(Team team, int i) {
        team.each(counts(i), [&](int k) { marks(i, k) = passes(k); });
        const auto is_marked = [&](int k) { return marks(i, k + 9) == 1; };
        const int total =
            team.scan(Range({-9}, {counts(i) - 9}), 5, weft::plus, is_marked,
                      [&](int k, int before) { marks(i, k + 9) = is_marked(k) ? before : -before; });
        team.once([&] { marks(i, counts(i)) = total; });
      });
  std::vector<int> expected;
  for (const int count : inner_counts) {
    for (int k = 0, before = 5; k <= 1000; before += passes(k++) ? 1 : 0)
      expected.push_back(k > count ? 0 : k == count || passes(k) ? before : -before);
  }
  CHECK(weft::to_vector(marks) == expected);
}

template <class Order>
void check_boxes(int size) {
  const Array<int, 4> visits(2, 3, 70, 5), ranks(2, 3, 70, 5);
  const Array<Index> sums(2);
  weft::for_each(
      weft::with_team_size(2, size), WEFT_KERNEL(Team team, int i) {
        const Range<3, Order> box({-1, 0, 2}, {2, 70, 7});
        team.each(box, [&](int x, Index y, short z) { visits(i, x + 1, y, z - 2) += 1; });
        team.scan(
            box, 0, weft::plus, [&](int x, int y, int z) { return visits(i, x + 1, y, z - 2); },
            [&](int x, int y, int z, int before) { ranks(i, x + 1, y, z - 2) = before; });
        team.each(Range{4, 0}, [&](int, int) { sums(i) = -1; });
        const Index sum = team.reduce(Range<2, Order>(41, 37), sums(i), weft::plus,
                                      [&](int y, int z) { return y * 100 + z; });
        team.once([&] { sums(i) = sum; });
      });
  std::vector<int> expected;
  for (int at = 0; at < 2 * 1050; ++at) {
    const int x = at / 350 % 3, y = at / 5 % 70, z = at % 5;
    expected.push_back(std::is_same_v<Order, weft::RowMajor> ? at % 1050 : (z * 70 + y) * 3 + x);
  }
  CHECK(weft::to_vector(ranks) == expected);
  CHECK(weft::to_vector(sums) == std::vector<Index>(2, 820 * 100 * 37 + 666 * 41));
}

void check_inner_teams(int size) {
  const Array<int, 2> rows(12, 40);
  const Array<int> totals(12);
  weft::for_each(
      weft::with_team_size(12, size), WEFT_KERNEL(Team team, int i) {
        const int count = i < 10 ? i : 4 * i - 7;
        team.each(count, [&](Team row, int j) {
          if (j % 5 == 4) return;
          const int sum = row.reduce(3 * j, i, weft::plus, [&](int k) { return k; });
          const int more = row.scan(j, 0, weft::plus, [](int) { return 1; }, [](int, int) {});
          row.once([&] { rows(i, j) = sum + more; });
        });
        const int most = team.reduce(count, -1, weft::max, [&](const Team& row, int j) {
          return row.reduce(2, rows(i, j), weft::plus, [&](Team part, int) {
            return part.reduce(j % 3, 0, weft::plus, [](int) { return 1; });
          });
        });
        team.once([&] { totals(i) = most; });
      });
  std::vector<int> expected_rows(12 * 40), expected_totals(12, -1);
  for (int i = 0; i < 12; ++i) {
    for (int j = 0; j < (i < 10 ? i : 4 * i - 7); ++j) {
      const int row = expected_rows[i * 40 + j] = j % 5 == 4 ? 0 : i + 3 * j * (3 * j - 1) / 2 + j;
      expected_totals[i] = weft::max(expected_totals[i], row + 2 * (j % 3));
    }
  }
  CHECK(weft::to_vector(rows) == expected_rows);
  CHECK(weft::to_vector(totals) == expected_totals);
}

// Each team transposes a matrix through its scratch, beside arrays that would pad it if asked for one by one.
void check_scratch(const Range<2>& teams, int size, int side) {
  const Array<double, 2> traces(teams.extent(0), teams.extent(1));
  const Index bytes = 3 + Index{sizeof(double)} * side * side + Index{sizeof(short)} * 2 * 3 * 5;
  weft::for_each(
      weft::with_team_size(weft::with_scratch(teams, bytes), size), WEFT_KERNEL(Team team, int i, int j) {
        const auto marks = team.scratch<unsigned char>(3);
        const auto matrix = team.scratch<double>(side, side);
        const auto cube = team.scratch<short>(2, 3, 5);
        team.each(marks.size(), [&](int k) { marks[k] = 200; });
        team.each(Range{side, side}, [&](int y, int x) { matrix(y, x) = i * 10 + j + y; });
        team.each(Range{2, 3, 5},
                  [&](int z, int y, int x) { cube(z, y, x) = static_cast<short>(z * y * x); });
        const double sum =
            team.reduce(matrix.extent(0), 0.0, weft::plus, [&](int k) { return matrix(k, side - 1 - k); });
        team.once([&] { traces(i, j) = sum + marks(2) + cube(1, 2, 4); });
      });
  std::vector<double> expected;
  for (Index i = 0; i < teams.extent(0); ++i) {
    for (Index j = 0; j < teams.extent(1); ++j)
      expected.push_back(static_cast<double>((i * 10 + j) * side) + side * (side - 1) / 2.0 + 208);
  }
  CHECK(weft::to_vector(traces) == expected);
}

void check_early_returns(int size) {
  const Array<int> next(1), tickets(21);
  const double total = weft::reduce(
      weft::with_team_size(21, size), 0, weft::plus, WEFT_KERNEL(Team team, int i) {
        if (i % 3 == 1) return 0.25;
        const int ticket = team.once([&] { return weft::atomic_add(next(0), 1); });
        const int agreed = team.reduce(300, 0, weft::plus, [&](int) { return ticket; });
        team.once([&] { tickets(ticket) = agreed; });
        if (i % 3 == 2) return 1.0;
        return team.reduce(i, 0.0, weft::plus, [](int) { return 2; });
      });
  CHECK(total == 7 * 0.25 + 7 + 2 * 63);
  std::vector<int> expected(21);
  for (int ticket = 0; ticket < 14; ++ticket) expected[ticket] = 300 * ticket;
  CHECK(weft::to_vector(tickets) == expected);
}

struct CountCells {
  WEFT_FUNCTION int operator()(Team team, int x, Index y, short z) const {
    return team.reduce(x + 2, 0, weft::plus, [&](int) { return static_cast<int>(y) * 100 + z; });
  }
};

}  // namespace

TEST_CASE("a team's reduce uses the initial value once, and needs no identity") {
  check_reductions(inner_counts.size());
  for (const int size : team_sizes) {
    CAPTURE(size);
    check_reductions(weft::with_team_size(inner_counts.size(), size));
  }
}

TEST_CASE("a team's scan gives the serial result, in place, by an operator that is not commutative") {
  for (const int size : team_sizes) {
    CAPTURE(size);
    check_scans(size);
  }
}

TEST_CASE("a team's scan of a test numbers the indices that pass, and calls the use of the others too") {
  for (const int size : {1, 8, 48}) {
    for (const int one_in : {0, 1, 3}) {
      CAPTURE(size);
      CAPTURE(one_in);
      check_counted_passes(size, one_in);
    }
  }
}

TEST_CASE("a team's loops run over boxes, in either order") {
  for (const int size : team_sizes) {
    CAPTURE(size);
    check_boxes<weft::RowMajor>(size);
    check_boxes<weft::ColMajor>(size);
  }
}

TEST_CASE("inner teams have loops of their own") {
  for (const int size : team_sizes) {
    CAPTURE(size);
    check_inner_teams(size);
  }
}

TEST_CASE("each team has its own scratch, also beyond a GPU's shared memory") {
  for (const int size : team_sizes) {
    CAPTURE(size);
    check_scratch(Range{7, 3}, size, 9);
  }
  check_scratch(Range{2, 3}, 8, 50);
  check_scratch(Range{1, 2}, 32, 85);
  check_scratch(Range{2, 2}, 4, 180);
}

TEST_CASE("teams may return early, and each counts once in a reduce") {
  for (const int size : team_sizes) {
    CAPTURE(size);
    check_early_returns(size);
  }
}

TEST_CASE("a team kernel runs over any range, in any place, and in a graph") {
  const Range cells({-1, 0, 1}, {2, 2, 4});
  constexpr int expected = (1 + 2 + 3) * (3 * 100 + 2 * 6);
  CHECK(weft::reduce(cells, 0, weft::plus, CountCells{}) == expected);
  CHECK(weft::reduce(weft::host(), "cells", Range(cells, weft::ColMajor{}), 0, weft::plus, CountCells{}) ==
        expected);
  CHECK(weft::reduce(Range{0, 2, 2}, 9, weft::plus, CountCells{}) == 9);

  const Array<int> result(1);
  const weft::Graph graph = weft::record([&] {
    weft::reduce_into(result, weft::with_team_size(Range(cells, weft::ColMajor{}), 4), 1, weft::plus,
                      CountCells{});
  });
  graph.run();
  CHECK(weft::to_vector(result)[0] == expected + 1);

  const weft::ArrayList<Array<int>> list(std::vector{Array<int>(3), Array<int>(0), Array<int>(2)});
  weft::for_each(
      weft::with_scratch(weft::indices(list), 4), WEFT_KERNEL(Team team, int array, int i) {
        const auto shared = team.scratch<int>(1);
        team.once([&] { shared(0) = 10 * array + i; });
        team.once([&] { list[array](i) = shared(0); });
      });
  CHECK(weft::to_vector(list[0]) == std::vector{0, 1, 2});
  CHECK(weft::to_vector(list[2]) == std::vector{20, 21});
}

TEST_CASE("a team's sums repeat their bits") {
  const auto values = weft::from_host(support::random_values<float>(40000, 3, -1, 1));
  const auto sum = [&] {
    return weft::reduce(
        200, 0.0F, weft::plus, WEFT_KERNEL(Team team, int i) {
          return team.reduce(i, 0.0F, weft::plus, [&](int k) { return values(200 * i + k); });
        });
  };
  const float first = sum();
  for (int again = 0; again < 3; ++again) CHECK(support::same_bits(sum(), first));
}

TEST_CASE("a team's mistakes are errors that name the remedy") {
  const auto fault_of = [](const auto& range, const auto& kernel) {
    return message_of([&] {
      weft::for_each(range, kernel);
      weft::wait();
    });
  };
  const auto greedy = WEFT_KERNEL(Team team, int) {
    const auto scratch = team.scratch<double>(100000);
    team.each(100000, [&](int k) { scratch(k) = 1; });
  };
  CHECK(contains(fault_of(2, greedy), "weft::with_scratch"));
  CHECK(contains(fault_of(weft::with_scratch(2, 64), greedy), "more bytes of scratch than are left"));
  CHECK(contains(fault_of(weft::with_scratch(2, -1), greedy), "asks for -1 bytes"));
  CHECK(contains(fault_of(weft::with_team_size(2, 0), greedy), "teams of 0 members"));

  const auto narrow = WEFT_KERNEL(Team team, int i) {
    team.each(Range({-i}, {300}), [](unsigned char) {});
  };
  CHECK(contains(fault_of(1, narrow), "take a weft::Index"));
  const auto backwards = WEFT_KERNEL(Team team, int i) {
    team.each(Range({5}, {i + 2}), [](int) {});
  };
  CHECK(contains(fault_of(1, backwards), "make the two equal"));
}
