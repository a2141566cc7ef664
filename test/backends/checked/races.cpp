#include <thread>

#include "reports.hpp"

TEST_CASE("two items write one element") {
  const auto run = [] {
    const Array<Index> x("x", 20000);
    weft::for_each("spread", 20000, WEFT_KERNEL(Index i) { x(i == 19000 ? 3 : i) = i; });
  };
  const std::string report = report_of(run);
  check_says(report, {"race", "kernel 'spread' (races.cpp:", "element 3 of 'x' (20000)", "item 3 wrote",
                      "item 19000 wrote", "weft::atomic_add"});
  CHECK(report_of(run) == report);
}

TEST_CASE("one item writes what another reads, whichever runs first") {
  for (const Index writer : {0, 1}) {
    const Array<int> x("x", 1), seen("seen", 2);
    check_says(report_of([&] {
                 weft::for_each(2, WEFT_KERNEL(Index i) { seen(i) = i == writer ? ++x(0) : x(0); });
               }),
               {"race", "item " + std::to_string(writer) + " wrote",
                "item " + std::to_string(1 - writer) + " read", "second array"});
  }
}

TEST_CASE("races are seen through overlapping slices and wraps, in reduce, and on the host") {
  const auto x = weft::from_host(std::vector<int>{1, 2, 3, 4, 5}, "x");
  const auto head = x.slice(weft::Span{0, 4});
  const auto tail = weft::wrap(x.device(), x.data() + 1, "tail", 4).as_const();
  check_says(report_of([&] { weft::for_each(4, WEFT_KERNEL(Index i) { head(i) += tail(i); }); }), {"race"});
  check_says(report_of([&] {
               weft::reduce(33, 0, weft::plus, WEFT_KERNEL(Index i) { return i % 32 == 0 ? ++x(0) : 0; });
             }),
             {"race", "item 0 wrote", "item 32 wrote"});
  const Array<int> total(weft::host(), "total", 1);
  check_says(report_of([&] { weft::for_each(weft::host(), 2, [&](Index) { ++total(0); }); }),
             {"race", "'total'"});
}

TEST_CASE("an atomic races with a plain access") {
  const Array<int> x("x", 1), seen("seen", 8);
  check_says(report_of([&] {
               weft::for_each(
                   8, WEFT_KERNEL(Index i) {
                     if (i == 5) x(0) = -100;
                     weft::atomic_add(x(0), 1);
                   });
             }),
             {"race", "item 5 wrote", "atomically changed", "Make both accesses atomic"});
  check_says(report_of([&] {
               weft::for_each(
                   8, WEFT_KERNEL(Index i) { seen(i) = i == 5 ? x(0) : weft::atomic_add(x(0), 1); });
             }),
             {"race", "item 5 read"});
}

TEST_CASE("atomics do not race with each other") {
  struct Triple {
    int a, b, c;
  };
  const Array<int> x("x", 3);
  const Array<Triple> members("members", 3);
  const auto ones = weft::from_host(std::vector<int>(100, 1));
  weft::for_each(
      100, WEFT_KERNEL(Index i) {
        int& held = x(0);
        int& member = members(i % 3).c;
        weft::atomic_add(held, ones(i));
        weft::atomic_add(member, ones(0));
        weft::atomic_add(held, 1);
        weft::atomic_max(x(1), weft::atomic_load(x(1)) + 1);
        for (int old = x(2); weft::atomic_compare_exchange(x(2), old, old + 2) != old;) old = x(2);
      });
  CHECK(weft::to_vector(x) == std::vector<int>{200, 100, 200});
  CHECK(weft::to_vector(members)[0].c == 34);
}

TEST_CASE("a store and a load order plain accesses, and a relaxed atomic does not") {
  for (const bool release : {true, false}) {
    const Array<int> ticket("ticket", 1), ready("ready", 9000), chain("chain", 9000);
    const std::string report = report_of([&] {
      weft::for_each(
          9000, WEFT_KERNEL(Index) {
            const int k = weft::atomic_add(ticket(0), 1);
            while (k > 0 && weft::atomic_load(ready(k - 1)) == 0) {
            }
            chain(k) = k == 0 ? 1 : chain(k - 1) + 1;
            release ? weft::atomic_store(ready(k), 1) : void(weft::atomic_exchange(ready(k), 1));
          });
    });
    check_says(report, {release ? "no report" : "race"});
    if (release) CHECK(weft::to_vector(chain).back() == 9000);
  }
}

TEST_CASE("a wait for an item that has not started is reported") {
  const Array<int> ready("ready", 2);
  check_says(report_of([&] {
               weft::for_each(
                   2, WEFT_KERNEL(Index i) {
                     const int* const flag = ready.data();
                     while (i == 1 && weft::atomic_load(*flag) == 0) {
                     }
                     weft::atomic_store(ready(i), 1);
                   });
             }),
             {"wait fault", "item 1", "two launches"});
}

