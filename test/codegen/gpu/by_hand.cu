// The same kernels in plain CUDA or HIP. They do the same work as weft's: any size, more than 2^32 elements
// included, and rows with a pitch of their own.
#include <cstddef>

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define SHUFFLE_DOWN(value, distance) __shfl_down(value, distance)
#else
#define SHUFFLE_DOWN(value, distance) __shfl_down_sync(0xffffffff, value, distance)
#endif

using std::size_t;

extern "C" __global__ void __launch_bounds__(256) hand_saxpy(size_t n, float a, const float* x, float* y) {
  const size_t i = size_t{blockIdx.x} * 256 + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

extern "C" __global__ void __launch_bounds__(256)
    hand_triad(size_t n, double* a, const double* b, const double* c, double scalar) {
  const size_t i = size_t{blockIdx.x} * 256 + threadIdx.x;
  if (i < n) a[i] = b[i] + scalar * c[i];
}

// In these two, a block takes a multiple of 256 elements, and the host would cut a long range into pieces.
extern "C" __global__ void __launch_bounds__(256)
    hand_looped_saxpy(size_t n, unsigned per_block, float a, const float* x, float* y) {
  const size_t first = size_t{blockIdx.x} * per_block;
  const unsigned count = n - first < per_block ? static_cast<unsigned>(n - first) : per_block;
#pragma unroll 1
  for (unsigned k = threadIdx.x; k < count; k += 256) y[first + k] += a * x[first + k];
}

extern "C" __global__ void __launch_bounds__(256)
    hand_looped_triad(size_t n, unsigned per_block, double* a, const double* b, const double* c,
                      double scalar) {
  const size_t first = size_t{blockIdx.x} * per_block;
  const unsigned count = n - first < per_block ? static_cast<unsigned>(n - first) : per_block;
#pragma unroll 1
  for (unsigned k = threadIdx.x; k < count; k += 256) a[first + k] = b[first + k] + scalar * c[first + k];
}

extern "C" __global__ void __launch_bounds__(256)
    hand_stencil(size_t nz, size_t ny, size_t nx, float* out, size_t out_plane, size_t out_pitch,
                 const float* in, size_t plane, size_t pitch, float centre, float side) {
  const size_t k = blockIdx.x * blockDim.x + threadIdx.x + 1;
  const size_t j = blockIdx.y * blockDim.y + threadIdx.y + 1;
  const size_t i = blockIdx.z * blockDim.z + threadIdx.z + 1;
  if (i >= nz - 1 || j >= ny - 1 || k >= nx - 1) return;
  const auto at = [&](size_t z, size_t y, size_t x) { return in[z * plane + y * pitch + x]; };
  out[i * out_plane + j * out_pitch + k] =
      centre * at(i, j, k) + side * (at(i - 1, j, k) + at(i + 1, j, k) + at(i, j - 1, k) + at(i, j + 1, k) +
                                     at(i, j, k - 1) + at(i, j, k + 1));
}

extern "C" __global__ void __launch_bounds__(256)
    hand_narrow(int nz, int ny, int nx, float* out, size_t out_plane, size_t out_pitch, const float* in,
                size_t plane, size_t pitch, float centre, float side) {
  const int k = blockIdx.x * blockDim.x + threadIdx.x + 1;
  const int j = blockIdx.y * blockDim.y + threadIdx.y + 1;
  const int i = blockIdx.z * blockDim.z + threadIdx.z + 1;
  if (i >= nz - 1 || j >= ny - 1 || k >= nx - 1) return;
  const auto at = [&](int z, int y, int x) { return in[z * plane + y * pitch + x]; };
  out[i * out_plane + j * out_pitch + k] =
      centre * at(i, j, k) + side * (at(i - 1, j, k) + at(i + 1, j, k) + at(i, j - 1, k) + at(i, j + 1, k) +
                                     at(i, j, k - 1) + at(i, j, k + 1));
}

extern "C" __global__ void __launch_bounds__(256)
    hand_transpose(size_t rows, size_t columns, float* out, size_t out_pitch, const float* in, size_t pitch) {
  __shared__ float tile[32][33];
  const size_t top = size_t{blockIdx.y} * 32;
  const size_t left = size_t{blockIdx.x} * 32;
  const unsigned x = threadIdx.x;
#pragma unroll
  for (unsigned step = 0; step < 32; step += 8) {
    const unsigned y = threadIdx.y + step;
    if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * pitch + left + x];
  }
  __syncthreads();
#pragma unroll
  for (unsigned step = 0; step < 32; step += 8) {
    const unsigned y = threadIdx.y + step;
    if (left + y < columns && top + x < rows) out[(left + y) * out_pitch + top + x] = tile[x][y];
  }
}

