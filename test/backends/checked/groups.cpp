// Built at several levels of optimisation, since the check of locals reads the kernel's stack frames.
#include "reports.hpp"

namespace {

using Group = weft::Group<8>;

// The report of two groups of 8.
template <class Kernel>
std::string report_of_groups(const Kernel& kernel, Index scratch_bytes = 0) {
  return report_of([&] { weft::for_groups<8>("tiles", weft::with_scratch(16, scratch_bytes), kernel); });
}

[[gnu::noinline]] int sum_by_tile(const Group& g, int base) {
  WEFT_SHARED weft::Tile<int, 8> tile;
  g.each([&](auto it) { tile(it.flat()) = base + it.flat(); });
  for (int half = 4; half > 0; half /= 2) g.each(half, [&](auto, Index k) { tile(k) += tile(k + half); });
  return tile(0);
}

}  // namespace

TEST_CASE("tiles and scratch have bounds") {
  check_says(report_of([] {
               weft::for_groups<2, 3>(
                   weft::Range{2, 6}, WEFT_KERNEL(weft::Group<2, 3> g) {
                     WEFT_SHARED weft::Tile<float, 2, 3> tile;
                     g.each([&](auto it) {
                       tile(it.local(0), it.global(0) == 0 && it.global(1) == 5 ? 3 : it.local(1)) = 1;
                     });
                   });
             }),
             {"bounds", "item (0, 2) of group (0, 1)", "element (0, 3) of tile 1 (2 x 3)"});
  check_says(report_of_groups(
                 WEFT_KERNEL(Group g) {
                   const auto scratch = g.scratch<int>(7);
                   g.each([&](auto it) { scratch(it.flat()) = 1; });
                 },
                 64),
             {"bounds", "item 7", "element 7 of tile 1 (7)"});
}

TEST_CASE("a missing barrier is a race, even though the tile was not yet written") {
  const Array<float> out("out", 16);
  check_says(report_of_groups(WEFT_KERNEL(Group g) {
               WEFT_SHARED weft::Tile<float, 8> tile;
               g.each([&](auto it) {
                 tile(it.flat()) = 1;
                 out(it.global()) = tile(7 - it.flat());
               });
             }),
             {"race", "of tile 1 (8)", "same phase", "later phase"});
}

TEST_CASE("a group's tile needs WEFT_SHARED") {
  check_says(report_of_groups(WEFT_KERNEL(Group /*g*/) { const weft::Tile<float, 8> tile; }),
             {"per_item", "without WEFT_SHARED on line " + std::to_string(__LINE__ - 1)});
  check_says(report_of_groups(WEFT_KERNEL(Group /*g*/) {
               WEFT_SHARED weft::Tile<float, 8> first;
               const weft::Tile<float, 8> second;
             }),
             {"without WEFT_SHARED on line " + std::to_string(__LINE__ - 2)});
  check_says(report_of_groups(WEFT_KERNEL(Group /*g*/) {
               WEFT_SHARED weft::Tile<float, 8> first, second;
               WEFT_SHARED weft::Tile<int, 8> several[3];
             }),
             {"no report"});
}

TEST_CASE("groups race with each other in any phases") {
  for (const Index first : {0, 1}) {
    const Array<int> x("x", 16), total("total", 1);
    check_says(report_of_groups(WEFT_KERNEL(Group g) {
                 g.each([&](auto it) { x(it.global()) = 1; });
                 g.each([&](auto it) {
                   if (it.global() == 8 * first) x(it.global()) += x(15 - it.global());
                 });
               }),
               {"race", "item 0 of group " + std::to_string(first) + " read",
                "item 7 of group " + std::to_string(1 - first) + " wrote", "same launch"});
    check_says(report_of_groups(WEFT_KERNEL(Group g) {
                 if (g.index() == first) g.once([&] { total(0) = 100; });
                 g.each([&](auto) { weft::atomic_add(total(0), 1); });
               }),
               {"race", "group " + std::to_string(first) + " wrote"});
  }
}

TEST_CASE("it.atomic_add is atomic within a group and not between groups") {
  const Array<int> counts("counts", 2);
  const auto count = [&](Index spread) {
    return report_of_groups(
        WEFT_KERNEL(Group g) { g.each([&](auto it) { it.atomic_add(counts(g.index() * spread), 1); }); });
  };
  CHECK(count(1) == "no report");
  CHECK(total_of(counts) == 16);
  check_says(count(0), {"race", "within one group alone"});
}

TEST_CASE("a tile is unwritten in every group") {
  const Array<int> out("out", 16);
  for (const Index forgetful : {0, 1}) {
    check_says(report_of_groups(WEFT_KERNEL(Group g) {
                 WEFT_SHARED weft::Tile<int, 8> tile;
                 g.each(g.index() == forgetful ? 7 : 8, [&](auto, Index k) { tile(k) = 1; });
                 g.each([&](auto it) { out(it.global()) = tile(7 - it.flat()); });
               }),
               {"uninitialized", "item 0 of group " + std::to_string(forgetful), "element 7 of tile 1",
                "earlier phase"});
  }
  check_says(report_of_groups(
                 WEFT_KERNEL(Group g) {
                   const auto bins = g.scratch<int>(2);
                   g.each([&](auto it) { it.atomic_add(bins(it.flat() % 2), 1); });
                 },
                 16),
             {"uninitialized"});
  check_says(report_of_groups(WEFT_KERNEL(Group g) {
               WEFT_SHARED weft::Tile<int, 8> tile;
               const int early = tile(3);
               g.each([&](auto it) { out(it.global()) = early; });
             }),
             {"uninitialized", "element 3 of tile 1"});
}

