// Applies a function of numbers to every lane. The loop has a constant count and no branch, so it becomes
// vector code wherever the function allows, and a lane gets the bits that a plain kernel's item would.
#pragma once

#include "places.hpp"

#define WEFT_DETAIL_PACK_PRAGMA(text) _Pragma(#text)
#if defined(WEFT_GPU_COMPILER)
#define WEFT_DETAIL_OVER_LANES(lanes) WEFT_INDEPENDENT
#elif defined(__clang__)
#define WEFT_DETAIL_OVER_LANES(lanes) \
  WEFT_DETAIL_PACK_PRAGMA(clang loop vectorize_width(lanes) interleave_count(1) unroll(disable))
#elif defined(WEFT_DETAIL_OPENMP_SIMD)
#define WEFT_DETAIL_OVER_LANES(lanes) _Pragma("omp simd")
#else
#define WEFT_DETAIL_OVER_LANES(lanes) WEFT_INDEPENDENT
#endif

namespace weft::detail::packs {

// A T for each lane, in memory.
template <class T, int N>
struct ByLane {
  static constexpr int lanes = lanes_in<N>;
  T items[static_cast<std::size_t>(lanes)];

  ByLane() = default;
  template <class From>
  WEFT_INLINE explicit ByLane(const From& values) {
    if constexpr (std::is_floating_point_v<T>) {
      line_at<lanes>(items).write(0, lanes_as<T, N>(values));
    } else {
      write_elements<T, N>(line_at<lanes>(items), converted_to<Packed<T, N>>(values));
    }
  }

  WEFT_INLINE T operator[](int at) const { return items[at]; }
  WEFT_INLINE void set(int at, const T& item) { items[at] = item; }
  WEFT_INLINE Packed<T, N> packed() {
    if constexpr (std::is_floating_point_v<T>) {
      return Pack<T, N>(line_at<lanes>(items).template read<T>(0));
    } else {
      return read_elements<T, N>(line_at<lanes>(items));
    }
  }
};

template <class T, int N>
struct ByLane<Complex<T>, N> {
  ByLane<T, N> real, imag;

  ByLane() = default;
  template <class From>
  WEFT_INLINE explicit ByLane(const Complex<From>& z) : real(z.real()), imag(z.imag()) {}

  WEFT_INLINE Complex<T> operator[](int at) const { return {real[at], imag[at]}; }
  WEFT_INLINE void set(int at, const Complex<T>& z) {
    real.set(at, z.real());
    imag.set(at, z.imag());
  }
  WEFT_INLINE Complex<Pack<T, N>> packed() { return {real.packed(), imag.packed()}; }
};

// A value that all lanes share stays one value, so that a constant is still seen to be one.
template <class T>
struct SharedByLanes {
  T value;
  WEFT_INLINE T operator[](int /*at*/) const { return value; }
};

template <int N, class T>
WEFT_INLINE auto column_of(const T& value) {
  if constexpr (AnyPacked<T>) {
    return ByLane<ItemOf<T>, N>(value);
  } else {
    return SharedByLanes<T>{value};
  }
}

// Calls `body(lane)`. Its locals are its own: under `omp simd` those of the loop itself would become arrays.
template <int N, class Body>
WEFT_INLINE void over_lanes(const Body& body) {
  constexpr int lanes = lanes_in<N>;
  if constexpr (lanes == 1) {
    body(0);
  } else {
    WEFT_DETAIL_OVER_LANES(lanes)
    for (int at = 0; at < lanes; ++at) body(at);
  }
}

template <int N, class F, class... Columns>
WEFT_INLINE auto over_columns(const F& f, const Columns&... columns) {
  ByLane<decltype(f(columns[0]...)), N> results;
  over_lanes<N>([&](int at) WEFT_DETAIL_PART { results.set(at, f(columns[at]...)); });
  return results.packed();
}

template <class F, class... Values>
WEFT_INLINE auto each_lane(const F& f, const Values&... values) {
  constexpr int width = width_among<Values...>;
  return over_columns<width>(f, column_of<width>(values)...);
}

}  // namespace weft::detail::packs

#undef WEFT_DETAIL_OVER_LANES
#undef WEFT_DETAIL_PACK_PRAGMA
