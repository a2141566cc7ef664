#include "../support.hpp"

using weft::Array;
using weft::Index;
using Three = weft::Vec<int, 3>;
using Z = weft::Complex<double>;

namespace {

void check_plain() {
  const Array<Three> v(5);
  const Array<Z> z(2);
  weft::for_each(
      1000, WEFT_KERNEL(int i) {
        weft::atomic_add(v(0), Three{1, 2, i});
        weft::atomic_add(v(1), 1);
        weft::atomic_max(v(2), Three{i, -i, 7});
        weft::atomic_add(z(0), Z(1, -0.5));
        weft::atomic_add(z(1), 2);
      });
  weft::for_each(
      1, WEFT_KERNEL(int) {
        weft::atomic_store(v(3), weft::atomic_exchange(v(4), weft::atomic_load(v(1))) + 5);
      });
  CHECK(weft::to_vector(v) ==
        std::vector<Three>{
            {1000, 2000, 499500}, {1000, 1000, 1000}, {999, 0, 7}, {5, 5, 5}, {1000, 1000, 1000}});
  CHECK(weft::to_vector(z) == std::vector<Z>{{1000, -500}, {2000, 0}});
}

void check_packs() {
  const Array<Three> v(4);
  const Array<Z> z(2);
  weft::for_packs<4>(
      11, WEFT_KERNEL(weft::PackIndex<4> i) {
        const auto k = weft::cast<int>(i);
        weft::atomic_add(v(k % 2), weft::Vec<weft::Pack<int, 4>, 3>{k, 1, -1});
        weft::atomic_add(v(2), k);
        weft::atomic_add(k > 8, v, 3, Three{1, 2, 3});
        weft::atomic_add(z(k % 2), weft::Complex<weft::Pack<double, 4>>(weft::cast<double>(k), 1.0));
      });
  CHECK(weft::to_vector(v) == std::vector<Three>{{30, 6, -6}, {25, 5, -5}, {55, 55, 55}, {2, 4, 6}});
  CHECK(weft::to_vector(z) == std::vector<Z>{{30, 6}, {25, 5}});
}

void check_groups() {
  const Array<Three> v(2);
  weft::for_groups<32>(
      64, WEFT_KERNEL(weft::Group<32> g) {
        g.each([&](auto it) { it.atomic_add(v(g.index()), Three{1, 2, 3}); });
      });
  CHECK(weft::to_vector(v) == std::vector<Three>(2, {32, 64, 96}));
}

}  // namespace

TEST_CASE("atomics change each member of a Vec or a Complex") { check_plain(); }
TEST_CASE("with packs they do so once for each real lane") { check_packs(); }
TEST_CASE("so does the atomic of a group's items") { check_groups(); }
