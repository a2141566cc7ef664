// What the GPU rows share. weft runs on the thread's own queue, as in a user's program. Its peers run on
// another stream, and reach the vendor's runtime without passing through weft.
#pragma once

#include <cstdint>
#include <weft/core.hpp>
#include <weft_vendor_api.hpp>

#include "harness/bench.hpp"

namespace gpu_bench {

using weft::Array;
using weft::Index;
using Stream = WEFT_VENDOR(Stream_t);
using Status = WEFT_VENDOR(Error_t);
using Properties = weft::detail::gpu::vendor::Properties;

/// The least share of a hand-written kernel's speed that weft should reach.
inline constexpr double hand_written_target = 0.97;

/// The same of CUB's or rocPRIM's.
inline constexpr double library_target = 0.95;

/// Throws unless the status is success.
void require(Status status);

/// The current device's.
const Properties& properties();

Stream peer_stream();
void wait_for_peers();

/// Queues a kernel on the peers' stream, with the arguments converted to its parameters' types.
template <auto Kernel, class... Arguments>
void launch(dim3 blocks, dim3 threads, Arguments... arguments) {
  const auto start = [&]<class... Parameters>(void (*)(Parameters...)) {
    [&](Parameters... values) {
      void* addresses[] = {static_cast<void*>(&values)...};
      require(WEFT_VENDOR(LaunchKernel)(WEFT_KERNEL_ADDRESS(Kernel), blocks, threads, addresses, 0,
                                        peer_stream()));
    }(static_cast<Parameters>(arguments)...);
  };
  start(Kernel);
}

inline unsigned blocks_for(Index count, Index per_block) {
  return static_cast<unsigned>((count + per_block - 1) / per_block);
}

/// Adds weft to a row. The clock stops when its queue is empty.
void add_weft(bench::Row& row, bench::Contender contender);
/// Adds a peer. The clock stops when the peers' stream is empty.
void add_peer(bench::Row& row, bench::Contender contender);
/// Waits for the row's arrays to be filled, and times its contenders.
void measure(bench::Row& row);
/// Sets a row's work in bytes, and its limit: the rate of the runtime's own copy within the device.
void moves_bytes(bench::Row& row, Index bytes);

/// Mixes the bits of a position.
std::uint32_t scramble(Index position, std::uint32_t seed);

/// Whole numbers from -2 to 2. Their sums and products are exact in any order, so answers are compared with
/// ==.
template <class T>
std::vector<T> small_numbers(Index count, std::uint32_t seed) {
  std::vector<T> values(static_cast<std::size_t>(count));
  for (Index i = 0; i < count; ++i) values[i] = static_cast<T>(static_cast<int>(scramble(i, seed) % 5) - 2);
  return values;
}

/// A check that element i of an array, in row-major order, is `expected(i)`.
template <class T, int Rank, class Expected>
auto holds(const Array<T, Rank>& array, Expected expected) {
  return [&array, expected] {
    const std::vector<T> found = weft::to_vector(array);
    return bench::all_of(array.size(), [&](long i) { return found[i] == expected(i); });
  };
}

/// Whether c = a b for square matrices of `small_numbers`, by Freivalds's test.
bool is_product(const Array<float, 2>& c, const std::vector<float>& a, const std::vector<float>& b);

}  // namespace gpu_bench
