// Algorithms that a Kokkos user would write as a kernel, or take from its library.
#include <vector>
#include <weft/weft.hpp>

#include "harness/bench.hpp"
#include "peers/kokkos.hpp"

#ifdef BENCH_HAS_KOKKOS
#include <Kokkos_Random.hpp>
#include <Kokkos_ScatterView.hpp>
#endif

namespace {

using weft::Index;

// Small whole numbers, so that every answer is exact with or without fused multiply-add.
constexpr double first_input(Index i) { return static_cast<double>(1 + (i & 1023)); }
constexpr double second_input(Index i) { return static_cast<double>(2 + (i >> 10)); }

void fused_assign(bench::Row& row) {
  constexpr double target = 0.97;
  const Index n = row.scaled(Index{1} << 25);
  row.bytes(3.0 * sizeof(double) * static_cast<double>(n), bench::Limit::memory);
  const double a = 2, b = 3;
  const auto is_right = [&](const double* y) {
    return bench::all_of(n, [&](Index i) { return y[i] == a * first_input(i) + b * second_input(i); });
  };

  const weft::Array<double> x("x", n), z("z", n), y("y", n);
  weft::for_each(
      n, WEFT_KERNEL(Index i) {
        x(i) = first_input(i);
        z(i) = second_input(i);
      });
  row.add({.name = "weft",
           .run = [&] { weft::assign(y, a * x + b * z); },
           .check = [&] { return is_right(y.data()); }});

#ifdef BENCH_HAS_KOKKOS
  bench::start_kokkos();
  const Kokkos::View<double*> view_x("x", n), view_z("z", n), view_y("y", n);
  const Kokkos::RangePolicy<Kokkos::IndexType<Index>> policy(0, n);
  Kokkos::parallel_for(policy, [=](Index i) {
    view_x(i) = first_input(i);
    view_z(i) = second_input(i);
  });
  row.add(
      {.name = "Kokkos",
       .target = target,
       .run =
           [&] { Kokkos::parallel_for(policy, [=](Index i) { view_y(i) = a * view_x(i) + b * view_z(i); }); },
       .finish = [] { Kokkos::fence(); },
       .check = [&] { return is_right(view_y.data()); }});
#else
  bench::skip_kokkos(row, target);
#endif
  row.measure();
}

void histogram(bench::Row& row) {
  constexpr double target = 1;
  constexpr int bins = 256;
  const Index n = row.scaled(Index{1} << 25);
  row.headline("histogram");
  row.bytes(sizeof(int) * static_cast<double>(n), bench::Limit::memory);

  const weft::Array<int> values("values", n);
  weft::fill_uniform(values, 1, 0, bins);
  std::vector<Index> expected(bins);
  for (Index i = 0; i < n; ++i) ++expected[values(i)];
  const auto is_right = [&](const Index* counts) {
    return bench::all_of(bins, [&](Index bin) { return counts[bin] == expected[bin]; });
  };
  weft::Array<Index> counts;
  row.add({.name = "weft",
           .run = [&] { counts = weft::histogram(values, bins, 0, bins); },
           .check = [&] { return is_right(counts.data()); }});

#ifdef BENCH_HAS_KOKKOS
  bench::start_kokkos();
  using Policy = Kokkos::RangePolicy<Kokkos::IndexType<Index>>;
  const Kokkos::View<int*> view_values("values", n);
  Kokkos::View<Index*> view_counts("counts", bins);
  Kokkos::parallel_for(Policy(0, n), [&](Index i) { view_values(i) = values(i); });
  Kokkos::Experimental::ScatterView<Index*> scatter(view_counts);
  // ScatterView's manual gives each item one value. A run of them spares a CPU the look-up of its copy.
  constexpr Index length = 4096;
  const auto count_in_runs = [&] {
    Kokkos::deep_copy(view_counts, 0);
    scatter.reset();
    Kokkos::parallel_for(Policy(0, (n + length - 1) / length), [=](Index run) {
      auto access = scatter.access();
      const Index end = Kokkos::min(n, (run + 1) * length);
      for (Index i = run * length; i < end; ++i) {
        if (const int value = view_values(i); value >= 0 && value < bins) access(value) += 1;
      }
    });
    Kokkos::Experimental::contribute(view_counts, scatter);
  };
  row.add({.name = "Kokkos",
           .target = target,
           .run = count_in_runs,
           .finish = [] { Kokkos::fence(); },
           .check = [&] { return is_right(view_counts.data()); }});
#else
  bench::skip_kokkos(row, target);
#endif
  row.measure();
}

// The generators differ, so the check is of the range and, to six deviations, of the first two moments.
bool looks_uniform(const float* values, Index n) {
  double sum = 0, squares = 0;
  for (Index i = 0; i < n; ++i) {
    sum += values[i];
    squares += values[i] * values[i];
  }
  const double count = static_cast<double>(n), tolerance = 6 * 0.3 / std::sqrt(count);
  return bench::all_of(n, [&](Index i) { return values[i] >= 0 && values[i] <= 1; }) &&
         std::abs(sum / count - 0.5) < tolerance && std::abs(squares / count - 1.0 / 3) < tolerance;
}

void fill_uniform(bench::Row& row) {
  constexpr double target = 2.5;
  const Index n = row.scaled(Index{1} << 22);
  row.headline("fill_uniform");
  row.work(static_cast<double>(n), "numbers");

  const weft::Array<float> values("values", n);
  std::uint64_t seed = 0;
  row.add({.name = "weft",
           .run = [&] { weft::fill_uniform(values, ++seed); },
           .check = [&] { return looks_uniform(values.data(), n); }});

#ifdef BENCH_HAS_KOKKOS
  bench::start_kokkos();
  const Kokkos::View<float*> view("values", n);
  const Kokkos::Random_XorShift64_Pool<> pool(1);
  row.add({.name = "Kokkos",
           .target = target,
           .run = [&] { Kokkos::fill_random(view, pool, 1.0f); },
           .finish = [] { Kokkos::fence(); },
           .check = [&] { return looks_uniform(view.data(), n); }});
#else
  bench::skip_kokkos(row, target);
#endif
  row.measure();
}

const bench::Registration rows{
    {"algorithm/assign", "y = a x + b z as an expression, 2^25 doubles", fused_assign},
    {"algorithm/histogram", "256 bins, 2^25 int32", histogram},
    {"algorithm/fill_uniform", "2^22 floats", fill_uniform}};

}  // namespace
