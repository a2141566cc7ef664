// Scatter beside private copies by hand, and beside atomics.
#include <omp.h>

#include <weft/weft.hpp>

#include "harness/bench.hpp"
#include "harness/buffer.hpp"

namespace {

using weft::Array;
using weft::Index;

// A problem has `items`, a grid of `rows` by `columns`, and calls add(row, column, value) for an item.
// That is inlined for every contender, as if it stood in the loop.

// Each pair is listed once, and its force goes to both atoms. Most of the neighbours are within the cutoff.
struct HalfLists {
  int items, rows = items, columns = 3;
  Array<double, 2> x{items, 3};
  Array<int> counts{items};
  Array<int, 2> near{items, 48};

  explicit HalfLists(int atoms) : items(atoms) {
    for (int i = 0; i < items; ++i) {
      weft::Random random(1, i);
      for (int axis = 0; axis < 3; ++axis) x(i, axis) = random.uniform(0.0, 2.0);
      counts(i) = 32 + static_cast<int>(random.uniform(0.0, 16.0));
      for (int k = 0; k < counts(i); ++k)
        near(i, k) = (i + static_cast<int>(random.uniform(1.0, 400.0))) % items;
    }
  }

  template <class Add>
  WEFT_INLINE void deposit(int i, const Add& add) const {
    const double here[] = {x(i, 0), x(i, 1), x(i, 2)};
    double fx = 0, fy = 0, fz = 0;
    for (int k = 0, count = counts(i); k < count; ++k) {
      const int j = near(i, k);
      const double dx = here[0] - x(j, 0), dy = here[1] - x(j, 1), dz = here[2] - x(j, 2);
      const double squared = dx * dx + dy * dy + dz * dz + 0.8;
      if (squared < 8) {
        const double s2 = 1 / squared, s6 = s2 * s2 * s2, strength = 48 * s6 * (s6 - 0.5) * s2;
        fx += strength * dx, fy += strength * dy, fz += strength * dz;
        add(j, 0, -strength * dx);
        add(j, 1, -strength * dy);
        add(j, 2, -strength * dz);
      }
    }
    add(i, 0, fx);
    add(i, 1, fy);
    add(i, 2, fz);
  }
};

struct CloudInCell {
  int items, rows = 128, columns = 128;
  Array<double> x{items}, y{items};

  explicit CloudInCell(int particles) : items(particles) {
    for (int p = 0; p < items; ++p) {
      weft::Random random(1, p);
      x(p) = random.uniform(0.0, columns - 1.0);
      y(p) = random.uniform(0.0, rows - 1.0);
    }
  }

  template <class Add>
  WEFT_INLINE void deposit(int p, const Add& add) const {
    const int i = static_cast<int>(y(p)), j = static_cast<int>(x(p));
    const double a = y(p) - i, b = x(p) - j;
    add(i, j, (1 - a) * (1 - b));
    add(i, j + 1, (1 - a) * b);
    add(i + 1, j, a * (1 - b));
    add(i + 1, j + 1, a * b);
  }
};

template <class Problem>
void deposits(bench::Row& row, const Problem& problem) {
  const Array<double, 2> grid(problem.rows, problem.columns), expected(grid.extents());
  for (int item = 0; item < problem.items; ++item)
    problem.deposit(item, [&](int i, int j, double value) { expected(i, j) += value; });
  const auto add = [&](const char* name, double target, auto run) {
    row.add({.name = name, .target = target, .run = run, .check = [&, run] {
               weft::fill(grid, 0.0);
               run();
               return bench::all_of(grid.size(), [&](long at) {
                 return weft::abs(grid.data()[at] - expected.data()[at]) < 1e-9;
               });
             }});
  };

  const weft::Scatter scatter(grid);
  add("weft", 0, [&] {
    weft::for_each(
        problem.items, WEFT_KERNEL(int item) {
          problem.deposit(item, [&](int i, int j, double value) { scatter(i, j) += value; });
        });
  });
  const Index cells = grid.size(), room = cells / 16 * 16 + 32;
  const bench::Buffer<double> copies(room * omp_get_max_threads());
  std::fill_n(copies.data(), room * omp_get_max_threads(), 0.0);
  add("copies by hand", 0.95, [&] {
#pragma omp parallel
    {
      double* const own = copies.data() + room * omp_get_thread_num();
      const Index columns = problem.columns;
#pragma omp for schedule(static)
      for (int item = 0; item < problem.items; ++item)
        problem.deposit(item, [&](int i, int j, double value) { own[i * columns + j] += value; });
      for (int copy = 0; copy < omp_get_num_threads(); ++copy) {
        double *const from = copies.data() + room * copy, *const to = grid.data();
#pragma omp for simd schedule(static) nowait
        for (Index at = 0; at < cells; ++at) to[at] += std::exchange(from[at], 0.0);
      }
    }
  });
  add("atomics", 0, [&] {
    weft::for_each(
        problem.items, WEFT_KERNEL(int item) {
          problem.deposit(item, [&](int i, int j, double value) { weft::atomic_add(grid(i, j), value); });
        });
  });
  row.measure();
}

const bench::Registration rows{
    {"scatter/half-lists", "Lennard-Jones over the half lists of 4000 atoms",
     [](bench::Row& row) { deposits(row, HalfLists(static_cast<int>(row.scaled(4000)))); }},
    {"scatter/cloud-in-cell", "200,000 particles onto 128^2 cells",
     [](bench::Row& row) { deposits(row, CloudInCell(static_cast<int>(row.scaled(200'000)))); }}};

}  // namespace
