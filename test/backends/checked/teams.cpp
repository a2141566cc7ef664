// Built at several levels of optimisation, since the check of locals reads the kernel's stack frames.
#include "reports.hpp"

namespace {

using weft::Team;

// The report of three teams.
template <class Kernel>
std::string report_of_teams(const Kernel& kernel) {
  return report_of([&] { weft::for_each("rows", weft::with_scratch(3, 800), kernel); });
}

}  // namespace

TEST_CASE("a team writes memory only within its calls") {
  const Array<int> out("out", 3);
  const Array<int, 2> rows("rows", 3, 4);
  check_says(report_of_teams(WEFT_KERNEL(Team, int i) { out(i) = i == 1 ? 7 : 0; }),
             {"once fault in kernel 'rows'", "team 1 wrote element 1 of 'out'", "team.once"});
  check_says(report_of_teams(WEFT_KERNEL(Team, int i) { weft::atomic_add(out(i), 1); }), {"once fault"});
  check_says(
      report_of_teams(WEFT_KERNEL(Team team, int i) { team.each(4, [&](Team, int j) { rows(i, j) = 1; }); }),
      {"once fault", "'rows'"});
  check_says(
      report_of([&] { weft::reduce(3, 0, weft::plus, WEFT_KERNEL(Team, int i) { return out(i) += 5; }); }),
      {"once fault"});
}

TEST_CASE("a team's loops change no local of the kernel") {
  const Array<int> out("out", 3);
  check_says(report_of_teams(WEFT_KERNEL(Team team, int i) {
               int sum = 0;
               team.each(5, [&](int k) { sum += k; });
               team.once([&] { out(i) = sum; });
             }),
             {"local fault", "member ", "team.reduce"});
  check_says(report_of_teams(WEFT_KERNEL(Team team, int i) {
               int sum = 0;
               team.each(
                   5, [&](Team row, int j) { sum += row.reduce(j, 1, weft::plus, [](int k) { return k; }); });
               team.once([&] { out(i) = sum; });
             }),
             {"local fault"});
  check_says(report_of_teams(WEFT_KERNEL(Team team, int i) {
               bool found = false;
               team.once([&] { found = true; });
               if (found) team.once([&] { out(i) = 1; });
             }),
             {"local fault", "Return the value from team.once"});
}

TEST_CASE("the indices of a team's loop race, and so do inner teams and whole teams") {
  const Array<int, 2> a("a", 3, 200);
  check_says(report_of_teams(WEFT_KERNEL(Team team, int i) {
               team.each(199, [&](int k) { a(i, k + 1) = a(i, k) + 1; });
             }),
             {"race fault", "member ", "same loop"});
  check_says(report_of_teams(
                 WEFT_KERNEL(Team team, int i) { team.each(128, [&](int k) { a(i, k % 64) += k + 1; }); }),
             {"race fault", "'a'"});
  check_says(report_of_teams(WEFT_KERNEL(Team team, int i) {
               team.scan(
                   9, 0, weft::plus, [&](int k) { return a(i, k); },
                   [&](int k, int before) { a(i, k + 1) = before - 1; });
             }),
             {"race fault"});
  check_says(report_of_teams(WEFT_KERNEL(Team team, int i) {
               team.each(2, [&](Team row, int j) { row.each(5, [&](int k) { a(i, k) += j + 1; }); });
             }),
             {"race fault", "same loop"});
  check_says(report_of_teams(WEFT_KERNEL(Team team, int i) {
               team.each(3, [&](Team row, int j) {
                 const int seen = a(i, 0);
                 if (j == 1) row.once([&] { a(i, 0) = seen + 1; });
               });
             }),
             {"race fault"});
  check_says(report_of_teams(WEFT_KERNEL(Team team, int i) { team.once([&] { a(0, 0) += i + 1; }); }),
             {"race fault", "same launch"});
}

TEST_CASE("members that disagree about reaching a call") {
  const Array<int, 2> a("a", 3, 8);
  check_says(report_of_teams(WEFT_KERNEL(Team team, int i) {
               team.each(8, [&](int k) {
                 if (k == 3) team.once([&] { a(i, k) = 1; });
               });
             }),
             {"team fault", "member 3", "disagree"});
  check_says(report_of_teams(WEFT_KERNEL(Team team, int i) {
               team.each(8, [&](Team, int j) { team.once([&] { a(i, j) = 2; }); });
             }),
             {"team fault", "disagree"});
}

TEST_CASE("a team's scratch has bounds, and starts undefined") {
  const Array<double> out("out", 3);
  check_says(report_of_teams(WEFT_KERNEL(Team team, int) {
               const auto scratch = team.scratch<double>(4, 5);
               team.each(6, [&](int k) { scratch(3, k) = 1; });
             }),
             {"bounds fault", "element (3, 5) of tile 1 (4 x 5)"});
  check_says(report_of_teams(WEFT_KERNEL(Team team, int i) {
               const auto scratch = team.scratch<double>(9);
               team.each(8, [&](int k) { scratch(k) = 1; });
               const double sum = team.reduce(9, 0.0, weft::plus, [&](int k) { return scratch(k); });
               team.once([&] { out(i) = sum; });
             }),
             {"uninitialized fault", "element 8", "Scratch starts undefined"});
}

TEST_CASE("a chain's reach counts in teams") {
  const Array<double, 2> u("u", 40, 6), v("v", 40, 6);
  const auto shift_by = [&](int distance) {
    return report_of([&] {
      weft::chain(weft::Reach{1}, [&] {
        weft::for_each(40, WEFT_KERNEL(Team team, int i) { team.each(6, [&](int k) { u(i, k) += i + 1; }); });
        weft::for_each(
            40 - distance,
            WEFT_KERNEL(Team team, int i) { team.each(6, [&](int k) { v(i, k) = u(i + distance, k); }); });
      });
    });
  };
  CHECK(shift_by(1) == "no report");
  check_says(shift_by(2), {"reach fault", "Reach{2}"});
}
