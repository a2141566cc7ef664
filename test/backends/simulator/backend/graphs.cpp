// weft::record on the vendor's graphs, and streams that their owner captures.
#include <weft/core/array/foreign_array.hpp>

#include "kernels.hpp"

namespace backend_test {

ISOLATED_CASE("a graph of 100 launches, a copy and a zero fill is one call of the runtime") {
  const Array<int> a(300), b(300);
  {
    const weft::Graph graph = weft::record([&] {
      const Array<int> temporary(300);
      for (int step = 0; step < 100; ++step) add(temporary, 1);
      add(weft::current_queue(), a, temporary, 1);
      weft::copy(b, a);
    });
    weft::wait();
    EXPECT(all_are(b, 0));
    // Asking which device is current puts no work on it.
    const auto work_calls = [] { return sim::calls() - sim::calls("GetDevice"); };
    const std::uint64_t before = work_calls();
    graph.run();
    EXPECT(work_calls() == before + 1 && sim::calls("GraphLaunch") == 1);
    graph.run();
  }
  EXPECT(sim::holdings().graphs == 0);
  EXPECT(all_are(b, 101));
}

ISOLATED_CASE("a graph is ordered with other queues by its arrays") {
  for (const sim::Schedule schedule : {sim::Schedule::lazy, sim::Schedule::newest_first}) {
    sim::settings().schedule = schedule;
    const weft::Queue before, during, after;
    const Array<int> in(300), between(300), out(300);
    const weft::Graph graph = weft::record([&] { add(weft::current_queue(), between, in, 10); });
    add(before, in, in, 1);
    graph.run(during);
    add(after, out, between, 100);
    add(before, in, in, 1);
    EXPECT(all_are(in, 2) && all_are(out, 111));
  }
}

ISOLATED_CASE("a graph may span two devices") {
  const Array<int> first(weft::device(0), 300), second(weft::device(1), 300);
  const weft::Graph graph = weft::record([&] {
    add(first, 1);
    weft::copy(second, first);
    add(second, 10);
  });
  graph.run();
  graph.run();
  EXPECT(all_are(second, 12) && sim::calls("GraphLaunch") == 4);
}

ISOLATED_CASE("a failure of any call while a graph is made leaves nothing behind") {
  const Array<int> a(300);
  const auto make = [&] { return weft::record([&] { add(a, 1), add(a, 1); }); };
  make();
  int failures = 0;
  for (std::uint64_t nth = 1; !sim::failure_pending(); ++nth) {
    sim::fail_call(nth);
    failures += throws(make, {}) ? 1 : 0;
    EXPECT(sim::holdings().graphs == 0);
  }
  sim::fail_call(0);
  make().run();
  EXPECT(failures >= 5 && all_are(a, 2));
}

ISOLATED_CASE("work for a stream that its owner captures is refused, and the capture is unharmed") {
  const sim::testing::Stream stream = sim::testing::make_stream();
  const Array<int> a(300), b(300);
  const weft::Graph own = weft::record([&] { add(a, 1); });
  const weft::Queue queue = weft::Queue::adopt(a.device(), stream);
  OK(GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeRelaxed)));
  const auto refused = [](const auto& action) { return throws(action, {"being captured", "weft::record"}); };
  EXPECT(refused([&] { add(queue, a, a, 1); }));
  EXPECT(refused([&] { weft::copy(queue, b, a); }));
  EXPECT(refused([&] { Array<int>(queue, 300); }));
  EXPECT(refused([&] { own.run(queue); }));
  EXPECT(refused([&] { queue.wait(); }));
  weft::Queue::adopt(a.device(), stream);
  GPU(Graph_t) graph = nullptr;
  OK(GPU(StreamEndCapture)(stream, &graph));
  add(queue, a, a, 5);
  EXPECT(all_are(a, 5));
}

ISOLATED_CASE("memory that a consumer gives back while it captures its stream is freed afterwards") {
  const sim::testing::Stream stream = sim::testing::make_stream();
  const weft::Queue queue = weft::Queue::adopt(weft::device(0), stream);
  const auto give_back = [&] {
    weft::detail::release_after(weft::detail::ArrayAccess::handle(Array<int>(300)), queue);
  };
  OK(GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeRelaxed)));
  give_back();
  EXPECT(weft::memory_info().live > 0);
  GPU(Graph_t) graph = nullptr;
  OK(GPU(StreamEndCapture)(stream, &graph));
  give_back();
  EXPECT(weft::memory_info().live == 0);
}

}  // namespace backend_test
