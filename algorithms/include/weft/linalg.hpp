// Matrix products.
#pragma once

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <weft/algorithms/layer/hold.hpp>
#include <weft/algorithms/layer/task.hpp>
#include <weft/algorithms/layer/versions.hpp>
#include <weft/algorithms/linalg/library.hpp>
#include <weft/algorithms/linalg/tiles.hpp>
#include <weft/core/array/transfer.hpp>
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

// Any matrix or batch as the one type that the product is compiled for.
template <class Element, class T, int Rank, class Layout>
Array<Element, 3, Strided> as_batch(const Array<T, Rank, Layout>& array) {
  Extents<3> extents{{1, 1, 1}};
  Extents<3> strides{};
  for (int axis = 0; axis < Rank; ++axis) {
    extents[3 - Rank + axis] = array.extent(axis);
    strides[3 - Rank + axis] = array.stride(axis);
  }
  return Hold(array).array<Array<Element, 3, Strided>>(reinterpret_cast<Element*>(array.data()), extents,
                                                       strides);
}

// Null where the device has none.
inline Blas blas_on(Device device) {
  return with_version(device, [](auto version) -> Blas {
    if constexpr (std::is_same_v<decltype(version), OnHost>) {
      return host_blas();
    } else if constexpr (std::is_same_v<decltype(version), OnGpu>) {
      return gpu_blas();
    } else {
      return nullptr;
    }
  });
}

template <class T>
void matmul_by_tiles(Device device, const Array<const T, 3, Strided>& a, const Array<const T, 3, Strided>& b,
                     const Array<T, 3, Strided>& c) {
  with_version(device, [&](auto version) { launch_tiled_product(version.device, a, b, c); });
}

template <class T>
void multiply_batches(Array<const T, 3, Strided> a, Array<const T, 3, Strided> b,
                      const Array<T, 3, Strided>& c) {
  const Device device = weft::device_of("matmul", a, b, c);
  if (c.empty()) return;
  check_input("matmul", a);
  check_input("matmul", b);
  begin_output("matmul", c);
  const Blas blas = blas_on(device);
  const bool by_library = blas != nullptr && fits_library(view_of(a), view_of(c));
  if (may_overlap(view_of(c), view_of(a)) || may_overlap(view_of(c), view_of(b)) ||
      (by_library && !suits_library(view_of(c)))) {
    const Array<T, 3, Strided> result(device, uninitialized, "matmul's result", c.extents());
    multiply_batches(a, b, result);
    return weft::copy(c, result);
  }
  if (!by_library) return matmul_by_tiles(device, a, b, c);

  if (!suits_library(view_of(a))) a = a.to(device);
  if (!suits_library(view_of(b))) b = b.to(device);
  using enum Gemm::Element;
  constexpr Gemm::Element element =
      is_complex<T> ? (sizeof(T) == 8 ? complex32 : complex64) : (sizeof(T) == 4 ? real32 : real64);
  const Gemm gemm = gemm_of(element, view_of(a), view_of(b), view_of(c));
  Task::run(device, "matmul", c.size(), Both{Both{a, b}, c},
            [=](Task& task, const auto& /*held*/) { blas(task, gemm); });
}

}  // namespace detail

/// c = a b, in any layouts; at rank 3, for each index of the first axis. `c` may overlap the factors. On a
/// GPU it does not wait. Uses the device's BLAS where there is one.
template <class A, class B, class T, int Rank, class LayoutA, class LayoutB, class LayoutC>
void matmul(const Array<A, Rank, LayoutA>& a, const Array<B, Rank, LayoutB>& b,
            const Array<T, Rank, LayoutC>& c) {
  using Element = typename detail::ProductElement<T>::type;
  static_assert(Rank == 2 || Rank == 3, "weft::matmul takes matrices (rank 2) or batches of them (rank 3).");
  static_assert(std::is_same_v<const A, const T> && std::is_same_v<const B, const T> && !std::is_const_v<T>,
                "weft::matmul needs a writable result, and one element type for all three arrays.");
  static_assert(std::is_same_v<Element, float> || std::is_same_v<Element, double> ||
                    std::is_same_v<Element, Complex<float>> || std::is_same_v<Element, Complex<double>>,
                "weft::matmul multiplies float, double, and weft::Complex or std::complex of either.");
  const detail::View result = detail::view_of(c);
  detail::check_matmul(detail::view_of(a), detail::view_of(b), &result);
  detail::multiply_batches<Element>(detail::as_batch<const Element>(a), detail::as_batch<const Element>(b),
                                    detail::as_batch<Element>(c));
}

/// The product as a new array, on the factors' device.
template <class A, class B, int Rank, class LayoutA, class LayoutB>
Array<std::remove_const_t<A>, Rank> matmul(const Array<A, Rank, LayoutA>& a,
                                           const Array<B, Rank, LayoutB>& b) {
  static_assert(Rank == 2 || Rank == 3, "weft::matmul takes matrices (rank 2) or batches of them (rank 3).");
  detail::check_matmul(detail::view_of(a), detail::view_of(b), nullptr);
  Extents<Rank> extents = a.extents();
  extents[Rank - 1] = b.extent(Rank - 1);
  const Array<std::remove_const_t<A>, Rank> c(weft::device_of("matmul", a, b), uninitialized, extents);
  weft::matmul(a, b, c);
  return c;
}

template <class... Arrays>
auto matmul(const Queue& queue, const Arrays&... arrays) {
  const QueueScope scope(queue);
  return weft::matmul(arrays...);
}

}  // namespace weft

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
