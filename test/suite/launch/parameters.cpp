// Kernels whose parameters are not weft::Index.
#include <climits>

#include "../support.hpp"

using support::contains;
using support::counting;
using support::message_of;
using weft::Array;
using weft::Index;
using weft::Range;

namespace {

// Counts each index of a range as its parameter shows it, and sums them too.
template <class P>
void check_each_once(Index begin, Index end) {
  const Array<Index> seen(end - begin);
  const auto first = static_cast<std::make_unsigned_t<P>>(begin);
  const auto note = WEFT_KERNEL(P i) {
    seen(static_cast<std::make_unsigned_t<P>>(static_cast<std::make_unsigned_t<P>>(i) - first)) +=
        static_cast<Index>(i);
    return static_cast<Index>(i);
  };
  weft::for_each(Range({begin}, {end}), note);
  const Index total = weft::reduce(Range({begin}, {end}), Index{0}, weft::plus, note);
  std::vector<Index> expected;
  Index sum = 0;
  for (Index i = begin; i < end; ++i) {
    expected.push_back(2 * static_cast<Index>(static_cast<P>(i)));
    sum += static_cast<Index>(static_cast<P>(i));
  }
  CHECK(weft::to_vector(seen) == expected);
  CHECK(total == sum);
}

template <class Row, class Column>
void check_box(Index top, Index left, Index height, Index width) {
  const Array<int, 2> seen(height, width);
  weft::for_each(
      Range({top, left}, {top + height, left + width}), WEFT_KERNEL(Row i, Column j) {
        const Index row = static_cast<Index>(i) - top, column = static_cast<Index>(j) - left;
        seen(row, column) += static_cast<int>(row * width + column);
      });
  CHECK(weft::to_vector(seen) == counting<int>(height * width));
}

struct Overloaded {
  Array<Index> last;
  WEFT_FUNCTION void operator()(int /*i*/) const { last(0) = -1; }
  WEFT_FUNCTION void operator()(Index i) const { last(0) = i; }
};

struct Fill {
  Array<int> marks;
  WEFT_FUNCTION void operator()(const short& /*i*/, unsigned char /*j*/) const noexcept {
    weft::atomic_add(marks(0), 1);
  }
};

// Generic in all parameters but one.
template <class Column>
struct CountCells {
  Array<int> marks;
  template <class Row>
  WEFT_FUNCTION int operator()(Row /*i*/, Column /*j*/) const {
    return weft::atomic_add(marks(0), 1) < 0 ? 0 : 1;
  }
};

struct ShortRowsOfPacks {
  template <class Packs>
  WEFT_FUNCTION void operator()(short /*i*/, Packs /*j*/) const {}
};

struct FinishAnyState {
  template <class State>
  WEFT_FUNCTION void operator()(unsigned char /*i*/, State& /*state*/) const {}
};

constexpr Index past_int = Index{INT_MAX} + 1;

}  // namespace

