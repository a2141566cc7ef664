#include <algorithm>
#include <ostream>

#include "../pack_support.hpp"

using support::counting;
using weft::Array;
using weft::Index;
using weft::Pack;
using weft::PackIndex;
using weft::Range;

namespace {

template <int N>
void check_every_tail() {
  for (Index n = 0; n <= 2 * N + 1; ++n) {
    const Array<int> visits(n + 2), total(1);
    weft::for_packs<N>(
        Range({1}, {n + 1}), WEFT_KERNEL(PackIndex<N> i) {
          visits(i) += i;
          weft::atomic_add(total(0), Pack<int, N>(1));
        });
    std::vector<int> expected = counting<int>(n + 2);
    expected.back() = 0;
    REQUIRE(weft::to_vector(visits) == expected);
    REQUIRE(weft::to_vector(total)[0] == n);
  }
}

struct NameCells {
  Array<Index, 2, weft::ColMajor> cells;
  template <class I, class J>
  WEFT_FUNCTION void operator()(I i, J j) const {
    static_assert(std::is_same_v<I, PackIndex<4>> && std::is_same_v<J, Index>);
    cells(i, j) = 100 * i + j;
  }
};

}  // namespace

TEST_CASE("for_packs runs each item once, whatever is left for the last pack") {
  check_every_tail<1>();
  check_every_tail<2>();
  check_every_tail<weft::pack_size<float>>();
  check_every_tail<64>();
}

TEST_CASE("any axis may be the packed one, in either order") {
  const Range box({-1, 2, 3}, {10, 47, 24});
  const Array<int, 3> expected(11, 45, 21), found(11, 45, 21);
  weft::for_each(
      box, WEFT_KERNEL(int i, int j, int k) { expected(i + 1, j - 2, k - 3) = 4 * (i + 20 * j + k * k); });
  const auto first = WEFT_KERNEL(PackIndex<4> i, int j, Index k) {
    found(i + 1, j - 2, k - 3) += i + 20 * j + k * k;
  };
  weft::for_packs<4>(box, first);
  weft::for_packs<4>("turned", Range<3, weft::ColMajor>(box, weft::ColMajor{}), first);
  weft::for_packs<8>(
      found.device(), box,
      WEFT_KERNEL(short i, PackIndex<8> j, int k) { found(i + 1, j - 2, k - 3) += i + 20 * j + k * k; });
  weft::for_packs<8>(
      weft::current_queue(), "last", box, WEFT_KERNEL(Index i, Index j, const PackIndex<8>& k) {
        found(i + 1, j - 2, k - 3) += i + 20 * j + k * k;
      });
  CHECK(weft::to_vector(found) == weft::to_vector(expected));
}

TEST_CASE("a generic pack kernel is packed along the fastest axis") {
  const NameCells kernel{Array<Index, 2, weft::ColMajor>(5, 2)};
  weft::for_packs<4>(weft::indices(kernel.cells), kernel);
  CHECK(weft::to_vector(kernel.cells) == std::vector<Index>{0, 1, 100, 101, 200, 201, 300, 301, 400, 401});
}

TEST_CASE("a pack launch refuses a range that its integers cannot hold") {
  const auto launch = [] { weft::for_packs<4>(Range{40000, 1}, WEFT_KERNEL(short, PackIndex<4>){}); };
  CHECK(support::contains(support::message_of(launch), "39999"));
}

TEST_CASE("a pack kernel on the host may capture by reference, and its exception reaches the caller") {
  const Array<int> squares(weft::host(), 5);
  weft::for_packs<4>(weft::host(), 5, [&](auto i) { squares(i) = i * i; });
  CHECK(weft::to_vector(squares) == std::vector{0, 1, 4, 9, 16});
  const auto throwing = [](PackIndex<4> i) {
    if (weft::any_of(i == 4)) throw weft::Error("the fifth");
  };
  CHECK(support::message_of([&] { weft::for_packs<4>(weft::host(), 5, throwing); }) == "the fifth");
  weft::for_packs<4>(weft::host(), 4, [&](PackIndex<4> i) { weft::atomic_add(squares(i), 1); });
  CHECK(weft::to_vector(squares) == std::vector{1, 2, 5, 10, 16});
}

