// The portable scan's look-back with groups that run side by side, as a GPU's do.
#include <thread>
#include <weft/algorithms/scans/scan.hpp>

#include "../../suite/support.hpp"

namespace {

using weft::Array;
using weft::Group;
using weft::Index;

// Shows any change of order or grouping.
struct Mix {
  std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const { return a * 3 + b * 5 + 1; }
};

TEST_CASE("a group's total is the same however far it has to look back") {
  constexpr Index tiles = 24, in_chunk = 3;
  const weft::detail::LookBack<std::uint64_t, 4> look_back(weft::host(), tiles, in_chunk);
  const Array<std::uint64_t> found(weft::host(), tiles);
  const auto run = [&](Index tile) {
    weft::for_groups<4>(weft::host(), 4, [&](Group<4> g) {
      if (tile == 0) g.once([&] { look_back.start_from(77); });
      const std::uint64_t before =
          look_back.total_before(g, tile, static_cast<std::uint64_t>(tile * tile), Mix{});
      g.once([&] { found(tile) = before; });
    });
  };
  // The last starts first, so most find nothing in their window, and then a total several chunks back.
  std::vector<std::thread> threads;
  for (Index tile = tiles - 1; tile >= 0; --tile) threads.emplace_back(run, tile);
  for (std::thread& thread : threads) thread.join();

  std::vector<std::uint64_t> expected;
  std::uint64_t before_chunk = 77;
  for (std::uint64_t first = 0; first < tiles; first += in_chunk) {
    std::uint64_t before = before_chunk, sum = 0;
    for (std::uint64_t tile = first; tile < first + in_chunk; ++tile) {
      expected.push_back(before);
      before = Mix{}(before, tile * tile);
      sum = tile == first ? tile * tile : Mix{}(sum, tile * tile);
    }
    before_chunk = Mix{}(before_chunk, sum);
  }
  CHECK(weft::to_vector(found) == expected);
}

}  // namespace
