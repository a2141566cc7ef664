#include <algorithm>
#include <csignal>
#include <set>
#include <vector>

#include "../vendor.hpp"

namespace weft_sim::testing {

ISOLATED_CASE("every thread of a three-dimensional grid runs once") {
  constexpr int total = 3 * 4 * 5 * 7 * 3 * 2;
  int* const hits = managed_ints(total);
  OK(run({3, 4, 5}, {7, 3, 2}, [=] {
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    ++hits[((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x];
  }));
  EXPECT(std::count(hits, hits + total, 1) == total);
}

ISOLATED_CASE("the seed alone decides the order of blocks and of threads") {
  const auto order = [](std::uint64_t seed, unsigned blocks, unsigned threads) {
    int* const places = managed_ints(65);
    reseed(seed);
    OK(run(blocks, threads, [=] { places[blockIdx.x + threadIdx.x] = atomicAdd(places + 64, 1); }));
    return std::vector<int>(places, places + 64);
  };
  for (const unsigned blocks : {1U, 64U}) {
    const std::vector<int> first = order(5, blocks, 64 / blocks);
    EXPECT(!std::is_sorted(first.begin(), first.end()));
    EXPECT(first == order(5, blocks, 64 / blocks));
    EXPECT(first != order(6, blocks, 64 / blocks));
  }
}

ISOLATED_CASE("shared memory is right with a barrier and wrong without") {
  for (const unsigned threads : {3U, 100U, 1024U}) {
    for (const bool barrier : {true, false}) {
      int* const wrong = managed_ints(1);
      OK(run(4, threads, [=] {
        __shared__ unsigned tile[1024];
        tile[threadIdx.x] = blockIdx.x + 1;
        if (barrier) __syncthreads();
        *wrong += tile[(threadIdx.x + 1) % threads] != blockIdx.x + 1 ? 1 : 0;
      }));
      EXPECT((*wrong == 0) == barrier);
    }
  }
}

ISOLATED_CASE("a barrier counts votes, and does not wait for threads that returned") {
  OK(run(3, 100, [] {
    if (threadIdx.x >= 70) return;
    EXPECT(__syncthreads_count(threadIdx.x % 2 == 0) == 35);
    EXPECT(__syncthreads_or(threadIdx.x == 69) && !__syncthreads_and(threadIdx.x != 69));
  }));
}

FATAL_CASE("a barrier that diverges is reported", SIGABRT, "different barriers") {
  const auto diverge = [] {
    if (threadIdx.x < 32) __syncthreads();
    if (threadIdx.x >= 32) __syncthreads();
  };
  OK(run(1, 64, diverge));
}

ISOLATED_CASE("shuffles and ballots follow the lane count and the width") {
  for (const int lanes : {32, is_cuda ? 32 : 64}) {
    settings().lanes = lanes;
    OK(run(2, 128, [=] {
      const int self = static_cast<int>(threadIdx.x);
      EXPECT(warpSize == lanes);
      for (int width = 2; width <= lanes; width *= 2) {
        const int offset = self % width;
        EXPECT(GPU_LANES(__shfl, self, width + 1, width) == self - offset + 1);
        EXPECT(GPU_LANES(__shfl_up, self, 3, width) == (offset < 3 ? self : self - 3));
        EXPECT(GPU_LANES(__shfl_down, self + 0.5, 3, width) == (offset + 3 < width ? self + 3 : self) + 0.5);
        EXPECT(GPU_LANES(__shfl_xor, self, width / 2, width) == (self ^ (width / 2)));
      }
      EXPECT(GPU_LANES(__ballot, self % 2) == (lanes == 32 ? 0xaaaaaaaaULL : 0xaaaaaaaaaaaaaaaaULL));
      EXPECT(GPU_LANES(__any, self == 0) == (self < lanes) && GPU_LANES(__all, self != 0) == (self >= lanes));
    }));
  }
}

ISOLATED_CASE("a shuffle from a lane that is absent or has returned gives poison") {
  for (const unsigned threads : {5U, 32U}) {
    OK(run(1, threads, [] {
      if (threadIdx.x >= 5) return;
      const float got = GPU_LANES(__shfl_down, 1.0F, 1);
      EXPECT((got == 1.0F) == (threadIdx.x < 4));
    }));
  }
}

FATAL_CASE("a shuffle's width must be a power of two", SIGABRT, "power of two") {
  OK(run(1, 32, [] { GPU_LANES(__shfl, 1, 0, 3); }));
}

#ifdef WEFT_SIM_CUDA
ISOLATED_CASE("lanes with different masks exchange apart") {
  OK(run(4, 32, [] {
    const unsigned mask = threadIdx.x < 8 ? 0xffU : ~0xffU;
    EXPECT(__ballot_sync(mask, 1) == mask);
  }));
}

FATAL_CASE("a lane must be in its own mask", SIGABRT, "missing from its own mask") {
  OK(run(1, 32, [] { __syncwarp(1); }));
}

FATAL_CASE("a mask that names a lane at a barrier is a deadlock", SIGABRT, "deadlock") {
  OK(run(1, 32, [] {
    if (threadIdx.x != 0) __syncwarp();
    __syncthreads();
  }));
}

ISOLATED_CASE("a trap is sticky") {
  GIVES(launch_failure, run(2, 64, [] { __trap(); }));
  GIVES(launch_failure, GPU(DeviceSynchronize)());
}
#else
ISOLATED_CASE("a ballot sees only the lanes that took the branch") {
  OK(run(4, 64, [] {
    if (threadIdx.x < 40) EXPECT(__ballot(1) == (1ULL << 40) - 1);
    __syncthreads();
  }));
}
#endif

ISOLATED_CASE("compare-and-swap meets contention") {
  int* const counts = managed_ints(2);
  OK(run(2, 256, [=] {
    for (int seen = *counts; atomicCAS(counts, seen, seen + 1) != seen; seen = *counts) ++counts[1];
  }));
  EXPECT(counts[0] == 512 && counts[1] > 0);
}

ISOLATED_CASE("atomics return the old value") {
  int* const cell = device_ints(1);
  OK(run(1, 1, [=] {
    *cell = 0;
    EXPECT(atomicExch(cell, 12) == 0 && atomicAdd(cell, 2) == 12 && atomicSub(cell, 1) == 14);
    EXPECT(atomicMin(cell, -1) == 13 && atomicMax(cell, 6) == -1 && atomicAnd(cell, 3) == 6);
    EXPECT(atomicOr(cell, 8) == 2 && atomicXor(cell, 3) == 10 && *cell == 9);
  }));
}

ISOLATED_CASE("on AMD, the bus loses all atomics but sums and exchanges") {
  int* const cells = managed_ints(2);
  OK(run(1, 1, [=] {
    atomicOr(cells, 4);
    atomicAdd(cells + 1, 4);
  }));
  EXPECT(cells[0] == (is_cuda ? 4 : 0) && cells[1] == 4);
}

FATAL_CASE("a bus may carry no atomics at all", SIGABRT, "does not carry") {
  settings().atomics_cross_bus = false;
  int* const cell = managed_ints(1);
  OK(run(1, 1, [=] { atomicAdd(cell, 1); }));
}

ISOLATED_CASE("a misaligned atomic faults") {
  settings().faults_abort = false;
  int* const cells = managed_ints(4);
  GIVES(illegal_address, run(1, 1, [=] { atomicAdd(reinterpret_cast<unsigned long long*>(cells + 1), 1); }));
}

ISOLATED_CASE("an atomic on a local variable faults") {
  settings().faults_abort = false;
  GIVES(illegal_address, run(1, 1, [] {
          int local = 0;
          atomicAdd(&local, 1);
        }));
}

FATAL_CASE("waiting for a block that has not started is reported", SIGABRT, "blocks start in any order") {
  int* const done = managed_ints(64);
  OK(run(64, 1, [=] {
    while (blockIdx.x > 0 && done[blockIdx.x - 1] == 0) __threadfence();
    done[blockIdx.x] = 1;
  }));
}

FATAL_CASE("the host cannot call a kernel's functions", SIGABRT, "only in kernels") { __syncthreads(); }

FATAL_CASE("a kernel cannot call the host's API", SIGABRT, "called the host's runtime") {
  OK(run(1, 1, [] { current(); }));
}

ISOLATED_CASE("dynamic shared memory is poisoned for each block, and an overrun faults") {
  settings().faults_abort = false;
  const auto touch = [](unsigned index) {
    return [=] {
      WEFT_DYNAMIC_SHARED(bytes);
      EXPECT(bytes[index] == 0xff);
      bytes[index] = 0;
    };
  };
  OK(run(3, 1, touch(63), 64));
  GIVES(illegal_address, run(1, 1, touch(64), 64));
}

ISOLATED_CASE("a kernel gets the bytes of its arguments, with no constructor or destructor") {
  struct Watched {
    Watched() = default;
    Watched(const Watched& other) : value(other.value) { EXPECT(!in_kernel); }
    ~Watched() { EXPECT(!in_kernel); }
    void operator()() { EXPECT(value++ == 7 && WEFT_ON_DEVICE_ELSE(true, false)); }
    int value = 7;
  };
  OK(run(2, 8, Watched{}));
  EXPECT(WEFT_ON_DEVICE_ELSE(false, true));
}

ISOLATED_CASE("a test can run only the ends of a grid") {
  settings().blocks_at_each_end = 2;
  std::set<unsigned> seen;
  OK(run(2000000000, 1, [&] { seen.insert(blockIdx.x); }));
  EXPECT(seen == std::set<unsigned>{0, 1, 1999999998, 1999999999});
}

}  // namespace weft_sim::testing
