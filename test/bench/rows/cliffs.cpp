// Ways of writing or running a kernel that should cost nothing, each beside the way that is known to be fast.
#include <omp.h>

#include <weft/weft.hpp>

#include "harness/bench.hpp"

namespace {

using weft::Array;
using weft::Index;

constexpr Index items = 1 << 15;

Array<double> sawtooth(Index n) {
  const Array<double> x("x", n);
  weft::for_each(n, WEFT_KERNEL(Index i) { x(i) = static_cast<double>(i * 7919 % 16); });
  return x;
}

// Times two ways to fill y, which must agree.
template <class Subject, class Peer>
void compare(bench::Row& row, const Array<double>& y, Subject subject, const char* name, double target,
             Peer peer) {
  peer();
  const std::vector<double> expected = weft::to_vector(y);
  const auto check = [&](auto run) {
    return [&, run] {
      weft::fill(y, -1.0);
      run();
      return weft::to_vector(y) == expected;
    };
  };
  row.add({.name = "weft", .run = subject, .check = check(subject)});
  row.add({.name = name, .target = target, .run = peer, .check = check(peer)});
  row.measure();
}

template <class Parameter>
void parameter(bench::Row& row) {
  constexpr Index n = 30'000;
  const Array<double> x = sawtooth(n), y("y", n);
  const auto smooth = [=]<class I>(I) {
    return [=] {
      y(0) = y(n - 1) = 0;
      weft::for_each(weft::Range({1}, {n - 1}), [=](I i) { y(i) = x(i - 1) + x(i + 1) - 2 * x(i); });
    };
  };
  compare(row, y, smooth(Parameter{}), "weft, Index", 0.9, smooth(Index{}));
}

void index_to_double(bench::Row& row) {
  const Array<double> y("y", items);
  const auto ramp = [=]<class I>(I) {
    return [=] { weft::for_each(items, [=](I i) { y(i) = 0.5 * static_cast<double>(i); }); };
  };
  compare(row, y, ramp(Index{}), "weft, int", 0.9, ramp(0));
}

inline double pieces(double x) {
  return x < 2 ? 0 : x < 5 ? 2 * x : x < 8 ? x * x : x < 11 ? 1 - x : x < 14 ? 3 * x + 1 : x - 4;
}

void chain(bench::Row& row) {
  const Array<double> x = sawtooth(items), y("y", items);
  const auto by_hand = [in = x.data(), out = y.data()] {
#pragma omp parallel for simd schedule(static)
    for (Index i = 0; i < items; ++i) out[i] = pieces(in[i]);
  };
  compare(
      row, y, [=] { weft::for_each(items, WEFT_KERNEL(Index i) { y(i) = pieces(x(i)); }); }, "OpenMP", 0.9,
      by_hand);
}

void extremes(bench::Row& row, bool constants) {
  constexpr Index n = 1024;  // in the first cache, where nothing hides them
  const Array<double> x = sawtooth(n + 16), y("y", n);
  const auto by_name = [=] {
    if (constants) {
      weft::for_each(n, WEFT_KERNEL(Index i) { y(i) = weft::max(weft::min(x(i), 9.0), 0.0); });
    } else {
      weft::for_each(n, WEFT_KERNEL(Index i) { y(i) = weft::max(weft::min(x(i), x(i + 8)), x(i + 16)); });
    }
  };
  const auto limit = [](double value, double high, double low) {
    value = high < value ? high : value;
    return low > value ? low : value;
  };
  const auto by_choice = [=] {
    if (constants) {
      weft::for_each(n, WEFT_KERNEL(Index i) { y(i) = limit(x(i), 9, 0); });
    } else {
      weft::for_each(n, WEFT_KERNEL(Index i) { y(i) = limit(x(i), x(i + 8), x(i + 16)); });
    }
  };
  compare(row, y, by_name, "weft, ?:", 0.9, by_choice);
}

void few_items(bench::Row& row) {
  constexpr Index n = 16'000;
  const Array<double> x = sawtooth(n), y("y", 1);
  const auto by_hand = [=, in = x.data()] {
    // As many sums as weft keeps, on one thread, as weft runs so few.
    double sums[32] = {};
    for (Index first = 0; first < n; first += 32) {
#pragma omp simd
      for (int lane = 0; lane < 32; ++lane) sums[lane] += in[first + lane] * in[first + lane];
    }
    y(0) = 0;
    for (const double sum : sums) y(0) += sum;
  };
  const auto reduced = [=] {
    y(0) = weft::reduce(n, 0.0, weft::plus, WEFT_KERNEL(Index i) { return x(i) * x(i); });
  };
  compare(row, y, reduced, "by hand", 0.9, by_hand);
}

void five_sums(bench::Row& row) {
  constexpr Index n = 100'000;
  const Array<double> x = sawtooth(n + 8), y("y", 5);
  const auto reduced = [=] {
    const auto sums = weft::reduce(
        n, weft::Vec<double, 5>{}, weft::plus, WEFT_KERNEL(Index i) {
          return weft::Vec{x(i), x(i + 8), x(i) * x(i), x(i) * x(i + 8), x(i + 8) * x(i + 8)};
        });
    for (int k = 0; k < 5; ++k) y(k) = sums[k];
  };
  const auto by_hand = [=, in = x.data()] {
    double a = 0, b = 0, c = 0, d = 0, e = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : a, b, c, d, e)
    for (Index i = 0; i < n; ++i) {
      a += in[i], b += in[i + 8], c += in[i] * in[i], d += in[i] * in[i + 8], e += in[i + 8] * in[i + 8];
    }
    y(0) = a, y(1) = b, y(2) = c, y(3) = d, y(4) = e;
  };
  compare(row, y, reduced, "OpenMP", 0.9, by_hand);
}

