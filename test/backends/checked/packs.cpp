#include <weft/algorithms/random/random.hpp>

#include "reports.hpp"

using weft::PackIndex;

TEST_CASE("a lane out of bounds is named by its item") {
  const Array<float, 2> a("a", 3, 10);
  check_says(report_of([&] {
               weft::for_packs<8>(
                   "shift", weft::indices(a), WEFT_KERNEL(Index i, PackIndex<8> j) {
                     a(i, j) = weft::load(i == 2 && j > 8, a, i, j + 1);
                   });
             }),
             {"kernel 'shift'", "item (2, 9)", "(2, 10)", "'a'"});
}

TEST_CASE("two lanes of one pack race") {
  const Array<int> a("a", 8);
  check_says(report_of([&] { weft::for_packs<8>(2, WEFT_KERNEL(PackIndex<8> i) { a(i / 2) = i + 1; }); }),
             {"race", "item 0 wrote", "item 1 wrote"});
  check_says(report_of([&] {
               weft::for_packs<8>(weft::host(), 2,
                                  [b = a.to(weft::host())](PackIndex<8> i) { b(i + 1) = b(i) + 5; });
             }),
             {"race", "item 0 wrote", "item 1 read"});
}

TEST_CASE("a pack's store is no read, and its load is one") {
  const Array<float> fresh(weft::uninitialized, "fresh", 11), out(11);
  check_says(report_of([&] { weft::for_packs<8>(10, WEFT_KERNEL(PackIndex<8> i) { fresh(i) = 1; }); }),
             {"no report"});
  check_says(report_of([&] { weft::for_packs<8>(11, WEFT_KERNEL(PackIndex<8> i) { out(i) = fresh(i); }); }),
             {"item 10", "'fresh'"});
}

TEST_CASE("a Random for several lanes refuses to draw one number for all") {
  const Array<float> out(4);
  check_says(report_of([&] {
               weft::for_packs<4>(
                   4, WEFT_KERNEL(PackIndex<4> i) { out(i) = weft::Random(1, i).uniform<float>(); });
             }),
             {"uniform<weft::Pack<float, N>>()"});
}
