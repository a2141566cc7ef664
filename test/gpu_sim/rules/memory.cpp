#include <cmath>
#include <csignal>
#include <cstdio>

#include "../vendor.hpp"

namespace weft_sim::testing {

FATAL_CASE("the host cannot read device memory", SIGSEGV, "about to read") {
  volatile int* const cell = device_ints(1);
  OK(run(1, 1, [=] { *cell = 1; }));
  std::fputs("about to read", stderr);
  EXPECT(*cell == 1);
}

ISOLATED_CASE("memory is poison when new and when freed") {
  auto* const values = reinterpret_cast<float*>(device_ints(4));
  OK(run(1, 4, [=] {
    EXPECT(std::isnan(values[threadIdx.x]));
    values[threadIdx.x] = 1;
  }));
  OK(GPU(Free)(values));
  OK(run(1, 4, [=] { EXPECT(std::isnan(values[threadIdx.x])); }));

  double* managed = nullptr;
  OK(GPU(MallocManaged)(&managed, sizeof(double)));
  EXPECT(std::isnan(*managed));
}

FATAL_CASE("a write past the end is found", SIGABRT, "past the end of a block of 12 bytes") {
  int* const cells = device_ints(3);
  OK(run(1, 1, [=] { cells[3] = 0; }));
  OK(GPU(Free)(cells));
}

FATAL_CASE("a write before the start is found", SIGABRT, "before the start") {
  int* const cells = managed_ints(3);
  cells[-1] = 0;
  OK(GPU(Free)(cells));
}

FATAL_CASE("a write after free is found", SIGABRT, "after it was freed") {
  int* const cells = device_ints(3);
  OK(GPU(Free)(cells));
  OK(run(1, 1, [=] { cells[1] = 0; }));
  for (int round = 0; round < 2; ++round) OK(GPU(Free)(device_ints(1 << 19)));
}

ISOLATED_CASE("a device runs out of memory and recovers") {
  settings().memory = 1000;
  settings().memory_of_others = 200;
  int* const first = device_ints(100);
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  OK(GPU(MemGetInfo)(&free_bytes, &total_bytes));
  EXPECT(free_bytes == 400 && total_bytes == 1000);
  EXPECT(holdings() == Holdings{.allocations = 1, .bytes = 400});
  void* second = nullptr;
  GIVES(out_of_memory, GPU(Malloc)(&second, 401));
  OK(GPU(Free)(first));
  OK(GPU(Malloc)(&second, 401));

  fail_allocation(2, 2);
  for (const bool works : {true, false, false, true})
    EXPECT((GPU(Malloc)(&second, 1) == GPU(Success)) == works);
}

FATAL_CASE("more managed memory than is free is reported", SIGABRT, "can hang") {
  settings().memory = 1000;
  managed_ints(251);
}

ISOLATED_CASE("bad addresses and sizes are refused") {
  int* const cells = device_ints(4);
  int* pinned = nullptr;
  int host[8] = {};
  void* none = nullptr;
  OK(allocate_pinned(&pinned, 16));
  GIVES(invalid_value, GPU(MallocManaged)(&none, 0));
  GIVES(invalid_value, GPU(Memcpy)(host, cells + 1, 16, GPU(MemcpyDefault)));
  GIVES(invalid_value, GPU(Memcpy)(host, cells, 16, GPU(MemcpyHostToDevice)));
  GIVES(invalid_value, GPU(MemcpyPeerAsync)(device_ints(4), 1, cells, 0, 16));
  GIVES(invalid_value, GPU(MemsetAsync)(host, 0, 4));
  GIVES(invalid_value, GPU(Free)(cells + 1));
  GIVES(invalid_value, GPU(Free)(pinned));
  GIVES(invalid_value, release_pinned(cells));
  GIVES(invalid_value, prefetch(cells));
  OK(release_pinned(pinned));
  OK(GPU(Free)(cells));
  GIVES(invalid_value, GPU(Free)(cells));
  GIVES(invalid_value, GPU(MemsetAsync)(cells, 0, 4));

  OK(prefetch(managed_ints(1)));
  settings().concurrent_managed_access = false;
  GIVES(invalid_device, prefetch(managed_ints(1)));
}

FATAL_CASE("a copy onto itself is reported", SIGABRT, "overlap") {
  int* const cells = device_ints(4);
  OK(GPU(MemcpyAsync)(cells, cells + 1, 8, GPU(MemcpyDefault)));
}

FATAL_CASE("freeing waits only for the block's own device", SIGABRT, "freed while a copy") {
  settings().schedule = Schedule::lazy;
  int* const source = device_ints(1);
  OK(GPU(SetDevice)(1));
  OK(GPU(MemcpyPeerAsync)(device_ints(1), 1, source, 0, 4));
  OK(GPU(Free)(source));
  OK(GPU(DeviceSynchronize)());
}

ISOLATED_CASE("peer access is one-way and is enabled once; copies need none") {
  settings().faults_abort = false;
  int* const on_first = device_ints(1);
  OK(GPU(MemsetAsync)(on_first, 1, 4));
  OK(GPU(DeviceSynchronize)());
  OK(GPU(SetDevice)(1));
  int* const on_second = device_ints(1);
  OK(GPU(MemcpyPeerAsync)(on_second, 1, on_first, 0, 4));
  settings().peer_access = false;
  GIVES(peer_access_unsupported, GPU(DeviceEnablePeerAccess)(0, 0));
  settings().peer_access = true;
  OK(GPU(DeviceEnablePeerAccess)(0, 0));
  GIVES(peer_access_already_enabled, GPU(DeviceEnablePeerAccess)(0, 0));
  const auto compare = [=] { EXPECT(*on_first == 0x01010101 && *on_second == *on_first); };
  OK(run(1, 1, compare));
  OK(GPU(SetDevice)(0));
  GIVES(illegal_address, run(1, 1, compare));
}

}  // namespace weft_sim::testing
