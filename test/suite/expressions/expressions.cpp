// Expressions, assign, eval, fill, iota and transpose.
#include <weft/weft.hpp>

#include "../support.hpp"

namespace {

using support::contains;
using support::message_of;
using weft::Array;
using weft::Index;
using weft::Span;
using weft::StepSpan;

using Cube = Array<int, 3, weft::Strided>;

// A box of the given extents within a larger array of -1, with its axes in any order and perhaps gaps.
struct ScrambledCube {
  ScrambledCube(weft::Extents<3> extents, support::Generator& random) {
    int order[] = {2, 1, 0};
    for (int swaps = random.between(0, 3); swaps > 0; --swaps)
      std::swap(order[random.between(0, 3)], order[random.between(0, 3)]);
    Index stride = random.bits() % 4 == 0 ? 2 : 1;
    for (const int axis : order) {
      strides[axis] = stride;
      stride = stride * extents[axis] + (random.bits() % 3 == 0 ? 1 : 0);
    }
    stored = support::random_values<int>(stride + 2, random.bits(), -1000, 1000);
    whole = weft::from_host(stored);
    cube = weft::detail::ArrayAccess::make<Cube>(weft::detail::ArrayAccess::handle(whole), whole.data() + 1,
                                                 extents, strides);
  }

  int& expected(Index i, Index j, Index k) {
    return stored[1 + i % cube.extent(0) * strides[0] + j % cube.extent(1) * strides[1] +
                  k % cube.extent(2) * strides[2]];
  }

