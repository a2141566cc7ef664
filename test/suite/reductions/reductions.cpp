// Reductions of arrays and expressions, whole and along an axis.
#include <algorithm>
#include <weft/weft.hpp>

#include "../support.hpp"

namespace {

using support::contains;
using support::message_of;
using weft::Array;
using weft::Axis;
using weft::Index;
using weft::Span;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

// What core's reduce gives on the host, which every back end and layout must match bit for bit.
float tree_sum(const float* values, Index count, Index stride) {
  return weft::reduce(weft::host(), count, 0.0f, weft::plus, [=](Index i) { return values[i * stride]; });
}

TEST_CASE("sum follows core's tree in row-major order") {
  for (const Index n : {0, 1, 33, 513, 4097, 50001}) {
    const auto values = support::random_values<float>(3 * n, 3, -1, 1);
    const auto table = weft::from_host(values, n, 3);
    CHECK(support::same_sum(weft::sum(table), tree_sum(values.data(), 3 * n, 1)));
    CHECK(support::same_sum(weft::sum(table.slice(weft::all, Span{0, 1})), tree_sum(values.data(), n, 3)));
  }
}

TEST_CASE("sum has the same bits from any alignment, for floats and doubles") {
  constexpr Index n = 3 * 4096 + 700;
  const auto values = support::random_values<float>(n, 7, -1, 1);
  const auto floats = weft::from_host(values);
  const auto doubles = weft::eval(weft::cast<double>(floats) / 3);
  for (const Index first : {0, 1, 4}) {
    CHECK(support::same_sum(weft::sum(floats.slice(Span{first, n})),
                            tree_sum(values.data() + first, n - first, 1)));
    CHECK(support::same_sum(weft::sum(doubles.slice(Span{first, n})),
                            weft::reduce(weft::host(), n - first, 0.0, weft::plus,
                                         [&](Index i) { return values[first + i] / 3.0; })));
  }
}

TEST_CASE("a sum along an axis has the bits of each line's own sum, in any layout") {
  const weft::Extents<2> shapes[] = {{1, 1},    {3, 700},   {31, 33},   {20, 600},
                                     {2, 9000}, {17, 4200}, {1100, 17}, {0, 4}};
  for (const auto& [extents] : shapes) {
    const Index rows = extents[0], columns = extents[1];
    const auto values = support::random_values<float>(rows * columns, 4, -1, 1);
    std::vector<float> of_rows, of_columns;
    for (Index i = 0; i < rows; ++i) of_rows.push_back(tree_sum(values.data() + i * columns, columns, 1));
    for (Index j = 0; j < columns; ++j)
      of_columns.push_back(rows == 0 ? 0 : tree_sum(values.data() + j, rows, columns));

    const auto table = weft::from_host(values, rows, columns);
    const Array<float, 2, weft::ColMajor> other(rows, columns);
    weft::copy(other, table);
    CHECK(support::same_sum(weft::to_vector(weft::sum(table, Axis{1})), of_rows));
    CHECK(support::same_sum(weft::to_vector(weft::sum(other, Axis{-1})), of_rows));
    CHECK(support::same_sum(weft::to_vector(weft::sum(table, Axis{0})), of_columns));
    CHECK(support::same_sum(weft::to_vector(weft::sum(other, Axis{0})), of_columns));
  }
}

TEST_CASE("a reduction may write into a part of its input") {
  const auto table = weft::from_host(std::vector<float>{1, 2, 3, 4}, 2, 2);
  weft::sum(table, Axis{0}, table.slice(weft::all, 1));
  CHECK(weft::to_vector(table) == std::vector<float>{1, 4, 3, 6});
}

TEST_CASE("the arg forms give the first position, of a NaN if there is one") {
  for (const Index n : {1, 40, 513, 9000}) {
    auto values = support::random_values<float>(n, 5, 0, 50);
    for (float& value : values) value = std::floor(value);
    const Index expected = std::max_element(values.begin(), values.end()) - values.begin();
    CHECK(weft::argmax(weft::from_host(values)) == expected);
    if (!support::strict_math) continue;
    values[n / 2] = values[n - 1] = not_a_number;
    CHECK(weft::argmax(weft::from_host(values)) == n / 2);
    CHECK(std::isnan(weft::maximum(weft::from_host(values))));
  }
  CHECK(weft::argmax(weft::from_host({-infinity, -infinity})) == 0);
  CHECK(weft::maximum(weft::from_host({-1.0f})) == -1.0f);
  CHECK(weft::argmax(weft::from_host({0U, 0U})) == 0);
}

TEST_CASE("together does several reductions in one pass") {
  const auto values = support::random_values<float>(9001, 6, -1, 1);
  const auto x = weft::from_host(values);
  const Array<weft::Results<float, Index>> stored("stored", 1);
  const auto [total, lowest_at] = weft::together(weft::sum_of(x), weft::argmin_of(x));
  CHECK(support::same_sum(total, tree_sum(values.data(), 9001, 1)));
  CHECK(lowest_at == std::min_element(values.begin(), values.end()) - values.begin());
  weft::together_into(weft::Queue(), stored, weft::sum_of(x), weft::argmin_of(x));
  CHECK(weft::to_vector(stored)[0].get<1>() == lowest_at);

  const std::string text = message_of<weft::ShapeMismatch>(
      [&] { weft::together(weft::sum_of(x), weft::argmin_of(Array<float>("one", 1))); });
  CHECK((contains(text, "together") && contains(text, "'one' (1)") && contains(text, "9001 and 1")));
}

TEST_CASE("results can stay on the device") {
  const auto x = weft::from_host({3.0f, -4.0f, 7.0f});
  const Array<float> results("results", 2);
  weft::maximum(x, results.slice(Span{0, 1}));
  weft::mean(weft::Queue(), x, results.slice(Span{1, 2}));
  CHECK(weft::to_vector(results) == std::vector<float>{7, 2});
  CHECK(weft::count(x > 0) == 2);
}

TEST_CASE("every form of norm survives squares that overflow or underflow") {
  const std::vector<double> roots{2e200, 2, 0, 2e-200};
  std::vector<double> values;
  for (const double root : roots) values.insert(values.end(), 4, root / 2);
  const auto table = weft::from_host(values, 4, 4);
  const auto first = table.slice(0, weft::all);
  const Array<double> one(1);
  const Array<weft::Results<Index, double>> both(1);
  CHECK(weft::norm(first) == 2e200);
  CHECK(weft::to_vector(weft::norm(table, Axis{1})) == roots);
  CHECK(weft::together(weft::count_of(first), weft::norm_of(first)).get<1>() == 2e200);
  weft::record([&] {
    weft::norm(first, one);
    weft::together_into(both, weft::count_of(first), weft::norm_of(first));
  }).run();
  CHECK(weft::value_at(one, 0) == 2e200);
  CHECK(weft::value_at(both, 0).get<1>() == 2e200);
  weft::norm(table, Axis{-1}, table.slice(weft::all, 0));
  CHECK(weft::to_vector(table.slice(weft::all, 0)) == roots);
}

TEST_CASE("reductions say what is wrong") {
  std::string text = message_of<weft::Error>([] { weft::maximum(Array<float>("none", 0)); });
  CHECK(contains(text, "maximum: there are no elements to reduce in 'none' (0)"));
  const Array<float, 2> table("table", 2, 3);
  text = message_of<weft::Error>([&] { weft::sum(table, Axis{2}); });
  CHECK(contains(text, "sum: there is no axis 2 for 'table' (2 x 3)"));
  const auto out = weft::from_host(std::vector<float>{1, 1, 1}, "out");
  text = message_of<weft::ShapeMismatch>([&] { weft::sum(table, Axis{1}, out); });
  CHECK((contains(text, "'table' (2 x 3) has extents 2") && contains(text, "'out' (3)")));
  CHECK(weft::to_vector(out) == std::vector<float>{1, 1, 1});
}

}  // namespace
