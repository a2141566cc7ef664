// The host's own matrix product, for small matrices and where there is no BLAS.
#pragma once

#include <weft/algorithms/linalg/gemm.hpp>
#include <weft/core/array/view.hpp>

namespace weft::detail {

// c = a b for views of rank 3 with any strides. `c` is not empty, and overlaps neither factor. A factor's
// batch may be of one. Each element is summed in one order, whatever the thread count.
void multiply_in_patches(Task& task, Gemm::Element element, const View& a, const View& b, const View& c);

// Whether that is faster than a call of a BLAS for each product.
bool is_small_product(Gemm::Element element, const View& a, const View& c);

}  // namespace weft::detail
