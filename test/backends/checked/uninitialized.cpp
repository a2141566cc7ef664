#include <cmath>
#include <weft/linalg.hpp>
#include <weft/weft.hpp>

#include "reports.hpp"

namespace {

template <class T>
std::string report_of_reading(weft::Device device) {
  const Array<T> fresh(device, weft::uninitialized, "fresh", 16), copy(device, "copy", 16);
  return report_of([&] { weft::for_each(16, WEFT_KERNEL(Index i) { copy(i) = fresh(i); }); });
}

template <class T>
std::string report_of_adding() {
  const Array<T> fresh(weft::uninitialized, "fresh", 16);
  return report_of([&] { weft::for_each(16, WEFT_KERNEL(Index i) { fresh(i) += 3; }); });
}

}  // namespace

TEST_CASE("a read before any write is reported for every kind of element") {
  for (const weft::Device device : {weft::device(0), weft::Device(weft::host())}) {
    for (const std::string& report :
         {report_of_reading<float>(device), report_of_reading<int>(device), report_of_reading<Index>(device),
          report_of_reading<char>(device), report_of_reading<weft::Vec<double, 3>>(device)}) {
      check_says(report, {"uninitialized fault", "of 'fresh' (16)", "Write it first"});
    }
  }
}

TEST_CASE("adding to a fresh element reads it") {
  for (const std::string& report : {report_of_adding<float>(), report_of_adding<double>(),
                                    report_of_adding<int>(), report_of_adding<Index>()}) {
    check_says(report, {"uninitialized"});
  }
  const Array<int> count(weft::uninitialized, "count", 1);
  check_says(report_of([&] { weft::for_each(4, WEFT_KERNEL(Index) { weft::atomic_add(count(0), 1); }); }),
             {"uninitialized", "'count'"});
}

TEST_CASE("the one element that was left out is found, in memory that the pool has reused") {
  {
    const auto earlier = weft::from_host(std::vector<double>(100, 1.0));
  }
  const Array<double> x(weft::uninitialized, "x", 100);
  weft::for_each(99, WEFT_KERNEL(Index i) { x(i) = 0; });
  check_says(
      report_of([&] { weft::reduce("total", 100, 0.0, weft::plus, WEFT_KERNEL(Index i) { return x(i); }); }),
      {"uninitialized", "'total'", "item 99 read element 99 of 'x' (100)"});
  CHECK(std::isnan(weft::to_vector(x)[99]));
}

TEST_CASE("an unwritten index is blamed, not the array that it indexes") {
  const Array<int> where(weft::uninitialized, "where", 4), x("x", 4);
  check_says(report_of([&] { weft::for_each(4, WEFT_KERNEL(Index i) { x(where(i) + 1) = 1; }); }),
             {"uninitialized", "'where'"});
}

TEST_CASE("a read is seen though the item writes the element afterwards") {
  const Array<float> peak(weft::uninitialized, "peak", 1);
  check_says(
      report_of([&] { weft::for_each(1, WEFT_KERNEL(Index i) { peak(i) = peak(i) > 1 ? 2.0f : 1.0f; }); }),
      {"uninitialized", "'peak'"});
}

TEST_CASE("poison that is copied is blamed on its source, and does not outlast the fault") {
  const Array<const float> in = Array<float>(weft::uninitialized, "in", 4);
  for (const Array<float>& out : {Array<float>(weft::uninitialized, "out", 4), Array<float>("out", 4)}) {
    const double before = total_of(out);
    check_says(report_of([&] {
                 weft::for_each(
                     4, WEFT_KERNEL(Index i) {
                       float& target = out(i);
                       target = in(i);
                     });
               }),
               {"uninitialized", "'in'"});
    if (before == 0) CHECK(total_of(out) == 0);
  }
}

