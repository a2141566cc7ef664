// Inner loops by teams, beside the same body in a plain loop and in Kokkos's ThreadVectorRange. The data fits
// the cache.
#include <weft/weft.hpp>

#include "harness/bench.hpp"
#include "peers/kokkos_teams.hpp"

namespace {

using weft::Array;
using weft::Index;
using weft::Team;

template <class T>
Array<T> noise(Index count, std::uint64_t seed, T low, T high) {
  const Array<T> values(count);
  weft::for_each(count, WEFT_KERNEL(Index i) { values(i) = weft::Random(seed, i).uniform(low, high); });
  return values;
}

template <class T>
Array<weft::Vec<T, 3>> places(Index count, T side) {
  const Array<T> values = noise<T>(3 * count, 1, 0, side);
  const Array<weft::Vec<T, 3>> result(count);
  weft::for_each(
      count, WEFT_KERNEL(Index i) { result(i) = {values(3 * i), values(3 * i + 1), values(3 * i + 2)}; });
  return result;
}

// A problem has `rows`, and for each the `loop(i)`, whose `term(k)` are summed from `first` up to `end`.
template <class Term>
struct Loop {
  int first, end;
  Term term;
};
template <class Term>
Loop(int, int, Term) -> Loop<Term>;

struct DenseRows {
  int rows, columns;
  Array<double, 2> a{rows, columns};
  Array<double> x = noise(columns, 2, 0.0, 1.0);

  DenseRows(Index elements, int length) : rows(static_cast<int>(elements / length)), columns(length) {
    weft::fill_uniform(a, 1);
  }
  auto loop(int i) const {
    return Loop{0, columns, [this, i](int k) { return a(i, k) * x(k); }};
  }
};

// The matrix of a stencil of 27 points on a periodic cube.
struct SparseRows {
  int rows;
  Array<int> starts{rows + 1}, columns{27 * rows};
  Array<double> values = noise(27 * rows, 1, 0.0, 1.0), x = noise(rows, 2, 0.0, 1.0);

  explicit SparseRows(int side) : rows(side * side * side) {
    for (int i = 0; i <= rows; ++i) starts(i) = 27 * i;
    for (int at = 0; at < 27 * rows; ++at)
      columns(at) = (at / 27 + rows + ((at / 9 % 3 - 1) * side + at / 3 % 3 - 1) * side + at % 3 - 1) % rows;
  }
  auto loop(int i) const {
    return Loop{starts(i), starts(i + 1), [this](int k) { return values(k) * x(columns(k)); }};
  }
};

struct AllPairs {
  using Vector = weft::Vec<float, 3>;
  int rows;
  Array<Vector> x = places(rows, 1.0F);
  Array<float> mass = noise(rows, 2, 0.5F, 1.5F);

  auto loop(int i) const {
    return Loop{0, rows, [this, here = x(i)](int k) {
                  const Vector d = x(k) - here;
                  const float squared = weft::dot(d, d) + 0.01F;
                  return d * (mass(k) / (squared * weft::sqrt(squared)));
                }};
  }
};

// About two thirds of each atom's 60 to 90 neighbours are within the cutoff.
struct NeighbourLists {
  using Vector = weft::Vec<double, 3>;
  int rows;
  Array<Vector> x = places(rows, 4.0);
  Array<int> counts{rows};
  Array<int, 2> near{rows, 90};

