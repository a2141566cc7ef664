#include "../../suite/support.hpp"

using weft::Index;

namespace {

#ifdef __OPTIMIZE__
constexpr bool is_optimised = true;
#else
constexpr bool is_optimised = false;
#endif

}  // namespace

TEST_CASE_IF("reduce counts past 2^31 and 2^32", is_optimised, "an optimised build") {
  for (const Index n : {(Index{1} << 31) - 1, (Index{1} << 32) + 5}) {
    CHECK(weft::reduce(weft::host(), n, Index{0}, weft::max, [](Index i) { return i; }) == n - 1);
  }
}

TEST_CASE("a launch inside another gets its whole result") {
  const weft::Array<Index> sums(weft::host(), 8);
  weft::for_each(weft::host(), 8, [&](Index k) {
    sums(k) = weft::reduce(weft::host(), 100'000, k, weft::plus, [](Index i) { return i; });
  });
  CHECK(weft::to_vector(sums) == support::counting<Index>(8, 4'999'950'000));
}

TEST_CASE("a launch whose planes are cut into strips runs every item once") {
  for (const auto shape :
       {weft::Extents{35, 301, 257}, {{3, 100, 8001}}, {{33, 30'001, 3}}, {{1, 2000, 1100}}}) {
    const weft::Array<std::int8_t, 3> u(weft::host(), shape);
    weft::for_each(weft::indices(u), WEFT_KERNEL(Index i, Index j, Index k) { ++u(i, j, k); });
    weft::for_packs<16>(
        weft::indices(u), WEFT_KERNEL(Index i, Index j, weft::PackIndex<16> k) { u(i, j, k) += 1; });
    CHECK(weft::to_vector(u) == std::vector<std::int8_t>(u.size(), 2));
  }
}

// The first launch of a kernel always tries tiles.
TEST_CASE("strips and tiles run every item of a list once, also in packs") {
  using Block = weft::Array<std::int8_t, 3>;
  const std::vector<Block> blocks{Block(weft::host(), 7, 301, 259), Block(weft::host(), 0, 4, 4),
                                  Block(weft::host(), 2, 3, 5), Block(weft::host(), 3, 130, 4100)};
  const weft::ArrayList list(blocks);
  for (const int threads : {1, 3}) {
    const weft::HostThreadScope scope(threads);
    weft::for_each(
        weft::indices(list), WEFT_KERNEL(Index b, Index i, Index j, Index k) { ++list(b)(i, j, k); });
    weft::for_packs<8>(
        weft::indices(list),
        WEFT_KERNEL(Index b, Index i, Index j, weft::PackIndex<8> k) { list(b)(i, j, k) += 1; });
  }
  for (const Block& block : blocks)
    CHECK(weft::to_vector(block) == std::vector<std::int8_t>(block.size(), 4));
}
