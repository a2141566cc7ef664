#include "reports.hpp"

using weft::Reach;

namespace {

void smooth(const char* label, const Array<int, 2>& to, const Array<int, 2>& from, Index by) {
  weft::for_each(
      label, weft::Range({0, 3}, {4, 7}), WEFT_KERNEL(Index i, Index j) { to(i, j) = from(i, j - by) + 1; });
}

}  // namespace

TEST_CASE("a broken reach is reported with both kernels and the reach that would do") {
  for (const weft::Device device : {weft::current_device(), weft::Device(weft::host())}) {
    const auto run = [&](Index reach) {
      const Array<int, 2> u(device, "u", 4, 10), v(device, "v", 4, 10), w(device, "w", 4, 10);
      return report_of([&] {
        weft::chain(Reach{reach}, [&] {
          smooth("first", v, u, 0);
          smooth("second", w, v, 2);
          smooth("third", u, v, 3);
        });
      });
    };
    check_says(run(1), {"reach fault in kernel 'third'", "read element (", ", 3) of 'v'", "kernel 'first'",
                        "index 3 on axis 1", "a reach of 1", "weft::Reach{3}"});
    check_says(run(3), {"no report"});
  }
}

TEST_CASE("a write after a read breaks the reach too, and so does an atomic") {
  const Array<int, 2> u("u", 4, 10), v("v", 4, 10);
  check_says(report_of([&] {
               weft::chain(Reach{1}, [&] {
                 smooth("reader", v, u, 2);
                 smooth("writer", u, v, 0);
               });
             }),
             {"kernel 'writer'", "wrote element", "of 'u'", "kernel 'reader'", "Reach{2}"});
  const Array<int> total("total", 1);
  const auto count = [&] { weft::for_each(9, WEFT_KERNEL(Index) { weft::atomic_add(total(0), 1); }); };
  check_says(report_of([&] { weft::chain(Reach{0}, count); }), {"no report"});
  check_says(report_of([&] { weft::chain(Reach{0}, [&] { count(), count(); }); }), {"'total'", "Reach{8}"});
  check_says(report_of([&] { weft::chain(Reach{0}, [&] { count(), weft::wait(), count(); }); }),
             {"no report"});
}

TEST_CASE("a chain in a graph is verified when it runs") {
  const Array<int, 2> u("u", 4, 10), v("v", 4, 10), w("w", 4, 10);
  const weft::Graph graph = weft::record([&] {
    weft::chain(Reach{0}, [&] {
      smooth("first", v, u, 0);
      smooth("second", w, v, 1);
    });
  });
  check_says(report_of([&] { graph.run(); }), {"reach", "Reach{1}"});
}

TEST_CASE("host code may not use what a pending launch writes") {
  const Array<int, 2> u(weft::host(), "u", 4, 10), v(weft::host(), "v", 4, 10);
  const auto run = [&](bool waits) {
    return report_of([&] {
      weft::chain(Reach{0}, [&] {
        smooth("first", v, u, 0);
        if (waits) weft::wait();
        CHECK(u(0, 3) == 0);
        u(0, 0) = v(0, 3);
      });
    });
  };
  check_says(run(false), {"chain fault in host code", "(0, 3) of 'v'", "kernel 'first'", "weft::wait()"});
  check_says(run(true), {"no report"});
}