TEST_CASE("a parameter of any integer type gets every index, up to the ends of the type") {
  check_each_once<int>(past_int - 17'000, past_int);
  check_each_once<int>(INT_MIN, Index{INT_MIN} + 100);
  check_each_once<short>(-32768, 32768);
  check_each_once<unsigned char>(0, 256);
  check_each_once<unsigned>(0, 17'000);
  check_each_once<unsigned>(2 * past_int - 100, 2 * past_int);
  check_each_once<unsigned>(past_int - 100, past_int + 100);
  check_each_once<std::size_t>(-3, 200);
  check_each_once<Index>(past_int - 17'000, past_int + 100);
  check_each_once<Index>(-past_int - 100, -past_int + 100);
}

TEST_CASE("each axis has its own type") {
  for (const Index width : {3, 70}) {
    check_box<int, int>(past_int - 20, past_int - width, 20, width);
    check_box<Index, unsigned>(3 * past_int, 1, 20, width);
    check_box<short, Index>(-5, past_int - 2, 20, width);
  }
}

TEST_CASE("an index that its parameter cannot hold is refused before anything runs") {
  const Fill fill{Array<int>(1)};
  const std::string large = message_of([&] { weft::for_each("marks", Range{2, 257}, fill); });
  CHECK(contains(large, "kernel 'marks'"));
  CHECK(contains(large, "index 256 along axis 1, but its parameter holds at most 255"));
  CHECK(contains(large, "weft::Index"));
  CHECK(contains(message_of([&] { weft::for_each(Range({-32769, 0}, {0, 1}), fill); }), "at least -32768"));
  CHECK(
      contains(message_of([&] { weft::for_each(Range<2, weft::ColMajor>(1, 300), fill); }), "along axis 1"));
  weft::for_each(Range{0, 300}, fill);
  CHECK(weft::to_vector(fill.marks) == std::vector{0});
  weft::for_each(Range<2, weft::ColMajor>(300, 2), fill);
  CHECK(weft::to_vector(fill.marks) == std::vector{600});

  const auto same = WEFT_KERNEL(int i) { return i; };
  CHECK(contains(message_of([&] { weft::reduce(past_int + 1, 0, weft::max, same); }), "at most 2147483647"));
  const auto stop = WEFT_KERNEL(int& /*state*/) { return false; };
  const auto finish = WEFT_KERNEL(short /*i*/, int& /*state*/){};
  CHECK(contains(message_of([&] { weft::for_lanes(40'000, same, stop, finish); }), "at most 32767"));
}

TEST_CASE("an unsigned parameter of less than 64 bits refuses negative indices") {
  const auto same = WEFT_KERNEL(unsigned i) { return i; };
  const std::string message = message_of([&] { weft::for_each(Range({-2}, {3}), same); });
  CHECK(contains(message, "index -2, but its parameter holds at least 0"));
  CHECK(contains(message, "a signed type"));
  CHECK(contains(message_of([&] { weft::reduce(Range({-1}, {0}), 0U, weft::plus, same); }), "at least 0"));
  weft::for_each(Range({-2}, {-2}), same);
}

TEST_CASE("a narrow parameter is seen beside generic ones") {
  const CountCells<unsigned short> cells{Array<int>(1)};
  CHECK(contains(message_of([&] { weft::for_each(Range{2, 70'000}, cells); }), "at most 65535"));
  CHECK(contains(message_of([&] { weft::reduce(Range<2, weft::ColMajor>(2, 70'000), 0, weft::plus, cells); }),
                 "along axis 1"));
  CHECK(weft::reduce(Range({69'998, 65'530}, {70'000, 65'536}), 0, weft::plus, cells) == 12);
  CHECK(weft::to_vector(cells.marks) == std::vector{12});

  CHECK(contains(message_of([&] { weft::for_packs<4>(Range{40'000, 1}, ShortRowsOfPacks{}); }),
                 "at most 32767"));
  const auto start = WEFT_KERNEL(Index /*i*/) { return 0; };
  const auto stop = WEFT_KERNEL(int& /*state*/) { return false; };
  CHECK(contains(message_of([&] { weft::for_lanes(300, start, stop, FinishAnyState{}); }), "at most 255"));
}

TEST_CASE("a narrow parameter of a team's loop is seen beside generic ones") {
  const auto each = WEFT_KERNEL(weft::Team team, int /*i*/) {
    team.each(Range{2, 300}, [](auto /*j*/, unsigned char /*k*/) {});
  };
  const auto scan = WEFT_KERNEL(weft::Team team, int /*i*/) {
    team.scan(300, 0, weft::plus, [](int j) { return j; }, [](unsigned char /*j*/, auto /*before*/) {});
  };
  const auto fault_of = [](const auto& kernel) {
    return message_of<weft::KernelFault>([&] {
      weft::for_each(1, kernel);
      weft::wait();
    });
  };
  CHECK(contains(fault_of(each), "(299)"));
  CHECK(contains(fault_of(scan), "(299)"));
}

TEST_CASE("a WEFT_DEVICE_KERNEL gets no index that it cannot hold") {
  if (weft::backend_has_devices && !support::on_device()) return;
  const Array<int> marks(256);
  const auto mark = WEFT_DEVICE_KERNEL(unsigned char i) { marks(i) += 1; };
  const std::string message = message_of([&] {
    weft::for_each(300, mark);
    weft::wait();
  });
  CHECK(contains(message, "wider type"));
  for (const int times : weft::to_vector(marks)) CHECK(times <= 1);
}

TEST_CASE("a kernel whose parameters cannot be seen gets Index") {
  const Overloaded kernel{Array<Index>(1)};
  weft::for_each(Range({past_int}, {past_int + 1}), kernel);
  CHECK(weft::to_vector(kernel.last) == std::vector{past_int});
}

TEST_CASE("for_lanes takes int") {
  const Array<int> steps(100);
  weft::for_lanes(
      100, WEFT_KERNEL(int i) { return weft::Vec<int, 2>{i, 0}; },
      WEFT_KERNEL(weft::Vec<int, 2> & state) { return ++state[1] <= state[0]; },
      WEFT_KERNEL(int i, const weft::Vec<int, 2>& state) { steps(i) = state[1]; });
  CHECK(weft::to_vector(steps) == counting<int>(100, 1));
}
