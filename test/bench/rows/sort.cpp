// Sorting 32-bit keys, alone and with values. Every run starts from the same unsorted input.
#include <algorithm>
#include <utility>
#include <weft/algorithms/sorts/sort.hpp>

#include "harness/bench.hpp"
#include "harness/buffer.hpp"
#include "peers/kokkos.hpp"

#ifdef BENCH_HAS_KOKKOS
#include <Kokkos_Sort.hpp>
#endif
#ifdef BENCH_HAS_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>
#endif
#if __has_include(<parallel/algorithm>) && !defined(__clang__)
#define BENCH_HAS_PARALLEL_MODE
#include <parallel/algorithm>
#endif

namespace {

using weft::Index;
using Key = std::uint32_t;
using Pattern = Key (*)(Index i, Index n);

constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  return (bits ^ bits >> 27) * 0x94d049bb133111ebU;
}

Key random_key(Index i, Index /*n*/) {
  return static_cast<Key>(scramble(static_cast<std::uint64_t>(i)) >> 32);
}
Key rising_key(Index i, Index n) { return static_cast<Key>(i * (0xffffffff / n)); }
Key falling_key(Index i, Index n) { return rising_key(n - 1 - i, n); }
Key one_of_sixteen(Index i, Index n) { return random_key(-1 - Index{random_key(i, n) >> 28}, n); }

struct Input {
  Pattern pattern;
  Index n;

  void fill(Key* keys, Key* values = nullptr) const {
#pragma omp parallel for schedule(static)
    for (Index i = 0; i < n; ++i) {
      keys[i] = pattern(i, n);
      if (values != nullptr) values[i] = static_cast<Key>(i);
    }
  }

  // In order, and by a checksum the same keys.
  bool is_sorted(const Key* keys) const {
    std::uint64_t balance = 0;
    for (Index i = 0; i < n; ++i) balance += scramble(keys[i]) - scramble(pattern(i, n));
    return balance == 0 && std::is_sorted(keys, keys + n);
  }

  // pair(i) gives a key and its value.
  template <class Pair>
  bool pairs_are_sorted(const Pair& pair, bool stable) const {
    return bench::all_of(n, [&](Index i) {
      const bool ordered = i == 0 || (stable ? pair(i - 1) < pair(i) : pair(i - 1).first <= pair(i).first);
      return ordered && pair(i).first == pattern(pair(i).second, n);
    });
  }
};

bench::Contender contender(const char* name, double target, const Input& input, Key* keys,
                           std::function<void()> sort) {
  return {.name = name,
          .target = target,
          .reset = [=] { input.fill(keys); },
          .run = std::move(sort),
          .check = [=] { return input.is_sorted(keys); }};
}

void add_weft(bench::Row& row, const char* name, const Input& input) {
  const weft::Array<Key> keys("keys", input.n);
  row.add(contender(name, 0, input, keys.data(), [keys] { weft::sort(keys); }));
}

void add_vqsort(bench::Row& row, [[maybe_unused]] const Input& input, [[maybe_unused]] Key* keys,
                double target) {
#ifdef BENCH_HAS_HIGHWAY
  row.add(contender("vqsort, one thread", target, input, keys,
                    [=] { hwy::Sorter()(keys, static_cast<std::size_t>(input.n), hwy::SortAscending()); }));
  // Highway 1.0.3 is much slower with AMD's AVX-512 than without it.
  if ((hwy::SupportedTargets() & HWY_AVX3) == 0) return;
  row.add(contender("vqsort, one thread, AVX2", target, input, keys, [=] {
    hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
    hwy::Sorter()(keys, static_cast<std::size_t>(input.n), hwy::SortAscending());
    hwy::DisableTargets(0);
  }));
#else
  row.skip_peer("vqsort, one thread", target, "Highway was not found");
#endif
}

void random_keys(bench::Row& row) {
  const Input input{random_key, row.scaled(Index{1} << 24)};
  row.headline("sort");
  row.work(static_cast<double>(input.n), "keys");
  row.samples(3);
  add_weft(row, "weft", input);
  const bench::Buffer<Key> raw(input.n);
  add_vqsort(row, input, raw.data(), 1);
#ifdef BENCH_HAS_KOKKOS
  bench::start_kokkos();
  using View = Kokkos::View<Key*>;
  const View view("keys", input.n);
  row.add(contender("Kokkos", 12, input, view.data(), [&] { Kokkos::sort(view); }));
#else
  bench::skip_kokkos(row, 12);
#endif
  row.measure();
}

