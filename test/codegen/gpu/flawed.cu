// Versions of saxpy that each break one rule, to show that `check` notices.
#include <cstddef>

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

using std::size_t;

static __device__ size_t item() { return size_t{blockIdx.x} * 256 + threadIdx.x; }

extern "C" __global__ void flaw_empty(size_t /*n*/, float /*a*/, const float* /*x*/, float* /*y*/) {}

extern "C" __global__ void flaw_local(size_t n, float a, const float* x, float* y) {
  volatile float table[512];
  table[n % 512] = a;
  y[item()] += table[item() % 512] * x[item()];
}

extern "C" __global__ void flaw_call(float (*scale)(float), const float* x, float* y) {
  y[item()] += scale(x[item()]);
}

extern "C" __global__ void flaw_division(size_t n, float a, const float* x, float* y) {
  y[item()] += a * x[item() / n];
}

extern "C" __global__ void flaw_registers(const volatile float* x, volatile float* y) {
  float held[24];
#pragma unroll
  for (int k = 0; k < 24; ++k) held[k] = x[item() + k];
#pragma unroll
  for (int k = 0; k < 24; ++k) y[item() + k] = held[k];
}

extern "C" __global__ void flaw_instructions(size_t n, float a, const float* x, float* y) {
  for (size_t i = item(); i < n; i += size_t{gridDim.x} * 256) y[i] += a * x[i];
}

extern "C" __global__ void flaw_loads(size_t n, float a, const float* x, float* y) {
#pragma unroll
  for (size_t i = 0; i < 8; ++i) y[item() + i * n] += a * x[item() + i * n];
}

extern "C" __global__ void flaw_narrow(float a, const float* x, float* y) { y[item()] += a * x[item()]; }
