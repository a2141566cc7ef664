#include "reports.hpp"

TEST_CASE("an index past its own axis is reported in full, though it is inside the allocation") {
  const Array<float, 2> u("u", 3, 4);
  const int line = __LINE__ + 1;
  const auto shift = [&] { weft::for_each("shift", 1, WEFT_KERNEL(Index i) { u(i + 1, 4) = 1; }); };
  CHECK(report_of(shift) ==
        "bounds fault in kernel 'shift' (bounds.cpp:" + std::to_string(line) +
            "): item 0 asked for element (1, 4) of 'u' (3 x 4), but axis 1 runs from 0 to 3. Shrink the "
            "range, or test the index first (in a group, with it.inside()).");
  CHECK(total_of(u) == 0);

  weft::for_each(weft::indices(u), WEFT_KERNEL(Index i, Index j) { u(i, j) = 1; });
  CHECK(total_of(u) == 12);
}

TEST_CASE("a slice has bounds of its own") {
  const Array<int> whole("whole", 10);
  const auto part = whole.slice(weft::Span{2, 6});
  check_says(report_of([&] { weft::for_each(4, WEFT_KERNEL(Index i) { part(i - 1) = 1; }); }),
             {"bounds", "the kernel at bounds.cpp:", "item 0", "element -1 of 'whole' (4)"});
  check_says(report_of([&] {
               weft::for_each(
                   "cut", 3, WEFT_KERNEL(Index i) { whole.slice(weft::Span{4 * i, 4 * i + 4})(0) = 1; });
             }),
             {"bounds", "'cut'", "item 2", "'whole' (10)", "8 to 12"});
}

TEST_CASE("items are named by the kernel's own indices") {
  const Array<int, 2, weft::ColMajor> u("u", 3, 5);
  check_says(report_of([&] {
               weft::for_each(
                   weft::indices(u), WEFT_KERNEL(Index i, Index j) { u(i == 2 && j == 4 ? 3 : i, j) = 1; });
             }),
             {"item (2, 4) asked for element (3, 4)"});
  const Array<int> x("x", 9999);
  check_says(report_of([&] {
               weft::reduce(
                   "total", weft::Range({5}, {10000}), 0, weft::plus, WEFT_KERNEL(Index i) { return x(i); });
             }),
             {"bounds", "'total'", "item 9999"});
}

TEST_CASE("a kernel survives its bad index") {
  const Array<int> x("x", 4), none;
  check_says(report_of([&] { weft::for_each(1, [=](Index i) noexcept { x(i) = 7 / x(Index{1} << 50); }); }),
             {"bounds"});
  check_says(report_of([&] { weft::for_each(1, WEFT_KERNEL(Index i) { none(i) = 1; }); }),
             {"axis 0 is empty"});
  check_says(report_of([&] {
               weft::for_each(
                   1, WEFT_KERNEL(Index i) {
                     while (x(i) != -5) ++i;
                   });
             }),
             {"element 4 of 'x' (4)"});
}

TEST_CASE("the host's indices are checked too") {
  const Array<int> x(weft::host(), "x", 4);
  check_says(report_of([&] { x(4) = 1; }), {"bounds", "host code", "element 4 of 'x' (4)"});
  check_says(report_of([&] { weft::for_each(weft::host(), 5, [&](Index i) { x(i) = 1; }); }),
             {"bounds", "item 4"});
}

TEST_CASE("a failed assertion comes before the faults that follow from it") {
  const Array<int> x("x", 4);
  const auto launch = [&] {
    weft::for_each(
        "guarded", 5, WEFT_KERNEL(Index i) {
          static_cast<void>(WEFT_ASSERT(i < 4, "too far", i));
          x(i) = 1;
        });
  };
  CHECK_NOTHROW(launch());
  check_says(report_of([] {}), {"'guarded'", "too far (4)"});
  CHECK(report_of([] {}) == "no report");
}

TEST_CASE("a Vec's components have bounds") {
  const Array<weft::Vec<float, 3>> f("f", 2);
  check_says(report_of([&] { weft::for_each(1, WEFT_KERNEL(Index i) { f(i)[3 + i] = 1; }); }),
             {"bounds fault", "item 0 asked for component 3", "0 to 2"});
  CHECK(weft::to_vector(f)[1][0] == 0);
  check_says(report_of([&] { weft::to_vector(f)[0][f.size() - 3] = 1; }), {"host code", "component -1"});
}
