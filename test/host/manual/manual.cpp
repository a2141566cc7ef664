// The examples of the manual's pages on arrays, kernels, devices and matrix products.
#include <weft/linalg.hpp>
#include <weft/weft.hpp>

#include "../../suite/support.hpp"

using weft::Index;

TEST_CASE("the page on arrays") {
  const Index n = 12, ny = 4, nx = 5;
  std::vector<double> mine(20, 1.0);
  // [making]
  weft::Array<float> x("x", n);                      // zero-filled, on the current device
  weft::Array<double, 2> u("u", ny, nx);             // rank 2; the last index has stride 1
  weft::Array<double, 2, weft::ColMajor> f(ny, nx);  // the first has, as in Fortran
  weft::Array<int> raw(weft::host(), weft::uninitialized, n);
  auto a = weft::from_host(std::vector{1, 2, 3});          // a copy of a container
  auto w = weft::wrap(weft::host(), mine.data(), ny, nx);  // the caller's memory, not owned
  // [/making]
  // [slices]
  auto part = x.slice(weft::Span{2, 10});  // elements 2 to 9
  auto column = u.slice(weft::all, 3);     // an integer drops its axis
  auto even = x.slice(weft::StepSpan{0, n, 2});
  weft::copy(column, w.slice(weft::all, 0));        // any layouts, any devices
  std::vector<double> values = weft::to_vector(u);  // waits; the last index runs fastest
  // [/slices]
  CHECK(part.size() + even.size() + a.size() + raw.size() + f.stride(1) == 33);
  CHECK(values[3] + values[4] == 1);
}

TEST_CASE("the page on arrays: origins and lists") {
  const Index n = 6;
  // [origins]
  auto g = weft::with_origin(weft::Array<double, 2>("g", n + 4, n), -2, 1);
  weft::for_each(weft::indices(g), WEFT_KERNEL(int i, int j) { g(i, j) = 10 * i + j; });  // from (-2, 1)
  auto inner = g.slice(weft::Span{0, n}, weft::all);                                      // from (0, 1)
  // [/origins]
  CHECK(weft::value_at(g.base(), 0, 0) == -19);
  CHECK(weft::value_at(inner, 0, 1) == 1);

  // [lists]
  std::vector<weft::Array<int, 2>> patches{weft::Array<int, 2>(8, 8), weft::Array<int, 2>(32, 5)};
  const weft::ArrayList list(patches);
  weft::for_each(weft::indices(list), WEFT_KERNEL(Index p, Index i, Index j) { list(p)(i, j) += 1; });
  // [/lists]
  CHECK(weft::sum(patches[0]) + weft::sum(patches[1]) == 224);
}

TEST_CASE("the pages on devices and math") {
  const Index n = 4;
  // [devices]
  const weft::Array<float> x(weft::device(0), "x", n);
  weft::fill(x, 2);                                    // on device 0
  const auto on_host = weft::mirror(x, weft::host());  // follows the fill
  // [/devices]
  CHECK(on_host(3) == 2);
  // [math]
  weft::for_each(n, WEFT_KERNEL(Index i) { x(i) = weft::exp(-x(i)) * weft::sin(x(i)); });
  // [/math]
  CHECK(weft::value_at(x, 0) == doctest::Approx(0.12306));
}

TEST_CASE("the pages on kernels and groups") {
  const Index rows = 3;
  const auto starts = weft::from_host(std::vector<Index>{0, 2, 2, 5});
  const auto entries = weft::from_host(std::vector<double>{1, 2, 3, 4, 5});
  const weft::Array<double> sums(rows);
  weft::for_groups<8, 32>(
      weft::Range{rows, 32}, WEFT_KERNEL(weft::Group<8, 32> g) {
        auto partial = g.per_item(0.0);
        g.each([&](auto it) {
          if (!it.inside()) return;
          const Index row = it.global(0);
          for (Index k = starts(row) + it.local(1); k < starts(row + 1); k += 32) partial(it) += entries(k);
        });
        const auto totals = g.rows().reduce(partial, weft::plus);
        g.each([&](auto it) {
          if (it.inside() && it.local(1) == 0) sums(it.global(0)) = totals(it);
        });
      });
  CHECK(weft::to_vector(sums) == std::vector<double>{3, 0, 12});

  const auto targets = weft::from_host(std::vector<Index>{1, 1, 7});
  const weft::Array<int> counts(2);
  const auto count = [&] {
    // [assert]
    weft::for_each(
        targets.size(), WEFT_KERNEL(Index i) {
          if (!WEFT_ASSERT(targets(i) < counts.size(), "the target is past the end", targets(i))) return;
          weft::atomic_add(counts(targets(i)), 1);
        });
    weft::wait();  // throws weft::KernelFault at the latest
    // [/assert]
  };
  CHECK_THROWS_AS(count(), weft::KernelFault);
  CHECK(weft::to_vector(counts) == std::vector{0, 2});
}

TEST_CASE("the page on packs") {
  const int elements = 9;
  const auto x = weft::from_host(support::counting<double>(elements + 7));
  // [mesh]
  constexpr int width = weft::pack_size<double>;
  const int blocks = (elements + width - 1) / width;
  const weft::Array<int, 3> node(blocks, 8, width);       // was (elements, 8)
  const weft::Array<double, 3> offset(blocks, 8, width);  // element e is (e / width, corner, e % width)
  // [/mesh]
  weft::for_each(
      weft::indices(node), WEFT_KERNEL(int block, int corner, int lane) {
        node(block, corner, lane) = weft::min(block * width + lane, elements - 1) + corner;
      });
  // [corners]
  weft::for_packs<width>(
      weft::Range{blocks, width}, WEFT_KERNEL(int block, weft::PackIndex<width> lane) {
        weft::Pack<double, width> at[8], centre = 0;
        for (int c = 0; c < 8; ++c) centre += (at[c] = x(node(block, c, lane))) / 8;
        for (int c = 0; c < 8; ++c) offset(block, c, lane) = at[c] - centre;
      });
  // [/corners]
  CHECK(weft::to_vector(weft::eval(weft::abs(offset.slice(weft::all, 7, weft::all) - 3.5))) ==
        std::vector<double>(static_cast<std::size_t>(blocks * width), 0.0));
}

TEST_CASE("the page on GPUs") {
  const weft::Array<float, 2> u(5, 70);
  // [hints]
  const auto cells = weft::with_occupancy<4>(weft::with_blocks<4, 64>(weft::indices(u)));
  weft::for_each(cells, WEFT_KERNEL(int i, int j) { u(i, j) += 1; });
  // [/hints]
  CHECK(weft::sum(u) == 350);
}

TEST_CASE("the pages on devices and matrix products") {
  // [queues]
  const weft::Queue first, second;
  const weft::Array<float, 2> a(first, "a", 8, 8);
  weft::for_each(first, weft::indices(a), WEFT_KERNEL(Index i, Index j) { a(i, j) = i == j ? 3 : 0; });
  const auto square = weft::matmul(second, a, a);  // follows the kernel, since both use `a`
  second.wait();
  // [/queues]
  const weft::Array<float, 2, weft::ColMajor> cube("cube", 8, 8);
  weft::matmul(square, a, cube);
  CHECK(weft::to_vector(cube)[9] == 27);
}
