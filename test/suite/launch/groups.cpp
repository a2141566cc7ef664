#include "../support.hpp"

using support::contains;
using support::counting;
using support::message_of;
using weft::Array;
using weft::Group;
using weft::Index;
using weft::Range;

namespace {

// x -> a x + b, which composes associatively but not commutatively.
struct Affine {
  unsigned a, b;
  bool operator==(const Affine&) const = default;
};

struct Compose {
  WEFT_FUNCTION Affine operator()(Affine first, Affine second) const {
    return {first.a * second.a, first.b * second.a + second.b};
  }
};

template <int Size>
void check_collectives() {
  CAPTURE(Size);
  const Array<int, 2> sums(3, Size);
  const Array<Affine, 2> inclusive(3, Size);
  const Array<Affine, 2> exclusive(3, Size + 1);
  weft::for_groups<Size>(
      weft::Groups{3}, WEFT_KERNEL(Group<Size> g) {
        const int total = g.reduce(g.per_item(1), weft::plus);
        auto maps = g.per_item(Affine{});
        g.each([&](auto it) { maps(it) = {3, static_cast<unsigned>(it.flat())}; });
        auto shifted = maps;
        g.inclusive_scan(maps, Compose{});
        const Affine last = g.exclusive_scan(shifted, Affine{5, 7}, Compose{});
        g.each([&](auto it) {
          sums(g.index(), it.local()) = total;
          inclusive(g.index(), it.local()) = maps(it);
          exclusive(g.index(), it.local()) = shifted(it);
        });
        g.once([&] { exclusive(g.index(), Size) = last; });
      });
  std::vector<Affine> expected_inclusive{{3, 0}};
  std::vector<Affine> expected_exclusive{{5, 7}};
  for (unsigned k = 0; k < Size; ++k) {
    if (k > 0) expected_inclusive.push_back(Compose{}(expected_inclusive.back(), {3, k}));
    expected_exclusive.push_back(Compose{}(expected_exclusive.back(), {3, k}));
  }
  CHECK(weft::to_vector(sums) == std::vector<int>(std::size_t{3} * Size, Size));
  CHECK(weft::to_vector(inclusive.slice(2, weft::all)) == expected_inclusive);
  CHECK(weft::to_vector(exclusive.slice(1, weft::all)) == expected_exclusive);
}

// Reverses each row through scratch of a run-time size.
void reverse_rows(const Array<int, 2>& u, Index bytes) {
  const Index nx = u.extent(1);
  weft::for_groups<32>(
      weft::with_scratch(weft::Groups{u.extent(0)}, bytes), WEFT_KERNEL(Group<32> g) {
        const auto flags = g.scratch<char>(3);
        const auto row = g.scratch<int>(nx);
        g.each(flags.size(), [&](auto, Index k) { flags(k) = 1; });
        g.each(row.size(), [&](auto, Index k) { row(k) = u(g.index(), k); });
        g.each(row.size(), [&](auto, Index k) { u(g.index(), k) = row(nx - 1 - k) * flags(2); });
      });
  weft::wait();
}

}  // namespace

TEST_CASE("all items run every phase, and those within the range know it") {
  const Array<int> counts(3);
  weft::for_groups<32, 32>(
      Range{32, 30}, WEFT_KERNEL(Group<32, 32> g) {
        g.each([&](auto) { weft::atomic_add(counts(0), 1); });
        g.each([&](auto it) {
          weft::atomic_add(counts(1), 1);
          if (it.inside()) weft::atomic_add(counts(2), 1);
        });
      });
  CHECK(weft::to_vector(counts) == std::vector{1024, 1024, 960});
}

TEST_CASE("a phase sees all of the phase before: a transpose through a tile") {
  for (const auto shape : {weft::Extents{1, 0}, {{1, 1}}, {{16, 16}}, {{37, 50}}}) {
    const Index ny = shape[0];
    const Index nx = shape[1];
    const auto in = weft::from_host(counting<int>(ny * nx), ny, nx);
    const Array<int, 2> out(nx, ny);
    weft::for_groups<16, 16>(
        Range{ny, nx}, WEFT_KERNEL(Group<16, 16> g) {
          WEFT_SHARED weft::Tile<int, 16, 17> tile;
          g.each([&](auto it) {
            tile(it.local(0), it.local(1)) = it.inside() ? in(it.global(0), it.global(1)) : 0;
          });
          g.each([&](auto it) {
            const Index i = g.index(1) * 16 + it.local(0);
            const Index j = g.index(0) * 16 + it.local(1);
            if (i < nx && j < ny) out(i, j) = tile(it.local(1), it.local(0));
          });
        });
    std::vector<int> expected;
    for (Index k = 0; k < ny * nx; ++k) expected.push_back(static_cast<int>(k % ny * nx + k / ny));
    CHECK(weft::to_vector(out) == expected);
  }
}

