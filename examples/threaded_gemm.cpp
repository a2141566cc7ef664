// Many host threads feed one device. Each changes a matrix, uploads it, squares it, downloads the result and
// frees the arrays. No thread names a queue or manages memory.
// test-args: --threads 4 --iterations 8 --batch 2 --size 20
#include <atomic>
#include <chrono>
#include <complex>
#include <cstdio>
#include <exception>
#include <thread>
#include <weft/linalg.hpp>

#include "options.hpp"

namespace {

using weft::Index;
using Number = std::complex<double>;

// Takes iterations until none is left. Returns whether every result was right.
bool feed(std::atomic<Index>& left, Index batch, Index n) {
  std::vector<Number> input(static_cast<std::size_t>(batch * n * n), Number(0, 1));
  std::vector<Number> output(input.size());
  bool right = true;
  for (Index iteration = left--; iteration > 0; iteration = left--) {
    input[0] = Number(static_cast<double>(iteration % 1000), 0);
    const auto a = weft::from_host(input, "a", batch, n, n);
    const auto square = weft::matmul(a, a);
    weft::copy(weft::wrap(weft::host(), output.data(), batch, n, n), square);
    right = right && output[0] == input[0] * input[0] - static_cast<double>(n - 1) &&
            output.back() == -static_cast<double>(n);
  }
  return right;
}

int run(int thread_count, Index iterations, Index batch, Index n) {
  const weft::Device device = weft::current_device();
  std::atomic<Index> left = iterations;
  std::atomic<bool> right = true;
  std::vector<std::exception_ptr> failures(static_cast<std::size_t>(thread_count));
  const auto start = std::chrono::steady_clock::now();
  {
    std::vector<std::jthread> threads;
    threads.reserve(failures.size());
    for (std::exception_ptr& failure : failures) {
      threads.emplace_back([&, failed = &failure] {
        try {
          const weft::DeviceScope scope(device);
          if (!feed(left, batch, n)) right = false;
        } catch (...) {
          *failed = std::current_exception();
          left = 0;
        }
      });
    }
  }
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }

  const weft::PoolStatistics pool = weft::pool_statistics(device);
  const auto products = static_cast<double>(iterations * batch);
  std::printf("%d threads feeding %s: %s\n", thread_count, device.name().c_str(),
              right ? "correct" : "WRONG");
  std::printf("  rate           %.0f products/s, %.1f Gflop/s\n", products / seconds,
              8e-9 * static_cast<double>(n * n * n) * products / seconds);
  std::printf("  peak memory    %.1f MiB\n", static_cast<double>(pool.peak) / (1 << 20));
  std::printf("  pool hit rate  %.2f%% (%zu new blocks)\n",
              100.0 * static_cast<double>(pool.hits) / static_cast<double>(pool.hits + pool.misses),
              pool.misses);
  return right ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  int threads = 8;
  Index iterations = 2000;
  Index batch = 1;
  Index size = 200;
  example::Options options("Multiplies complex matrices on one device from many host threads.");
  options.integer("--threads T", "the number of host threads", threads, 1, 4096)
      .integer("--iterations N", "the number of uploads, over all threads", iterations, 1)
      .integer("--batch B", "the matrices in each upload", batch, 1, 1 << 20)
      .integer("--size N", "the side of the matrices", size, 2, 1 << 16)
      .device();
  return options.run(argc, argv, [&] { return run(threads, iterations, batch, size); });
}
