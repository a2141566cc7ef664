// The variance beside a plain sum, and the median beside the standard library's selection.
#include <algorithm>
#include <vector>
#include <weft/weft.hpp>

#include "harness/bench.hpp"

namespace {

using weft::Index;

template <class T>
void variance(bench::Row& row) {
  const Index n = row.scaled((Index{256} << 20) / Index{sizeof(T)}, 1, 2);
  row.bytes(sizeof(T) * static_cast<double>(n), bench::Limit::memory);
  const weft::Array<T> values("values", n);
  weft::for_each(n, WEFT_KERNEL(Index i) { values(i) = static_cast<T>(1'000'000 + i % 2); });
  double spread = 0, total = 0;
  row.add({.name = "weft",
           .run = [&] { spread = weft::variance(values); },
           .check = [&] { return std::abs(spread - 0.25) < 1e-9; }});
  row.add({.name = "sum",
           .target = 0.7,
           .run = [&] { total = weft::sum(values); },
           .check = [&] { return std::abs(total / static_cast<double>(n) - 1'000'000.5) < 1; }});
  row.measure();
}

// Of each row, which has an odd length.
void medians(bench::Row& row, Index lines, Index length, double target) {
  row.work(static_cast<double>(lines * length), "numbers");
  const weft::Array<double, 2> values("values", lines, length);
  weft::fill_normal(values, 1);
  const weft::Array<double> found("medians", lines);
  std::vector<double> copy(static_cast<std::size_t>(length)), selected(static_cast<std::size_t>(lines));
  const auto are_medians = [&](const double* middle) {
    return bench::all_of(lines, [&](Index i) {
      const double* const first = &values(i, 0);
      return std::count_if(first, first + length, [&](double x) { return x <= middle[i]; }) == length / 2 + 1;
    });
  };
  row.add({.name = "weft",
           .run = [&] { weft::quantile(values, 0.5, weft::Axis{1}, found); },
           .check = [&] { return are_medians(found.data()); }});
  row.add({.name = "std::nth_element",
           .target = target,
           .run =
               [&] {
                 for (Index i = 0; i < lines; ++i) {
                   std::copy_n(&values(i, 0), length, copy.begin());
                   std::nth_element(copy.begin(), copy.begin() + length / 2, copy.end());
                   selected.data()[i] = copy.data()[length / 2];
                 }
               },
           .check = [&] { return are_medians(selected.data()); }});
  row.measure();
}

const bench::Registration rows{{"statistics/variance", "2^25 doubles", variance<double>},
                               {"statistics/variance-floats", "2^26 floats", variance<float>},
                               {"statistics/median", "10^7 doubles",
                                [](bench::Row& row) { medians(row, 1, row.scaled(10'000'000) | 1, 2); }},
                               {"statistics/row-medians", "10,000 rows of 1001 doubles",
                                [](bench::Row& row) { medians(row, row.scaled(10'000), 1001, 2); }}};

}  // namespace
