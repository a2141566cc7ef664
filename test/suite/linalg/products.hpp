// Matrix products against the plain triple loop.
#pragma once

#include <weft/linalg.hpp>

#include "../support.hpp"

namespace support {

// Small whole numbers, so that every order of summation gives the same answer.
template <class T>
std::vector<T> whole_numbers(weft::Index count, std::uint64_t seed) {
  Generator generator(seed);
  const auto next = [&] { return static_cast<float>(generator.between(-4, 5)); };
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& value : values) {
    value = next();
    if constexpr (!std::is_floating_point_v<T>) value.imag(next());
  }
  return values;
}

// A batch with the given values, stored in one of five ways.
template <class T>
weft::Array<T, 3, weft::Strided> stored_as(int way, const std::vector<T>& values, weft::Extents<3> shape) {
  const auto [batch, rows, columns] = shape.values;
  weft::Array<T, 3, weft::Strided> result;
  if (way == 0) result = weft::Array<T, 3>(shape);
  if (way == 1) result = weft::Array<T, 3, weft::ColMajor>(shape);
  if (way == 2)
    result = weft::Array<T, 3>(batch, rows + 1, columns + 3)
                 .slice(weft::all, weft::Span{1, rows + 1}, weft::Span{0, columns});
  if (way == 3)
    result = weft::Array<T, 3>(batch, rows, 2 * columns)
                 .slice(weft::all, weft::all, weft::StepSpan{0, 2 * columns, 2});
  if (way == 4) {
    const weft::Array<T, 3> memory(batch, columns, rows);
    result = weft::detail::ArrayAccess::make<decltype(result)>(weft::detail::ArrayAccess::handle(memory),
                                                               memory.data(), shape,
                                                               weft::Extents<3>{{rows * columns, 1, rows}});
  }
  weft::copy(result, weft::from_host(values, shape));
  return result;
}

// Checks matmul, and the product that serves where there is no BLAS.
template <class T>
void check_product(weft::Index batch, weft::Index m, weft::Index n, weft::Index k, int ways) {
  INFO(batch, " of ", m, " x ", n, " x ", k, ", stored as ", ways);
  const std::vector<T> left = whole_numbers<T>(batch * m * k, 1);
  const std::vector<T> right = whole_numbers<T>(batch * k * n, 2);
  std::vector<T> expected(static_cast<std::size_t>(batch * m * n));
  for (weft::Index row = 0; row < batch * m; ++row) {
    for (weft::Index l = 0; l < k; ++l) {
      for (weft::Index j = 0; j < n; ++j)
        expected[row * n + j] += left[row * k + l] * right[(row / m * k + l) * n + j];
    }
  }
  const auto a = stored_as(ways % 5, left, {{batch, m, k}});
  const auto b = stored_as(ways / 5 % 5, right, {{batch, k, n}});
  const auto c = stored_as(ways / 25 % 5, whole_numbers<T>(batch * m * n, 3), {{batch, m, n}});
  weft::matmul(a, b, c);
  CHECK(weft::to_vector(c) == expected);
  // Where a library made that product, weft's own is still to be checked.
  using namespace weft::detail;
  if (!c.empty() && blas_for(c.device(), gemm_element<T>, view_of(a), view_of(c)) != nullptr) {
    const auto own = stored_as(ways / 25 % 5, whole_numbers<T>(batch * m * n, 4), {{batch, m, n}});
    multiply_without_blas<T>(c.device(), a, b, own);
    CHECK(weft::to_vector(own) == expected);
  }
}

}  // namespace support
