#include <complex>

#include "../../suite/linalg/products.hpp"
#include "host_settings.hpp"

TEST_CASE("matmul in every combination of layouts, with vectors as matrices too") {
  for (int ways = 0; ways < 125; ++ways) {
    support::check_product<double>(1 + ways % 2, 7, 9, 5, ways);
    support::check_product<double>(2 - ways % 2, ways % 3 == 0 ? 1 : 4, ways % 3 == 1 ? 1 : 3,
                                   ways % 3 == 2 ? 1 : 2, ways);
  }
}

TEST_CASE("matmul cut into panels for several threads") {
  for (const int ways : {0, 124, 22}) {
    support::check_product<double>(1, 150, 90, 70, ways);
    support::check_product<double>(3, 50, 170, 40, ways);
    support::check_product<weft::Complex<float>>(9, 30, 31, 32, ways);
  }
}

TEST_CASE_TEMPLATE("matmul's own product at every height and width of a patch", T, float, double,
                   weft::Complex<float>, weft::Complex<double>) {
  support::at_every_vector_level([] {
    for (int rows = 1; rows <= 13; ++rows) {
      for (int columns = 1; columns <= 19; ++columns)
        support::check_product<T>(3, rows, columns, 1 + (rows + columns) % 4, (rows * 19 + columns) % 125);
    }
    // Many small products, with the batch as the slowest axis and as the fastest.
    for (const int ways : {0, 31, 94}) support::check_product<T>(203, 3, 3, 3, ways);
    // Several layers, and then several blocks.
    for (const int ways : {0, 89}) support::check_product<T>(2, 7, 11, 530, ways);
    for (const int ways : {4, 120}) support::check_product<T>(1, 151, 261, 3, ways);
  });
}

TEST_CASE("matmul's own product has the same bits on any number of threads") {
  const auto product = [](int threads, weft::Index batch, weft::Index side) {
    const support::OnHost host(threads);
    const weft::Array<double, 3> a(batch, side, side), c(batch, side, side);
    for (weft::Index at = 0; at < a.size(); ++at) a.data()[at] = 1.0 / static_cast<double>(1 + at % 97);
    weft::detail::multiply_without_blas<double>(weft::host(), a, a, c);
    return weft::to_vector(c);
  };
  CHECK(product(1, 5000, 3) == product(3, 5000, 3));
  CHECK(product(1, 1, 270) == product(3, 1, 270));
}

TEST_CASE("matmul takes std::complex") {
  using C = std::complex<float>;
  const auto a = weft::from_host(std::vector<C>{{1, 2}, {3, 4}}, 1, 2);
  const auto b = weft::from_host(std::vector<C>{{0, 1}, {2, 0}}, 2, 1);
  CHECK(weft::to_vector(weft::matmul(a, b)) == std::vector<C>{{4, 9}});
}