void too_many_threads(bench::Row& row) {
  const Array<double> x = sawtooth(30'000), y("y", 30'000);
  const auto on = [=](int threads) {
    return [=] {
      const int before = omp_get_max_threads();
      omp_set_num_threads(threads);
      weft::for_each(y.size(), WEFT_KERNEL(Index i) { y(i) = weft::sqrt(x(i)); });
      omp_set_num_threads(before);
    };
  };
  compare(row, y, on(32 * omp_get_num_procs()), "weft, 1 thread", 1.0 / 3, on(1));
}

void temporaries(bench::Row& row) {
  const Array<double> x = sawtooth(1'000'000), y("y", x.size());
  Array<double> made;
  const auto right = [&](const Array<double>& result) { return weft::sum(result) == 2 * weft::sum(x); };
  row.add({.name = "weft",
           .run =
               [&] {
                 made = {};
                 made = weft::eval(2.0 * x);
               },
           .check = [&] { return right(made); }});
  row.add({.name = "weft, assign",
           .target = 0.9,
           .run = [&] { weft::assign(y, 2.0 * x); },
           .check = [&] { return right(y); }});
  row.measure();
}

const bench::Registration rows{
    {"cliffs/short", "a 3-point stencil whose index is a short", parameter<short>},
    {"cliffs/unsigned", "the same with an unsigned", parameter<unsigned>},
    {"cliffs/size_t", "the same with a std::size_t", parameter<std::size_t>},
    {"cliffs/index-to-double", "y = i / 2", index_to_double},
    {"cliffs/chain", "a function of six pieces, as a chain of ?:", chain},
    {"cliffs/min-max", "weft::min and max of three elements", [](bench::Row& row) { extremes(row, false); }},
    {"cliffs/clamp", "weft::min and max against constants", [](bench::Row& row) { extremes(row, true); }},
    {"cliffs/few-items", "reduce, 16,000 doubles", few_items},
    {"cliffs/five-sums", "reduce into a Vec<double, 5>, 100,000 items", five_sums},
    {"cliffs/too-many-threads", "30,000 items with 32 threads for each core", too_many_threads},
    {"cliffs/temporaries", "eval of 10^6 doubles", temporaries}};

}  // namespace