TEST_CASE("any value counts as a write") {
  const Array<float> reals(weft::uninitialized, "reals", 2);
  const Array<int> integers(weft::uninitialized, "integers", 3);
  const Array<bool> truths(weft::uninitialized, "truths", 2);
  weft::for_each(
      2, WEFT_KERNEL(Index i) {
        reals(i) = i == 0 ? 0 : NAN;
        integers(i) = -static_cast<int>(i);
        truths(i) = i == 0;
      });
  weft::for_each(1, WEFT_KERNEL(Index) { weft::atomic_store(integers(2), 5); });
  CHECK(weft::reduce(
            2, 0, weft::plus, WEFT_KERNEL(Index i) {
              return integers(i + 1) + (std::isnan(reals(i)) ? 10 : 0) + (truths(i) ? 100 : 0);
            }) == 114);

  for (int value = 0; value < 256; ++value) {
    const Array<unsigned char> bytes(weft::uninitialized, "bytes", 300);
    weft::for_each(300, WEFT_KERNEL(Index i) { bytes(i) = static_cast<unsigned char>(value); });
    CHECK(weft::reduce(
              600, 0, weft::plus, WEFT_KERNEL(Index i) { return bytes(i < 300 ? i : 0); }) == 600 * value);
  }
}

TEST_CASE("copies, raw pointers and the host write too") {
  const Array<int> x(weft::unified, weft::uninitialized, "x", 3);
  x(0) = 1;
  weft::copy(x.slice(weft::Span{1, 2}), weft::from_host({2}));
  weft::for_each(1, WEFT_KERNEL(Index) { x.data()[2] = 4; });
  CHECK(weft::reduce(3, 0, weft::plus, WEFT_KERNEL(Index i) { return x(i); }) == 7);
}

TEST_CASE("an integer that equals the fresh pattern is no fault, however it got there") {
  constexpr unsigned pattern = 0xA5C396D1;
  const auto fresh = [] { return Array<unsigned>(weft::uninitialized, "keys", 1000); };
  const Array<unsigned> by_kernel = fresh(), one_by_kernel = fresh(), filled = fresh(), zeroed(1000);
  weft::for_each(
      1000, WEFT_KERNEL(Index i) {
        by_kernel(i) = pattern;
        one_by_kernel(i) = i == 7 ? pattern : pattern + 1 + 5000 * static_cast<unsigned>(i);
        zeroed(i) = pattern + 0 * one_by_kernel(i);
      });
  weft::fill(filled, pattern);
  for (const Array<unsigned>& keys :
       {by_kernel, one_by_kernel, filled, zeroed, weft::from_host(std::vector(1000, pattern))}) {
    CHECK(weft::reduce(1000, 0, weft::plus, WEFT_KERNEL(Index i) { return keys(i) == pattern; }) > 0);
    weft::sort(keys);
    CHECK(weft::minimum(keys) == pattern);
  }
}

TEST_CASE("adding to a single fresh integer reads it") {
  const Array<int> count(weft::uninitialized, "count", 1);
  check_says(report_of([&] { weft::for_each(1, WEFT_KERNEL(Index) { count(0) += 1; }); }), {"uninitialized"});
}

TEST_CASE("algorithms do not read fresh memory either") {
  for (const weft::Device device : {weft::device(0), weft::Device(weft::host())}) {
    const Array<double> x(device, weft::uninitialized, "x", 100), y(device, 100);
    const Array<int> k(device, weft::uninitialized, "k", 100);
    const Array<float, 2> m(device, weft::uninitialized, "m", 4, 4);
    weft::fill(x.slice(weft::Span{0, 99}), 1);
    weft::iota(k.slice(weft::Span{1, 100}));
    check_says(report_of([&] { weft::sum(x); }), {"uninitialized fault in sum", "element 99 of 'x' (100)"});
    check_says(report_of([&] { weft::assign(y, 2 * x); }), {"in assign", "'x'"});
    check_says(report_of([&] { weft::inclusive_scan(x, y); }), {"in inclusive_scan"});
    check_says(report_of([&] { weft::sort(k); }), {"in sort", "element 0 of 'k'"});
    check_says(report_of([&] { weft::histogram(k.to(device), 4, 0, 4); }), {"in histogram"});
    check_says(report_of([&] { weft::maximum(m, weft::Axis{0}); }), {"in maximum"});
    check_says(report_of([&] { weft::matmul(m, m); }), {"in matmul"});
    CHECK(weft::sum(x.slice(weft::Span{0, 99})) == 99);
    CHECK(weft::sum(weft::where(y > 0, x, 1.0)) == 100);
  }
}
