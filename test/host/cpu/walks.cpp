// The orders in which a CPU takes a launch's items, and the ways in which it stores a reduction's values.
#include <cmath>
#include <functional>
#include <memory>
#include <stdexcept>

#include "../../../backends/cpu/loops/loops.hpp"
#include "../../../backends/cpu/loops/order.hpp"
#include "../../suite/support.hpp"

using weft::Index;

namespace {

struct Mixed {
  double sum;
  int count;
};

int calls_with_int = 0;
void take_int(int /*i*/) { ++calls_with_int; }

void in_pieces_of_uneven_length(const weft::detail::Job& job) {
  for (Index begin = 0, length = 1; begin < job.units; begin += length, length = length * 7 % 40'009 + 1)
    job.run(job.context, begin, std::min(begin + length, job.units));
}

}  // namespace

TEST_CASE("every item runs once, by rows or in tiles, wherever the pieces end") {
  namespace cpu = weft::detail::cpu;
  for (const int votes : {-4, 0, 4}) {
    for (const auto shape : {weft::Extents{1, 301, 257}, {{7, 37, 451}}, {{900, 5, 3}}}) {
      const weft::Array<int, 3> runs(weft::host(), shape);
      auto body = [&](Index i, Index j, int k) { ++runs(i - 2, j + 1, k - 5); };
      const weft::detail::Box<3> box{{{2, -1, 5}}, shape};
      weft::detail::Launch launch(weft::host(), {{}, weft::detail::SourceLine()});
      cpu::ItemHistory history{{}, votes};
      cpu::run_items(cpu::ItemLoop<3, decltype(body), cpu::NoResults>::walk(box, body), box.size(), history,
                     launch, in_pieces_of_uneven_length);
      CHECK(weft::to_vector(runs) == std::vector<int>(runs.size(), 1));
    }
  }
}

TEST_CASE("each member of a reduced value has the bits of its own reduction") {
  for (const Index rows : {1, 7, 300, 500, 2000, 15'000}) {
    const weft::Range box{rows, 37};
    const auto value = [](Index i, Index j) { return 1 / static_cast<double>(1 + (i * 37 + j) % 1009); };
    const double alone = weft::reduce(weft::host(), box, 0.0, weft::plus, value);
    const auto together =
        weft::reduce(weft::host(), box, weft::Vec<double, 3>{}, weft::plus,
                     [&](Index i, Index j) { return weft::Vec{value(i, j), 1.0, -value(i, j)}; });
    CHECK(together == weft::Vec{alone, static_cast<double>(box.size()), -alone});

    const auto add = [](Mixed a, Mixed b) { return Mixed{a.sum + b.sum, a.count + b.count}; };
    // Few items go one by one the first time, and by leaves once they are known to be cheap.
    for (int repeat = 0; repeat < 3; ++repeat) {
      const Mixed mixed = weft::reduce(weft::host(), box.size(), Mixed{}, add,
                                       [&](Index at) { return Mixed{value(0, at), 1}; });
      CHECK(mixed.sum == alone);
      CHECK(mixed.count == box.size());
    }
  }
}

TEST_CASE_IF("the value from which a leaf's lanes start leaves no trace", support::strict_math,
             "strict math") {
  const auto all = [](double value, auto op) {
    return weft::reduce(weft::host(), 50'000, value, op, [=](int) { return value; });
  };
  CHECK(std::signbit(all(-0.0, weft::plus)));
  CHECK(!std::signbit(all(0.0, weft::plus)));
  CHECK(all(HUGE_VAL, weft::min) == HUGE_VAL);
  CHECK(all(-HUGE_VAL, weft::max) == -HUGE_VAL);
}

TEST_CASE("an exception leaves every kind of loop, and no later item of that loop runs") {
  const weft::HostThreadScope one(1);
  int last = 0;
  const auto fail_at = [&](int i, int where) {
    last = i;
    if (i == where) throw std::range_error("mine");
    return i;
  };
  CHECK_THROWS_AS(weft::for_each(weft::host(), 100, [&](unsigned i) { fail_at(static_cast<int>(i), 70); }),
                  std::range_error);
  CHECK(last == 70);
  const auto by_columns = [&](int i, int j) { fail_at(i + 100 * j, 120); };
  CHECK_THROWS_AS(weft::for_each(weft::host(), weft::Range{50, 3}, by_columns), std::range_error);
  CHECK(last == 120);
  CHECK_THROWS_AS(weft::reduce(weft::host(), 50'000, 0, weft::max, [&](int i) { return fail_at(i, 900); }),
                  std::range_error);
  CHECK(last == 900);
  const auto group = [&](weft::Group<32> g) { g.each([&](auto item) { fail_at(item.flat(), 9); }); };
  CHECK_THROWS_AS(weft::for_groups<32>(weft::host(), 32, group), std::range_error);
  CHECK(last == 9);
  const auto add = [&](Mixed a, Mixed b) { return Mixed{0, fail_at(a.count + b.count, 3)}; };
  CHECK_THROWS_AS(weft::reduce(weft::host(), 512, Mixed{}, add, [](int) { return Mixed{0, 1}; }),
                  std::range_error);
}

TEST_CASE("the parameters of functions and of kernels that cannot be copied are seen") {
  const weft::Range beyond({Index{1} << 31}, {(Index{1} << 31) + 1});
  CHECK_THROWS_AS(weft::for_each(weft::host(), beyond, take_int), weft::Error);
  CHECK_THROWS_AS(weft::for_each(weft::host(), beyond, std::function<void(int)>(take_int)), weft::Error);
  CHECK_THROWS_AS(
      weft::for_each(weft::host(), beyond, [own = std::make_unique<int>()](int i) { take_int(i + *own); }),
      weft::Error);
  weft::for_each(weft::host(), 1, take_int);
  CHECK(calls_with_int == 1);
}
