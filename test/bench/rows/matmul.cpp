// matmul beside OpenBLAS called directly, and the loop in which many host threads feed one device.
#include <atomic>
#include <chrono>
#include <complex>
#include <thread>
#include <weft/linalg.hpp>

#include "harness/bench.hpp"
#include "harness/buffer.hpp"

#ifdef BENCH_HAS_OPENBLAS
#include <cblas.h>
#endif

namespace {

using weft::Index;

constexpr double blas_target = 0.95;

// Small whole numbers, so that every sum is exact.
constexpr double input(Index at) { return static_cast<double>(at % 7 - 3); }

bool is_square_of_input(const double* c, Index batch, Index n) {
  return bench::all_of(500, [=](Index sample) {
    const Index at = sample * 104'729 % (batch * n * n);
    const Index first = at / (n * n) * n * n;
    double sum = 0;
    for (Index k = 0; k < n; ++k) sum += input(at / n * n + k) * input(first + k * n + at % n);
    return c[at] == sum;
  });
}

// OpenMP's threads and OpenBLAS's each spin for up to 0.2 s after their work, on the cores that the other
// needs.
void let_threads_sleep() { std::this_thread::sleep_for(std::chrono::milliseconds(250)); }

void product(bench::Row& row, Index batch, Index side) {
  const Index n = row.scaled(side, 3);
  const Index size = batch * n * n;
  row.flops(2.0 * static_cast<double>(size * n), bench::Limit::double_arithmetic);
  row.samples(7);
  const weft::Array<double, 3> a("a", batch, n, n), c("c", batch, n, n), d("d", batch, n, n);
  for (Index at = 0; at < size; ++at) a.data()[at] = input(at);
  row.add({.name = "weft",
           .reset = let_threads_sleep,
           .run = [&] { weft::matmul(a, a, c); },
           .check = [&] { return is_square_of_input(c.data(), batch, n); }});

#ifdef BENCH_HAS_OPENBLAS
  const bench::Buffer<double> raw_a(size), raw_c(size);
  for (Index at = 0; at < size; ++at) raw_a[at] = input(at);
  const auto gemm = [&, m = static_cast<int>(n)](Index first) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, m, m, 1, &raw_a[first], m, &raw_a[first], m, 0,
                &raw_c[first], m);
  };
  // One product uses OpenBLAS's threads; a batch is shared among OpenMP's.
  const auto directly = [&] {
    if (batch == 1) return gemm(0);
    const int threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
#pragma omp parallel for schedule(static)
    for (Index k = 0; k < batch; ++k) gemm(k * n * n);
    openblas_set_num_threads(threads);
  };
  row.add(
      {.name = "OpenBLAS", .target = blas_target, .reset = let_threads_sleep, .run = directly, .check = [&] {
         return is_square_of_input(raw_c.data(), batch, n);
       }});
#else
  row.skip_peer("OpenBLAS", blas_target, "OpenBLAS was not found");
#endif
  row.add({.name = "weft without a BLAS",
           .reset = let_threads_sleep,
           .run = [&] { weft::detail::multiply_without_blas<double>(weft::host(), a, a, d); },
           .check = [&] { return is_square_of_input(d.data(), batch, n); }});
  row.measure();
}

