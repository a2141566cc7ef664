// A runtime that fails: at each call in turn, for want of memory, for good, or from the start.
#include <sys/mman.h>

#include <cstdlib>
#include <weft/runtime/driver.hpp>

#include "kernels.hpp"

namespace backend_test {
namespace {

// Makes every kind of call that the driver has, on both devices.
void use_everything() {
  const Array<int> first = weft::from_host(std::vector<int>(5000, 1));
  add(first, 1);
  const Array<int> second = first.to(weft::device(1));
  const weft::Queue queue(weft::device(1));
  add(queue, second, second, 1);
  const weft::Event event = queue.record();
  weft::current_queue().wait(event);
  static_cast<void>(event.done());
  const Array<int> unified(weft::unified, 100);
  weft::prefetch(unified, weft::device(1));
  add(queue, unified, second.slice(weft::Span{0, 100}), 1);
  EXPECT(total_of(second) == 15000);
  EXPECT(all_are(unified, 4));
  EXPECT(weft::to_vector(first.slice(weft::StepSpan{0, 5000, 2})) == std::vector<int>(2500, 2));
  event.wait();
  weft::wait();
}

// Queues keep their stream, their events and a small record for faults, with its word on the device. Nothing
// else may stay. There are the two of this thread, the named one, and one on which unified memory is zeroed.
void expect_nothing_leaked() {
  for (const weft::Device device : {weft::device(0), weft::device(1), weft::Device()}) {
    weft::trim_cache(device);
    EXPECT(weft::memory_info(device).live == 0);
  }
  const sim::Holdings held = sim::holdings();
  EXPECT(held.streams <= 4 && held.allocations == 2 * held.streams);
  EXPECT(held.bytes == held.streams * (sizeof(weft::detail::FaultRecord) + 8));
}

// Shared with the processes that run the cases.
struct Progress {
  std::uint64_t nth;
  bool reached;
  int errors;
};
Progress* progress = nullptr;

// Runs `body` in a new process for nth = 1, 2, ... until its failure is no longer reached.
void for_each_nth(void (*body)()) {
  void* const page =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  REQUIRE(page != MAP_FAILED);
  progress = new (page) Progress{};
  do {
    const std::uint64_t nth = ++progress->nth;
    CAPTURE(nth);
    progress->reached = false;
    sim::check_passes(body);
  } while (progress->reached);
}

template <class Expected>
void survive(const char* words) {
  std::string message;
  try {
    use_everything();
  } catch (const Expected& error) {
    message = error.what();
    ++progress->errors;
  }
  progress->reached = !sim::failure_pending();
  sim::fail_call(0);
  sim::fail_allocation(0);
  std::fprintf(stderr, "the message is: %s\n", message.c_str());
  EXPECT(message.empty() || message.find(words) != std::string::npos);
  if (weft::device_count() == 0) return;  // the call that failed was the one that finds the devices
  OK(GPU(GetLastError)());
  use_everything();
  expect_nothing_leaked();
}

}  // namespace

TEST_CASE("whichever call fails, the error says so, nothing leaks and the program goes on") {
  for_each_nth([] {
    sim::fail_call(progress->nth);
    survive<weft::Error>("unknown error");
  });
  CHECK(progress->errors > 50);
}

TEST_CASE("whichever allocation fails twice, it is OutOfMemory and the program goes on") {
  for_each_nth([] {
    sim::fail_allocation(progress->nth, 2);
    survive<weft::OutOfMemory>("memory");
  });
  CHECK(progress->errors > 5);
}

ISOLATED_CASE("an allocation that fails once is retried after the cache is emptied") {
  static_cast<void>(Array<int>(100000));
  EXPECT(weft::memory_info().cached > 0);
  sim::fail_allocation(1);
  const Array<int> retried(300000);
  EXPECT(!sim::failure_pending() && weft::memory_info().cached == 0);
  EXPECT(all_are(retried, 0));
}

ISOLATED_CASE("more unified memory than the device has free is refused") {
  sim::settings().memory_of_others = sim::settings().memory - (1 << 20);
  EXPECT(throws<weft::OutOfMemory>([] { Array<char>(weft::unified, "wide", 2 << 20); }, {"'wide'"}));
}

ISOLATED_CASE("unified memory is pinned where the host may not touch managed memory during a kernel") {
  sim::settings().concurrent_managed_access = false;
  {
    const Array<int> values(weft::unified, 1000);
    add(values, 2);
    EXPECT(all_are(values, 2));
  }
  EXPECT(sim::calls("MallocManaged") == 0);
  expect_nothing_leaked();
}

ISOLATED_CASE("a launch that fails names its kernel") {
  const Array<int> values(1000);
  sim::settings().threads_that_fit = 1;
  EXPECT(throws([&] { add(values, 1); }, {"launching kernel 'add'", "device 0", "LaunchOutOfResources"}));
}

ISOLATED_CASE("an illegal address loses the device for good, and the program still ends cleanly") {
  sim::settings().faults_abort = false;
  const Array<int> values(1000);
  const Array<int> foreign(weft::device(1), 1000);
  weft::wait();
  add(weft::wrap(weft::device(0), foreign.data(), 1000), 1);
  EXPECT(throws<weft::DeviceLost>([] { weft::wait(); }, {"IllegalAddress", "new process", "checked"}));
  EXPECT(throws<weft::DeviceLost>([&] { add(values, 1); }, {"'add'"}));
  EXPECT(throws<weft::DeviceLost>([] { Array<int>(5); }, {"IllegalAddress"}));
}

ISOLATED_CASE("a fault names its kernel among others, on its own queue alone") {
  const weft::Queue failing;
  const weft::Queue other;
  const Array<int> first(10);
  const Array<int> second(10);
  weft::for_each(failing, "strict", 1000, WEFT_KERNEL(Index i) { WEFT_ASSERT(i != 777, "unlucky", i); });
  add(failing, first, first, 1);
  add(other, second, second, 1);
  other.wait();
  EXPECT(throws<weft::KernelFault>([&] { failing.wait(); }, {"'strict'", "failures.cpp", "unlucky (777)"}));
  EXPECT(all_are(first, 1));
}

ISOLATED_CASE("a card that was not compiled for gets the advice to rebuild") {
  sim::settings().has_code = false;
  EXPECT(!weft::detail::backend_runtime().driver->facts(0).compiled_for);
  EXPECT(throws([] { add(Array<int>(5), 1); }, {"'add'", "no code for this GPU", "_ARCHITECTURES"}));
}

ISOLATED_CASE("an assertion in a kernel that weft did not launch traps if it fails") {
  sim::settings().faults_abort = false;
  const Array<int> values(10);
  weft::wait();
  const std::uint64_t words[24] = {0x1000, 0x1000, 0x1000, 0, ~std::uint64_t{0}};
  const auto own_kernel = [&](int* sum, std::uint64_t expected) {
    return sim::testing::run(1, 1, [=] {
      if (WEFT_ASSERT(words[0] == expected, "unexpected")) weft::atomic_max(*sum, 7);
    });
  };
  int* const sum = sim::testing::managed_ints(1);
  OK(own_kernel(sum, 0x1000));
  EXPECT(*sum == 7);
  GIVES(launch_failure, own_kernel(sum, 0));
  EXPECT(throws<weft::DeviceLost>([&] { add(values, 1); }, {"did not launch"}));
}

ISOLATED_CASE("the word by which kernels claim a new fault record holds no round") {
  weft::detail::FaultRecord record{};
  weft::detail::backend_runtime().driver->prepare(0, record);
  unsigned long long word = 1;
  OK(GPU(Memcpy)(&word, record.claimed_round, sizeof word, GPU(MemcpyDefault)));
  EXPECT(word == 0 && record.round != 0);
}

ISOLATED_CASE("without a driver, the error says so and the host still works") {
  sim::settings().driver = false;
  EXPECT(weft::device_count() == 0);
  EXPECT(throws([] { Array<int>(5); },
                {sim::testing::is_cuda ? "no NVIDIA driver" : "amdgpu driver", "WEFT_DEVICE=host"}));
  const weft::detail::DriverFacts facts = weft::detail::backend_runtime().driver->facts();
  EXPECT(facts.driver_version.empty() && !facts.runtime_version.empty() && !facts.driver_too_old);
  const Array<int> values(weft::host(), 5);
  add(values, 2);
  EXPECT(all_are(values, 2));
}

ISOLATED_CASE("without a GPU, the error says so and names the variable that hides them") {
  const char* const variable = sim::testing::is_cuda ? "CUDA_VISIBLE_DEVICES" : "HIP_VISIBLE_DEVICES";
  unsetenv(variable);
  sim::settings().devices = 0;
  EXPECT(weft::detail::backend_runtime().driver->why_no_device().find("GPU was found") != std::string::npos);
  setenv(variable, "7", 1);
  EXPECT(throws([] { weft::device(0); }, {variable, "\"7\"", "WEFT_DEVICE=host"}));
}

}  // namespace backend_test