TEST_CASE("neighbouring bytes, shared reads and an item's own element are no race") {
  const Array<char, 2> bytes("bytes", 50, 3);
  const auto one = weft::from_host({char{1}});
  const auto broadcast =
      weft::wrap_strided(one.device(), one.data(), weft::Extents{Index{50}}, weft::Extents{Index{0}});
  const auto same = weft::unordered(bytes);
  for (int launch = 0; launch < 2; ++launch) {
    weft::for_each(
        weft::indices(bytes), WEFT_KERNEL(Index i, Index j) {
          const auto row = bytes.slice(weft::Span{i, 50}, weft::all).slice(0, weft::all);
          row(j) = static_cast<char>(same(i, j) + broadcast(i));
          ++bytes.data()[3 * i + j];
        });
  }
  CHECK(total_of(bytes) == 600);
}

TEST_CASE("a host kernel may make arrays and launches of its own") {
  const Array<Index> totals(weft::host(), "totals", 20);
  weft::for_each(weft::host(), 20, [&](Index i) {
    const Array<Index> own(weft::host(), 2);
    std::vector<Index> local(2);
    own(0) = i;
    weft::wrap(local)(1) = i;
    totals(i) = weft::reduce(weft::host(), 2, local[1], weft::plus, [&](Index k) { return own(k); });
  });
  CHECK(total_of(totals) == 380);
}

TEST_CASE("threads that launch at the same time do not disturb each other") {
  const Array<int> shared("shared", 1);
  const auto count = weft::unordered(shared);
  std::string reports[3];
  const auto work = [&](int thread) {
    const Array<int> own("own", 50000);
    reports[thread] = report_of([&] {
      weft::for_each(50000, WEFT_KERNEL(Index i) { own(i) = weft::atomic_add(count(0), 1); });
      if (thread == 1) weft::for_each(2, WEFT_KERNEL(Index) { ++own(0); });
    });
  };
  std::thread first(work, 0), second(work, 1);
  work(2);
  first.join();
  second.join();
  CHECK(reports[0] == "no report");
  check_says(reports[1], {"race"});
  CHECK(reports[2] == "no report");
  CHECK(total_of(shared) == 150000);
}

TEST_CASE("items and groups run in a shuffled order, the same every time") {
  for (const Index count : {2, 3, 4096, 4097, 40000}) {
    const auto ranks = [&](bool in_groups) {
      const Array<Index> next("next", 1), rank("rank", count);
      const auto take = WEFT_KERNEL(Index i) { rank(i) = weft::atomic_add(next(0), 1); };
      if (in_groups) {
        weft::for_groups<1>(count, WEFT_KERNEL(weft::Group<1> g) { g.once([&] { take(g.index()); }); });
      } else {
        weft::for_each(count, take);
      }
      CHECK(total_of(next) == static_cast<double>(count));
      return weft::to_vector(rank);
    };
    for (const bool in_groups : {false, true}) {
      const std::vector<Index> rank = ranks(in_groups);
      Index in_order = 0;
      for (Index i = 1; i < count; ++i) in_order += rank[i] == rank[i - 1] + 1 ? 1 : 0;
      CHECK(in_order <= (count == 2 ? 0 : 1 + count / 20));
      CHECK(rank == ranks(in_groups));
    }
  }
}

TEST_CASE("a store of the value that is there is called a write") {
  for (const Index zeroing : {0, 1}) {
    const Array<int> x("x", 1);
    check_says(report_of([&] {
                 weft::for_each(
                     2, WEFT_KERNEL(Index i) { x(0) = i == zeroing ? 0 : (zeroing == 0 ? 5 : 0) + 7; });
               }),
               {"item 0 wrote", "item 1 wrote"});
  }
}

TEST_CASE("a store and a load order only what comes before the one and after the other") {
  const auto report = [](const auto& body) {
    const Array<int> flags("flags", 50), total("total", 1), ticket("ticket", 1);
    return report_of([&] {
      weft::for_each(50, WEFT_KERNEL(Index) { body(flags, total, weft::atomic_add(ticket(0), 1)); });
    });
  };
  check_says(report([](auto flags, auto total, int k) {
               weft::atomic_store(flags(k), 1);
               total(0) += weft::atomic_load(flags(k));
             }),
             {"race", "'total'"});
  check_says(report([](auto flags, auto total, int) {
               total(0) += weft::atomic_load(flags(0)) + 1;
               weft::atomic_store(flags(0), 1);
             }),
             {"race", "'total'"});
  check_says(report([](auto flags, auto total, int k) {
               if (k > 0) weft::atomic_load(flags(k - 1));
               weft::atomic_store(flags(k), 1);
               total(0) += 1;
             }),
             {"race", "'total'"});
  check_says(report([](auto flags, auto total, int k) {
               total(0) += 1;
               if (k > 0) weft::atomic_load(flags(k - 1));
               weft::atomic_store(flags(k), 1);
             }),
             {"race", "'total'"});
  // The order passes along a chain.
  check_says(report([](auto flags, auto total, int k) {
               if (k == 0) total(0) = 3;
               const int before = k > 0 ? weft::atomic_load(flags(k - 1)) : 0;
               weft::atomic_store(flags(k), before + total(0));
             }),
             {"no report"});
}