// Beside the faster of the two kernels that a user would write: an item for each element, or for each
// product.
template <class Layout>
void small_products(bench::Row& row, Index n) {
  const Index batch = row.scaled(200'000 / (n * n));
  row.flops(2.0 * static_cast<double>(batch * n * n * n));
  const weft::Array<double, 3, Layout> a("a", batch, n, n), b("b", batch, n, n);
  weft::for_each(
      weft::indices(a),
      WEFT_KERNEL(Index p, Index i, Index j) { a(p, i, j) = b(p, i, j) = input((p * n + i) * n + j); });
  const auto add = [&](const char* name, double target, auto multiply) {
    const weft::Array<double, 3, Layout> c("c", batch, n, n);
    row.add({.name = name,
             .target = target,
             .run = [=] { multiply(c); },
             .check = [=] { return is_square_of_input(weft::to_vector(c).data(), batch, n); }});
  };
  const auto element = [=](Index p, Index i, Index j) {
    double sum = 0;
    for (Index k = 0; k < n; ++k) sum += a(p, i, k) * b(p, k, j);
    return sum;
  };
  add("weft", 0, [=](const auto& c) { weft::matmul(a, b, c); });
  add("kernel of elements", 1.5, [=](const auto& c) {
    weft::for_each(
        weft::indices(c), WEFT_KERNEL(Index p, Index i, Index j) { c(p, i, j) = element(p, i, j); });
  });
  add("kernel of products", 1.5, [=](const auto& c) {
    weft::for_each(
        batch, WEFT_KERNEL(Index p) {
          for (Index i = 0; i < n; ++i) {
            for (Index j = 0; j < n; ++j) c(p, i, j) = element(p, i, j);
          }
        });
  });
  row.measure();
}

template <class Layout = weft::RowMajor>
auto small(Index n) {
  return [=](bench::Row& row) { small_products<Layout>(row, n); };
}

// Returns whether every result was right.
bool feed(int thread_count, int cores_each, Index iterations, Index n) {
  using Number = std::complex<double>;
  std::atomic<Index> left = iterations;
  std::atomic<bool> right = true;
  const auto loop = [&] {
    const weft::HostThreadScope cores(cores_each);
    std::vector<Number> in(static_cast<std::size_t>(n * n), Number(0, 1));
    std::vector<Number> out(in.size());
    for (Index iteration = left--; iteration > 0; iteration = left--) {
      in[0] = static_cast<double>(iteration);
      const auto a = weft::from_host(in, n, n);
      weft::copy(weft::wrap(weft::host(), out.data(), n, n), weft::matmul(a, a));
      if (out[0] != in[0] * in[0] - static_cast<double>(n - 1)) right = false;
    }
  };
  std::vector<std::jthread> threads(static_cast<std::size_t>(thread_count));
  for (std::jthread& thread : threads) thread = std::jthread(loop);
  threads.clear();
  return right;
}

void host_threads(bench::Row& row) {
  const Index n = row.scaled(200, 3);
  constexpr Index iterations = 800;
  row.work(iterations, "products");
  row.samples(5);
  bool right = false;
  const auto add = [&](const char* name, double target, int threads, int cores_each) {
    row.add({.name = name,
             .target = target,
             .reset = let_threads_sleep,
             .run = [=, &right] { right = feed(threads, cores_each, iterations, n); },
             .check = [&] { return right; }});
  };
  add("weft, 2 threads", 0, 2, weft::host_thread_count());
  add("one core", 1.8, 1, 1);
  add("8 threads", 0, 8, weft::host_thread_count());
  row.measure();
  row.at_most("time on 8 threads over time on 2", row.seconds("8 threads") / row.seconds("weft, 2 threads"),
              1.1);
}

const bench::Registration rows{
    {"matmul/single", "1024^2 doubles", [](bench::Row& row) { product(row, 1, 1024); }},
    {"matmul/batch", "1000 of 64^2 doubles", [](bench::Row& row) { product(row, 1000, 64); }},
    {"matmul/batch-32", "1000 of 32^2 doubles", [](bench::Row& row) { product(row, 1000, 32); }},
    {"matmul/small-2", "a batch of 2 x 2 doubles, 200,000 elements in all", small(2)},
    {"matmul/small-3", "the same of 3 x 3", small(3)},
    {"matmul/small-5", "the same of 5 x 5", small(5)},
    {"matmul/small-16", "the same of 16 x 16", small(16)},
    {"matmul/small-3-column-major", "3 x 3, with the batch as the fastest axis", small<weft::ColMajor>(3)},
    {"matmul/host-threads", "upload, multiply, download, free; 200^2 complex doubles", host_threads}};

}  // namespace