// No collapse: such input may take no longer than random input.
void special_keys(bench::Row& row, Pattern pattern) {
  const Input input{pattern, row.scaled(Index{1} << 24)};
  row.work(static_cast<double>(input.n), "keys");
  row.samples(5);
  add_weft(row, "weft", input);
  add_weft(row, "weft, random keys", {random_key, input.n});
  const bench::Buffer<Key> raw(input.n);
  add_vqsort(row, input, raw.data(), 0);
  row.measure();
  row.at_most("time over that of random keys", row.seconds("weft") / row.seconds("weft, random keys"), 1);
}

void small_input(bench::Row& row, Pattern pattern, Index n) {
  const Input input{pattern, row.scaled(n)};
  row.work(static_cast<double>(input.n), "keys");
  add_weft(row, "weft", input);
  const bench::Buffer<Key> raw(input.n);
  add_vqsort(row, input, raw.data(), 0.9);
  row.measure();
}

void growth(bench::Row& row) {
  const Input input{random_key, row.scaled(Index{1} << 23)};
  row.work(static_cast<double>(input.n), "keys");
  row.samples(3);
  add_weft(row, "weft", input);
  add_weft(row, "ten times the input", {random_key, 10 * input.n});
  row.measure();
  row.at_most("time for ten times the input", row.seconds("ten times the input") / row.seconds("weft"), 13);
}

void by_key(bench::Row& row) {
  const Input input{random_key, row.scaled(Index{1} << 24)};
  const Index n = input.n;
  row.work(static_cast<double>(n), "pairs");
  row.samples(3);
  const weft::Array<Key> keys("keys", n), values("values", n);
  row.add({.name = "weft",
           .reset = [&] { input.fill(keys.data(), values.data()); },
           .run = [&] { weft::sort_by_key(keys, values); },
           .check =
               [&] {
                 return input.pairs_are_sorted([&](Index i) { return std::pair(keys(i), values(i)); }, true);
               }});

#ifdef BENCH_HAS_KOKKOS
  bench::start_kokkos();
  const Kokkos::View<Key*> view_keys("keys", n), view_values("values", n);
  const auto view_pair = [&](Index i) { return std::pair(view_keys(i), view_values(i)); };
  row.add({.name = "Kokkos",
           .target = 4,
           .reset = [&] { input.fill(view_keys.data(), view_values.data()); },
           .run = [&] { Kokkos::Experimental::sort_by_key(Kokkos::OpenMP(), view_keys, view_values); },
           .check = [&] { return input.pairs_are_sorted(view_pair, false); }});
#else
  bench::skip_kokkos(row, 4);
#endif

#ifdef BENCH_HAS_PARALLEL_MODE
  using Pair = std::pair<Key, Key>;
  const bench::Buffer<Pair> pairs(n);
  const auto fill = [&] {
#pragma omp parallel for schedule(static)
    for (Index i = 0; i < n; ++i) pairs[i] = {input.pattern(i, n), static_cast<Key>(i)};
  };
  const auto before = [](const Pair& a, const Pair& b) { return a.first < b.first; };
  row.add({.name = "parallel stable_sort",
           .target = 1,
           .reset = fill,
           .run = [&] { __gnu_parallel::stable_sort(pairs.data(), pairs.data() + n, before); },
           .check = [&] { return input.pairs_are_sorted([&](Index i) { return pairs[i]; }, true); }});
#else
  row.skip_peer("parallel stable_sort", 1, "libstdc++'s parallel mode needs g++");
#endif
  row.measure();
}

const bench::Registration sort_rows{
    {"sort/random", "2^24 random uint32", random_keys},
    {"sort/sorted", "2^24 uint32 in order", [](bench::Row& row) { special_keys(row, rising_key); }},
    {"sort/reversed", "2^24 uint32 in reverse", [](bench::Row& row) { special_keys(row, falling_key); }},
    {"sort/few", "2^24 uint32 with 16 distinct values",
     [](bench::Row& row) { special_keys(row, one_of_sixteen); }},
    {"sort/small", "4000 random uint32", [](bench::Row& row) { small_input(row, random_key, 4000); }},
    {"sort/medium", "10^5 random uint32", [](bench::Row& row) { small_input(row, random_key, 100'000); }},
    {"sort/medium-few", "10^5 uint32 with 16 distinct values",
     [](bench::Row& row) { small_input(row, one_of_sixteen, 100'000); }},
    {"sort/growth", "2^23 random uint32 and ten times as many", growth},
    {"sort/by_key", "2^24 random uint32 with uint32 values", by_key}};

}  // namespace
