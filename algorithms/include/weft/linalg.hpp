// Matrix products.
#pragma once

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <weft/algorithms/layer/arrays.hpp>
#include <weft/algorithms/layer/task.hpp>
#include <weft/algorithms/layer/versions.hpp>
#include <weft/algorithms/linalg/host/patches.hpp>
#include <weft/algorithms/linalg/library.hpp>
#include <weft/algorithms/linalg/tiles.hpp>
#include <weft/core/values/complex.hpp>

namespace weft {

namespace detail {

// Kernels see std::complex as weft::Complex, which has its layout.
template <class T>
struct ProductElement {
  using type = T;
};
template <ForeignComplex T>
struct ProductElement<T> {
  using type = Complex<typename T::value_type>;
};

// Any vector, matrix or batch as the one type that the product is compiled for.
template <class Element, class T, int Rank, class Layout>
Array<Element, 3, Strided> as_batch(const Array<T, Rank, Layout>& array, ProductAxes present) {
  Extents<3> extents{{1, 1, 1}};
  Extents<3> strides{};
  for (int axis = 0, own = 0; axis < 3; ++axis) {
    if (!present.has[axis]) continue;
    extents[axis] = array.extent(own);
    strides[axis] = array.stride(own++);
  }
  return Hold(array).array<Array<Element, 3, Strided>>(reinterpret_cast<Element*>(array.data()), extents,
                                                       strides);
}

// A batch of one as a longer one, in the same memory.
template <class T>
Array<T, 3, Strided> repeated(const Array<T, 3, Strided>& batch, Index length) {
  if (batch.extent(0) == length) return batch;
  return Hold(batch).array<Array<T, 3, Strided>>(batch.data(),
                                                 Extents{length, batch.extent(1), batch.extent(2)},
                                                 Extents{Index{0}, batch.stride(1), batch.stride(2)});
}

template <class A, class B>
constexpr int product_rank() {
  static_assert(
      A::rank <= 3 && B::rank <= 3 && A::rank + B::rank > 2,
      "weft::matmul takes matrices (rank 2) or batches of them (rank 3), and one factor may be a vector. "
      "For two vectors, use weft::dot.");
  return (A::rank == 3 || B::rank == 3 ? 1 : 0) + (A::rank > 1 ? 1 : 0) + (B::rank > 1 ? 1 : 0);
}

template <class T>
inline constexpr Gemm::Element gemm_element =
    is_complex<T> ? (sizeof(T) == 8 ? Gemm::Element::complex32 : Gemm::Element::complex64)
                  : (sizeof(T) == 4 ? Gemm::Element::real32 : Gemm::Element::real64);

// Null where the device has none, or weft's own product is the faster.
inline Blas blas_for(Device device, Gemm::Element element, const View& a, const View& c) {
  if (!fits_library(a, c)) return nullptr;
  return with_version(device, [&](auto version) -> Blas {
    if constexpr (std::is_same_v<decltype(version), OnHost>) {
      return is_small_product(element, a, c) ? nullptr : host_blas();
    } else if constexpr (std::is_same_v<decltype(version), OnGpu>) {
      return gpu_blas();
    } else {
      return nullptr;
    }
  });
}

template <class T, class Where>
void multiply_without_blas(Where device, const Array<const T, 3, Strided>& a,
                           const Array<const T, 3, Strided>& b, const Array<T, 3, Strided>& c) {
  with_version(device, [&](auto version) {
    if constexpr (std::is_same_v<decltype(version), OnHost>) {
      Task::run(device, "matmul", c.size(), Both{Both{a, b}, c}, [](Task& task, const auto& held) {
        multiply_in_patches(task, gemm_element<T>, view_of(held.first.first), view_of(held.first.second),
                            view_of(held.second));
      });
    } else {
      launch_product(version.device, repeated(a, c.extent(0)), repeated(b, c.extent(0)), c);
    }
  });
}

template <class Where, class T>
void multiply_batches(Array<const T, 3, Strided> a, Array<const T, 3, Strided> b,
                      const Array<T, 3, Strided>& c) {
  const Where device = device_for<Where>("matmul", a, b, c);
  if (c.empty()) return;
  check_input("matmul", a);
  check_input("matmul", b);
  begin_output("matmul", c);
  const Blas blas = blas_for(device, gemm_element<T>, view_of(a), view_of(c));
  const bool by_library = blas != nullptr;
  if (may_overlap(view_of(c), view_of(a)) || may_overlap(view_of(c), view_of(b)) ||
      (by_library && !suits_library(view_of(c)))) {
    const Array<T, 3, Strided> result(device, uninitialized, "matmul's result", c.extents());
    multiply_batches<Where>(a, b, result);
    return weft::copy(c, result);
  }
  if (!by_library) return multiply_without_blas(device, a, b, c);

  if (!suits_library(view_of(a))) a = a.to(device);
  if (!suits_library(view_of(b))) b = b.to(device);
  const Gemm gemm = gemm_of(gemm_element<T>, view_of(a), view_of(b), view_of(c));
  Task::run(device, "matmul", c.size(), Both{Both{a, b}, c},
            [=](Task& task, const auto& /*held*/) { blas(task, gemm); });
}

}  // namespace detail

/// c = a b, in any layouts; at rank 3, for each index of the first axis. As in NumPy, a matrix or a batch of
/// one meets every matrix of a batch, and a vector is a row on the left or a column on the right. `c` may
/// overlap the factors. On a GPU it does not wait. Uses the device's BLAS where that is faster.
template <class Where = Device, detail::AnyOrigin A, detail::AnyOrigin B, detail::AnyOrigin C>
void matmul(const A& a, const B& b, const C& c) {
  using T = typename C::element_type;
  using Element = typename detail::ProductElement<T>::type;
  static_assert(
      C::rank == detail::product_rank<A, B>(),
      "The result of weft::matmul has the greater rank of the factors, less one if either is a vector.");
  static_assert(std::is_same_v<typename A::value_type, T> && std::is_same_v<typename B::value_type, T>,
                "weft::matmul needs a writable result, and one element type for all three arrays.");
  static_assert(std::is_same_v<Element, float> || std::is_same_v<Element, double> ||
                    std::is_same_v<Element, Complex<float>> || std::is_same_v<Element, Complex<double>>,
                "weft::matmul multiplies float, double, and weft::Complex or std::complex of either.");
  using namespace detail;
  check_product(view_of(a), view_of(b), view_of(c));
  multiply_batches<Where, Element>(as_batch<const Element>(base_of(a), left_axes(A::rank)),
                                   as_batch<const Element>(base_of(b), right_axes(B::rank)),
                                   as_batch<Element>(base_of(c), result_axes(A::rank, B::rank)));
}

/// The product as a new array, on the factors' device. It has the rows of `a` and the columns of `b`.
template <class Where = Device, detail::AnyOrigin A, detail::AnyOrigin B>
auto matmul(const A& a, const B& b) {
  using namespace detail;
  const Domain product = product_of(view_of(a), view_of(b));
  auto c = new_result<typename A::value_type, product_rank<A, B>(), (has_origin<A> || has_origin<B>)>(
      device_for<Where>("matmul", a, b), {}, product);
  weft::matmul<Where>(a, b, c);
  return c;
}
WEFT_DETAIL_PLACE_FIRST(matmul)

}  // namespace weft

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
