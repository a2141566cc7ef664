// A batch of matrix products as a BLAS takes it, and the libraries that matmul hands it to.
#pragma once

#include <cstdint>
#include <weft/core/index.hpp>

namespace weft::detail {

class Task;

// c = a b for each of `batch` triples, where c is m x n and a is m x k. Every size is positive and fits an
// int.
struct Gemm {
  enum class Element : std::uint8_t { real32, real64, complex32, complex64 };

  // Column-major, or row-major if `transposed`. Distances are in elements.
  struct Matrices {
    const void* data;
    int leading;
    Index batch_stride;
    bool transposed;
  };

  Element element;
  int m, n, k, batch;
  Matrices a, b;
  Matrices c;  // written, never transposed, and overlapping neither of the others
};

using Blas = void (*)(Task& task, const Gemm& gemm);

// Null where there is none. Only the CUDA and HIP back ends' libraries define the second.
Blas host_blas();
Blas gpu_blas();

}  // namespace weft::detail