  explicit NeighbourLists(int atoms) : rows(atoms) {
    for (int i = 0; i < rows; ++i) {
      weft::Random random(2, i);
      counts(i) = 60 + static_cast<int>(random.uniform(0.0, 30.0));
      for (int k = 0; k < counts(i); ++k)
        near(i, k) = (i + static_cast<int>(random.uniform(1.0, 400.0))) % rows;
    }
  }
  auto loop(int i) const {
    return Loop{0, counts(i), [this, i, here = x(i)](int k) {
                  const Vector d = here - x(near(i, k));
                  const double squared = weft::dot(d, d) + 0.8;
                  if (squared > 10.5) return Vector{};
                  const double s2 = 1 / squared, s6 = s2 * s2 * s2;
                  return d * (48 * s6 * (s6 - 0.5) * s2);
                }};
  }
};

double size_of(double value) { return weft::abs(value); }
template <class T>
double size_of(const weft::Vec<T, 3>& value) {
  return weft::norm(value);
}

template <class Problem>
void sums(bench::Row& row, const Problem& problem, double target) {
  using T = decltype(problem.loop(0).term(0));
  const int rows = problem.rows;
  std::vector<T> expected(static_cast<std::size_t>(rows));
  std::vector<double> sizes(expected.size());
  double terms = 0;
  for (int i = 0; i < rows; ++i) {
    const auto loop = problem.loop(i);
    for (int k = loop.first; k < loop.end; ++k, ++terms) {
      expected[i] += loop.term(k);
      sizes[i] += size_of(loop.term(k));
    }
  }
  row.work(terms, "terms");
  const auto holds = [&](const Array<T>& out) {
    return [&, out] {
      constexpr double error = alignof(T) == alignof(float) ? 1e-5 : 1e-13;
      return bench::all_of(rows, [&](long i) { return size_of(out(i) - expected[i]) <= error * sizes[i]; });
    };
  };

  const Array<T> by_teams(rows), by_loop(rows);
  const auto team = WEFT_KERNEL(Team members, int i) {
    const auto loop = problem.loop(i);
    const T total = members.reduce(weft::Range({loop.first}, {loop.end}), T{}, weft::plus, loop.term);
    members.once([&] { by_teams(i) = total; });
  };
  row.add({.name = "weft", .run = [&] { weft::for_each(rows, team); }, .check = holds(by_teams)});

  const auto plain = WEFT_KERNEL(int i) {
    const auto loop = problem.loop(i);
    T total{};
    for (int k = loop.first; k < loop.end; ++k) total += loop.term(k);
    by_loop(i) = total;
  };
  row.add({.name = "plain loop",
           .target = target,
           .run = [&] { weft::for_each(rows, plain); },
           .check = holds(by_loop)});

#ifdef BENCH_HAS_KOKKOS
  bench::start_kokkos();
  const Array<T> by_kokkos(rows);
  const auto nested = [=](const bench::KokkosTeam& members, int i) {
    const auto loop = problem.loop(i);
    T total{};
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(members, loop.first, loop.end),
        [&](int k, T& partial) { partial += loop.term(k); }, Kokkos::Sum<T>(total));
    Kokkos::single(Kokkos::PerThread(members), [&] { by_kokkos(i) = total; });
  };
  row.add({.name = "Kokkos",
           .target = target,
           .run = [&] { bench::for_rows_in_teams(rows, nested); },
           .check = holds(by_kokkos)});
#else
  bench::skip_kokkos(row, target);
#endif
  row.measure();
}

void dense(bench::Row& row, int length, double target) {
  sums(row, DenseRows(weft::max(row.scaled(1 << 17), length), length), target);
}

void levels(bench::Row& row) {
  const Index columns = row.scaled(1000), count = row.scaled(72, 8);
  const Array<double, 2> vapour(columns, count), limit(columns, count);
  weft::fill_uniform(vapour, 1);
  weft::fill_uniform(limit, 2);
  row.work(static_cast<double>(columns * count), "cells");
  const auto rain = [=](Index column, Index level) {
    const double excess = vapour(column, level) - limit(column, level);
    return excess > 0 ? excess / (1 + limit(column, level)) : 0;
  };
  const auto holds = [&](const Array<double, 2>& out) {
    return [&, out] {
      return bench::all_of(
          out.size(), [&](long at) { return out(at / count, at % count) == rain(at / count, at % count); });
    };
  };

  const Array<double, 2> by_teams(columns, count), by_items(columns, count);
  const auto team = WEFT_KERNEL(Team members, int column) {
    members.each(count, [&](int level) { by_teams(column, level) = rain(column, level); });
  };
  const auto item = WEFT_KERNEL(int column, int level) { by_items(column, level) = rain(column, level); };
  row.add({.name = "weft", .run = [&] { weft::for_each(columns, team); }, .check = holds(by_teams)});
  row.add({.name = "for_each over rank 2",
           .target = 0.97,
           .run = [&] { weft::for_each(weft::Range{columns, count}, item); },
           .check = holds(by_items)});
  row.measure();
}

const bench::Registration rows{
    {"teams/dense", "a matrix by a vector, rows of 256 doubles", [](bench::Row& row) { dense(row, 256, 3); }},
    {"teams/pairs", "gravity between all pairs of 1000 bodies, in floats",
     [](bench::Row& row) { sums(row, AllPairs{static_cast<int>(row.scaled(1000, 2))}, 3); }},
    {"teams/neighbours", "Lennard-Jones over the lists of 4000 atoms",
     [](bench::Row& row) { sums(row, NeighbourLists(static_cast<int>(row.scaled(4000))), 3); }},
    {"teams/short_3", "a matrix by a vector, rows of 3 doubles", [](bench::Row& row) { dense(row, 3, 0.9); }},
    {"teams/short_10", "the same, rows of 10", [](bench::Row& row) { dense(row, 10, 0.9); }},
    {"teams/short_30", "the same, rows of 30", [](bench::Row& row) { dense(row, 30, 0.9); }},
    {"teams/sparse", "a sparse matrix by a vector, 20^3 rows of 27",
     [](bench::Row& row) { sums(row, SparseRows(static_cast<int>(row.scaled(20, 3))), 0.9); }},
    {"teams/levels", "team.each over the 72 levels of 1000 columns", levels}};

}  // namespace
