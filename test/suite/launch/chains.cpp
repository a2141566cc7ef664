#include <stdexcept>
#include <thread>
#include <weft/algorithms/expressions/arrange.hpp>
#include <weft/algorithms/expressions/elementwise.hpp>
#include <weft/algorithms/reductions/reductions.hpp>

#include "../program_support.hpp"

using support::contains;
using support::message_of;
using support::SmallCaches;
using weft::Array;
using weft::Index;
using weft::Range;
using weft::Reach;

namespace {

#ifdef __OPTIMIZE__
constexpr std::uint64_t most_programs = 6;
#else
constexpr std::uint64_t most_programs = 1;
#endif

template <int Rank, class Layout>
void check_random_programs() {
  for (std::uint64_t seed = 1; seed <= (support::defers() ? most_programs : 2); ++seed) {
    CAPTURE(Rank);
    CAPTURE(seed);
    const SmallCaches caches(std::size_t{2048} << (seed % 3 * 2), Rank == 1 ? 16384 : 49152);
    const weft::HostThreadScope threads(1 + static_cast<int>(seed % 4));
    const support::RandomProgram<Rank, Layout> plain(seed), chained(seed), recorded(seed);
    const weft::Graph graph =
        weft::record([&] { weft::chain(Reach{recorded.reach}, [&] { recorded.run(); }); });
    for (int round = 0; round < 2; ++round) {
      plain.run();
      weft::chain(Reach{chained.reach}, [&] { chained.run(); });
      graph.run();
    }
    const std::vector<float> expected = plain.results();
    CHECK(chained.results() == expected);
    CHECK(recorded.results() == expected);
  }
}

Index long_enough() { return support::defers() ? 40000 : 300; }

void add(const Array<int>& a, int amount) {
  weft::for_each("add", a.size(), WEFT_KERNEL(Index i) { a(i) += amount; });
}

// Each element takes its left neighbour's value.
void shift(Array<int>& a, Array<int>& spare, int by) {
  const Array<int> from = a, to = spare;
  weft::for_each(a.size(), WEFT_KERNEL(Index i) { to(i) = i < by ? 0 : from(i - by); });
  std::swap(a, spare);
}

bool all_are(const Array<int>& a, int value) {
  return weft::to_vector(a) == std::vector<int>(a.size(), value);
}

struct Custom {};

void throw_at(const Array<int>& a, Index item, bool is_custom) {
  weft::for_each(
      a.device(), "thrower", a.size(), WEFT_KERNEL(Index i) {
        a(i) += 0;
        WEFT_ON_DEVICE_ELSE(void(item + is_custom), i != item   ? void()
                                                    : is_custom ? throw Custom{}
                                                                : throw std::out_of_range("too far"));
      });
}

}  // namespace

TEST_CASE("random programs have the same bits in a chain, and from a graph that holds one") {
  check_random_programs<1, weft::RowMajor>();
  check_random_programs<2, weft::RowMajor>();
  check_random_programs<2, weft::ColMajor>();
  check_random_programs<3, weft::RowMajor>();
}

TEST_CASE_IF("a chain takes one tile through its launches before the next", support::defers(),
             "a host that defers") {
  const SmallCaches caches;
  const Index n = 40000;
  const Array<int> clock(n), when(2 * n);
  weft::chain(Reach{0}, [&] {
    for (const Index first : {Index{0}, n})
      weft::for_each(n, WEFT_KERNEL(Index i) { when(first + i) = weft::atomic_add(clock(0), 1); });
    CHECK(clock(0) == 0);
  });
  CHECK(clock(0) == 2 * n);
  CHECK(when(n) < when(n / 4));
}

TEST_CASE("whatever uses elements first runs what is pending") {
  const SmallCaches caches;
  const Index n = long_enough();
  const Array<int> a(n), b(n), c(n);
  const Array<int, 2> rows = weft::wrap(a.device(), a.data(), 2, n / 2);
  weft::chain(Reach{0}, [&] {
    add(a, 1);
    CHECK(weft::reduce(n, 0, weft::plus, WEFT_KERNEL(Index i) { return a(i); }) == n);
    add(a, 1);
    CHECK(weft::sum(a) == 2 * n);
    add(a, 1);
    weft::copy(b, a);
    add(a, 1);
    weft::for_each(weft::indices(rows), WEFT_KERNEL(Index i, Index j) { rows(i, j) += 1; });
    add(a, 1);
    // An algorithm promises no reach.
    weft::assign(c.slice(weft::Span{0, n / 2}), a.slice(weft::Span{n / 2, n}) + 1);
    weft::iota(a.slice(weft::Span{n / 2, n}));
    add(a, 1);
    add(c, 1);
  });
  CHECK(all_are(b, 3));
  CHECK(all_are(c.slice(weft::Span{0, n / 2}), 8));
  CHECK(weft::to_vector(a.slice(weft::Span{n / 2 - 1, n / 2 + 2})) == std::vector{7, 1, 2});
}

