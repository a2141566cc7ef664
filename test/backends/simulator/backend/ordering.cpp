// Streams, threads, devices and the pool, under the least helpful schedules.
#include <thread>

#include "kernels.hpp"

namespace backend_test {
namespace {

void under_each_schedule(void (*body)()) {
  for (const sim::Schedule schedule : {sim::Schedule::lazy, sim::Schedule::newest_first}) {
    sim::settings().schedule = schedule;
    body();
  }
}

std::uint64_t driver_allocations() {
  return sim::calls("Malloc") + sim::calls("MallocManaged") + sim::calls("HostAlloc") + sim::calls("Free") +
         sim::calls("FreeHost");
}

}  // namespace

ISOLATED_CASE("a read follows a write on another queue, and a write follows a read") {
  under_each_schedule([] {
    const weft::Queue writer;
    const weft::Queue reader;
    const Array<int> shared(300);
    const Array<int> copied(300);
    add(writer, shared, shared, 1);
    add(reader, copied, shared, 10);
    add(writer, shared, shared, 1);
    EXPECT(all_are(shared, 2) && all_are(copied, 11));
  });
}

ISOLATED_CASE("wraps are ordered with the arrays and wraps that they overlap") {
  under_each_schedule([] {
    const weft::Queue first;
    const weft::Queue second;
    const Array<int> whole(300), copied(200);
    add(first, whole, whole, 1);
    const Array<int> part = weft::wrap(whole.device(), whole.data() + 100, 200);
    add(second, copied, part, 10);
    add(first, whole, whole, 1);
    add(second, part, part, 1);
    EXPECT(all_are(copied, 11) && all_are(whole.slice(weft::Span{100, 300}), 3));

    int* own = nullptr;
    OK(GPU(Malloc)(reinterpret_cast<void**>(&own), 300 * sizeof(int)));
    const auto fresh = [&](Index start) { return weft::wrap(whole.device(), own + start, 200); };
    add(first, fresh(0), copied, 0);
    const Array<int> kept = fresh(0);
    add(second, kept, kept, 1);
    add(first, fresh(100), part, 0);
    add(second, copied, kept, 0);
    EXPECT(all_are(copied.slice(weft::Span{0, 100}), 12) && all_are(copied.slice(weft::Span{100, 200}), 3));
    OK(GPU(Free)(own));
  });
}

ISOLATED_CASE("wraps of separate parts of one block are free to overlap") {
  const weft::Queue first;
  const weft::Queue second;
  int* own = nullptr;
  OK(GPU(Malloc)(reinterpret_cast<void**>(&own), 200 * sizeof(int)));
  const Array<int> input(100), low = weft::wrap(input.device(), own, 100),
                               high = weft::wrap(input.device(), own + 100, 100);
  weft::wait();
  sim::start_log();
  add(first, low, input, 1);
  add(second, high, input, 2);
  const std::vector<sim::LoggedWork> kernels = sim::logged(sim::WorkKind::kernel);
  EXPECT(sim::free_to_overlap(kernels[0], kernels[1]));
  OK(GPU(Free)(own));
}

ISOLATED_CASE("queues that only read the same array are free to overlap, and the host does not wait") {
  const weft::Queue first;
  const weft::Queue second;
  const Array<int> input(300);
  const Array<int> one(first, 300);
  const Array<int> two(second, 300);
  weft::wait();
  sim::start_log();
  add(first, one, input, 1);
  add(second, two, input, 2);
  add(second, one, one, 1);
  EXPECT(sim::pending_work() == 3);
  const std::vector<sim::LoggedWork> kernels = sim::logged(sim::WorkKind::kernel);
  EXPECT(sim::free_to_overlap(kernels[0], kernels[1]) && !sim::free_to_overlap(kernels[0], kernels[2]));
}

ISOLATED_CASE("an array that another thread uses is ordered both ways") {
  under_each_schedule([] {
    const Array<int> values(300);
    const Array<int> seen(300);
    add(values, 1);
    std::thread([&] {
      add(weft::current_queue(), seen, values, 0);
      add(values, 10);
    }).join();
    add(values, 100);
    EXPECT(all_are(values, 111) && all_are(seen, 1));
  });
}

ISOLATED_CASE("a block that another queue takes from the pool is not overwritten under its last reader") {
  under_each_schedule([] {
    const weft::Queue reader;
    const weft::Queue taker;
    std::vector<Array<int>> results;
    results.reserve(12);
    while (results.size() < 12) results.emplace_back(reader, 1000);
    const std::size_t hits = weft::pool_statistics().hits;
    for (const Array<int>& result : results) {
      {
        const Array<int> temporary(reader, 1000);
        add(reader, temporary, temporary, 5);
        add(reader, result, temporary, 0);
      }
      const Array<int> successor(taker, 1000);
      add(taker, successor, successor, 99);
    }
    EXPECT(weft::pool_statistics().hits > hits);
    taker.wait();
    for (const Array<int>& result : results) EXPECT(all_are(result, 5));
  });
}

ISOLATED_CASE("in the steady state nothing is allocated or created") {
  const weft::Queue other;
  const auto step = [&] {
    const Array<int> values = weft::from_host(std::vector<int>(5000, 1));
    add(other, values, values, 1);
    other.record().wait();
    EXPECT(total_of(values) == 10000 && all_are(values, 2));
  };
  for (int round = 0; round < 10; ++round) step();
  const std::uint64_t allocations = driver_allocations();
  const sim::Holdings held = sim::holdings();
  for (int round = 0; round < 50; ++round) step();
  EXPECT(driver_allocations() == allocations && sim::holdings() == held);
}

ISOLATED_CASE("a launch on the only queue costs two calls of the runtime") {
  const Array<int> values(10);
  add(values, 1);
  const std::uint64_t before = sim::calls();
  add(values, 1);
  EXPECT(sim::calls() == before + 2);
}

ISOLATED_CASE("every entry leaves the caller's current device as it was") {
  sim::settings().devices = 3;
  OK(GPU(SetDevice)(2));
  {
    const Array<int> values(weft::device(1), 5000);
    const weft::Queue queue(weft::device(1));
    EXPECT(sim::testing::current() == 2);
    add(queue, values, values, 3);
    EXPECT(sim::testing::current() == 2);
    queue.record().wait();
    EXPECT(total_of(values.to(weft::device(0))) == 15000);
    EXPECT(weft::memory_info(weft::device(1)).live == 20000 &&
           weft::memory_info(weft::device(2)).others == 0);
    sim::settings().threads_that_fit = 1;
    EXPECT(throws([&] { add(values, 1); }, {"device 1"}));
  }
  weft::trim_cache(weft::device(1));
  EXPECT(sim::testing::current() == 2);
}

ISOLATED_CASE(
    "copies between devices enable peer access once, even if the program has, and work without it") {
  sim::settings().devices = 3;
  OK(GPU(DeviceEnablePeerAccess)(1, 0));
  const Array<int> values(100);
  add(values, 7);
  EXPECT(all_are(values.to(weft::device(1)).to(weft::device(0)), 7));
  EXPECT(sim::calls("DeviceEnablePeerAccess") == 3);
  OK(GPU(GetLastError)());
  sim::settings().peer_access = false;
  EXPECT(all_are(values.to(weft::device(2)), 7));
  EXPECT(sim::calls("DeviceEnablePeerAccess") == 3);
}

ISOLATED_CASE("a prefetch is skipped on a device that cannot make one") {
  sim::settings().concurrent_managed_access = false;
  const Array<int> values(weft::unified, 100);
  weft::prefetch(values, weft::device(0));
  add(values, 1);
  EXPECT(all_are(values, 1) && sim::calls("MemPrefetchAsync") == 0);
}

}  // namespace backend_test