extern "C" __global__ void __launch_bounds__(1024)
    hand_product(size_t m, size_t n, size_t depth, float* c, size_t c_pitch, const float* a, size_t a_pitch,
                 const float* b, size_t b_pitch) {
  __shared__ float left[32][32];
  __shared__ float right[32][32];
  const unsigned y = threadIdx.y;
  const unsigned x = threadIdx.x;
  const size_t row = size_t{blockIdx.y} * 32 + y;
  const size_t column = size_t{blockIdx.x} * 32 + x;
  float total = 0;
  for (size_t first = 0; first < depth; first += 32) {
    left[y][x] = row < m && first + x < depth ? a[row * a_pitch + first + x] : 0;
    right[y][x] = column < n && first + y < depth ? b[(first + y) * b_pitch + column] : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; ++k) total += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (row < m && column < n) c[row * c_pitch + column] = total;
}

// A block sums 4096 products, 16 to a thread. Only the last block checks its indices.
extern "C" __global__ void __launch_bounds__(256)
    hand_reduction(size_t n, const double* x, const double* y, double* partial) {
  __shared__ double warps[8];
  const size_t first = size_t{blockIdx.x} * 4096;
  double total = 0;
  if (first + 4096 <= n) {
#pragma unroll
    for (int row = 0; row < 16; ++row) {
      const size_t i = first + threadIdx.x + row * 256;
      total += x[i] * y[i];
    }
  } else {
#pragma unroll 1
    for (size_t i = first + threadIdx.x; i < n; i += 256) total += x[i] * y[i];
  }
#ifdef __HIP__
  constexpr unsigned lanes = 64;
#else
  constexpr unsigned lanes = 32;
#endif
#pragma unroll
  for (unsigned half = lanes / 2; half > 0; half /= 2) total += SHUFFLE_DOWN(total, half);
  if (threadIdx.x % lanes == 0) warps[threadIdx.x / lanes] = total;
  __syncthreads();
  if (threadIdx.x >= lanes) return;
  total = threadIdx.x < 256 / lanes ? warps[threadIdx.x] : 0;
#pragma unroll
  for (unsigned half = 128 / lanes; half > 0; half /= 2) total += SHUFFLE_DOWN(total, half);
  if (threadIdx.x == 0) partial[blockIdx.x] = total;
}

// A sparse matrix by a vector, with 32 lanes for each row.
extern "C" __global__ void __launch_bounds__(128)
    hand_sparse(unsigned rows, const int* starts, const int* columns, const float* values, const float* x,
                float* y) {
  const unsigned row = blockIdx.x * 4 + threadIdx.x / 32;
  const int lane = static_cast<int>(threadIdx.x % 32);
  if (row >= rows) return;
  float total = 0;
  for (int k = starts[row] + lane, end = starts[row + 1]; k < end; k += 32)
    total += values[k] * x[columns[k]];
#pragma unroll
  for (unsigned half = 16; half > 0; half /= 2) total += SHUFFLE_DOWN(total, half);
  if (lane == 0) y[row] = total;
}

// A block turns a column of up to 1024 levels upside down in shared memory, and adds its sum to each level.
extern "C" __global__ void __launch_bounds__(256)
    hand_columns(int levels, float* out, size_t out_pitch, const float* in, size_t pitch) {
  __shared__ float column[1024];
  __shared__ float warps[8];
  const auto own = static_cast<int>(threadIdx.x), size = static_cast<int>(blockDim.x);
  for (int k = own; k < levels; k += size) column[k] = in[blockIdx.x * pitch + k];
  __syncthreads();
  float total = 0;
  for (int k = own; k < levels; k += size) total += column[k];
#pragma unroll
  for (unsigned half = 16; half > 0; half /= 2) total += SHUFFLE_DOWN(total, half);
  if (own % 32 == 0) warps[own / 32] = total;
  __syncthreads();
  total = 0;
  for (int warp = 0; warp < size / 32; ++warp) total += warps[warp];
  for (int k = own; k < levels; k += size) out[blockIdx.x * out_pitch + k] = column[levels - 1 - k] + total;
}
