// Streaming kernels as a specialist writes them. One element for each thread leaves too few bytes in flight
// to fill a recent GPU's memory bandwidth, so these move 16 bytes at a time, and need arrays that are so
// aligned.
#pragma once

#include <cstddef>

namespace gpu_bench {

inline constexpr unsigned tuned_threads = 256;

template <class T>
struct alignas(16) Pack {
  static constexpr unsigned size = 16 / sizeof(T);
  T at[size];
};

// out = a + scalar b, where `out` may be `a`. A thread takes one pack.
template <class T>
__global__ void __launch_bounds__(tuned_threads)
    tuned_triad(std::size_t n, T* out, const T* a, const T* __restrict__ b, T scalar) {
  const std::size_t first = (std::size_t{blockIdx.x} * tuned_threads + threadIdx.x) * Pack<T>::size;
  if (first + Pack<T>::size <= n) {
    Pack<T> sum = *reinterpret_cast<const Pack<T>*>(a + first);
    const Pack<T> scaled = *reinterpret_cast<const Pack<T>*>(b + first);
    for (unsigned k = 0; k < Pack<T>::size; ++k) sum.at[k] += scalar * scaled.at[k];
    *reinterpret_cast<Pack<T>*>(out + first) = sum;
  } else {
    for (std::size_t i = first; i < n; ++i) out[i] = a[i] + scalar * b[i];
  }
}

// A thread adds up one column over a band of rows, and then adds that to a zeroed total.
inline constexpr unsigned tuned_band = 128;
static __global__ void __launch_bounds__(tuned_threads)
    tuned_column_sums(std::size_t rows, std::size_t columns, const float* __restrict__ in, float* totals) {
  const std::size_t column = std::size_t{blockIdx.x} * tuned_threads + threadIdx.x;
  const std::size_t first = std::size_t{blockIdx.y} * tuned_band,
                    last = first + tuned_band < rows ? first + tuned_band : rows;
  if (column >= columns) return;
  float total = 0;
#pragma unroll 16
  for (std::size_t row = first; row < last; ++row) total += in[row * columns + column];
  atomicAdd(totals + column, total);
}

// It runs once for each block, so shuffles would gain nothing, and it suits any width of warp.
template <unsigned Threads>
WEFT_DEVICE_ONLY inline void store_block_total(double total, double* out) {
  __shared__ double totals[Threads];
  totals[threadIdx.x] = total;
  for (unsigned half = Threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) totals[threadIdx.x] = total += totals[threadIdx.x + half];
  }
  if (threadIdx.x == 0) *out = total;
}

// For a grid that just fills the device.
static __global__ void __launch_bounds__(tuned_threads)
    tuned_dot(std::size_t n, const double* __restrict__ x, const double* __restrict__ y, double* partial) {
  const std::size_t thread = std::size_t{blockIdx.x} * tuned_threads + threadIdx.x;
  const std::size_t threads = std::size_t{gridDim.x} * tuned_threads;
  double total = thread == 0 && n % 2 == 1 ? x[n - 1] * y[n - 1] : 0;
#pragma unroll 2
  for (std::size_t pack = thread; pack < n / 2; pack += threads) {
    const Pack<double> a = reinterpret_cast<const Pack<double>*>(x)[pack];
    const Pack<double> b = reinterpret_cast<const Pack<double>*>(y)[pack];
    total += a.at[0] * b.at[0] + a.at[1] * b.at[1];
  }
  store_block_total<tuned_threads>(total, partial + blockIdx.x);
}

// For one block of 1024 threads.
static __global__ void __launch_bounds__(1024)
    add_partials(unsigned count, const double* __restrict__ partial, double* result) {
  double total = 0;
#pragma unroll 8
  for (unsigned i = threadIdx.x; i < count; i += 1024) total += partial[i];
  store_block_total<1024>(total, result);
}

}  // namespace gpu_bench
