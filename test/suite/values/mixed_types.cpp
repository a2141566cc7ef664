// Operands of two types give one stated value, in a plain kernel and in a pack alike.
#include <ostream>

#include "../pack_support.hpp"

using weft::Array;
using weft::Index;
using weft::Vec;

namespace {

using Ints = Vec<int, 3>;
using Reals = Vec<double, 3>;
using Pixel = Vec<std::uint8_t, 3>;
using Rows = Vec<Vec<int, 2>, 2>;

static_assert(Ints{4, 8, 13} * 0.25 == Reals{1, 2, 3.25} && 0.5F + Ints{} == Reals{0.5, 0.5, 0.5});
static_assert(std::is_same_v<decltype(Pixel{} * 0.5F), Vec<float, 3>>);
static_assert(std::is_same_v<decltype(Pixel{} * 300), Pixel> && Pixel{200, 100, 0} / 300 == Pixel{});
static_assert(std::is_same_v<decltype(Vec<float, 3>{} * 0.5), Vec<float, 3>>);
static_assert(std::is_same_v<std::common_type_t<Pixel, Reals>, Reals>);
static_assert(Ints{1, 2, 3} + Reals{0.5, 0, 0} == Reals{1.5, 2, 3});
static_assert(Rows{{{2, 4}, {6, 9}}} * 0.5 == Vec<Vec<double, 2>, 2>{{{1, 2}, {3, 4.5}}});
static_assert(Rows{{{2, 4}, {6, 9}}} * 2 == Rows{{{4, 8}, {12, 18}}});
static_assert(weft::dot(Pixel{200, 200, 0}, Pixel{200, 1, 0}) == 40200);
static_assert(weft::max(Ints{0, 1, 2}, 0.5) == Reals{0.5, 1, 2});
static_assert(weft::min(Pixel{1, 99, 255}, 300) == Pixel{1, 99, 255});
static_assert(weft::max(Vec<unsigned, 2>{0, 5}, -1) == Vec<unsigned, 2>{0, 5});

struct Mixed {
  Array<Ints> cells;
  Array<unsigned> sizes;

  template <class I>
  WEFT_FUNCTION void operator()(I i, const Array<double, 2>& out) const {
    const auto v = weft::cast<int>(cells(i));
    const auto size = sizes(i);
    const auto minus = -1 - weft::cast<int>(i);
    auto scaled = v, stored = v;
    scaled *= 0.25;
    stored = v * 0.5;
    stored += v * 0.25;
    out(0, i) = (v * 0.25)[2];
    out(1, i) = scaled[2];
    out(2, i) = stored[2];
    out(3, i) = (v * Reals{0, 0, 0.5})[2];
    out(4, i) = (Ints{1, 2, 3} * (size * 0.5))[0];
    out(5, i) = weft::dot(v, Reals{0.5, 0, 0.5}) + weft::cross(v, Reals{0.25, 0, 0})[1];
    out(6, i) = weft::max(v, 4.5)[0] + weft::min(Reals{9, 7.5, 9}, v)[1];
    out(7, i) = weft::max(size, -1) + 10 * weft::max(minus, size) + 100 * weft::min(minus, 7U);
    out(8, i) = weft::less(minus, size) + 2 * weft::greater(size, -1) + 4 * weft::less(size, minus);
    out(9, i) = weft::max(Vec<unsigned, 2>{1, 2} * size, -1)[1];
    out(10, i) = weft::norm(Reals{3, 0, 4} * (size * 0x1p700)) * 0x1p-700;
    out(11, i) = weft::norm(Vec<float, 2>{3, 4} * (weft::cast<float>(size) * 0x1p-100F)) * 0x1p100;
    out(12, i) = (weft::Complex<float>(1, 0) * size + weft::Complex<double>(0x1p-40, 0)).real();
  }
};

}  // namespace

TEST_CASE_IF("mixed operands lose nothing, in a pack as in a plain kernel", support::strict_math,
             "strict math") {
  const std::vector<double> expected{3.25, 3, 9, 6.5, 2.5, 11.75, 12, 55, 3, 10, 25, 25, 5 + 0x1p-40};
  const Mixed mixed{weft::from_host(std::vector<Ints>(11, {4, 8, 13})),
                    weft::from_host(std::vector<unsigned>(11, 5))};
  const std::vector<double> found = support::check_as_plain<4, double>(std::ssize(expected), 11, mixed);
  for (std::size_t row = 0; row < expected.size(); ++row) CHECK(found[11 * row + 7] == expected[row]);
}

TEST_CASE("an atomic's operand is not wrapped or cut before it is used") {
  const Array<unsigned> sizes = weft::from_host({5U, 5U});
  const Array<int> cells = weft::from_host({5, 5, 5, 1000});
  weft::for_each(
      100, WEFT_KERNEL(int) {
        weft::atomic_max(sizes(0), -1);
        weft::atomic_min(sizes(1), -1);
        weft::atomic_min(cells(0), Index{1} << 40);
        weft::atomic_max(cells(1), 1e30);
        weft::atomic_add(cells(2), 2.0);
        weft::atomic_add(cells(3), -0.5);
      });
  CHECK(weft::to_vector(sizes) == std::vector<unsigned>{5, 0});
  CHECK(weft::to_vector(cells) == std::vector<int>{5, INT32_MAX, 205, 900});
}

TEST_CASE("an atomic without a pack counts every item of a pack kernel, or is a fault") {
  const Array<int> cells(3);
  const std::string text = support::message_of<weft::KernelFault>([&] {
    weft::for_packs<8>(1000, WEFT_KERNEL(weft::PackIndex<8>) { weft::atomic_add(cells(0), 1); });
    weft::wait();
  });
  if (weft::value_at(cells, 0) != 1000) CHECK(support::contains(text, "Give it a pack of values"));

  // Repeating this one changes nothing, and a plain kernel is no pack kernel.
  weft::for_packs<8>(1000, WEFT_KERNEL(weft::PackIndex<8>) { weft::atomic_max(cells(1), 7); });
  weft::for_each(1000, WEFT_KERNEL(int) { weft::atomic_add(cells(2), 1); });
  CHECK(weft::value_at(cells, 1) == 7);
  CHECK(weft::value_at(cells, 2) == 1000);
}
