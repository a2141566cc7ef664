// Barriers, and collectives at each width of the hardware.
#include "kernels.hpp"

namespace backend_test {
namespace {

// Seven bytes, combined in a way that shows any change of order or grouping.
struct Trail {
  unsigned char bytes[7];
  bool operator==(const Trail&) const = default;
};

struct Mix {
  WEFT_INLINE Trail operator()(Trail a, Trail b) const {
    WEFT_ASSERT(a.bytes[0] == 42 && b.bytes[0] == 42, "the operator was given a value that no item holds");
    Trail mixed = a;
    for (int k = 1; k < 7; ++k)
      mixed.bytes[k] = static_cast<unsigned char>(a.bytes[k] * 3 + b.bytes[k % 6 + 1] * 5 + k);
    return mixed;
  }
};

// Every item's scan, then every item's reduction of the first `count` values.
template <int Height, int Width>
std::vector<Trail> collect(weft::Device device, int count) {
  constexpr int size = Height * Width;
  const Array<Trail, 2> out(device, 2, size);
  weft::for_groups<Height, Width>(
      weft::Groups{1, 1}, WEFT_KERNEL(weft::Group<Height, Width> g) {
        auto scanned = g.per_item(Trail{});
        auto reduced = g.per_item(Trail{});
        g.each([&](const auto& it) {
          const auto low = static_cast<unsigned char>(it.flat());
          scanned(it) = Trail{{42, low, static_cast<unsigned char>(it.flat() / 7), 3, low, 5, 6}};
          if (it.flat() < count) reduced(it) = scanned(it);
        });
        const Trail total = g.reduce(reduced, Mix{}, count);
        g.exclusive_scan(scanned, total, Mix{});
        g.each([&](const auto& it) {
          out(0, it.flat()) = scanned(it);
          out(1, it.flat()) = total;
        });
      });
  return weft::to_vector(out);
}

template <int Height, int Width>
void compare_with_host() {
  constexpr int size = Height * Width;
  for (const int count : {1, 2, size / 3, size / 2 + 1, size - 1, size}) {
    EXPECT(collect<Height, Width>(weft::device(0), count) == collect<Height, Width>(weft::host(), count));
  }
}

template <int Height, int Width>
std::uint64_t barriers_for_rows() {
  const Array<int> out(Height * Width);
  sim::tally = {};
  weft::for_groups<Height, Width>(
      weft::Groups{1, 1}, WEFT_KERNEL(weft::Group<Height, Width> g) {
        auto values = g.rows().reduce(g.per_item(1), weft::plus);
        const auto totals = g.rows().exclusive_scan(values, 5, weft::plus);
        g.each([&](const auto& it) { out(it.flat()) = totals(it); });
      });
  EXPECT(all_are(out, Width * Width + 5));
  return sim::tally.block_barriers;
}

}  // namespace

ISOLATED_CASE("collectives combine in the host's order on wavefronts of 32 and 64 lanes") {
  for (const int lanes : {32, sim::testing::is_cuda ? 32 : 64}) {
    sim::settings().lanes = lanes;
    compare_with_host<1, 21>();
    compare_with_host<4, 32>();
    compare_with_host<9, 37>();
  }
}

ISOLATED_CASE("rows and groups that fit a warp meet no block barrier") {
  for (const int lanes : {32, sim::testing::is_cuda ? 32 : 64}) {
    sim::settings().lanes = lanes;
    // Two belong to the phase that stores the result.
    EXPECT(barriers_for_rows<8, 32>() == 2 && barriers_for_rows<16, 4>() == 2);
    EXPECT((barriers_for_rows<4, 64>() == 2) == (lanes == 64));
  }
  EXPECT(barriers_for_rows<3, 7>() == (sim::testing::is_cuda ? 0 : 2));
}

ISOLATED_CASE("code between phases sees all of the phase before and none of the next") {
  const Array<int> seen(200);
  weft::for_groups<100>(
      200, WEFT_KERNEL(weft::Group<100> g) {
        WEFT_SHARED weft::Tile<int, 100> tile;
        int sum = 0;
        for (int round = 1; round <= 3; ++round) {
          g.each([&](const auto& it) { tile(it.flat()) = round; });
          for (int k = 0; k < 100; ++k) sum += tile(k);
        }
        g.each([&](const auto& it) { seen(it.global()) = sum; });
      });
  EXPECT(all_are(seen, 600));
}

}  // namespace backend_test
