// A program has one back end, so these rows run in programs/.
#include <algorithm>
#include <cmath>
#include <sstream>

#include "harness/child.hpp"

namespace {

struct Run {
  double seconds = HUGE_VAL, bytes = 0, mass = 0;
};

// Keeps the fastest run by the program's own clock, which leaves its start out.
bench::Contender hydro(std::string name, const char* program, long rows, long columns, int steps,
                       const char* setting, Run& best) {
  const bench::Child child{
      .program = program,
      .arguments = {std::to_string(rows), std::to_string(columns), std::to_string(steps)},
      .environment = {setting}};
  const auto run = [child, &best] {
    Run one;
    std::istringstream(bench::output_of(child)) >> one.seconds >> one.bytes >> one.mass;
    if (one.seconds < best.seconds) best = one;
  };
  return {.name = std::move(name), .run = run, .check = [&best] { return best.mass > 0; }};
}

auto against_openmp(const char* setting, int steps, double target) {
  return [=](bench::Row& row) {
    if (!bench::require_program(row, "hydro_checked")) return;
    const long rows = row.scaled(128, 2) + 8, columns = rows * 3 / 2;
    Run plain, checked;
    row.add(hydro("checked", "hydro_checked", rows, columns, steps, setting, checked));
    bench::Contender peer = hydro("OpenMP", "hydro_openmp", rows, columns, steps, setting, plain);
    peer.check = [&] { return std::abs(checked.mass / plain.mass - 1) < 1e-6; };
    row.add(peer);
    row.samples(3);
    row.measure();
    row.at_most("time over OpenMP's", checked.seconds / plain.seconds, target);
  };
}

void growth(bench::Row& row) {
  if (!bench::require_program(row, "hydro_checked")) return;
  const long rows = row.scaled(128, 2) + 8, columns = rows * 3 / 2;
  Run small, large;
  row.add(hydro("checked", "hydro_checked", 10 * rows, columns, 2, "WEFT_CHECK=all", large));
  row.add(hydro("a tenth of it", "hydro_checked", rows, columns, 2, "WEFT_CHECK=all", small));
  row.samples(3);
  row.measure();
  row.at_most("time over that of a tenth", large.seconds / small.seconds, 13);
  row.at_most("memory over that of a tenth", large.bytes / small.bytes, 13);
}

const bench::Registration rows{
    {"checked/stencil-1e6", "5-point stencil over 10^6 doubles", bench::in_child({.program = "checked"})},
    {"checked/stencil-1e7", "5-point stencil over 10^7 doubles", bench::in_child({.program = "checked"})},
    {"checked/hydro-bounds", "100 steps of 136 x 204 cells, WEFT_CHECK=bounds",
     against_openmp("WEFT_CHECK=bounds", 100, 10)},
    {"checked/hydro-launches", "500 steps, WEFT_CHECK_LAUNCHES=3",
     against_openmp("WEFT_CHECK_LAUNCHES=3", 500, 12)},
    {"checked/hydro-all", "10 steps with every check", against_openmp("WEFT_CHECK=all", 10, 150)},
    {"checked/hydro-growth", "every check on ten times the cells", growth}};

}  // namespace
