#include "../support.hpp"

using support::contains;
using support::message_of;
using weft::Array;
using weft::Index;

namespace {

template <class A>
void count_up(const A& a) {
  weft::for_each(
      weft::current_device(), weft::indices(a), WEFT_KERNEL(int i, int j) { a(i, j) = 10 * i + j; });
}

}  // namespace

TEST_CASE("a mirror is the array itself where the host can use that, and else a copy") {
  const Array<int, 2, weft::ColMajor> a("a", 3, 4);
  count_up(a);
  const auto h = weft::mirror(a, weft::host());
  static_assert(std::is_same_v<decltype(h), decltype(a)>);
  CHECK((h.data() == a.data()) == !support::on_device());
  CHECK(h(2, 3) == 23);
  h(0, 1) = -1;
  weft::copy(a, h);
  CHECK(weft::value_at(a, 0, 1) == -1);
  CHECK(weft::mirror(a, a.device()).data() == a.data());
  CHECK(weft::mirror(h, a.device()).device() == a.device());

  const auto row = weft::mirror(a.as_const().slice(1, weft::all), weft::host());
  static_assert(std::is_same_v<decltype(row), const Array<const int, 1, weft::Strided>>);
  CHECK(row(3) == 13);
  CHECK(weft::mirror(weft::with_origin(a, -1, -1), weft::host())(1, 2) == 23);
  CHECK(weft::mirror(Array<int>(), weft::host()).empty());
}

TEST_CASE("a mirror of memory that all may use waits for its kernels") {
  for (const Array<int, 2>& a : {Array<int, 2>(weft::unified, 3, 4), Array<int, 2>(weft::pinned, 3, 4)}) {
    count_up(a);
    const auto h = weft::mirror(a, weft::host());
    CHECK(h.data() == a.data());
    CHECK(h(2, 3) == 23);
  }
}

TEST_CASE("value_at and mirror run what a chain has pending, and are refused in a recording") {
  const Array<int, 2> a("a", 3, 4), b("b", 3, 4);
  weft::chain(weft::Reach{0}, [&] {
    count_up(a);
    CHECK(weft::value_at(a, 2, 1) == 21);
    count_up(b);
    CHECK(weft::mirror(b, weft::host())(1, 1) == 11);
  });
  CHECK(contains(message_of([&] { weft::record([&] { weft::value_at(a, 0, 0); }); }), "weft::value_at"));
  CHECK(contains(message_of([&] { weft::record([&] { weft::mirror(a, weft::host()); }); }), "record"));
}

TEST_CASE("value_at tests its indices") {
  const Array<int, 2> a("a", 3, 4);
  CHECK(contains(message_of([&] { weft::value_at(a, 1, 4); }),
                 "index 4 is out of bounds on axis 1 of 'a' (0..2 x 0..3)"));
  CHECK(contains(message_of([&] { weft::value_at(weft::with_origin(a, 1, 1), 0, 1); }),
                 "index 0 is out of bounds"));
}
