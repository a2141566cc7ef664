// matmul's checks, and its way to a BLAS.
#pragma once

#include <weft/algorithms/linalg/gemm.hpp>
#include <weft/core/array/view.hpp>

namespace weft::detail {

// These take views that are all of rank 2 or all of rank 3, and throw ShapeMismatch unless they fit c = a b.
Domain product_of(const View& a, const View& b);
void check_product(const View& a, const View& b, const View& c);

// The rest take views of rank 3 that are not empty.
// Whether a BLAS can take the sizes, and whether it can take a view's strides.
bool fits_library(const View& a, const View& c);
bool suits_library(const View& matrices);
Gemm gemm_of(Gemm::Element element, const View& a, const View& b, const View& c);

}  // namespace weft::detail
