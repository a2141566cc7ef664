// How teams lie in blocks: their barriers, their sizes and the place of their scratch.
#include "kernels.hpp"

namespace backend_test {
namespace {

using weft::Team;

// Runs every call of a team, in teams that leave at different times.
template <class Items>
std::uint64_t barriers_for(const Items& teams, int count) {
  const Array<int> out(count);
  weft::wait();
  sim::tally = {};
  weft::for_each(
      weft::with_scratch(teams, 400), WEFT_KERNEL(Team team, int i) {
        if (i % 5 == 0) return team.once([&] { out(i) = 1; });
        const auto values = team.scratch<int>(100);
        team.each(10, [&](Team row, int j) { row.each(j, [&](int k) { values(10 * j + k) = 1; }); });
        const int total = team.reduce(10, 0, weft::plus, [&](Team row, int j) {
          return row.scan(j, 0, weft::plus, [&](int k) { return values(10 * j + k); }, [](int, int) {});
        });
        const int agreed = team.once([&] { return total - 44; });
        team.each(1, [&](int) { out(i) = agreed; });
      });
  EXPECT(all_are(out, 1));
  return sim::tally.block_barriers;
}

// The members of the first team, and the threads of its block.
template <class Items>
std::vector<int> shape_for(const Items& teams) {
  const Array<int> shape(2);
  weft::for_each(
      teams, WEFT_KERNEL(Team, int i) {
        if (i != 0) return;
        weft::atomic_add(shape(0), 1);
        shape(1) = static_cast<int>(weft_sim::place.block_size.x * weft_sim::place.block_size.y);
      });
  return weft::to_vector(shape);
}

}  // namespace

ISOLATED_CASE("teams of up to 32 members meet no block barrier, on wavefronts of 32 and 64 lanes") {
  for (const int lanes : {32, sim::testing::is_cuda ? 32 : 64}) {
    sim::settings().lanes = lanes;
    for (const int size : {1, 2, 7, 16, 32}) EXPECT(barriers_for(weft::with_team_size(37, size), 37) == 0);
    EXPECT(barriers_for(weft::with_team_size(7, 33), 7) > 0);
  }
}

ISOLATED_CASE("narrow teams share a block, and teams widen where they are few or have much scratch") {
  EXPECT(shape_for(weft::with_team_size(100, 5)) == std::vector{8, 128});
  EXPECT(shape_for(weft::with_team_size(2, 5000)) == std::vector{256, 256});
  EXPECT(shape_for(2048) == std::vector{32, 128});
  EXPECT(shape_for(600) == std::vector{128, 128});
  EXPECT(shape_for(weft::with_scratch(2048, 6000)) == std::vector{64, 64});
  EXPECT(shape_for(weft::with_team_size(weft::with_scratch(9, 10000), 4)) == std::vector{4, 12});
}

ISOLATED_CASE("teams take turns at scratch in global memory") {
  constexpr Index words = 3 << 20;
  const Array<int, 2> out(3, 10);
  weft::for_each(
      weft::with_team_size(weft::with_scratch(weft::indices(out), 4 * words), 1),
      WEFT_KERNEL(Team team, int i, int j) {
        const auto scratch = team.scratch<int>(words);
        team.each(2, [&](int end) { scratch(end * (words - 1)) = i + j + end; });
        team.once([&] { out(i, j) = scratch(words - 1) - scratch(0); });
      });
  EXPECT(weft::to_vector(out) == std::vector(30, 1));
}

}  // namespace backend_test
