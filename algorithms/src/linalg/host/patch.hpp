// The innermost loops of the host's matrix product. A patch is a few rows of the result, one or two vectors
// wide, which stay in registers while they are summed.
#pragma once

#include <weft/core/index.hpp>

#include "../../layer/host/vectors.hpp"

namespace weft::detail::cpu {

// A batch of matrices. Distances count real numbers, of which a complex element has two.
template <class T>
struct Batch {
  T* data;
  Index product, row, column;

  Batch from(Index p, Index i, Index j) const {
    return {data + p * product + i * row + j * column, product, row, column};
  }
};

// One patch in each of `count` products. The rows of `b` and `c` have no gaps.
template <class T>
struct Patches {
  Batch<T> a, b, c;
  Index count, depth;
  Index second;    // where the second vector starts, which may be within the first
  bool continues;  // whether `c` holds the sums so far
};

// A complex row has two sums, of b times the real parts of a and times the imaginary ones.
template <class T, int Parts, int Rows, int Lanes, int Vectors>
struct Patch {
  using V = typename VectorOf<T, Lanes>::type;

  WEFT_IN_VECTORS static void multiply(const Patches<T>& given) {
    const auto [a, b, c, count, depth, second, continues] = given;
    for (Index p = 0; p < count; ++p) {
      const T *left = a.data + p * a.product, *right = b.data + p * b.product;
      T* const out = c.data + p * c.product;
      V sums[Rows * Parts * Vectors] = {};
      if (continues) {
        WEFT_UNROLL
        for (int at = 0; at < Rows * Vectors; ++at)
          sums[at * Parts] = load_vector<V>(out + at / Vectors * c.row + at % Vectors * second);
      }
      for (Index k = 0; k < depth; ++k, left += a.column, right += b.row) {
        const V factors[] = {load_vector<V>(right), load_vector<V>(right + (Vectors - 1) * second)};
        WEFT_UNROLL
        for (int at = 0; at < Rows * Vectors * Parts; ++at)
          sums[at] += left[at / Parts / Vectors * a.row + at % Parts] * factors[at / Parts % Vectors];
      }
      WEFT_UNROLL
      for (int at = 0; at < Rows * Vectors; ++at)
        store_vector(out + at / Vectors * c.row + at % Vectors * second, total(sums + at * Parts));
    }
  }

 private:
  WEFT_IN_VECTORS static V total(const V* sums) {
    if constexpr (Parts == 1) {
      return sums[0];
    } else {
      return sums[0] + pick(-sums[1], sums[1], [](int k) { return k % 2 == 0 ? k + 1 : Lanes + k - 1; });
    }
  }
};

// Where the batch is the fastest axis of all three arrays, the lanes are products.
template <class T>
struct Interleaved {
  static constexpr int products = 128 / sizeof(T);

  Batch<T> a, b, c;
  Index rows, columns, depth;

  template <int Bytes>
  WEFT_IN_VECTORS void multiply() const {
    using V = Vector<T, Bytes>;
    constexpr int lanes = lanes_of<V>, vectors = products / lanes;
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < columns; ++j) {
        V sums[vectors] = {};
        for (Index k = 0; k < depth; ++k) {
          WEFT_UNROLL
          for (int at = 0; at < vectors; ++at) {
            sums[at] += load_vector<V>(a.from(0, i, k).data + at * lanes) *
                        load_vector<V>(b.from(0, k, j).data + at * lanes);
          }
        }
        WEFT_UNROLL
        for (int at = 0; at < vectors; ++at) store_vector(c.from(0, i, j).data + at * lanes, sums[at]);
      }
    }
  }
};

}  // namespace weft::detail::cpu
