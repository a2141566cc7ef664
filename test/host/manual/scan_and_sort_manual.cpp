// The examples of docs/reference/algorithms/scan-and-sort.md.
#include <doctest/doctest.h>

#include <weft/weft.hpp>

namespace {

using weft::Index;

TEST_CASE("manual: scans") {
  // [scan]
  const auto lengths = weft::from_host({3, 1, 4, 1});
  const weft::Array<Index> offsets("offsets", 4);
  const Index total = weft::exclusive_scan(lengths, offsets, 0, weft::with_total);  // 9; {0, 3, 4, 8}
  // [/scan]
  CHECK(total == 9);
  CHECK(weft::to_vector(offsets) == std::vector<Index>{0, 3, 4, 8});
}

TEST_CASE("manual: sorts and selections") {
  // [sort]
  const auto cells = weft::from_host({7, 2, 7, 5, 2});
  const auto masses = weft::from_host({1.0, 2.0, 3.0, 4.0, 5.0});
  weft::sort_by_key(cells, masses);                                    // {2, 2, 5, 7, 7}, {2, 5, 4, 1, 3}
  const auto [occupied, totals] = weft::reduce_by_key(cells, masses);  // {2, 5, 7}, {7, 4, 4}
  const auto starts = weft::searchsorted(cells, occupied);             // {0, 2, 3}
  const auto heavy = weft::copy_if(occupied, totals > 5.0);            // {2}
  // [/sort]
  CHECK(weft::to_vector(masses) == std::vector<double>{2, 5, 4, 1, 3});
  CHECK(weft::to_vector(totals) == std::vector<double>{7, 4, 4});
  CHECK(weft::to_vector(starts) == std::vector<Index>{0, 2, 3});
  CHECK(weft::to_vector(heavy) == std::vector<int>{2});
}

}  // namespace
