// `weft::scan` beside `Kokkos::parallel_scan`, which runs its kernel twice for each item.
#include <cmath>
#include <weft/algorithms/scans/kernel_scan.hpp>

#include "harness/bench.hpp"
#include "peers/kokkos.hpp"

namespace {

using weft::Index;

// From 0 to 15, without a pattern.
constexpr int input(Index i) {
  std::uint64_t bits = static_cast<std::uint64_t>(i + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9U;
  return static_cast<int>(bits >> 60);
}

// Each kind of work has a `value` of an input, and a `use` that stores something.
template <class T>
struct Offsets {
  using Out = T;
  using Sum = T;
  static Sum value(int in) { return static_cast<Sum>(in); }
  static void use(const auto& out, int i, int /*in*/, Sum before) { out(i) = before; }
};

struct Pack {
  using Out = int;
  using Sum = Index;
  static Sum value(int in) { return in < 8; }
  static void use(const auto& out, int i, int in, Sum before) {
    if (in < 8) out(before) = i;
  }
};

// The same flags, with no branch in the use.
struct Ranks : Offsets<int> {
  static Sum value(int in) { return in < 8; }
};

// How many copies a resampling makes of each particle.
struct Copies {
  using Out = int;
  using Sum = int;
  static Sum value(int in) { return static_cast<int>(std::sqrt(static_cast<float>(in) + 0.5F) * 2.5F); }
  static void use(const auto& out, int i, int /*in*/, Sum before) { out(i) = before; }
};

template <class Work, int Power>
void scan(bench::Row& row) {
  using Sum = typename Work::Sum;
  using Out = typename Work::Out;
  const int n = static_cast<int>(row.scaled(Index{1} << Power));
  row.work(n, "items");
  std::vector<Out> expected(static_cast<std::size_t>(n));
  Sum expected_total = 0;
  for (int i = 0; i < n; ++i) {
    Work::use([&](Index at) -> Out& { return expected[at]; }, i, input(i), expected_total);
    expected_total += Work::value(input(i));
  }
  const auto is_right = [&](const Out* out, Sum total) {
    return total == expected_total && bench::all_of(n, [&](Index i) { return out[i] == expected[i]; });
  };

  const weft::Array<int> in("in", n);
  const weft::Array<Out> out("out", n);
  weft::for_each(n, WEFT_KERNEL(int i) { in(i) = input(i); });
  const auto value = WEFT_KERNEL(int i) { return Work::value(in(i)); };
  const auto use = WEFT_KERNEL(int i, Sum before) { Work::use(out, i, in(i), before); };
  Sum total = 0;
  row.add({.name = "weft",
           .run = [&] { total = weft::scan(n, Sum{0}, weft::plus, value, use); },
           .check = [&] { return is_right(out.data(), total); }});

#ifdef BENCH_HAS_KOKKOS
  bench::start_kokkos();
  const Kokkos::View<int*> view_in("in", n);
  const Kokkos::View<Out*> view_out("out", n);
  const Kokkos::RangePolicy<Kokkos::IndexType<int>> policy(0, n);
  Kokkos::parallel_for(policy, [=](int i) { view_in(i) = input(i); });
  // Read before the store, which might alias it, so that the sum is not loaded again.
  const auto body = [=](int i, Sum& partial, bool final) {
    const int given = view_in(i);
    const Sum before = partial;
    if (final) Work::use(view_out, i, given, before);
    partial = before + Work::value(given);
  };
  Sum kokkos_total = 0;
  row.add({.name = "Kokkos",
           .target = 2,
           .run = [&] { Kokkos::parallel_scan(policy, body, kokkos_total); },
           .check = [&] { return is_right(view_out.data(), kokkos_total); }});
#else
  bench::skip_kokkos(row, 2);
#endif
  row.measure();
}

const bench::Registration rows{
    {"kernel_scan/small", "offsets of 2^14 int32", scan<Offsets<int>, 14>},
    {"kernel_scan/cached", "offsets of 2^20 int32", scan<Offsets<int>, 20>},
    {"kernel_scan/large", "offsets of 2^25 int32", scan<Offsets<int>, 25>},
    {"kernel_scan/int64", "64-bit offsets of 2^20 int32", scan<Offsets<Index>, 20>},
    {"kernel_scan/double", "running sums of 2^20 doubles", scan<Offsets<double>, 20>},
    {"kernel_scan/computed", "offsets of 2^20 computed counts", scan<Copies, 20>},
    {"kernel_scan/ranks", "numbering a random half of 2^20 items", scan<Ranks, 20>},
    {"kernel_scan/pack", "keeping a random half of 2^20 items", scan<Pack, 20>}};

}  // namespace
