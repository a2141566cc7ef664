#include <memory>

#include "../support.hpp"

using support::contains;
using support::counting;
using support::message_of;
using weft::Array;
using weft::Index;
using weft::Range;

namespace {

struct Scaler {
  Array<int> values;
  int factor;
  void apply() const {
    weft::for_each(values.size(), WEFT_MEMBER_KERNEL(Index i) { values(i) *= factor; });
  }
};

struct ManyArrays {
  Array<int> arrays[20];
  WEFT_FUNCTION void operator()(Index i) const { arrays[i](0) = static_cast<int>(i); }
};

void assert_below(const Array<int>& a, int limit) {
  weft::for_each(
      "bounded", a.size(), WEFT_KERNEL(Index i) {
        if (!WEFT_ASSERT(i < limit, "too far", i)) return;
        a(i) = 1;
      });
  weft::wait();
}

void slice_in_kernel(const Array<int, 2>& u, Index rows) {
  weft::for_each(
      rows, WEFT_KERNEL(Index i) {
        const auto row = u.slice(i, weft::all);
        for (Index j = 0; j < row.size(); ++j) row(j) = static_cast<int>(i);
      });
  weft::wait();
}

}  // namespace

TEST_CASE("for_each runs every item once, and no other") {
  for (const Index n : {0, 1, 2, 31, 63, 64, 65, 255, 257, 1000, 70001}) {
    const Array<int> a(n + 4);
    weft::for_each(Range({2}, {n + 2}), WEFT_KERNEL(Index i) { a(i) += static_cast<int>(i); });
    std::vector<int> expected = counting<int>(n + 4);
    expected[1] = expected[n + 2] = expected[n + 3] = 0;
    CHECK(weft::to_vector(a) == expected);
  }
}

TEST_CASE("ranges of rank 2, however long or thin, in both orders") {
  for (const auto shape :
       {weft::Extents{1, 0}, {{0, 1}}, {{7, 5}}, {{300, 3}}, {{2, 131072}}, {{131072, 2}}}) {
    const Index nx = shape[1];
    const Array<int, 2> u(shape);
    weft::for_each(
        weft::indices(u), WEFT_KERNEL(Index i, Index j) { u(i, j) += static_cast<int>(i * nx + j); });
    CHECK(weft::to_vector(u) == counting<int>(u.size()));
    if (u.size() > 1000) continue;
    const Array<int, 2, weft::ColMajor> v(shape);
    weft::for_each(
        weft::indices(v), WEFT_KERNEL(Index i, Index j) { v(i, j) += static_cast<int>(i * nx + j); });
    CHECK(weft::to_vector(v) == counting<int>(v.size()));
  }
}

TEST_CASE("ranges of rank 3 to 6, with negative beginnings") {
  const Array<int, 3> a(3, 5, 34);
  weft::for_each(
      Range({-1, 0, -2}, {2, 5, 32}), WEFT_KERNEL(Index i, Index j, Index k) {
        a(i + 1, j, k + 2) += static_cast<int>(a.offset(i + 1, j, k + 2));
      });
  CHECK(weft::to_vector(a) == counting<int>(a.size()));

  const Array<int, 4> b(2, 3, 4, 5);
  weft::for_each(
      weft::indices(b), WEFT_KERNEL(Index i, Index j, Index k, Index l) {
        b(i, j, k, l) += static_cast<int>(b.offset(i, j, k, l));
      });
  CHECK(weft::to_vector(b) == counting<int>(b.size()));

  const Array<int, 6> c(3, 2, 1, 4, 2, 5);
  weft::for_each(
      weft::indices(c), WEFT_KERNEL(Index i, Index j, Index k, Index l, Index m, Index n) {
        c(i, j, k, l, m, n) += static_cast<int>(c.offset(i, j, k, l, m, n));
      });
  CHECK(weft::to_vector(c) == counting<int>(c.size()));
}

TEST_CASE("indices past 2^32") {
  const Index far = (Index{1} << 32) - 2;
  const Array<Index> a(4);
  weft::for_each(Range({far}, {far + 4}), WEFT_KERNEL(Index i) { a(i - far) = i; });
  CHECK(weft::to_vector(a) == counting(4, far));
}

TEST_CASE("bad ranges are refused") {
  CHECK(contains(message_of([] { static_cast<void>(Range{-3}); }), "negative extent -3"));
  CHECK(contains(message_of([] { Range({0, 5}, {2, 4}); }), "ends at 4 along axis 1"));
  CHECK(contains(message_of([] { Range{Index{1} << 40, Index{1} << 40}; }), "overflows"));
  CHECK(Range{Index{1} << 40, Index{1} << 40, 0}.size() == 0);
}

TEST_CASE("kernels may be members or functors, with any number of arrays") {
  const Scaler scaler{weft::from_host({1, 2}), 3};
  scaler.apply();
  CHECK(weft::to_vector(scaler.values) == std::vector{3, 6});

  ManyArrays many;
  for (Array<int>& array : many.arrays) array = Array<int>(1);
  weft::for_each(20, many);
  CHECK(weft::to_vector(many.arrays[19]) == std::vector{19});
}

TEST_CASE("a launch on the host takes any callable, and passes its exception on") {
  std::vector<int> values(5000);
  weft::for_each(weft::host(), values.size(), [&](Index i) { values[i] = static_cast<int>(i); });
  CHECK(values == counting<int>(5000));
  weft::for_each(weft::host(), 1, [&, owned = std::make_unique<int>(7)](Index i) { values[i] = *owned; });
  CHECK(values[0] == 7);
  const auto throws = [](Index i) {
    if (i == 4321) throw std::runtime_error("mine");
  };
  CHECK(message_of<std::runtime_error>([&] { weft::for_each(weft::host(), 5000, throws); }) == "mine");
}

TEST_CASE("WEFT_ASSERT reports the kernel, the line and the value, and the program goes on") {
  const Array<int> a(100);
  const std::string message = message_of<weft::KernelFault>([&] { assert_below(a, 99); });
  CHECK(contains(message, "kernel 'bounded' (launches.cpp:"));
  CHECK(contains(message, "too far (99)"));
  CHECK(weft::to_vector(a)[99] == 0);
  assert_below(a, 100);
  CHECK(weft::to_vector(a) == std::vector<int>(100, 1));
}

TEST_CASE("a kernel can slice, and a bad slice there is a fault") {
  const Array<int, 2> u(2, 2);
  slice_in_kernel(u, 2);
  CHECK(weft::to_vector(u) == std::vector{0, 0, 1, 1});
  CHECK(contains(message_of<weft::KernelFault>([&] { slice_in_kernel(u, 3); }), "bounds"));
}

TEST_CASE("kernels may call printf, with or without its namespace") {
  const weft::Array<int> reached("reached", 3);
  weft::for_each(
      3, WEFT_KERNEL(int i) {
        printf("%.0s", "a precision of 0 keeps the test's output clean");
        std::printf("%.0d", reached(i)++);
      });
  CHECK(weft::to_vector(reached) == std::vector<int>{1, 1, 1});
}
