// <weft/mdspan.hpp>, on whichever mdspan the build found.
#ifdef WEFT_TEST_CUDA_MDSPAN
#include <cuda/std/mdspan>
#define WEFT_MDSPAN_NAMESPACE cuda::std
#endif

#include <doctest/doctest.h>

#include <weft/core.hpp>
#include <weft/mdspan.hpp>

namespace md = WEFT_MDSPAN_NAMESPACE;
using doctest::Contains;
using weft::Index;

TEST_CASE("a wrapped mdspan keeps its layout and strides") {
  std::vector<float> memory(12);
  // [mdspan]
  md::mdspan<float, md::dextents<int, 2>> grid(memory.data(), 3, 4);
  auto a = weft::wrap(grid, "grid");  // Array<float, 2>
  weft::for_each(
      weft::indices(a), WEFT_KERNEL(Index i, Index j) { a(i, j) = static_cast<float>(10 * i + j); });
  auto column = weft::to_mdspan(a.slice(weft::all, 2));  // layout_stride
  // [/mdspan]
  static_assert(std::is_same_v<decltype(a), weft::Array<float, 2>>);
  CHECK(a.label() == "grid");
  CHECK(memory[11] == 23);
  CHECK(column[2] == 22);

  const md::mdspan<const float, md::extents<std::size_t, 4, md::dynamic_extent>, md::layout_left> left(
      memory.data(), 3);
  const auto transposed = weft::wrap(left);
  static_assert(std::is_same_v<decltype(transposed), const weft::Array<const float, 2, weft::ColMajor>>);
  CHECK(transposed.extents() == weft::Extents<2>{4, 3});
  CHECK(transposed(1, 2) == 21);

  const auto strided = weft::wrap(weft::host(), column);
  static_assert(std::is_same_v<decltype(strided), const weft::Array<float, 1, weft::Strided>>);
  CHECK(weft::to_vector(strided) == std::vector<float>{2, 12, 22});
}

TEST_CASE("the mdspan of an array keeps its layout and strides") {
  const weft::Array<int, 3> rows(weft::host(), 2, 3, 4);
  const weft::Array<int, 2, weft::ColMajor> columns(weft::host(), 5, 6);
  const auto right = weft::to_mdspan(rows);
  const auto left = weft::to_mdspan(columns.as_const());
  static_assert(std::is_same_v<decltype(right), const md::mdspan<int, md::dextents<Index, 3>>>);
  static_assert(
      std::is_same_v<decltype(left), const md::mdspan<const int, md::dextents<Index, 2>, md::layout_left>>);
  CHECK(right.data_handle() + right.mapping()(1, 2, 3) == &rows(1, 2, 3));
  CHECK(left.data_handle() + left.mapping()(3, 4) == &columns(3, 4));

  const auto corner = columns.slice(weft::Span{1, 3}, weft::Span{2, 6});
  const auto strided = weft::to_mdspan<md::mdspan<int, md::extents<int, 2, 4>, md::layout_stride>>(corner);
  CHECK(strided.data_handle() + strided.mapping()(1, 3) == &columns(2, 5));
}

TEST_CASE("empty mdspans and arrays convert") {
  CHECK(weft::wrap(md::mdspan<int, md::dextents<int, 2>>()).empty());
  CHECK(weft::to_mdspan(weft::Array<int, 2>(weft::host(), 3, 0)).extent(0) == 3);
  CHECK(weft::to_mdspan(weft::Array<int, 2, weft::Strided>()).empty());
}

TEST_CASE("an mdspan that cannot describe the array is refused") {
  const weft::Array<int, 2> u(weft::host(), "u", 20, 30);
  CHECK_THROWS_WITH_AS(
      weft::to_mdspan(u.slice(weft::all, weft::Span{0, 5})),
      "weft::to_mdspan: 'u' (20 x 5) has the stride 30 along axis 0, where the mdspan's layout needs "
      "5. Use layout_stride, or a weft::Strided array.",
      weft::Error);
  using Fixed = md::mdspan<int, md::extents<int, 20, 3>>;
  CHECK_THROWS_WITH_AS(weft::to_mdspan<Fixed>(u), Contains("the extent 3 that the mdspan fixes for axis 1"),
                       weft::ShapeMismatch);
  using Narrow = md::mdspan<int, md::dextents<std::uint8_t, 2>>;
  CHECK_THROWS_WITH_AS(weft::to_mdspan<Narrow>(u), Contains("spans 600 elements"), weft::Error);
  const auto repeated = weft::wrap_strided(weft::host(), u.data(), weft::Extents<1>{4}, weft::Extents<1>{0});
  CHECK_THROWS_WITH_AS(weft::to_mdspan(repeated), Contains("has the stride 0"), weft::Error);
}