TEST_CASE("a launch that reaches further goes between two waits") {
  const SmallCaches caches;
  const Index n = long_enough();
  Array<int> a = weft::from_host(support::counting<int>(n)), spare(n);
  weft::chain(Reach{1}, [&] {
    for (int step = 0; step < 3; ++step) {
      shift(a, spare, 1);
      weft::wait();
      const Array<int> now = a, before = spare;
      weft::for_each(1, WEFT_KERNEL(Index) { now(0) = before(n - 1); });
      weft::wait();
    }
  });
  CHECK(weft::to_vector(a.slice(weft::Span{0, 4})) ==
        std::vector<int>{int(n) - 3, int(n) - 2, int(n) - 1, 0});
}

TEST_CASE("chains nest, are longer than any stretch, and keep no plan from one call to the next") {
  const SmallCaches caches;
  const Index n = support::defers() ? 40000 : 700;
  Array<int> a = weft::from_host(support::counting<int>(n)), spare(n);
  weft::chain(Reach{1}, [&] {
    for (int step = 0; step < 300; ++step) shift(a, spare, 1);
    for (const int by : {100, 3}) {
      weft::chain(Reach{by}, [&] {
        for (int step = 0; step < 3; ++step) shift(a, spare, by);
      });
    }
    shift(a, spare, 1);
  });
  CHECK(weft::to_vector(a.slice(weft::Span{610, n})) == support::counting<int>(n - 610));
}

TEST_CASE("several threads each have a chain") {
  const SmallCaches caches;
  const Array<int> arrays[] = {Array<int>(long_enough()), Array<int>(long_enough()),
                               Array<int>(long_enough())};
  std::vector<std::thread> threads;
  for (const Array<int>& a : arrays) {
    threads.emplace_back([&a] {
      weft::chain(Reach{0}, [&] {
        for (int step = 0; step < 20; ++step) add(a, step);
      });
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const Array<int>& a : arrays) CHECK(all_are(a, 190));
}

TEST_CASE_IF("temporaries in a long chain take bounded memory", support::defers(), "a host that defers") {
  const SmallCaches caches;
  const Array<int> a(Index{1} << 20);
  const std::size_t before = weft::memory_info(a.device()).live;
  std::size_t most = 0;
  weft::chain(Reach{0}, [&] {
    for (int step = 0; step < 60; ++step) {
      const Array<int> temporary(weft::uninitialized, a.size());
      weft::for_each(1000, WEFT_KERNEL(Index i) { temporary(i) = 1; });
      weft::for_each(1000, WEFT_KERNEL(Index i) { a(i) += temporary(i); });
      most = weft::max(most, weft::memory_info(a.device()).live - before);
    }
  });
  CHECK(all_are(a.slice(weft::Span{0, 1000}), 60));
  CHECK(most < std::size_t{80} << 20);
  CHECK(weft::memory_info(a.device()).live == before);
}

TEST_CASE("all has run when a chain ends by an exception") {
  const SmallCaches caches;
  const Array<int> a(long_enough());
  const auto failing = [&] {
    add(a, 1);
    add(a, 2);
    throw Custom{};
  };
  CHECK_THROWS_AS(weft::chain(Reach{0}, failing), Custom);
  CHECK(all_are(a, 3));
  CHECK(contains(message_of([] { weft::chain(Reach{-1}, [] {}); }), "a reach of -1"));
}

TEST_CASE("a failed assertion in a chain names its kernel") {
  const SmallCaches caches;
  const Array<int> a(long_enough());
  const auto asserting = WEFT_KERNEL(Index i) { WEFT_ASSERT(a(i) + i != 78, "not this one", i); };
  const std::string message = message_of<weft::KernelFault>([&] {
    weft::chain(Reach{0}, [&] {
      add(a, 1);
      weft::for_each("picky", a.size(), asserting);
      add(a, 1);
    });
    weft::wait();
  });
  CHECK(contains(message, "kernel 'picky'"));
  CHECK(contains(message, "not this one (77)"));
}

TEST_CASE("a kernel's exception leaves a chain with its type, and the launches before it are complete") {
  const SmallCaches caches;
  const Array<int> a(weft::host(), long_enough());
  const auto run = [&](bool is_custom) {
    weft::chain(Reach{0}, [&] {
      add(a, 1);
      throw_at(a, 5, is_custom);
    });
  };
  const std::string message = message_of<std::out_of_range>([&] { run(false); });
  CHECK(contains(message, "kernel 'thrower'"));
  CHECK(contains(message, "too far"));
  CHECK_THROWS_AS(run(true), Custom);
  CHECK(all_are(a, 2));
}
