#include <memory>
#include <sstream>
#include <thread>
#include <weft/linalg.hpp>
#include <weft/weft.hpp>

#include "../support.hpp"

using support::contains;
using support::message_of;
using weft::Array;
using weft::Graph;
using weft::Index;

namespace {

void add(const Array<int>& to, const Array<const int>& from, int amount) {
  weft::for_each("add", to.size(), WEFT_KERNEL(Index i) { to(i) = from(i) + amount; });
}

void deposit(const weft::Scatter<int>& scatter) {
  weft::for_each(5, WEFT_KERNEL(Index i) { scatter(i % 2) += 1; });
  scatter.finish();
}

bool all_are(const Array<int>& a, int value) {
  return weft::to_vector(a) == std::vector<int>(a.size(), value);
}

}  // namespace

TEST_CASE("record runs its function once and the work not at all") {
  Array<int> a(10), b(10);
  const Array<int> first = a;
  int calls = 0, amount = 1;
  const Graph graph = weft::record([&] {
    ++calls;
    for (int step = 0; step < 2; ++step) {
      add(b, a, amount++);
      std::swap(a, b);
    }
  });
  CHECK(all_are(first, 0));
  a = b = Array<int>();
  Graph copy;
  copy.run();
  copy = graph;
  graph.run();
  copy.run(weft::Queue());
  CHECK(all_are(first, 6));
  CHECK(calls == 1);
}

TEST_CASE("a graph's temporaries are its own, and are zeroed at every run") {
  const Array<int> out(100);
  const Graph graph = weft::record("with a temporary", [&] {
    const Array<int> temporary(100);
    add(temporary, temporary, 3);
    weft::copy(out, temporary);
  });
  const Array<int> sevens(100);
  weft::fill(sevens, 7);
  graph.run();
  graph.run();
  CHECK(all_are(out, 3));
  CHECK(all_are(sevens, 7));
}

TEST_CASE("a graph's algorithms work on the values of each run") {
  const Array<int> in(6), sorted(6), scanned(6), picked(6), total(1), sums(2), grid(2), rows(3), shifted(6);
  const Array<Index> order(6), place(1), counts(2);
  const Array<float, 2> matrix(2, 2), square(2, 2);
  const Graph graph = weft::record([&] {
    weft::assign(sorted, 2 * in);
    weft::sort(sorted);
    weft::argsort(in, order);
    weft::gather(in, order, picked);
    weft::inclusive_scan(in, scanned);
    weft::sum(in, total);
    weft::argmax(in, place);
    weft::histogram(in, 2, 0, 10, counts);
    weft::sum(weft::wrap(in.device(), in.data(), 3, 2), weft::Axis{1}, rows);
    weft::scatter_add(sums, weft::from_host(std::vector{0, 1, 1, 1, 1, 1}), in);
    deposit(weft::Scatter(grid));
    weft::copy(shifted, in);
    weft::copy(shifted.slice(weft::Span{1, 6}), shifted.slice(weft::Span{0, 5}));
    weft::assign(matrix, matrix + 1);
    weft::matmul(matrix, matrix, square);
  });
  for (const auto& values : {std::vector{9, 9, 9, 9, 9, 9}, std::vector{3, 1, 8, 1, 5, 2}}) {
    weft::copy(in, weft::from_host(values));
    graph.run();
  }
  CHECK(weft::to_vector(sorted) == std::vector{2, 2, 4, 6, 10, 16});
  CHECK(weft::to_vector(picked) == std::vector{1, 1, 2, 3, 5, 8});
  CHECK(weft::to_vector(scanned) == std::vector{3, 4, 12, 13, 18, 20});
  CHECK(weft::to_vector(total) == std::vector{20});
  CHECK(weft::to_vector(place) == std::vector<Index>{2});
  CHECK(weft::to_vector(counts) == std::vector<Index>{4, 2});
  CHECK(weft::to_vector(rows) == std::vector{4, 9, 7});
  CHECK(weft::to_vector(sums) == std::vector{12, 62});
  CHECK(weft::to_vector(grid) == std::vector{6, 4});
  CHECK(weft::to_vector(shifted) == std::vector{3, 3, 1, 8, 1, 5});
  CHECK(weft::to_vector(square) == std::vector<float>(4, 8));
}

