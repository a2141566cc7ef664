#include "products.hpp"

using support::contains;
using support::message_of;
using weft::Array;

TEST_CASE("matmul, single and batched, at the edges of its tiles") {
  support::check_product<float>(1, 1, 1, 1, 0);
  support::check_product<float>(1, 65, 63, 17, 0);
  support::check_product<float>(3, 5, 70, 66, 38);
  support::check_product<float>(2, 0, 3, 4, 0);
  support::check_product<float>(2, 3, 4, 0, 0);
  support::check_product<weft::Complex<double>>(2, 33, 18, 19, 109);
}

TEST_CASE("matmul may write over a factor, or return a new array") {
  const auto a = weft::from_host(std::vector<float>{1, 2, 3, 4}, 2, 2);
  const auto square = weft::matmul(weft::Queue(), a, a.as_const());
  weft::matmul(a, a, a);
  CHECK(weft::to_vector(a) == std::vector<float>{7, 10, 15, 22});
  CHECK(weft::to_vector(square) == weft::to_vector(a));
}

TEST_CASE("matmul names the arrays that do not fit, and leaves the result alone") {
  const Array<float, 2> a("a", 2, 3);
  const auto c = weft::from_host(std::vector<float>(6, 9), "c", 2, 3);
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::matmul(a, a, c); }),
                 "'a' (2 x 3) and 'a' (2 x 3)"));
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::matmul(a, Array<float, 2>(3, 4), c); }),
                 "'c' (2 x 3). Give the result the extents 2 x 4"));
  CHECK(contains(message_of<weft::ShapeMismatch>(
                     [] { weft::matmul(Array<float, 3>(2, 1, 1), Array<float, 3>(3, 1, 1)); }),
                 "batches"));
  if (support::on_device()) {
    CHECK_THROWS_AS(weft::matmul(a, Array<float, 2>(weft::host(), 3, 3), c), weft::WrongDevice);
  }
  CHECK(weft::to_vector(c) == std::vector<float>(6, 9));
}
