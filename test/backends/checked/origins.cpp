// Reports name the indices that the kernel used.
#include "reports.hpp"

using weft::ArrayList;

TEST_CASE("a report on an array with an origin has the user's indices") {
  const auto g = weft::with_origin(Array<int, 2>("g", 3, 4), -2, 1);
  check_says(report_of([&] {
               weft::for_each(weft::indices(g), WEFT_KERNEL(int i, int j) { g(i, j - (i == -1)) = 1; });
             }),
             {"item (-1, 1)", "element (-1, 0) of 'g' (-2..0 x 1..4)", "axis 1 runs from 1 to 4"});
  check_says(report_of([&] { weft::for_each(2, WEFT_KERNEL(int k) { g(-2, 4) = k + 5; }); }),
             {"race", "element (-2, 4) of 'g' (-2..0 x 1..4)"});
  check_says(report_of([&] { weft::for_each(1, WEFT_KERNEL(int) { g.slice(1, weft::all); }); }),
             {"asked 'g' (-2..0 x 1..4) for 1 on axis 0"});

  const auto fresh = weft::with_origin(Array<double>(weft::uninitialized, "fresh", 3), -1);
  const Array<double> out(1);
  check_says(report_of([&] { weft::for_each(1, WEFT_KERNEL(int) { out[0] = fresh[-1] + 1; }); }),
             {"uninitialized", "element -1 of 'fresh' (-1..1)"});
}

TEST_CASE("a report from a launch over a list names the patch and the indices") {
  using Patch = Array<int, 2, weft::ColMajor>;
  const ArrayList list(std::vector{Patch("a", 2, 2), Patch("b", 2, 3)});
  const auto beyond = WEFT_KERNEL(int p, int i, int j) { list(p)(i + (i == 1 && j == 2), j) = 1; };
  check_says(report_of([&] { weft::for_each(weft::indices(list), beyond); }),
             {"item (1, 1, 2)", "element (2, 2) of 'b'"});
  check_says(report_of([&] { weft::for_each(1, WEFT_KERNEL(int) { list(2)(0, 0) = 1; }); }),
             {"array 2 of a list of 2"});
  check_says(report_of([&] { weft::for_each(1, [&](int) { list(0)(0, 0) = 1; }); }), {"capture", "'a'"});

  const ArrayList twice(std::vector{list(0), list(0)});
  check_says(report_of([&] {
               weft::for_each(
                   weft::indices(twice), WEFT_KERNEL(int p, int i, int j) { twice(p)(i, j) = p + 7; });
             }),
             {"race", "of 'a'"});
}