TEST_CASE("groups of rank 3 over an offset range") {
  const Array<int, 3> a(5, 6, 9);
  weft::for_groups<2, 3, 4>(
      Range({1, 1, 1}, {6, 7, 10}), WEFT_KERNEL(Group<2, 3, 4> g) {
        g.each([&](auto it) {
          if (!it.inside() || g.count(2) != 3 ||
              it.flat() != (it.local(0) * 3 + it.local(1)) * 4 + it.local(2))
            return;
          const Index i = it.global(0) - 1;
          const Index j = it.global(1) - 1;
          const Index k = it.global(2) - 1;
          a(i, j, k) += static_cast<int>(a.offset(i, j, k));
        });
      });
  CHECK(weft::to_vector(a) == counting<int>(a.size()));
}

TEST_CASE("group reduce and scans, for any size and with the earlier value on the left") {
  check_collectives<1>();
  check_collectives<3>();
  check_collectives<64>();
  check_collectives<257>();
}

TEST_CASE("once hands its value to every item, and code between phases may loop and return") {
  const Array<int> tickets(1);
  const Array<int, 2> seen(6, 70);
  weft::for_groups<70>(
      weft::Groups{7}, WEFT_KERNEL(Group<70> g) {
        const int ticket = g.once([&] { return weft::atomic_add(tickets(0), 1); });
        if (ticket == 6) return;
        auto total = g.per_item(0);
        for (int round = 0; round <= ticket; ++round) {
          const int given = g.once([&] { return round + 1; });
          g.each([&](auto it) { total(it) += given; });
        }
        g.each([&](auto it) { seen(ticket, it.local()) = total(it); });
      });
  CHECK(weft::to_vector(seen.slice(weft::all, 0)) == std::vector{1, 3, 6, 10, 15, 21});
  CHECK(weft::to_vector(seen.slice(weft::all, 69)) == std::vector{1, 3, 6, 10, 15, 21});
}

TEST_CASE("a run-time count is shared among the items, with atomics within the group") {
  const auto lengths = weft::from_host(std::vector<Index>{0, 1, 63, 64, 65, 1000});
  const Array<int, 2> bins(6, 2);
  weft::for_groups<64>(
      weft::Groups{6}, WEFT_KERNEL(Group<64> g) {
        WEFT_SHARED weft::Tile<int, 2> parity;
        g.each(2, [&](auto, Index k) { parity(k) = 0; });
        g.each(lengths(g.index()), [&](auto it, Index k) { it.atomic_add(parity(k % 2), 1); });
        g.each(2, [&](auto, Index k) { bins(g.index(), k) = parity(k); });
      });
  CHECK(weft::to_vector(bins) == std::vector{0, 0, 1, 0, 32, 31, 32, 32, 33, 32, 500, 500});
}

TEST_CASE("scratch of a run-time size") {
  for (const Index nx : {5, 3000, 14000}) {
    const auto u = weft::from_host(counting<int>(2 * nx), 2, nx);
    reverse_rows(u, weft::scratch_bytes<char>(3) + weft::scratch_bytes<int>(nx));
    const std::vector<int> forwards = counting<int>(nx, static_cast<int>(nx));
    CHECK(weft::to_vector(u.slice(1, weft::all)) == std::vector<int>(forwards.rbegin(), forwards.rend()));
  }
  const Array<int, 2> u(1, 100);
  CHECK(contains(message_of<weft::KernelFault>([&] { reverse_rows(u, 64); }), "with_scratch"));
  CHECK(contains(message_of([&] { reverse_rows(u, -1); }), "-1 bytes of scratch"));
  CHECK(contains(message_of([&] { reverse_rows(u, Index{1} << 30); }), "scratch"));
}

TEST_CASE("a count that a phase's parameter or a group cannot hold is a fault") {
  const auto narrow = WEFT_KERNEL(weft::Group<4> g) {
    g.each(300, [](auto /*it*/, unsigned char /*k*/) {});
  };
  const auto none = WEFT_KERNEL(weft::Group<4> g) { g.reduce(g.per_item(1), weft::plus, 0); };
  const auto fault_of = [](const auto& kernel) {
    return support::message_of<weft::KernelFault>([&] {
      weft::for_groups<4>(4, kernel);
      weft::wait();
    });
  };
  CHECK(support::contains(fault_of(narrow), "take a weft::Index (300)"));
  CHECK(support::contains(fault_of(none), "from 1 to the group's size (0)"));
}
