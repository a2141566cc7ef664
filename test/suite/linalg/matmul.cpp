#include <weft/algorithms/expressions/arrange.hpp>

#include "products.hpp"

using support::contains;
using support::message_of;
using weft::Array;

TEST_CASE("matmul, single and batched, at the edges of its tiles") {
  support::check_product<float>(1, 1, 1, 1, 0);
  support::check_product<float>(1, 65, 63, 17, 0);
  support::check_product<float>(3, 5, 70, 66, 38);
  support::check_product<float>(70, 3, 2, 5, 57);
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

TEST_CASE("matmul repeats a matrix or a batch of one, and takes a vector on either side") {
  using Floats = std::vector<float>;
  using weft::matmul;
  using weft::to_vector;
  const auto batch = weft::from_host(support::counting<float>(12), 3, 2, 2);
  const auto one = weft::from_host(Floats{1, 10, 100, 1000}, 1, 2, 2);
  const auto matrix = one.slice(0, weft::all, weft::all);
  const Floats on_right{100, 1000, 302, 3020, 504, 5040, 706, 7060, 908, 9080, 1110, 11100};
  const Floats on_left{20, 31, 2000, 3100, 64, 75, 6400, 7500, 108, 119, 10800, 11900};
  CHECK(to_vector(matmul(batch, matrix)) == on_right);
  CHECK(to_vector(matmul(batch, one)) == on_right);
  CHECK(to_vector(matmul(matrix, batch)) == on_left);
  CHECK(to_vector(matmul(one, batch)) == on_left);
  const Array<float, 3, weft::ColMajor> turned(3, 2, 2);
  matmul(batch, matrix, turned);
  CHECK(to_vector(turned) == on_right);

  const auto vector = matrix.slice(weft::all, 0);
  const auto wide = weft::from_host(support::counting<float>(6), 2, 3);
  CHECK(to_vector(matmul(vector, wide)) == Floats{300, 401, 502});
  CHECK(to_vector(matmul(weft::transposed(wide), vector)) == Floats{300, 401, 502});
  CHECK(matmul(batch, vector).extents() == weft::Extents{3, 2});
  CHECK(to_vector(matmul(batch, vector)) == Floats{100, 302, 504, 706, 908, 1110});
  CHECK(to_vector(matmul(vector, batch)) == Floats{200, 301, 604, 705, 1008, 1109});
  CHECK(matmul(weft::with_origin(batch, 7, -1, 0), matrix).origin() == weft::Extents{7, -1, 0});
  CHECK(matmul(one, Array<float, 3>(0, 2, 5)).extents() == weft::Extents{0, 2, 5});
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { matmul(wide, vector); }), "as many columns"));

  matmul(batch, matrix, batch);
  CHECK(to_vector(batch) == on_right);
  matmul(matrix, vector, vector);
  CHECK(to_vector(vector) == Floats{1001, 100100});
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