TEST_CASE("a write between phases belongs in once") {
  const Array<int> out("out", 2);
  check_says(report_of_groups(WEFT_KERNEL(Group g) { out(g.index()) = sum_by_tile(g, 0); }),
             {"once fault", "'tiles'", "of 'out' (2)", "g.once"});
  check_says(report_of_groups(WEFT_KERNEL(Group) { weft::atomic_add(out(0), 1); }), {"once fault"});
  check_says(report_of_groups(WEFT_KERNEL(Group) {
               WEFT_SHARED weft::Tile<int, 1> tile;
               tile(0) = 0;
             }),
             {"once fault", "tile 1"});
}

TEST_CASE("a phase may not change a local from outside it") {
  const Array<float> out("out", 2);
  check_says(report_of_groups(WEFT_KERNEL(Group g) {
               auto kept = g.per_item(1.0f);
               float sum = 0;
               g.each([&](auto it) { sum += kept(it); });
               g.once([&] { out(g.index()) = sum; });
             }),
             {"per_item", "'tiles'", "g.reduce"});
  check_says(report_of_groups(WEFT_KERNEL(Group g) {
               bool odd = false;
               g.each([&](auto it) { odd ^= it.flat() == 3 || it.flat() == 4; });
             }),
             {"per_item"});
  check_says(report_of_groups(WEFT_KERNEL(Group g) {
               char large[5000] = {};
               g.each([&](auto it) { large[4000] |= it.flat() == 6; });
             }),
             {"per_item"});
  check_says(report_of_groups(WEFT_KERNEL(Group g) {
               Index start = -1;
               g.once([&] { start = g.index(); });
             }),
             {"per_item", "Return the value from g.once"});
}

TEST_CASE("a phase inside a phase is reported") {
  check_says(report_of_groups(WEFT_KERNEL(Group g) {
               const auto ones = g.per_item(1);
               g.each([&](auto) { g.reduce(ones, weft::plus); });
             }),
             {"phase fault", "between phases only"});
}

TEST_CASE("a loop that a fault keeps from ending is ended") {
  const Array<int> x("x", 1);
  check_says(report_of_groups(WEFT_KERNEL(Group g) {
               while (g.once([&] { return x(1); }) != -1) {
               }
             }),
             {"bounds"});
}

TEST_CASE("locals, per-item values, tiles and scratch that are used rightly raise no alarm") {
  const Array<int, 2> out(weft::uninitialized, "out", 2, 9);
  const auto kernel = WEFT_KERNEL(Group g) {
    const auto scratch = g.scratch<weft::Vec<short, 3>>(20);
    auto held = g.per_item<weft::Vec<int, 4>>();
    auto rank = g.per_item(1);
    int* const row = &out(g.index(), 0);
    int& last = out(g.index(), 8);
    int rounds = 0;
    for (int round = 0; round < 3; ++round) rounds += sum_by_tile(g, round);
    g.each(20, [&](auto it, Index k) {
      scratch(k)[0] = static_cast<short>(k);
      scratch(it.flat())[1] = static_cast<short>(k);
    });
    g.each([&](auto it) {
      int own[4] = {};
      weft::Tile<int, 1> own_tile;
      own_tile(0) = own[it.flat() % 4] = scratch(19 - it.flat())[0];
      held(it)[it.flat() % 4] = own_tile(0);
    });
    const int count = g.exclusive_scan(rank, 0, weft::plus);
    const auto pair = g.once([&] { return weft::Vec<double, 8>{1.0 * count, 1.0 * rounds}; });
    g.each([&](auto it) { row[rank(it)] = held(it)[it.flat() % 4]; });
    g.once([&] { last = static_cast<int>(pair[0] + pair[1]); });
  };
  CHECK(report_of_groups(kernel, 128) == "no report");
  CHECK(total_of(out) == 2 * (124 + 8 + 108));
}

TEST_CASE("a group of one has nobody to disagree with") {
  const Array<Index> out("out", 3);
  weft::for_groups<1>(
      3, WEFT_KERNEL(weft::Group<1> g) {
        Index sum = 0;
        g.each(5, [&](auto, Index k) { sum += k; });
        out(g.index()) = sum;
      });
  CHECK(total_of(out) == 30);
}

TEST_CASE("a group's store publishes the writes of all its items") {
  const Array<int> ticket("ticket", 1), done("done", 1), x("x", 16);
  CHECK(report_of_groups(WEFT_KERNEL(Group g) {
          const int k = g.once([&] {
            const int mine = weft::atomic_add(ticket(0), 1);
            while (weft::atomic_load(done(0)) != mine) {
            }
            return mine;
          });
          g.each([&](auto it) { x(8 * k + it.flat()) = k == 0 ? 1 : x(7 - it.flat()) + 1; });
          g.once([&] { weft::atomic_store(done(0), k + 1); });
        }) == "no report");
  CHECK(total_of(x) == 24);
}

TEST_CASE("more scratch than any GPU has is refused on a device") {
  check_says(report_of<weft::Error>(
                 [] { weft::for_groups<8>(weft::with_scratch(8, 1 << 20), WEFT_KERNEL(Group){}); }),
             {"1048576 bytes of scratch", "weft::with_scratch"});
}

TEST_CASE("the checks go on after a launch has used up its 2^31 stamps") {
  const Array<int> x("x", 1024);
  const auto launch = [&](int spread) {
    return report_of([&] {
      weft::for_groups<1024>(
          1, WEFT_KERNEL(weft::Group<1024> g) {
            g.each([&](auto it) { ++x(it.flat()); });
            for (int step = 0; step < 1100000; ++step) g.once([] {});
            g.each([&](auto it) { ++x(it.flat() == 7 ? 8 - spread : it.flat()); });
          });
    });
  };
  CHECK(launch(1) == "no report");
  check_says(launch(0), {"race", "item 7 of group 0", "item 8 of group 0"});
}