TEST_CASE("lanes past the end keep no loop going") {
  const auto steps = weft::from_host(std::vector{3, 1, 2});
  const Array<int> taken(3);
  weft::for_packs<8>(
      3, WEFT_KERNEL(PackIndex<8> i) {
        // A lane that had loaded a zero, or gone on counting indices, would never stop.
        Pack<int, 8> left = weft::select(i < 3, steps(i), 0), count = 0;
        for (weft::Mask<int, 8> going = true; weft::any_of(going); going = going && --left != 0)
          count += going;
        taken(i) = count;
      });
  CHECK(weft::to_vector(taken) == std::vector{3, 1, 2});
}

TEST_CASE("reduce_packs has the bits of reduce") {
  const auto x = weft::from_host(support::random_values<float>(40000, 1, -1, 1));
  for (const Index n : {0, 1, 7, 33, 513, 4097, 16384, 40000}) {
    CAPTURE(n);
    CHECK(weft::reduce_packs<8>(
              n, 0.5F, weft::plus, WEFT_KERNEL(PackIndex<8> i) { return x(i); }) ==
          weft::reduce(n, 0.5F, weft::plus, WEFT_KERNEL(Index i) { return x(i); }));
  }
  for (const Range<2>& range : {Range{7, 13}, Range({1, 2}, {199, 101})}) {
    const float sum =
        weft::reduce(range, 0.0F, weft::plus, WEFT_KERNEL(Index i, Index j) { return x(200 * i + j); });
    CHECK(weft::reduce_packs<4>(
              "rows", range, 0.0F, weft::plus,
              WEFT_KERNEL(int i, PackIndex<4> j) { return x(200 * i + j); }) == sum);
    CHECK(weft::reduce_packs<4>(
              x.device(), range, 0.0F, weft::plus,
              WEFT_KERNEL(PackIndex<4> i, int j) { return x(200 * i + j); }) == sum);
  }
}

TEST_CASE("reduce_packs takes masks and vectors of packs") {
  CHECK(weft::reduce_packs<8>(21, 0, weft::plus, WEFT_KERNEL(PackIndex<8> i) { return i > 10; }) == 10);
  CHECK(weft::reduce_packs<8>(21, true, weft::logical_and, WEFT_KERNEL(PackIndex<8> i) { return i < 21; }));
  using Two = weft::Vec<double, 2>;
  const Two greatest = weft::reduce_packs<8>(
      21, Two{-99, -99}, weft::max,
      WEFT_KERNEL(PackIndex<8> i) { return weft::Vec<Pack<double, 8>, 2>{i, -1 - i}; });
  CHECK(greatest == Two{20, -1});
}

TEST_CASE("an item's bits do not depend on its lane, or on whether its pack is whole") {
  constexpr int width = weft::pack_size<float>;
  using Floats = Pack<float, width>;
  constexpr Index n = 4 * width;
  const auto a = weft::from_host(support::random_values<float>(n + 9, 1, -1, 1));
  const auto b = weft::from_host(support::random_values<float>(n + 9, 2, -1, 1));
  const float scale = 0.3F;
  const auto run = [&](Index piece) {
    const Array<float, 2> out(7, n);
    // Each statement tempts the compiler to fuse a product in one copy of the kernel and not in the other.
    const auto kernel = WEFT_KERNEL(PackIndex<width> i) {
      out(0, i) = a(i) * b(i);
      out(0, i) += a(i + 1);
      out(1, i) = a(i) * b(i) - a(i + 1) * b(i + 1);
      out(2, i) = Floats(scale) * scale + a(i);
      Floats sum = 0;
      for (Index k = 0; k < piece / piece + 8; ++k) sum += a(i + k) * b(k) + a(i) * b(i);
      out(3, i) = sum;
      out(4, i) = weft::exp(a(i) * b(i)) * weft::sqrt(b(i) * b(i) + 1) + out(1, i) * out(2, i);
      const Floats product = a(i + 2) * b(i + 3);
      out(5, i) = product;
      out(5, i) = product + a(i);
      out(6, i) = weft::cast<float>(i) * scale + weft::load(a(i) > 0, b, i) * a(n - i) -
                  a(i) * weft::max(b(i), scale);
    };
    for (Index first = 0; first < n; first += piece)
      weft::for_packs<width>(Range({first}, {first + piece < n ? first + piece : n}), kernel);
    return weft::to_vector(out);
  };
  const std::vector<float> whole = run(n);
  for (const Index piece : {1, width - 1, width + 1}) {
    const std::vector<float> cut = run(piece);
    const auto same = std::mismatch(cut.begin(), cut.end(), whole.begin()).first - cut.begin();
    CHECK_MESSAGE(same == 7 * n, "statement ", same / n, " differs in pieces of ", piece);
  }
}
