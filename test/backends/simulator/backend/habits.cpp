// The vendors' rules that cost a program time, memory or an update without any error.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "kernels.hpp"

namespace backend_test {

ISOLATED_CASE("a program that uses only its second device never starts the first") {
  {
    const weft::DeviceScope scope(weft::device(1));
    const Array<int> values = weft::from_host(std::vector<int>(5000, 1)), staged(weft::pinned, 10);
    std::thread([&] {
      add(values, 1);
      EXPECT(total_of(values) == 10000 && all_are(values, 2));
    }).join();
  }
  std::thread([] { weft::trim_cache(weft::host()); }).join();
  EXPECT(sim::is_started(1) && !sim::is_started(0));
}

ISOLATED_CASE("a first device that the program has used stays its current one") {
  sim::testing::device_ints(1);
  add(Array<int>(weft::device(1), 10), 1);
  EXPECT(sim::testing::current() == 0);
}

ISOLATED_CASE("events stop soon after the last hand-over between queues") {
  const weft::Queue other;
  const Array<int> values(10);
  add(other, values, values, 1);
  add(values, 1);
  add(other, values, values, 1);
  for (int launch = 0; launch < 100; ++launch) add(values, 1);
  const std::uint64_t events = sim::calls("EventRecord");
  for (int launch = 0; launch < 100; ++launch) add(values, 1);
  EXPECT(sim::calls("EventRecord") == events && all_are(values, 203));
}

ISOLATED_CASE("a large pinned or unified buffer is allocated once") {
  sim::settings().memory = std::size_t{8} << 30;
  weft::wait(Array<int>(1));
  const auto use = [] {
    const Array<char> pinned(weft::pinned, weft::uninitialized, 300 << 20),
        unified(weft::unified, weft::uninitialized, 300 << 20);
  };
  use();
  const sim::Holdings held = sim::holdings();
  const std::uint64_t calls = sim::calls();
  use();
  EXPECT(sim::calls() == calls && held.bytes > 600 << 20);
}

ISOLATED_CASE("atomics on the device's own memory are the hardware's, not loops") {
  const Array<float> total(1);
  const Array<int> most(1);
  weft::for_each(
      100, WEFT_KERNEL(int i) {
        weft::atomic_add(total(0), 1);
        weft::atomic_max(most(0), i);
      });
  EXPECT(weft::to_vector(total)[0] == 100 && all_are(most, 99));
  EXPECT(sim::tally.compare_exchanges == 0 &&
         sim::tally.hardware_float_sums == (sim::testing::is_cuda ? 0 : 100));
}

ISOLATED_CASE("no sum of floats is lost in memory behind the bus") {
  const Array<float> pinned(weft::pinned, 1);
  const Array<double> unified(weft::unified, 1);
  weft::for_each(
      weft::device(0), 100, WEFT_KERNEL(int) {
        weft::atomic_add(pinned(0), 1);
        weft::atomic_add(unified(0), 2);
      });
  EXPECT(weft::to_vector(pinned)[0] == 100 && weft::to_vector(unified)[0] == 200);
}

ISOLATED_CASE("faults are recorded, one after another, over a bus that carries no atomics") {
  sim::settings().atomics_cross_bus = false;
  const weft::Graph graph = weft::record(
      [] { weft::for_each("strict", 1000, WEFT_KERNEL(Index i) { WEFT_ASSERT(i < 0, "always"); }); });
  for (int round = 0; round < 3; ++round) {
    graph.run();
    EXPECT(throws<weft::KernelFault>([] { weft::wait(); }, {"'strict'", "always"}));
  }
}

#ifndef WEFT_SIM_CUDA
FATAL_CASE("up to ROCm 6, an illegal address ends the process before weft can throw", SIGABRT,
           "ends the process") {
  add(weft::wrap(weft::device(0), Array<int>(weft::device(1), 10).data(), 10), 1);
  weft::wait();
}
#endif

ISOLATED_CASE("other threads follow and wait for work on an adopted per-thread stream, but add none") {
  sim::settings().schedule = sim::Schedule::lazy;
  const weft::Queue adopted = weft::Queue::adopt(weft::device(0), GPU(StreamPerThread));
  const Array<int> values(100), seen(100);
  add(adopted, values, values, 1);
  std::thread([&] {
    add(weft::current_queue(), seen, values, 0);
    EXPECT(all_are(seen, 1));
    EXPECT(throws([&] { add(adopted, values, values, 1); }, {"per-thread stream", "each thread"}));
  }).join();
  add(adopted, values, values, 1);
  std::thread([&] { adopted.wait(); }).join();
  EXPECT(sim::pending_work() == 0 && all_are(values, 2));
}

ISOLATED_CASE("a launch has the block that it names, and a long light one several items for each thread") {
  const Array<int> seen(3);
  weft::for_each(
      weft::with_blocks<2, 3, 4, 5>(weft::Range<4, weft::ColMajor>(1, 1, 1, 1)),
      WEFT_KERNEL(int, int, int, int) {
        seen(0) = static_cast<int>(blockDim.x * 10000 + blockDim.y * 100 + blockDim.z);
      });
  constexpr Index count = (Index{3} << 21) + 5;
  const Array<char> visits(count + 1);
  weft::for_each(
      count, WEFT_KERNEL(Index i) {
        visits(i) += 1;
        seen(1) = static_cast<int>(gridDim.x);
      });
  std::vector<char> once(count, 1);
  once.push_back(0);
  EXPECT(weft::to_vector(seen) == std::vector{20320, 8193, 0} && weft::to_vector(visits) == once);
}

ISOLATED_CASE("a reduction has blocks of as many threads as it names") {
  const auto threads = WEFT_KERNEL(int, int) { return static_cast<int>(blockDim.x * blockDim.y); };
  EXPECT(weft::reduce(weft::with_blocks<4, 16>(weft::Range{90, 70}), 0, weft::max, threads) == 64);
  EXPECT(weft::reduce(weft::Range{90, 70}, 0, weft::max, threads) == 256);
}

ISOLATED_CASE("a forked child is refused the GPU, and keeps the host") {
  const weft::Array<int> values(100);
  const auto count = [](const weft::Array<int>& a) {
    weft::for_each(a.size(), WEFT_KERNEL(weft::Index i) { a(i) += 1; });
  };
  count(values);
  const pid_t child = fork();
  if (child == 0) {
    const auto is_refused = [](const auto& action) {
      try {
        action();
      } catch (const weft::Error& error) {
        return std::string(error.what()).find("was forked") != std::string::npos;
      }
      return false;
    };
    EXPECT(is_refused([&] { count(values); }));
    EXPECT(is_refused([&] { weft::to_vector(values); }));
    EXPECT(is_refused([] { weft::Array<int>(5); }));
    EXPECT(is_refused([] { weft::wait(); }));
    const weft::Array<int> own(weft::host(), 100);
    count(own);
    EXPECT(own(99) == 1);
    std::exit(EXIT_SUCCESS);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT(status == 0);
  EXPECT(weft::to_vector(values)[99] == 1);
}

ISOLATED_CASE("pinned blocks that their queue still needs are waited for, once several are") {
  const weft::Array<int> seen(8);
  for (int round = 0; round < 8; ++round) {
    const weft::Array<int> staged(weft::pinned, 1);
    staged(0) = round;
    weft::copy(seen.slice(weft::Span{round, round + 1}), staged);
  }
  EXPECT(weft::to_vector(seen) == std::vector<int>{0, 1, 2, 3, 4, 5, 6, 7});
}

}  // namespace backend_test
