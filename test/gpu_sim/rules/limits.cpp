#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>

#include "../vendor.hpp"

namespace weft_sim::testing {

constexpr auto nothing = [] {};

ISOLATED_CASE("a launch keeps to the limits on grids and blocks") {
  settings().blocks_at_each_end = 1;
  OK(run({2147483647, 65535, 65535}, 1, nothing));
  for (const dim3 grid : {dim3(0), dim3(1, 0), dim3(2147483648U), dim3(1, 65536), dim3(1, 1, 65536)}) {
    GIVES(invalid_configuration, run(grid, 1, nothing));
  }
  for (const dim3 block : {dim3(0), dim3(1025), dim3(1, 1, 65), dim3(32, 33)}) {
    GIVES(invalid_configuration, run(1, block, nothing));
  }
  EXPECT((run(1U << 24, 256, nothing) == GPU(Success)) == is_cuda);

  settings().threads_that_fit = 512;
  GIVES(launch_out_of_resources, run(1, 1024, nothing));
  settings().grid_limit[1] = 3;
  GIVES(invalid_configuration, run({1, 4}, 1, nothing));
}

ISOLATED_CASE("parameters and shared memory are limited") {
  struct Large {
    void operator()() const {}
    char bytes[4097];
  };
  GIVES(invalid_value, run(1, 1, Large{}));

  const auto* const kernel = reinterpret_cast<const void*>(entry<std::remove_const_t<decltype(nothing)>>);
  constexpr auto attribute = GPU(FuncAttributeMaxDynamicSharedMemorySize);
  OK(run(1, 1, nothing, 48 << 10));
  EXPECT((run(1, 1, nothing, 64 << 10) == GPU(Success)) != is_cuda);
  GIVES(invalid_value, GPU(FuncSetAttribute)(kernel, attribute, 228 << 10));
  OK(GPU(FuncSetAttribute)(kernel, attribute, 64 << 10));
  OK(run(1, 1, nothing, 64 << 10));
  OK(GPU(SetDevice)(1));
  EXPECT((run(1, 1, nothing, 64 << 10) == GPU(Success)) != is_cuda);
}

ISOLATED_CASE("the current device and the last error belong to a host thread") {
  OK(GPU(SetDevice)(1));
  GIVES(invalid_device, GPU(SetDevice)(2));
  std::thread([] {
    OK(GPU(GetLastError)());
    EXPECT(current() == 0);
  }).join();
  GIVES(invalid_device, GPU(PeekAtLastError)());
  EXPECT(current() == 1);
  // That call succeeded, which on HIP wipes the slot.
  EXPECT((GPU(GetLastError)() == GPU(Success)) != is_cuda);
  OK(GPU(GetLastError)());
}

ISOLATED_CASE("CUDA refuses a launch on another device's stream") {
  const Stream stream = make_stream();
  OK(GPU(SetDevice)(1));
  EXPECT((start(1, 1, nothing, stream) == GPU(Success)) != is_cuda);
}

ISOLATED_CASE("using a device starts it, and in CUDA so does selecting it") {
  OK(GPU(SetDevice)(1));
  EXPECT(!is_started(0) && is_started(1) == is_cuda);
  device_ints(1);
  EXPECT(!is_started(0) && is_started(1));
}

ISOLATED_CASE("an illegal address is sticky, and shows only at a wait") {
  settings().faults_abort = false;
  int* const later = managed_ints(1);
  OK(start(2, 64, [=, nowhere = static_cast<volatile int*>(nullptr)] {
    __syncthreads();
    *nowhere = 1;
  }));
  OK(start(1, 1, [=] { *later = 1; }));
  GIVES(illegal_address, GPU(DeviceSynchronize)());
  GIVES(illegal_address, GPU(GetLastError)());
  GIVES(illegal_address, GPU(GetLastError)());
  GIVES(illegal_address, GPU(Free)(later));
  EXPECT(*later == 0);
}

ISOLATED_CASE("without a driver the count is not written") {
  settings().driver = false;
  int count = -7;
  EXPECT(static_cast<int>(GPU(GetDeviceCount)(&count)) == (is_cuda ? 35 : 100) && count == -7);
  settings().driver = true;
  settings().devices = 0;
  GIVES(no_device, GPU(GetDeviceCount)(&count));
  EXPECT(GPU(GetErrorName)(GPU(ErrorNoDevice)) == std::string(is_cuda ? "cuda" : "hip") + "ErrorNoDevice");
}

ISOLATED_CASE("CUDA has unloaded when older statics are destroyed") {
  std::atexit([] { EXPECT((GPU(DeviceSynchronize)() == GPU(Success)) != is_cuda); });
  std::atexit([] { EXPECT(calls() == 1); });
  OK(GPU(DeviceSynchronize)());
}

ISOLATED_CASE("a test can fail the nth call") {
  fail_call(3);
  int* const block = device_ints(1);
  OK(GPU(SetDevice)(0));
  EXPECT(failure_pending());
  GIVES(unknown, GPU(SetDevice)(1));
  EXPECT(!failure_pending() && current() == 0);

  fail_call(1);
  GIVES(unknown, GPU(Free)(block));
  EXPECT(holdings() == Holdings{} && calls() == 5 && calls("SetDevice") == 2);

  fail_call(1, Status::illegal_address);
  GIVES(illegal_address, GPU(DeviceSynchronize)());
  GIVES(illegal_address, run(1, 1, nothing));
}

ISOLATED_CASE("the environment sets the number of devices") {
  setenv("WEFT_SIM_DEVICES", "5", 1);
  int count = 0;
  OK(GPU(GetDeviceCount)(&count));
  EXPECT(count == 5);
}

FATAL_CASE("a violation names the seed from the environment", SIGABRT, "WEFT_SIM_SEED=77") {
  setenv("WEFT_SIM_SEED", "77", 1);
  __threadfence();
}

}  // namespace weft_sim::testing
