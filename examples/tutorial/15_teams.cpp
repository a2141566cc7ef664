// A kernel that takes a weft::Team hands its inner loops to weft. A GPU shares them among a team's threads,
// and a CPU among the lanes of its vectors. Here each team turns a row of scores into probabilities, and
// lists the likely columns.
#include <cstdio>
#include <weft/core.hpp>

#include "../options.hpp"

using weft::Array;
using weft::Team;

// [softmax]
void softmax(Array<const float, 2> scores, Array<float, 2> chances) {
  const weft::Index columns = scores.extent(1);
  weft::for_each(
      "softmax", weft::with_scratch(scores.extent(0), weft::scratch_bytes<float>(columns)),
      WEFT_KERNEL(Team team, int row) {
        const auto weights = team.scratch<float>(columns);
        const float best =
            team.reduce(columns, scores(row, 0), weft::max, [&](int k) { return scores(row, k); });
        team.each(columns, [&](int k) { weights(k) = weft::exp(scores(row, k) - best); });
        const float total = team.reduce(columns, 0.0F, weft::plus, [&](int k) { return weights(k); });
        team.each(columns, [&](int k) { chances(row, k) = weights(k) / total; });
      });
}
// [/softmax]

void list_likely(Array<const float, 2> chances, Array<int, 2> likely, Array<int> counts) {
  weft::for_each(
      "likely", chances.extent(0), WEFT_KERNEL(Team team, int row) {
        const auto is_likely = [&](int k) { return chances(row, k) > 0.1F; };
        const int count = team.scan(chances.extent(1), 0, weft::plus, is_likely, [&](int k, int before) {
          if (is_likely(k)) likely(row, before) = k;
        });
        team.once([&] { counts(row) = count; });  // code outside the team's calls runs on every member
      });
}

// How far the worst row is from adding up to 1. Each team takes ten rows.
float worst_error(Array<const float, 2> chances) {
  return weft::reduce(
      "worst row", chances.extent(0) / 10, 0.0F, weft::max, WEFT_KERNEL(Team team, int band) {
        return team.reduce(10, 0.0F, weft::max, [&](Team row, int j) {
          const auto chance = [&](int k) { return chances(10 * band + j, k); };
          return weft::abs(row.reduce(chances.extent(1), -1.0F, weft::plus, chance));
        });
      });
}

int lesson() {
  const Array<float, 2> scores("scores", 30, 100), chances("chances", 30, 100);
  const Array<int, 2> likely("likely", 30, 10);
  const Array<int> counts("counts", 30);
  weft::for_each(
      weft::indices(scores), WEFT_KERNEL(int row, int k) { scores(row, k) = k % 50 == row ? 500 : 0; });
  softmax(scores, chances);
  list_likely(chances, likely, counts);
  const bool right = weft::reduce(
      30, worst_error(chances) < 1e-6F, weft::logical_and, WEFT_KERNEL(int row) {
        return chances(row, row) == 0.5F && counts(row) == 2 && likely(row, 0) == row &&
               likely(row, 1) == row + 50;
      });
  std::printf("each row has two likely columns: %s\n", right ? "correct" : "WRONG");
  return right ? 0 : 1;
}

int main(int argc, char** argv) {
  example::Options options("Shares the loops over each row among a team.");
  return options.device().run(argc, argv, lesson);
}