TEST_CASE("a graph reads a host array at every run, and may hold host launches and other graphs") {
  const Array<int> input(weft::host(), 4), a(4);
  const Graph inner = weft::record([&] { add(a, a, 10); });
  const Graph outer = weft::record([&] {
    weft::for_each(weft::host(), 4, [=](Index i) { input(i) += 1; });
    weft::copy(a, input);
    inner.run();
    inner.run();
  });
  outer.run();
  outer.run();
  CHECK(all_are(a, 22));
}

TEST_CASE("a call that would wait on a GPU throws out of record, and weft goes on") {
  const Array<int> a(5), on_host(weft::host(), 5);
  const auto refused = [&](const auto& call) {
    return contains(message_of([&] {
                      weft::record([&] {
                        add(a, a, 1);
                        call();
                      });
                    }),
                    "inside weft::record");
  };
  CHECK(refused([&] { weft::to_vector(a); }));
  CHECK(refused([&] { weft::copy(on_host, a); }));
  CHECK(refused([&] { a.to(weft::host()); }));
  CHECK(refused([&] { weft::sum(a); }));
  CHECK(refused([&] { weft::argmin(a); }));
  CHECK(refused([&] { weft::unique(a); }));
  CHECK(refused([&] { weft::inclusive_scan(a, a, weft::with_total); }));
  CHECK(refused([&] { weft::wait(); }));
  CHECK(refused([&] { weft::wait(a); }));
  CHECK(refused([&] { weft::current_queue().wait(); }));
  CHECK(refused([&] { std::ostringstream() << a; }));
  add(a, a, 2);
  weft::record([&] { add(a, a, 3); }).run();
  CHECK(all_are(a, 5));

  const auto unique = [owned = std::make_unique<int>()](Index) {};
  CHECK(contains(message_of([&] { weft::record([&] { weft::for_each(weft::host(), 1, unique); }); }),
                 "cannot be copied"));
}

TEST_CASE("another thread launches and frees while one records") {
  const Array<int> recorded(50), others(50);
  const Graph graph = weft::record([&] {
    add(recorded, recorded, 1);
    std::thread([&] {
      add(others, Array<int>(50), 4);
      weft::wait();
      weft::trim_cache();
    }).join();
    add(recorded, recorded, 1);
  });
  CHECK(all_are(others, 4));
  graph.run();
  CHECK(all_are(recorded, 2));
  CHECK(all_are(others, 4));
}

TEST_CASE("a failed assertion in a graph names its kernel, on any queue") {
  const Array<int> a(3);
  const auto picky = WEFT_KERNEL(Index i) { WEFT_ASSERT(a(i) == 0, "not zero"); };
  const Graph graph = weft::record([&] {
    add(a, a, 1);
    weft::for_each("picky", 3, picky);
  });
  for (const weft::Queue& queue : {weft::current_queue(), weft::Queue()}) {
    CHECK(contains(message_of<weft::KernelFault>([&] {
                     graph.run(queue);
                     queue.wait();
                   }),
                   "kernel 'picky'"));
  }
}

TEST_CASE("ten thousand runs of a graph take no more memory than one") {
  const Array<int> a(2), total(1);
  const Graph graph = weft::record([&] {
    add(a, a, 1);
    weft::copy(total, a.to(a.device()).slice(weft::Span{1, 2}));
  });
  graph.run();
  const weft::MemoryInfo before = weft::memory_info(a.device());
  for (int run = 1; run < 10000; ++run) graph.run();
  const weft::MemoryInfo after = weft::memory_info(a.device());
  CHECK(after.live + after.cached == before.live + before.cached);
  CHECK(weft::to_vector(total)[0] == 10000);
}
