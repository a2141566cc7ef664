// A batch of matrix products as a BLAS takes it: the optional entry of the contract behind weft::matmul.
#pragma once

#include <cstdint>
#include <weft/core/device.hpp>
#include <weft/core/index.hpp>

namespace weft::detail {

class Launch;

// c = a b for each of `batch` triples, where c is m x n and a is m x k. Every size is positive and fits an
// int.
struct Gemm {
  enum class Element : std::uint8_t { real32, real64, complex32, complex64 };

  // Column-major, or row-major if `transposed`. Distances are in elements.
  struct Operand {
    const void* data;
    int leading;
    Index batch_stride;
    bool transposed;
  };

  Element element;
  int m, n, k, batch;
  Operand a, b;
  Operand c;  // written, never transposed, and overlapping neither of the others
};

bool has_tuned_gemm(Device device);
// Runs the products as a launch that has not begun, on a device that has a library for them.
void run_tuned_gemm(Launch& launch, const Gemm& gemm);

}  // namespace weft::detail
