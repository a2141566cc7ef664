// Launch shapes and the vendors' limits.
#include "kernels.hpp"

namespace backend_test {
namespace {

void shrink_grid(unsigned x, unsigned y, unsigned z) {
  sim::settings().grid_limit[0] = x;
  sim::settings().grid_limit[1] = y;
  sim::settings().grid_limit[2] = z;
}

// Counts the visits to each point of a box, and in one more cell those to any other point.
template <int Rank>
struct Visit {
  weft::Range<Rank> box;
  Array<int> visits;

  template <class... Indices>
  WEFT_INLINE void operator()(Indices... indices) const {
    const Index at[] = {indices...};
    Index cell = 0;
    bool inside = true;
    for (int axis = 0; axis < Rank; ++axis) {
      inside = inside && at[axis] >= box.begin(axis) && at[axis] < box.end(axis);
      cell = cell * box.extent(axis) + at[axis] - box.begin(axis);
    }
    visits(inside ? cell : box.size()) += 1;
  }

  bool each_once() const {
    std::vector<int> expected(static_cast<std::size_t>(box.size()), 1);
    expected.push_back(0);
    return weft::to_vector(visits) == expected;
  }
};

template <int Rank>
bool items_cover(const weft::Range<Rank>& box) {
  const Visit<Rank> visit{box, Array<int>(box.size() + 1)};
  weft::for_each(box, visit);
  return visit.each_once();
}

bool groups_cover(const weft::Range<4>& box) {
  const Visit<4> visit{box, Array<int>(box.size() + 1)};
  weft::for_groups<1, 2, 3, 4>(
      box, WEFT_KERNEL(weft::Group<1, 2, 3, 4> g) {
        g.each([&](const auto& it) {
          WEFT_ASSERT(it.global(2) == visit.box.begin(2) + g.index(2) * 3 + it.local(2),
                      "a group's index is wrong");
          if (it.inside()) visit(it.global(0), it.global(1), it.global(2), it.global(3));
        });
      });
  return visit.each_once();
}

// The sum of the first `count` of a group's scratch bytes, each set to 1.
int sum_of_scratch(weft::Device device, Index count) {
  const Array<int> sum(device, 1);
  weft::for_groups<2>(
      "scratchy", weft::with_scratch(2, count), WEFT_KERNEL(weft::Group<2> g) {
        const auto bytes = g.scratch<char>(count);
        g.each(count, [&](const auto& /*item*/, Index k) { bytes(k) = 1; });
        g.each(count, [&](const auto& it, Index k) { it.atomic_add(sum(0), bytes(count - 1 - k)); });
      });
  return weft::to_vector(sum)[0];
}

}  // namespace

ISOLATED_CASE("a box larger than the grid is covered in pieces") {
  shrink_grid(3, 2, 5);
  for (const Index count : {1, 767, 768, 769, 5000}) EXPECT(items_cover(weft::Range({-7}, {count - 7})));
  EXPECT(sim::calls("LaunchKernel") == 1 + 1 + 1 + 2 + 7);
  for (const Index inner : {1, 3, 33, 127, 128, 129, 257, 1000}) {
    EXPECT(items_cover(weft::Range({-1, 5}, {9000 / inner, 5 + inner})));
    EXPECT(items_cover(weft::Range{1, inner}));
  }
  EXPECT(items_cover(weft::Range({-2, 0, 1, 0, 3, -1}, {5, 3, 8, 11, 5, 2})));
  EXPECT(items_cover(weft::Range{700, 1, 3, 1, 1, 1}));
  EXPECT(items_cover(weft::Range{2, 2, 1, 401, 1, 2}));
  EXPECT(groups_cover(weft::Range({-3, 1, 0, 2}, {4, 6, 10, 31})));
  EXPECT(groups_cover(weft::Range{1, 23, 1, 1}));
}

ISOLATED_CASE("many outer axes and short rows take one launch") {
  EXPECT(items_cover(weft::Range{7, 13, 5, 11, 3, 3}));
  EXPECT(items_cover(weft::Range{100000, 3}));
  EXPECT(sim::calls("LaunchKernel") == 2);
}

ISOLATED_CASE("a kernel that needs every register can be launched") {
  sim::settings().threads_that_fit = 256;
  for (const Index inner : {1, 100, 5000}) EXPECT(items_cover(weft::Range{9, inner}));
}

ISOLATED_CASE("items and groups reach indices past 2^32") {
  sim::settings().blocks_at_each_end = 1;
  constexpr Index count = (Index{5} << 32) + 77;
  const Array<Index> largest(3);
  weft::for_each(count, WEFT_KERNEL(Index i) { weft::atomic_max(largest(0), i); });
  weft::for_groups<8>(
      count, WEFT_KERNEL(weft::Group<8> g) {
        g.each([&](const auto& it) {
          if (it.inside()) weft::atomic_max(largest(1), it.global());
          weft::atomic_max(largest(2), g.index());
        });
      });
  EXPECT(weft::to_vector(largest) == std::vector<Index>{count - 1, count - 1, (count - 1) / 8});
}

ISOLATED_CASE("more than 2^32 groups along an axis are refused") {
  EXPECT(throws([] { weft::for_groups<1>("many", (Index{1} << 32) + 1, WEFT_KERNEL(weft::Group<1>){}); },
                {"'many'", "4294967297 groups", "larger groups"}));
}

ISOLATED_CASE("large scratch is opted in to once for each kernel and device") {
  EXPECT(sum_of_scratch(weft::device(0), 1000) == 1000);
  EXPECT(sim::calls("FuncSetAttribute") == 0);
  for (const Index bytes : {50000, 64000}) {
    for (const int number : {0, 1}) EXPECT(sum_of_scratch(weft::device(number), bytes) == bytes);
  }
  EXPECT(sim::calls("FuncSetAttribute") == (sim::testing::is_cuda ? 2 : 0));
  EXPECT(throws([] { sum_of_scratch(weft::device(0), 240000); },
                {"'scratchy'", "240000 bytes", "Ask for less"}));
  EXPECT(sum_of_scratch(weft::device(0), 16) == 16);
}

}  // namespace backend_test
