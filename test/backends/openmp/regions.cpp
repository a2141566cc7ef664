#include <omp.h>

#include <weft/weft.hpp>

#include "../../suite/support.hpp"

using weft::Index;

TEST_CASE("OMP_NUM_THREADS is honoured") {
  CHECK(weft::host_thread_count() == 3);
  CHECK(weft::Device().name() == "host (openmp, 3 threads)");
}

TEST_CASE("a launch from inside the caller's own region gives each caller its whole result") {
  Index sums[3] = {};
#pragma omp parallel for num_threads(3)
  for (int caller = 0; caller < 3; ++caller) {
    const weft::Array<Index> a(1'000'000);
    weft::for_each(a.size(), WEFT_KERNEL(Index i) { a(i) += caller + 1; });
    sums[caller] = weft::sum(a);
  }
  CHECK(std::vector<Index>(sums, sums + 3) == std::vector<Index>{1'000'000, 2'000'000, 3'000'000});
}

TEST_CASE("sums, scans and kernels give the same bits on 1 to 128 threads") {
  const auto results_on = [](int threads, Index n) {
    omp_set_num_threads(threads);
    const auto x = weft::from_host(support::random_values<float>(n, 3, -1, 1));
    weft::for_each(n, WEFT_KERNEL(Index i) { x(i) = weft::sin(x(i)) * x(i) + 0.1F * x(i); });
    const float total = weft::reduce(n, 0.0F, weft::plus, WEFT_KERNEL(Index i) { return x(i) * x(i); });
    weft::inclusive_scan(x, x);
    std::vector<float> results = weft::to_vector(x);
    results.push_back(total);
    return results;
  };
  for (const Index n : {5, 100, 30'001, 600'001}) {
    const std::vector<float> alone = results_on(1, n);
    for (const int threads : {2, 7, 128}) CHECK(results_on(threads, n) == alone);
  }
  const auto ones = weft::from_host(std::vector<int>(5, 1));
  weft::inclusive_scan(ones, ones);
  CHECK(weft::to_vector(ones) == std::vector{1, 2, 3, 4, 5});
  omp_set_num_threads(3);
}
