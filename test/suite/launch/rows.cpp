// Collectives along a group's last axis, and hints on a GPU's blocks.
#include "../support.hpp"

namespace {

using support::contains;
using support::message_of;
using weft::Array;
using weft::Group;
using weft::Index;
using weft::Range;

// Neither commutative nor associative, so that it shows any change of order or grouping. A back end that
// refuses such an operator gets a sum, whose rounding still shows the grouping.
struct Mix {
  static constexpr float weight = weft::detail::AccessHooks<float>::present ? 1 : 0.5F;
  WEFT_FUNCTION float operator()(float a, float b) const { return a * weight + b; }
};

enum Result {
  reduced,
  inclusive,
  inclusive_total,
  exclusive,
  exclusive_total,
  third,
  later,
  earlier,
  results
};

// What the group's own collectives give a row.
std::vector<float> expected_of(Result result, std::vector<float> row) {
  Mix mix;
  const auto width = static_cast<int>(row.size());
  const auto everywhere = [&](float value) { return std::vector<float>(row.size(), value); };
  if (result == reduced) return everywhere(weft::detail::fold_group(row.data(), width, mix));
  if (result == third) return everywhere(row[row.size() / 3]);
  if (result <= exclusive_total) weft::detail::scan_group(row.data(), width, mix);
  if (result == exclusive || result == exclusive_total) {
    for (float& value : row) value = mix(7, value);
  }
  if (result == inclusive_total || result == exclusive_total) return everywhere(row.back());
  if (result == exclusive) row.insert(row.begin(), 7);
  if (result == later) row.insert(row.begin(), 35, -1);
  if (result == earlier) {
    row.erase(row.begin());
    row.push_back(-2);
  }
  row.resize(static_cast<std::size_t>(width));
  return row;
}

template <int Height, int Width>
void check_rows() {
  CAPTURE(Width);
  const std::vector<float> values = support::random_values(2 * Height * Width, 1, -1.0F, 1.0F);
  const Array<float, 2> in = weft::from_host(values, 2 * Height, Width);
  const Array<float, 3> out(int{results}, 2 * Height, Width);
  weft::for_groups<Height, Width>(
      weft::indices(in), WEFT_KERNEL(Group<Height, Width> g) {
        auto own = g.per_item(0.0F);
        g.each([&](auto it) { own(it) = in(it.global(0), it.global(1)); });
        auto through = own, before = own;
        const auto rows = g.rows();
        const auto through_totals = rows.inclusive_scan(through, Mix{});
        const auto before_totals = rows.exclusive_scan(before, 7, Mix{});
        const decltype(own) all[] = {rows.reduce(own, Mix{}), through,
                                     through_totals,          before,
                                     before_totals,           rows.broadcast(own, Width / 3),
                                     rows.shift(own, 35, -1), rows.shift(own, -1, -2)};
        g.each([&](auto it) {
          for (int k = 0; k < results; ++k) out(k, it.global(0), it.global(1)) = all[k](it);
        });
      });
  for (int result = 0; result < results; ++result) {
    CAPTURE(result);
    std::vector<float> expected;
    for (auto row = values.begin(); row != values.end(); row += Width) {
      for (const float value : expected_of(Result(result), {row, row + Width})) expected.push_back(value);
    }
    CHECK(weft::to_vector(out.slice(result, weft::all, weft::all)) == expected);
  }
}

void broadcast_from_outside() {
  weft::for_groups<2, 2, 4>(
      Range{2, 2, 4}, WEFT_KERNEL(Group<2, 2, 4> g) { g.rows().broadcast(g.per_item(1), 4); });
  weft::wait();
}

TEST_CASE("rows reduce, scan, broadcast and shift as groups of their own would") {
  check_rows<3, 1>();
  check_rows<3, 7>();
  check_rows<5, 8>();
  check_rows<9, 21>();
  check_rows<3, 64>();
  check_rows<1, 101>();
}

TEST_CASE("a broadcast from outside the row is a fault") {
  const std::string text = message_of<weft::KernelFault>(broadcast_from_outside);
  CHECK((contains(text, "outside the row") && contains(text, "(4)")));
}

TEST_CASE("hints on blocks change no result") {
  const Array<int, 3, weft::ColMajor> visits(5, 9, 7);
  weft::for_each(
      weft::with_occupancy<4>(weft::with_blocks<4, 2, 3>(weft::indices(visits))),
      WEFT_KERNEL(int i, int j, int k) { visits(i, j, k) += 1; });
  const Array<int> line = visits.slice(weft::all, 0, 0);
  weft::for_packs<4>(weft::with_blocks<3>(5), WEFT_KERNEL(weft::PackIndex<4> i) { line(i) += 10; });
  weft::for_groups<2>(
      weft::with_scratch(weft::with_occupancy<2>(weft::Groups{2}), 16),
      WEFT_KERNEL(Group<2> g) { g.each([&](auto it) { line(it.global()) += 100; }); });
  CHECK(weft::to_vector(line) == std::vector{111, 111, 111, 111, 11});
  CHECK(weft::reduce(
            weft::indices(visits), 0, weft::plus,
            WEFT_KERNEL(int i, int j, int k) { return visits(i, j, k); }) == 5 * 9 * 7 + 450);
}

}  // namespace
