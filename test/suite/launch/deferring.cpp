// What a chain or a graph holds back gives what it would have given at its call, or an error.
#include <cfenv>
#include <thread>
#include <weft/algorithms/indexed/scatter.hpp>
#include <weft/algorithms/reductions/reductions.hpp>

#include "../program_support.hpp"

namespace {

using support::contains;
using support::defers;
using support::message_of;
using support::on_device;
using support::SmallCaches;
using weft::Array;
using weft::Index;
using weft::Reach;

constexpr Index n = 20000;  // doubles: more than a small array holds

void add_first(const Array<double>& u, const Array<const double>& amounts) {
  weft::for_each(u.size(), WEFT_KERNEL(Index i) { u(i) += amounts(0); });
}

void add_first_of_writable(const Array<double>& u, const Array<double>& amounts) {
  weft::for_each(u.size(), WEFT_KERNEL(Index i) { u(i) += amounts(0); });
}

void add_ratio(const Array<double>& u, const Array<const double>& terms) {
  weft::for_each(u.size(), WEFT_KERNEL(Index i) { u(i) += terms(0) / terms(1); });
}

void add_through_pointer(const Array<double>& u, const double* amount) {
  weft::for_each(u.size(), WEFT_KERNEL(Index i) { u(i) += *amount; });
}

void count_above(const Array<const double>& u, double limit, const Array<int>& counts) {
  weft::for_each(
      u.size(), WEFT_KERNEL(Index i) {
        if (u(i) > limit) weft::atomic_add(counts(0), 1);
      });
}

void deposit(const weft::Scatter<int>& sums, Index items) {
  weft::for_each(items, WEFT_KERNEL(Index i) { sums(i % 8) += 1; });
}

bool all_are(const Array<double>& u, double value) {
  return weft::to_vector(u) == std::vector<double>(u.size(), value);
}

bool is_on_host() { return !on_device() && std::string_view(weft::backend_name) != "checked"; }

TEST_CASE_IF("the host may change a small array between a chain's launches", is_on_host(), "a host") {
  const SmallCaches caches;
  for (const Index size : {1, 2, 8192}) {
    for (const bool writable : {false, true}) {
      const Array<double> u(n), dt(size);
      weft::chain(Reach{0}, [&] {
        for (int step = 1; step <= 4; ++step) {
          dt(0) = step;
          writable ? add_first_of_writable(u, dt) : add_first(u, dt);
        }
        dt(0) = 100;
      });
      CHECK(all_are(u, 10));
      CHECK(dt(0) == 100);
    }
  }
}

TEST_CASE_IF("the host may read and reset a small array that a chain's kernels write", is_on_host(),
             "a host") {
  const SmallCaches caches;
  const Array<double> u(n), one = weft::from_host({1.0});
  const Array<int> counts(100), flag(1);
  weft::chain(Reach{0}, [&] {
    for (int step = 1; step <= 4; ++step) {
      counts(0) = flag(0) = 0;
      add_first(u, one);
      count_above(u, 0, counts);
      CHECK(counts(0) == n);
      count_above(u, 2, flag);
      CHECK(flag(0) == (step > 2 ? n : 0));
    }
  });
}

TEST_CASE_IF("the host may read a small array that a chain's kernels write only now and then", is_on_host(),
             "a host") {
  const SmallCaches caches;
  for (const Index size : {1, 3, 16384}) {
    const Array<double> u(n), one = weft::from_host({1.0});
    const Array<int> events(size);
    weft::chain(Reach{0}, [&] {
      for (int step = 1; step <= 4; ++step) {
        add_first(u, one);
        count_above(u, 3, events);
        CHECK(events(0) == (step > 3 ? n : 0));
      }
    });
  }
}

TEST_CASE_IF("a chain defers no launch on memory that may die first", is_on_host(), "a host") {
  const SmallCaches caches;
  const Array<double> u(n);
  weft::chain(Reach{0}, [&] {
    for (int step = 1; step <= 4; ++step) {
      const std::vector<double> amounts(n, step);
      add_first(u, weft::wrap(amounts));
      add_through_pointer(u, amounts.data());
    }
  });
  CHECK(all_are(u, 20));
}

TEST_CASE_IF("a chain defers launches on memory wrapped before it, and on small arrays that they read",
             defers(), "a host that defers") {
  const SmallCaches caches;
  std::vector<double> values(n);
  const Array<double> u = weft::wrap(values), ones = weft::from_host({1.0, 1.0});
  add_first(u, ones);
  weft::chain(Reach{0}, [&] {
    add_first(u, ones);
    add_first(u, ones);
    CHECK(values[0] == 1);
  });
  CHECK(values[0] == 3);
}

TEST_CASE_IF("another thread's work follows a chain's deferred launches", defers(), "a host that defers") {
  const SmallCaches caches;
  const Array<double> u(n), one = weft::from_host({1.0});
  const weft::Queue queue;
  const std::function<double()> readers[] = {
      [&] { return weft::sum(u) / n; },
      [&] { return weft::to_vector(u)[0]; },
      [&] { return weft::wait(u), u(0); },
      [&] { return queue.wait(), u(0); },
      [&] { return weft::sum(weft::wrap(weft::host(), u.data(), n)) / n; },
  };
  weft::chain(Reach{0}, [&] {
    const weft::QueueScope scope(queue);
    double expected = 0;
    for (const auto& read : readers) {
      add_first(u, one);
      double seen = 0;
      std::thread([&] { seen = read(); }).join();
      CHECK(seen == ++expected);
    }
  });
}

TEST_CASE_IF("a small array that changes while two threads use it is an error", defers(),
             "a host that defers") {
  const SmallCaches caches;
  const Array<double> u(n), dt("dt", 1);
  CHECK(contains(message_of<weft::Error>([&] {
                   weft::chain(Reach{0}, [&] {
                     add_first(u, dt);
                     dt(0) = 1;
                     std::thread([&] { weft::wait(u); }).join();
                   });
                 }),
                 "the host changed 'dt' inside a weft::chain"));
}

TEST_CASE_IF("deferred and recorded launches keep their rounding mode", is_on_host(), "a host") {
  const SmallCaches caches;
  const Array<double> up(n), down(n), terms = weft::from_host({1.0, 3.0});
  const auto both = [&] {
    weft::fill(up, 0.0);
    weft::fill(down, 0.0);
    std::fesetround(FE_UPWARD);
    add_ratio(up, terms);
    std::fesetround(FE_DOWNWARD);
    add_ratio(down, terms);
    std::fesetround(FE_TONEAREST);
  };
  weft::chain(Reach{0}, both);
  CHECK(up(n - 1) > down(n - 1));
  weft::record(both).run();
  CHECK(up(n - 1) > down(n - 1));
  CHECK(std::fegetround() == FE_TONEAREST);
}

TEST_CASE("a graph refuses memory that was wrapped inside record") {
  const Array<double> u(4);
  CHECK(contains(message_of<weft::Error>([&] {
                   weft::record([&] {
                     const std::vector<double> sevens(4, 7.0);
                     weft::copy(u, weft::wrap(sevens));
                   });
                 }),
                 "was wrapped inside weft::record"));
}

TEST_CASE("a graph refuses a kernel that refers to the recorded function's variables") {
  double total = 0;
  const auto function = [&] {
    // Sanitizers keep named variables elsewhere.
    auto* const amount = static_cast<double*>(__builtin_alloca(sizeof(double)));
    *amount = 7;
    weft::for_each(weft::host(), 1, [&total, amount](int) { total += *amount; });
  };
  CHECK(contains(message_of<weft::Error>([&] { weft::record(function); }), "refers to a local variable"));
}

TEST_CASE("each run of a graph starts a new array with the values that the host gave it") {
  const Array<double> u(4);
  const weft::Graph graph = weft::record([&] {
    const Array<double> zeroed(weft::unified, 4), raw(weft::unified, weft::uninitialized, 1);
    zeroed(0) = 7;
    raw(0) = 0;
    add_first(raw, zeroed);
    add_first(u, raw);
  });
  graph.run();
  graph.run();
  CHECK(all_are(u, 14));
}

TEST_CASE("a graph refuses host writes between the calls that it records") {
  const Array<double> u(4), dt(weft::unified, "dt", 1);
  const auto function = [&] {
    for (int step = 1; step <= 2; ++step) {
      dt.data()[0] = step;
      add_first(u, dt);
    }
  };
  CHECK(contains(message_of<weft::Error>([&] { weft::record(function); }),
                 "the host changed 'dt' inside weft::record"));
}

TEST_CASE("threads take turns at a graph's own arrays") {
  const Array<double> u(2000), one = weft::from_host({1.0});
  const weft::Graph inner = weft::record([&] {
    const Array<double> temporary(2000);
    add_first(temporary, one);
    add_first(u, temporary);
  });
  const weft::Graph outer = weft::record([&] { inner.run(); });
  const int runs = is_on_host() ? 500 : 5;
  std::thread other([&] {
    for (int run = 0; run < runs; ++run) outer.run();
    weft::wait();
  });
  for (int run = 0; run < runs; ++run) inner.run();
  other.join();
  CHECK(all_are(u, 2 * runs));
}

TEST_CASE("a Scatter's grid has the deposits after each launch") {
  const SmallCaches caches;
  for (const Index cells : {Index{8}, 2 * n}) {
    const Array<int> grid(cells);
    const weft::Scatter sums(grid);
    const Index items = is_on_host() ? n : 64;
    deposit(sums, 16);
    CHECK(weft::sum(grid) == 16);
    weft::chain(Reach{items}, [&] { deposit(sums, items); });
    CHECK(weft::sum(grid) == 16 + items);
    weft::record([&] { deposit(weft::Scatter(grid), items); }).run();
    CHECK(weft::sum(grid) == 16 + 2 * items);
  }
}

TEST_CASE_IF("threads may deposit on one grid at once", is_on_host(), "a host") {
  const Array<int> grid(8);
  const weft::Scatter shared(grid);
  const auto work = [&] {
    for (int round = 0; round < 50; ++round) deposit(round % 2 == 0 ? shared : weft::Scatter(grid), 800);
  };
  std::thread other(work);
  work();
  other.join();
  CHECK(weft::to_vector(grid) == std::vector<int>(8, 10000));
}

TEST_CASE("a handle that a host kernel stores keeps its array") {
  std::vector<Array<int>> kept(100), pushed;
  {
    const Array<int> a(weft::host(), 100);
    weft::for_each(weft::host(), 100, [a, &kept, &pushed](int i) {
      a(i) = i;
      kept[i] = a.slice(weft::Span{i, i + 1});
      if (i == 0) pushed.push_back(a);
    });
  }
  for (const bool whole : {false, true}) {
    const Array<int> next(weft::host(), 100);
    CHECK((whole ? pushed[0](99) : kept[99](0)) == 99);
    kept.clear();
  }
  const std::size_t live = weft::memory_info(weft::host()).live;
  pushed.clear();
  CHECK(weft::memory_info(weft::host()).live == live - 100 * sizeof(int));
}

}  // namespace