  weft::Extents<3> strides{};
  std::vector<int> stored;
  Array<int> whole;
  Cube cube;
};

struct Neighbour {
  Array<int> values;
  WEFT_FUNCTION int operator()(int at, int step) const { return values((at + step) % values.size()); }
};

auto scaled_copy_of(const std::vector<float>& values) {
  return 2.0f * weft::from_host(values) + weft::from_host(values);
}

TEST_CASE("assign fuses arithmetic at sizes around the tiles, and writes nothing else") {
  for (const Index n : {0, 1, 31, 33, 1023, 1025, 4096, 4097, 20011}) {
    const auto start = support::random_values<int>(n, 1, -99, 99);
    const Array<int> x = weft::from_host(start), guarded("guarded", n + 2);
    const auto y = guarded.slice(Span{1, n + 1});
    weft::fill(guarded, 7);
    weft::assign(y, 3 * x + y);
    std::vector<int> expected(n + 2, 7);
    for (Index i = 0; i < n; ++i) expected[i + 1] += 3 * start[i];
    CHECK(weft::to_vector(guarded) == expected);
  }
}

TEST_CASE("assign takes elements of mixed sizes from any alignment") {
  constexpr Index n = 2100;
  const auto bytes = weft::from_host(support::counting<std::uint8_t>(n));
  const auto numbers = weft::from_host(support::counting<double>(n));
  for (const Index skipped : {0, 1, 4}) {
    const Array<float> out(n);
    const weft::Span written{skipped, n - 5}, read{2 * skipped, n - 5 + skipped};
    weft::assign(out.slice(written), bytes.slice(read) + numbers.slice(written));
    std::vector<float> expected(n);
    for (Index i = written.begin; i < written.end; ++i)
      expected[i] = static_cast<float>((i + skipped) % 256 + i);
    CHECK(weft::to_vector(out) == expected);
  }
}

TEST_CASE("a transpose of many tiles, with other axes between") {
  constexpr Index n0 = 37, n1 = 3, n2 = 70;
  const auto turned = weft::transpose(weft::from_host(support::counting<int>(n0 * n1 * n2), n0, n1, n2));
  std::vector<int> expected;
  for (Index at = 0; at < n0 * n1 * n2; ++at)
    expected.push_back(static_cast<int>((at % n0 * n1 + at / n0 % n1) * n2 + at / (n0 * n1)));
  CHECK(weft::to_vector(turned) == expected);
}

TEST_CASE("assign broadcasts between any layouts") {
  support::Generator random(2);
  const weft::Extents<3> shapes[] = {{1, 1, 1},    {2, 3, 4},   {700, 3, 3},  {3, 70, 67}, {1, 130, 65},
                                     {2, 2, 4500}, {33, 1, 40}, {1, 3000, 2}, {4, 0, 5}};
  for (const weft::Extents<3> shape : shapes) {
    for (int trial = 0; trial < 6; ++trial) {
      weft::Extents<3> narrow = shape;
      for (Index& extent : narrow.values) extent = random.bits() % 3 == 0 ? 1 : extent;
      ScrambledCube x(shape, random), z(narrow, random), y(shape, random);
      weft::assign(y.cube, 3 * x.cube + z.cube);
      for (Index at = 0; at < shape.product(); ++at) {
        const Index i = at / shape[2] / shape[1], j = at / shape[2] % shape[1], k = at % shape[2];
        y.expected(i, j, k) = 3 * x.expected(i, j, k) + z.expected(i, j, k);
      }
      CHECK(weft::to_vector(y.whole) == y.stored);
    }
  }
}

TEST_CASE("operands of lower rank line up with the last axes") {
  const auto row = weft::from_host({1, 2, 3}), column = weft::from_host({10, 20});
  const auto table = weft::eval<weft::ColMajor>(3 * weft::expand_dims(column, weft::Axis{1}) + row);
  CHECK(table.extents() == weft::Extents{2, 3});
  CHECK(table.stride(0) == 1);
  CHECK(weft::to_vector(table) == std::vector{31, 32, 33, 61, 62, 63});
}

TEST_CASE("an expression is lazy, and outlives what it was made from") {
  const auto expression = scaled_copy_of({1, 2, 3});
  const auto reuses_freed_memory = weft::from_host({9.0f, 9.0f, 9.0f});
  CHECK(expression.size() == 3);
  CHECK(weft::to_vector(weft::eval(expression)) == std::vector<float>{3, 6, 9});

  const Array<int> x("x", 2);
  const auto later = 3 * x + x;
  weft::fill(x, 5);
  CHECK(weft::to_vector(later) == std::vector{20, 20});
}

TEST_CASE("comparisons, math, where and casts") {
  const auto x = weft::from_host({-4.0f, 0.25f, 9.0f, 16.0f});
  const auto roots =
      weft::eval(weft::where(x > 0 && x != 16, weft::sqrt(x), weft::max(-x, 1)) + weft::cast<int>(x) % 2);
  static_assert(std::is_same_v<decltype(roots), const Array<float>>);
  CHECK(weft::to_vector(roots) == std::vector<float>{4, 0.5f, 4, 1});

  const auto divisors = weft::from_host({2, 0, -3});
  CHECK(weft::to_vector(weft::eval(weft::where(divisors != 0, 12 / divisors, -1))) == std::vector{6, -1, -4});
}

TEST_CASE("assign reads all before it writes any") {
  for (const Index n : {5, 20000}) {
    const Array<int> a("a", n);
    std::vector<int> expected(n);
    weft::iota(a);
    weft::assign(a.slice(Span{1, n}), a.slice(Span{0, n - 1}));
    for (Index i = 1; i < n; ++i) expected[i] = static_cast<int>(i - 1);
    CHECK(weft::to_vector(a) == expected);

    weft::iota(a, 1);
    weft::assign(a, 3 * a.slice(Span{0, 1}) + a);
    for (Index i = 0; i < n; ++i) expected[i] = static_cast<int>(i + 4);
    CHECK(weft::to_vector(a) == expected);

    weft::iota(a);
    weft::assign(a, weft::map(Neighbour{a}, a, static_cast<int>(n - 1)));
    for (Index i = 0; i < n; ++i) expected[i] = static_cast<int>((i + n - 1) % n);
    CHECK(weft::to_vector(a) == expected);
  }
}

TEST_CASE("iota counts in row-major order, and transpose reverses the axes") {
  const Array<int, 2, weft::ColMajor> a("a", 70, 131);
  weft::iota(a, 5, 2);
  const auto values = weft::to_vector(weft::transpose(a));
  std::vector<int> expected;
  for (int j = 0; j < 131; ++j) {
    for (int i = 0; i < 70; ++i) expected.push_back(5 + 2 * (i * 131 + j));
  }
  CHECK(values == expected);

  const auto square = weft::from_host(std::vector{1, 2, 3, 4}, 2, 2);
  weft::transpose(square, square);
  CHECK(weft::to_vector(square) == std::vector{1, 3, 2, 4});
}

TEST_CASE("a plain array crosses devices, and an expression does not") {
  const Array<int> here = weft::from_host(std::vector{1, 2, 3, 4, 5, 6}, weft::host(), "here");
  const Array<int> there("there", 3);
  const Array<float, 2> converted(2, 3);
  weft::assign(there, here.slice(StepSpan{0, 6, 2}));
  weft::assign(converted, here.slice(Span{3, 6}));
  CHECK(weft::to_vector(there) == std::vector{1, 3, 5});
  CHECK(weft::to_vector(converted) == std::vector<float>{4, 5, 6, 4, 5, 6});
  weft::assign(here.slice(StepSpan{1, 6, 2}), there);
  CHECK(weft::to_vector(here) == std::vector{1, 1, 3, 3, 5, 5});
}

TEST_CASE_IF("an expression of arrays on two devices is refused", support::on_device(), "a device") {
  const Array<int> here(weft::host(), "here", 6);
  const Array<int> there("there", 3);
  const std::string text =
      message_of<weft::WrongDevice>([&] { weft::assign(there, 3 * here.slice(Span{0, 3}) + there); });
  CHECK((contains(text, "assign") && contains(text, "'here'") && contains(text, "'there'")));
}

TEST_CASE("algorithms take a queue") {
  const weft::Queue queue;
  const Array<int> x("x", 3), y("y", 3);
  weft::iota(queue, x, 1);
  weft::fill(queue, y, 1);
  weft::assign(queue, y, 3 * x + y);
  CHECK(weft::to_vector(weft::eval(queue, 3 * y + x)) == std::vector{13, 23, 33});
  weft::eval(queue, 3 * x + x, y);
  CHECK(weft::to_vector(y) == std::vector{4, 8, 12});
}

TEST_CASE("shapes that do not fit are named, and the output is untouched") {
  const Array<int> x("x", 5), z("z", 7), y("y", 5);
  weft::fill(y, 1);
  std::string text = message_of<weft::ShapeMismatch>([&] { weft::assign(y, 3 * x + z); });
  CHECK((contains(text, "assign") && contains(text, "'z' (7)") && contains(text, "'y' (5)")));
  CHECK(weft::to_vector(y) == std::vector(5, 1));
  text = message_of<weft::ShapeMismatch>([&] { weft::eval(3 * x + z); });
  CHECK(contains(text, "eval: 'x' (5) and 'z' (7) do not broadcast"));

  const Array<int, 2> wide("wide", 1, 3), out("out", 3, 2);
  text = message_of<weft::ShapeMismatch>([&] { weft::transpose(wide, out); });
  CHECK((contains(text, "'wide' (1 x 3) has extents 3 x 1") && contains(text, "'out' (3 x 2)")));
}

}  // namespace
