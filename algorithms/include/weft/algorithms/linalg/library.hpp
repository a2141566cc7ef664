// matmul's checks, and its way to a BLAS.
#pragma once

#include <weft/algorithms/linalg/gemm.hpp>
#include <weft/core/array/view.hpp>

namespace weft::detail {

// Which of the batch, the rows and the columns an array of a product has an axis for.
struct ProductAxes {
  bool has[3];
};
constexpr ProductAxes left_axes(int rank) { return {{rank == 3, rank > 1, true}}; }
constexpr ProductAxes right_axes(int rank) { return {{rank == 3, true, rank > 1}}; }
constexpr ProductAxes result_axes(int left, int right) {
  return {{left == 3 || right == 3, left > 1, right > 1}};
}

// These take views of rank 1 to 3, and throw ShapeMismatch unless they fit c = a b.
Domain product_of(const View& a, const View& b);
void check_product(const View& a, const View& b, const View& c);

// The rest take views of rank 3 that are not empty. A factor's batch may be of one.
// Whether a BLAS can take the sizes, and whether it can take a view's strides.
bool fits_library(const View& a, const View& c);
bool suits_library(const View& matrices);
Gemm gemm_of(Gemm::Element element, const View& a, const View& b, const View& c);

}  // namespace weft::detail
