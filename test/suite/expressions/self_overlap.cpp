// Targets in which several indices name one element.
#include <weft/linalg.hpp>
#include <weft/weft.hpp>

#include "../support.hpp"

using support::contains;
using support::counting;
using support::message_of;
using weft::Array;
using weft::Extents;
using weft::Index;

namespace {

template <int Rank>
Array<float, Rank, weft::Strided> over(const Array<float>& memory, Extents<Rank> extents,
                                       Extents<Rank> strides) {
  return weft::wrap_strided(memory.device(), memory.data(), extents, strides, "many");
}

}  // namespace

TEST_CASE("a target that overlaps itself is read before it is written") {
  const Array<float> one(1), line = weft::from_host(counting<float>(1002));
  weft::wait();
  const auto many = over<1>(one, {{100000}}, {{0}});
  weft::assign(many, many + 1);
  weft::wait();
  CHECK(weft::to_vector(one) == std::vector<float>{1});
  weft::fill(many, 7);
  weft::wait();
  CHECK(weft::to_vector(one) == std::vector<float>{7});

  const auto windows = over<2>(line, {{1000, 3}}, {{1, 1}});
  weft::assign(windows, windows + 1);
  weft::wait();
  CHECK(weft::to_vector(line) == counting<float>(1002, 1));

  // Each row gets the same values.
  weft::assign(over<2>(line, {{50, 2}}, {{0, 1}}), weft::from_host({5.0F, 6.0F}));
  weft::wait();
  CHECK(weft::to_vector(line.slice(weft::Span{0, 3})) == std::vector<float>{5, 6, 3});
}

TEST_CASE("different values for one element are refused, and interleaved axes are not") {
  const Array<float> memory(8), four = weft::from_host(counting<float>(4));
  const Array<float, 2> six = weft::from_host(counting<float>(6, 1), 3, 2), square(2, 2);
  weft::wait();
  const auto many = over<1>(memory, {{4}}, {{0}});
  CHECK(contains(message_of([&] { weft::assign(many, four + 1); }),
                 "assign: the strides 0 of 'many' (4) give several indices"));
  CHECK(contains(message_of([&] { weft::assign(over<2>(memory, {{3, 2}}, {{2, 4}}), six); }), "one element"));
  CHECK(contains(message_of([&] { weft::copy(many, four); }), "copy: the strides"));
  CHECK(contains(message_of([&] { weft::iota(many); }), "iota: the strides"));
  CHECK(contains(message_of([&] { weft::fill_uniform(many, weft::Seed{1}); }), "fill_uniform: the strides"));
  CHECK(contains(message_of([&] { weft::inclusive_scan(four, many); }), "inclusive_scan: the strides"));
  CHECK(contains(message_of([&] { weft::sort(many); }), "sort: the strides"));
  CHECK(contains(message_of([&] { weft::sum(six, weft::Axis{1}, many.slice(weft::Span{0, 3})); }),
                 "sum: the strides"));
  CHECK(contains(message_of([&] { weft::matmul(square, square, over<2>(memory, {{2, 2}}, {{1, 1}})); }),
                 "matmul: the strides"));
  CHECK(weft::to_vector(memory) == std::vector<float>(8));

  weft::assign(over<2>(memory, {{3, 2}}, {{2, 3}}), six);
  weft::wait();
  CHECK(weft::to_vector(memory) == std::vector<float>{1, 0, 3, 2, 5, 4, 0, 6});
}
