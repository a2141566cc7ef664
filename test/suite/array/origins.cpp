#include <sstream>
#include <weft/weft.hpp>

#include "../support.hpp"

using support::contains;
using support::counting;
using support::message_of;
using weft::Array;
using weft::Index;
using weft::Span;
using weft::with_origin;

namespace {

template <class Layout>
void check_kernels() {
  const Array<int, 2, Layout> u("u", 5, 11);
  const auto g = with_origin(u, -2, 1);
  static_assert(std::is_same_v<decltype(g), const weft::OffsetArray<int, 2, Layout>>);
  static_assert(!std::is_convertible_v<decltype(g), decltype(u)>);
  CHECK(g.base().data() == u.data());
  CHECK(g.is_contiguous());
  weft::for_each(weft::indices(g), WEFT_KERNEL(int i, int j) { g(i, j) = 100 * i + j; });
  CHECK(weft::value_at(u, 0, 0) == -199);
  CHECK(weft::value_at(g, 2, 11) == 211);

  const weft::OffsetArray<const int, 2, Layout> in = g;
  const auto out = with_origin(Array<int, 2, Layout>("out", 5, 11), -2, 1);
  weft::for_packs<4>(
      weft::indices(out), WEFT_KERNEL(Index i, weft::PackIndex<4> j) {
        const auto column = weft::cast<int>(j);
        out(i, j) = in(i, j) + in(i, 12 - column) + weft::load(column > 1, in, i, j - 1);
        weft::store(column == 1, out, i, j, 7);
      });
  std::vector<int> expected;
  for (int i = -2; i <= 2; ++i) {
    for (int j = 1; j <= 11; ++j) expected.push_back(j == 1 ? 7 : 300 * i + 11 + j);
  }
  CHECK(weft::to_vector(out) == expected);
}

void relax(weft::OffsetArray<double> u, weft::OffsetArray<double> v, Index n) {
  for (int sweep = 0; sweep < 6; ++sweep, std::swap(u, v))
    weft::for_each(n, WEFT_KERNEL(Index i) { v[i] = u[i - 1] + u[i + 1]; });
}

void check_brackets() {
  const Array<int> x(9);
  weft::for_each(9, WEFT_KERNEL(int i) { x[i] = i; });
  weft::for_packs<4>(9, WEFT_KERNEL(weft::PackIndex<4> i) { x[i] += 1; });
  CHECK(weft::to_vector(x) == counting<int>(9, 1));
}

}  // namespace

TEST_CASE("kernels index an array from its origin, in each layout") {
  check_kernels<weft::RowMajor>();
  check_kernels<weft::ColMajor>();
}

TEST_CASE("brackets index rank 1") { check_brackets(); }

TEST_CASE("a chain over arrays with origins has the bits of its launches") {
  constexpr Index n = 300;
  const auto make = [] { return with_origin(weft::from_host(counting<double>(n + 2)), -1); };
  const auto plain = make(), chained = make();
  relax(plain, make(), n);
  weft::chain(weft::Reach{1}, [&] { relax(chained, make(), n); });
  CHECK(weft::to_vector(chained) == weft::to_vector(plain));
  CHECK(weft::value_at(plain, 100) == 64 * 101);
}

TEST_CASE("a slice keeps its elements' indices") {
  const auto g = with_origin(weft::from_host(counting<int>(40), "g"), -35);
  const auto part = g.slice(Span{-30, -21});
  CHECK(part.begin(0) == -30);
  CHECK(weft::to_vector(part) == counting<int>(9, 5));
  CHECK(weft::value_at(part, -22) == weft::value_at(g, -22));
  CHECK(g.slice(Span{5, 5}).empty());
  CHECK(contains(message_of([&] { g.slice(Span{0, 6}); }),
                 "from 0 to 6 is out of bounds on axis 0, which runs from -35 to below 5"));

  const auto plane = with_origin(weft::from_host(counting<int>(12), 3, 4), 1, -1);
  const auto column = plane.slice(weft::all, 0);
  CHECK(column.origin() == weft::Extents{1});
  CHECK(weft::to_vector(column) == std::vector{1, 5, 9});
  CHECK(weft::value_at(with_origin(column, 7), 9) == 9);
  CHECK(contains(message_of([&] { plane.slice(0, weft::all); }), "Use an index from 1 to below 4"));
  std::ostringstream text, of_base;
  text << plane;
  of_base << plane.base();
  CHECK(text.str() == of_base.str());
}

TEST_CASE("arrays that meet in a call have the same indices") {
  const Array<int> a = weft::from_host(std::vector{1, 2, 3}, "a");
  const auto b = with_origin(weft::from_host(std::vector{10, 20, 30}, "b"), 1), c = b.to(b.device());
  const auto refused = [](const auto& call) {
    const std::string message = message_of<weft::ShapeMismatch>(call);
    CHECK(contains(message, "'a' (0..2)"));
    CHECK(contains(message, "'b' (1..3)"));
  };
  refused([&] { weft::copy(a, b); });
  refused([&] { weft::copy(b, a); });
  refused([&] { weft::assign(a, b); });
  refused([&] { weft::assign(b, a * c); });
  refused([&] { weft::sum(a * b); });
  refused([&] { weft::sum(b * a); });
  refused([&] { weft::to_vector(a + b); });
  CHECK(weft::to_vector(a) == std::vector{1, 2, 3});

  weft::assign(c, b * c + 1);
  CHECK(weft::to_vector(c - b) == std::vector{91, 381, 871});
  CHECK(weft::dot(b, with_origin(a, 1)) == 140);
  weft::copy(c, b);
  weft::fill(c.slice(Span{3, 4}), 0);
  weft::copy(a, c.base());
  CHECK(weft::to_vector(a) == std::vector{10, 20, 0});

  const auto rows = with_origin(Array<int, 2>(2, 3), -5, 1);
  weft::assign(rows, b);
  CHECK(weft::sum(rows) == 120);
}

TEST_CASE("a result keeps the origins of the axes that remain") {
  const auto table = with_origin(weft::from_host(std::vector{3e200, 1.0, 4e200, 0.0}, 2, 2), -1, 5);
  CHECK(weft::transposed(table).origin() == weft::Extents{5, -1});
  CHECK(weft::eval(table - weft::mean(table, weft::Axis{0})).origin() == table.origin());
  CHECK(weft::eval(table / weft::expand_dims(weft::sum(table, weft::Axis{1}), weft::Axis{1})).origin() ==
        table.origin());
  CHECK(weft::value_at(weft::norm(table, weft::Axis{0}), 5) == doctest::Approx(5e200));
  CHECK(weft::argmax(table) == 2);

  auto b = with_origin(weft::from_host(std::vector{3, 1, 2}, "b"), 1);
  weft::resize(b, 4);
  CHECK(weft::value_at(weft::unordered(b), 3) == 2);
  CHECK(b.end(0) == 5);
  CHECK(contains(message_of([&] { with_origin(b, INT64_MAX - 1); }), "would overflow"));
}
