// Kernels whose captures are more than numbers and handles.
#include <weft/weft.hpp>

#include "../support.hpp"

using support::counting;
using weft::Array;
using weft::Index;

namespace {

enum class Copying : std::uint8_t { by_moving, by_assignment, through_the_host };

// A value type: each copy has elements of its own.
template <Copying How, bool Nothrow>
struct Table {
  Array<int> values, out;

  Table(const Array<int>& from, const Array<int>& to) : values(from), out(to) {}
  WEFT_FUNCTION Table(const Table& other) noexcept(Nothrow) : values(other.values), out(other.out) {
    WEFT_ON_DEVICE_ELSE(void(), take_own_values());
  }
  void take_own_values() {
    if constexpr (How == Copying::by_moving) {
      values = values.to(values.device());
    } else if constexpr (How == Copying::by_assignment) {
      const Array<int> made(values.device(), values.size());
      weft::copy(made, values);
      values = made;
    } else {
      const Array<int> staged = values.to(weft::host());
      const Array<const int> again = staged;
      values = again.to(values.device());
    }
    // Whoever takes a block that was released too early spoils it.
    const Array<int> next(values.device(), values.size());
  }
  Table& operator=(const Table&) = delete;
  ~Table() = default;

  WEFT_FUNCTION int operator()(Index i) const { return out(i) = values(i) + 1; }
};

template <class Kernel>
void check_table() {
  const Index n = 5000;
  const Kernel table(weft::from_host(counting<int>(n)), Array<int>(n));
  weft::wait();
  const std::size_t live = weft::memory_info(weft::current_device()).live;
  weft::for_each(n, table);
  CHECK(weft::to_vector(table.out) == counting<int>(n, 1));
  CHECK(weft::reduce(n, 0, weft::plus, table) == n * (n + 1) / 2);
  weft::fill(table.out, 0);
  weft::chain(weft::Reach{0}, [&] { weft::for_each(n, table); });
  CHECK(weft::to_vector(table.out) == counting<int>(n, 1));
  CHECK(weft::device_of("a test", table) == weft::current_device());
  CHECK(weft::memory_info(weft::current_device()).live == live);
}

// Takes long enough for threads that shared the scratch to meet in it.
int through(std::vector<int>& scratch, Index i) {
  for (int& place : scratch) static_cast<volatile int&>(place) = static_cast<int>(i);
  int total = 0;
  for (const int& place : scratch) total += static_cast<const volatile int&>(place);
  return total / static_cast<int>(scratch.size());
}

}  // namespace

TEST_CASE("a capture's copy constructor may make arrays") {
  check_table<Table<Copying::by_moving, false>>();
  check_table<Table<Copying::by_assignment, true>>();
  check_table<Table<Copying::through_the_host, false>>();
}

TEST_CASE("each thread has its own copy of a mutable kernel") {
  const int n = 8192;
  const Array<int> out(weft::host(), n);
  const Array<int, 2> square(weft::host(), 64, n / 64);
  std::vector<int> scratch(200);
  const auto is_filled = [&] {
    const bool filled = weft::to_vector(out) == counting<int>(n);
    weft::fill(out, 0);
    return filled;
  };

  weft::for_each(weft::host(), n, [=](int i) mutable { out(i) = through(scratch, i); });
  CHECK(is_filled());
  weft::for_each(weft::host(), weft::Range<2, weft::ColMajor>(square.extents()),
                 [=](auto i, auto j) mutable { out(i * 128 + j) = through(scratch, i * 128 + j); });
  CHECK(is_filled());
  CHECK(weft::reduce(weft::host(), 8 * n, 0, weft::plus,
                     [=](Index i) mutable { return through(scratch, i) != i; }) == 0);
  weft::for_groups<1>(weft::host(), weft::Groups{n}, [=](weft::Group<1> group) mutable {
    group.once([&] { out(group.index()) = through(scratch, group.index()); });
  });
  CHECK(is_filled());
  weft::for_lanes(
      weft::host(), n, [=](Index i) mutable { return through(scratch, i); },
      [](int& /*state*/) { return false; }, [=](Index i, int& state) { out(i) = state; });
  CHECK(is_filled());
#ifndef WEFT_GPU_COMPILER  // which would compile the function for the device too
  weft::iota(out);
  weft::assign(out, weft::map([=](int i) mutable { return through(scratch, i); }, out));
  CHECK(is_filled());
#endif
}
