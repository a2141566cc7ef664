// Which calls reach the stand-in for CUB or rocPRIM, and how.
#include <weft/weft.hpp>

#include "kernels.hpp"

#ifdef WEFT_DETAIL_GPU_PRIMITIVES
namespace backend_test {

ISOLATED_CASE("sorts, sums, selections and histograms of integers call the vendor on the caller's queue") {
  const weft::Queue queue(weft::device(1));
  const Array<int> keys = weft::from_host(std::vector{3, -1, 3, 2, 0}, weft::device(1)), out(queue, 5);
  weft::wait();
  weft::sort(queue, keys);
  weft::inclusive_scan(queue, keys, out);
  const Array<Index> counts = weft::histogram(queue, keys, 2, 0, 4);
  weft::current_queue(weft::device(1)).wait();
  EXPECT(sim::pending_work() > 0);
  queue.wait();
  EXPECT(sim::pending_work() == 0);
  EXPECT(weft::to_vector(out) == std::vector{-1, -1, 1, 4, 7} &&
         weft::to_vector(counts) == std::vector<Index>{1, 3});
  EXPECT(weft::unique(queue, keys, out) == 4 && weft::to_vector(out) == std::vector{-1, 0, 2, 3, 7});
  for (const char* name : {"RadixSort", "Scan", "Histogram", "Select"}) EXPECT(sim::calls(name) == 1);
}

ISOLATED_CASE("the vendor's scratch comes from the pool, and its work goes into a graph") {
  const Array<float> source = weft::from_host({2.0F, -1.0F, 0.5F}), keys(3);
  const auto step = [&] {
    weft::copy(keys, source);
    weft::sort(keys);
  };
  step();
  const std::uint64_t allocations = sim::calls("Malloc");
  for (int round = 0; round < 10; ++round) step();
  EXPECT(sim::calls("Malloc") == allocations);
  const weft::Graph graph = weft::record(step);
  const std::uint64_t sorts = sim::calls("RadixSort");
  weft::fill(keys, 0);
  graph.run();
  EXPECT(weft::to_vector(keys) == std::vector{-1.0F, 0.5F, 2.0F});
  EXPECT(sim::calls("RadixSort") == sorts && sim::calls("GraphLaunch") == 1);
}

ISOLATED_CASE("a sort that is short of scratch leaves its keys as they were") {
  const std::vector<float> values(100000, -2.0F);
  const Array<float> keys = weft::from_host(values);
  for (const std::uint64_t nth : {1, 2}) {
    weft::trim_cache();
    sim::fail_allocation(nth, 2);
    EXPECT(throws<weft::OutOfMemory>([&] { weft::sort(keys); }, {nth == 1 ? "spare keys" : "scratch"}));
    EXPECT(weft::to_vector(keys) == values);
  }
}

// The stand-in does no work here, and only the ends of weft's own grids run.
ISOLATED_CASE("a sort past 2^32 goes to the vendor whole, and a scan of 2^31 - 1 does not") {
  sim::settings().memory = std::size_t{64} << 30;
  sim::settings().blocks_at_each_end = 1;
  constexpr Index count = (Index{1} << 32) + 1;
  const Array<unsigned> keys(weft::uninitialized, count);
  weft::sort(keys);
  EXPECT(sim::calls("RadixSort") == 1);
  const std::size_t scratch = weft::pool_statistics().peak - 4 * count;
  EXPECT(scratch > 4 * count && scratch < 5 * count);
  const Array<unsigned> front = keys.slice(weft::Span{0, INT32_MAX});
  weft::inclusive_scan(front, front);
  weft::wait();
  EXPECT(sim::calls("Scan") == 0 && sim::calls("LaunchKernel") == 1);
}

}  // namespace backend_test
#endif
