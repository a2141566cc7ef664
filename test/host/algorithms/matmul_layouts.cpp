#include <complex>

#include "../../suite/linalg/products.hpp"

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

TEST_CASE("matmul takes std::complex") {
  using C = std::complex<float>;
  const auto a = weft::from_host(std::vector<C>{{1, 2}, {3, 4}}, 1, 2);
  const auto b = weft::from_host(std::vector<C>{{0, 1}, {2, 0}}, 2, 1);
  CHECK(weft::to_vector(weft::matmul(a, b)) == std::vector<C>{{4, 9}});
}
