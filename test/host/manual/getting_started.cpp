// The code of docs/guide and docs/reference/interop/porting.md.
// batch: no
#include <utility>

#include "../../suite/support.hpp"

// [first]
#include <cstdio>
#include <weft/weft.hpp>

// [/first]
namespace getting_started {

// [first]
using weft::Index;

int main() {
  const Index n = 1000;
  weft::Array<double> x("x", n);  // zeros, on the GPU if the build has one
  weft::for_each(n, WEFT_KERNEL(Index i) { x(i) = static_cast<double>(i + 1); });
  const double total = weft::sum(x);
  std::printf("%.0f, on %s\n", total, x.device().name().c_str());
  return total == 500500 ? 0 : 1;
}
// [/first]

// One sweep from u into v. Returns the norm of the change.
double sweep(weft::Array<const double, 2> u, weft::Array<double, 2> v) {
  const weft::Range interior({1, 1}, {u.extent(0) - 1, u.extent(1) - 1});
  return weft::sqrt(weft::reduce(
      "sweep", interior, 0.0, weft::plus, WEFT_KERNEL(Index i, Index j) {
        v(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4;
        return (v(i, j) - u(i, j)) * (v(i, j) - u(i, j));
      }));
}

// [reverse]
void reverse_blocks(weft::Array<float> a) {
  weft::for_groups<256>(
      a.size(), WEFT_KERNEL(weft::Group<256> g) {
        WEFT_SHARED weft::Tile<float, 256> tile;
        g.each([&](auto it) { tile(it.local(0)) = a(it.global(0)); });
        g.each([&](auto it) { a(it.global(0)) = tile(255 - it.local(0)); });
      });
}
// [/reverse]

TEST_CASE("the first program gets its sum") { CHECK(main() == 0); }

TEST_CASE("the manual's Jacobi sweep converges on wrapped vectors") {
  const Index n = 6;
  std::vector<double> first(n * n, 1.0), second = first;
  first[14] = 5;
  auto u = weft::wrap(weft::host(), first.data(), n, n), v = weft::wrap(weft::host(), second.data(), n, n);
  while (sweep(u, v) > 1e-9) std::swap(u, v);  // swaps the handles
  CHECK(weft::maximum(weft::abs(v - 1.0)) < 1e-8);
}

TEST_CASE("the manual's group kernel reverses each block") {
  const weft::Array<float> a("a", 512);
  weft::iota(a);
  reverse_blocks(a);
  const std::vector<float> values = weft::to_vector(a);
  for (std::size_t i = 0; i < values.size(); ++i) REQUIRE(values[i] == static_cast<float>(i ^ 255));
}

}  // namespace getting_started
