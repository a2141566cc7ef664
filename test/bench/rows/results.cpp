// Several results from one kernel, in the cache, beside OpenMP's `simd reduction` of as many scalars.
#include <weft/core.hpp>

#include "harness/bench.hpp"

namespace {

using weft::Index;

// Small whole numbers, so that the sums are exact in any order.
struct Points {
  explicit Points(bench::Row& row) : n(row.scaled(1 << 16)), x("x", n), y("y", n) {
    row.bytes(2.0 * sizeof(double) * static_cast<double>(n), bench::Limit::cache);
    for (Index i = 0; i < n; ++i) {
      x(i) = static_cast<double>(i * 7 % 1021);
      y(i) = static_cast<double>((i * 13 + 5) % 509);
    }
  }
  Index n;
  weft::Array<double> x, y;
};

// The first K of the five sums that fit a line.
template <int K>
WEFT_INLINE weft::Vec<double, K> moments_of(double x, double y) {
  const double all[] = {x, y, x * y, x * x, y * y};
  weft::Vec<double, K> first;
  WEFT_UNROLL
  for (int k = 0; k < K; ++k) first[k] = all[k];
  return first;
}

template <int K>
weft::Vec<double, K> moments_by_hand(const double* x, const double* y, Index n) {
  double a = 0, b = 0, c = 0, d = 0, e = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : a, b, c, d, e)
  for (Index i = 0; i < n; ++i) {
    a += x[i];
    b += y[i];
    if constexpr (K > 2) c += x[i] * y[i];
    if constexpr (K > 3) d += x[i] * x[i];
    if constexpr (K > 4) e += y[i] * y[i];
  }
  const double all[] = {a, b, c, d, e};
  weft::Vec<double, K> first;
  for (int k = 0; k < K; ++k) first[k] = all[k];
  return first;
}

template <int K>
void moments(bench::Row& row) {
  using Sums = weft::Vec<double, K>;
  const Points points(row);
  const Index n = points.n;
  const auto x = points.x, y = points.y;
  Sums expected{}, sums{}, hand{};
  for (Index i = 0; i < n; ++i) expected += moments_of<K>(x(i), y(i));
  const auto kernel = WEFT_KERNEL(Index i) { return moments_of<K>(x(i), y(i)); };
  row.add({.name = "weft",
           .run = [&] { sums = weft::reduce(n, Sums{}, weft::plus, kernel); },
           .check = [&] { return sums == expected; }});
  row.add({.name = "OpenMP",
           .target = 0.9,
           .run = [&] { hand = moments_by_hand<K>(x.data(), y.data(), n); },
           .check = [&] { return hand == expected; }});
  row.measure();
}

using Summary = weft::Results<double, double, double>;

Summary summary_by_hand(const double* x, const double* y, Index n) {
  double sum = 0, low = 1e300, high = -1e300;
#pragma omp parallel for simd schedule(static) reduction(+ : sum) reduction(min : low) reduction(max : high)
  for (Index i = 0; i < n; ++i) {
    sum += x[i];
    low = y[i] < low ? y[i] : low;
    high = y[i] > high ? y[i] : high;
  }
  return {sum, low, high};
}

void summary(bench::Row& row) {
  const Points points(row);
  const Index n = points.n;
  const auto x = points.x, y = points.y;
  double sum = 0, low = 1e300, high = -1e300;
  for (Index i = 0; i < n; ++i) {
    sum += x(i);
    low = weft::min(low, y(i));
    high = weft::max(high, y(i));
  }
  const auto is_right = [&](Summary s) {
    return s.get<0>() == sum && s.get<1>() == low && s.get<2>() == high;
  };
  const auto op = weft::together(weft::plus, weft::min, weft::max);
  const auto kernel = WEFT_KERNEL(Index i) { return weft::Results{x(i), y(i), y(i)}; };
  Summary found{}, hand{};
  row.add({.name = "weft",
           .run = [&] { found = weft::reduce(n, Summary{0, 1e300, -1e300}, op, kernel); },
           .check = [&] { return is_right(found); }});
  row.add({.name = "OpenMP",
           .target = 0.9,
           .run = [&] { hand = summary_by_hand(x.data(), y.data(), n); },
           .check = [&] { return is_right(hand); }});
  row.measure();
}

using Least = weft::Indexed<double>;
using MassAndLeast = weft::Results<double, Least>;

MassAndLeast least_by_hand(const double* x, const double* y, Index n) {
  double mass = 0;
  Least least{1e300, -1};
#pragma omp parallel reduction(+ : mass)
  {
    Least own{1e300, -1};
#pragma omp for schedule(static) nowait
    for (Index i = 0; i < n; ++i) {
      mass += x[i];
      if (y[i] < own.value) own = {y[i], i};
    }
#pragma omp critical
    least = weft::min(least, own);
  }
  return {mass, least};
}

void least(bench::Row& row) {
  const Points points(row);
  const Index n = points.n;
  const auto x = points.x, y = points.y;
  double mass = 0;
  Index where = 0;
  for (Index i = 0; i < n; ++i) {
    mass += x(i);
    if (y(i) < y(where)) where = i;
  }
  const auto is_right = [&](MassAndLeast r) {
    return r.get<0>() == mass && r.get<1>() == Least{y(where), where};
  };
  const auto op = weft::together(weft::plus, weft::min);
  const auto kernel = WEFT_KERNEL(Index i) { return weft::Results{x(i), Least{y(i), i}}; };
  MassAndLeast found{}, hand{};
  row.add({.name = "weft",
           .run = [&] { found = weft::reduce(n, MassAndLeast{0, {1e300, -1}}, op, kernel); },
           .check = [&] { return is_right(found); }});
  row.add({.name = "OpenMP",
           .target = 0.9,
           .run = [&] { hand = least_by_hand(x.data(), y.data(), n); },
           .check = [&] { return is_right(hand); }});
  row.measure();
}

const bench::Registration rows{
    {"results/2", "a Vec of 2 sums over 2^16 points", moments<2>},
    {"results/3", "a Vec of 3 sums over 2^16 points", moments<3>},
    {"results/5", "a Vec of 5 sums over 2^16 points", moments<5>},
    {"results/summary", "a sum, a minimum and a maximum of 2^16 points", summary},
    {"results/least", "a sum, and a minimum with its index, of 2^16 points", least}};

}  // namespace
