// The same work in awkward shapes, beside weft's own time for one flat array. A low ratio is a cliff.
#include <weft/core.hpp>

#include "harness/bench.hpp"

namespace {

using weft::Index;

constexpr Index items = Index{3} << 15;  // in cache, where the loops' own cost shows

template <class Layout>
void scale(const weft::Array<float, 2, Layout>& x, const weft::Array<float, 2, Layout>& y) {
  weft::for_each(weft::indices(y), WEFT_KERNEL(Index i, Index j) { y(i, j) = 2 * x(i, j) + 1; });
}

template <class Layout>
float total(const weft::Array<float, 2, Layout>& x) {
  return weft::reduce(weft::indices(x), 0.0F, weft::plus, WEFT_KERNEL(Index i, Index j) { return x(i, j); });
}

template <class A>
bool all_equal(const A& array, float value) {
  const std::vector<float> values = weft::to_vector(array);
  return bench::all_of(array.size(), [&](Index at) { return values[static_cast<std::size_t>(at)] == value; });
}

// `margin` elements are sliced off both ends of each row.
template <class Layout>
void shape(bench::Row& row, Index inner, Index margin, bool reduces) {
  const Index outer = row.scaled(items / inner);
  const Index n = outer * inner;
  const auto make = [&](float value) {
    constexpr bool by_rows = std::is_same_v<Layout, weft::RowMajor>;
    const weft::Array<float, 2, Layout> whole(by_rows ? outer : inner + 2 * margin,
                                              by_rows ? inner + 2 * margin : outer);
    for (Index at = 0; at < whole.size(); ++at) whole.data()[at] = value;
    const weft::Span kept{margin, margin + inner};
    return by_rows ? whole.slice(weft::Span{0, outer}, kept) : whole.slice(kept, weft::Span{0, outer});
  };
  const auto x = make(1);
  const auto y = make(0);
  const auto flat_x = weft::from_host(std::vector<float>(static_cast<std::size_t>(n), 1));
  const weft::Array<float> flat_y(n);
  row.bytes((reduces ? 4.0 : 8.0) * static_cast<double>(n), bench::Limit::cache);
  float sum = 0;
  if (reduces) {
    const auto right = [&] { return sum == static_cast<float>(n); };
    row.add({.name = "weft", .run = [&] { sum = total(x); }, .check = right});
    row.add(
        {.name = "weft, flat",
         .run = [&] { sum = weft::reduce(n, 0.0F, weft::plus, WEFT_KERNEL(Index i) { return flat_x(i); }); },
         .check = right});
    const auto by_hand = [&, from = x.data(), stride = inner + 2 * margin] {
      float own = 0;
#pragma omp parallel for schedule(static) reduction(+ : own)
      for (Index i = 0; i < outer; ++i) {
#pragma omp simd reduction(+ : own)
        for (Index j = 0; j < inner; ++j) own += from[i * stride + j];
      }
      sum = own;
    };
    row.add({.name = "OpenMP", .target = 0.9, .run = by_hand, .check = right});
  } else {
    row.add({.name = "weft", .run = [&] { scale(x, y); }, .check = [&] { return all_equal(y, 3); }});
    row.add({.name = "weft, flat",
             .run = [&] { weft::for_each(n, WEFT_KERNEL(Index i) { flat_y(i) = 2 * flat_x(i) + 1; }); },
             .check = [&] { return all_equal(flat_y, 3); }});
    const auto by_hand = [&, from = x.data(), to = y.data(), stride = inner + 2 * margin] {
#pragma omp parallel for schedule(static)
      for (Index i = 0; i < outer; ++i) {
#pragma omp simd
        for (Index j = 0; j < inner; ++j) to[i * stride + j] = 2 * from[i * stride + j] + 1;
      }
    };
    row.add({.name = "OpenMP", .run = by_hand, .check = [&] { return all_equal(y, 3); }});
  }
  row.samples(15);
  row.measure();
}

// What a solver reduces in every iteration: a dot product or the greatest change, over a grid's interior.
template <bool Greatest>
void interior(bench::Row& row, int width) {
  const auto height = static_cast<int>(row.scaled(40'000 / width));
  const weft::Array<double, 2> u(height + 2, width + 2), v(height + 2, width + 2);
  for (Index at = 0; at < u.size(); ++at) {
    u.data()[at] = static_cast<double>(at % 7);
    v.data()[at] = static_cast<double>(at % 5);
  }
  const auto term = [](double a, double b) { return Greatest ? weft::abs(a - b) : a * b; };
  const std::conditional_t<Greatest, decltype(weft::max), decltype(weft::plus)> op{};
  double expected = 0, found = 0;
  for (int i = 1; i <= height; ++i) {
    for (int j = 1; j <= width; ++j) expected = op(expected, term(u(i, j), v(i, j)));
  }
  const auto reduced = [&] {
    found = weft::reduce(
        weft::Range({1, 1}, {height + 1, width + 1}), 0.0, op,
        WEFT_KERNEL(int i, int j) { return term(u(i, j), v(i, j)); });
  };
  const auto by_hand = [&, a = u.data(), b = v.data(), stride = u.stride(0)] {
    double sum = 0, most = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum) reduction(max : most)
    for (int i = 1; i <= height; ++i) {
      const double *left = a + i * stride + 1, *right = b + i * stride + 1;
      if constexpr (Greatest) {
#pragma omp simd reduction(max : most)
        for (int j = 0; j < width; ++j) most = std::max(most, term(left[j], right[j]));
      } else {
#pragma omp simd reduction(+ : sum)
        for (int j = 0; j < width; ++j) sum += term(left[j], right[j]);
      }
    }
    found = Greatest ? most : sum;
  };
  const auto right = [&] { return found == expected; };
  row.add({.name = "weft", .run = reduced, .check = right});
  row.add({.name = "OpenMP", .target = 0.9, .run = by_hand, .check = right});
  row.measure();
}

template <class Layout = weft::RowMajor>
auto with(Index inner, Index margin, bool reduces) {
  return [=](bench::Row& row) { shape<Layout>(row, inner, margin, reduces); };
}

const bench::Registration rows{
    {"shapes/column-major", "y = 2 x + 1, 384 x 256 floats", with<weft::ColMajor>(384, 0, false)},
    {"shapes/slice", "y = 2 x + 1, rows of 253 floats within rows of 255", with(253, 1, false)},
    {"shapes/rows-of-3", "y = 2 x + 1, 32768 x 3 floats", with(3, 0, false)},
    {"shapes/sum-slice", "reduce, rows of 253 floats within rows of 255", with(253, 1, true)},
    {"shapes/sum-rows-of-3", "reduce, 32768 x 3 floats", with(3, 0, true)},
    {"shapes/dot-interior", "a dot product over rows of 250 doubles within 252",
     [](bench::Row& row) { interior<false>(row, 250); }},
    {"shapes/dot-interior-30", "the same over rows of 30", [](bench::Row& row) { interior<false>(row, 30); }},
    {"shapes/max-interior", "the greatest difference over rows of 250",
     [](bench::Row& row) { interior<true>(row, 250); }}};

}  // namespace
