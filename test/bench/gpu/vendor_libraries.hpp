// The vendors' algorithms behind one interface: cub.cpp or rocprim.cpp, and cublas.cpp. Each queues its work
// on the peers' stream.
#pragma once

#include "contest.hpp"

namespace gpu_bench::library {

#ifdef BENCH_HAS_PRIMITIVES
inline constexpr bool has_primitives = true;
#else
inline constexpr bool has_primitives = false;
#endif
#ifdef BENCH_HAS_CUBLAS
inline constexpr bool has_cublas = true;
#else
inline constexpr bool has_cublas = false;
#endif

/// Given no memory, a primitive does nothing but set `bytes` to what it needs.
struct Scratch {
  void* memory = nullptr;
  std::size_t bytes = 0;
};

struct IsPositive {
  WEFT_FUNCTION bool operator()(float value) const { return value > 0; }
};

Status sum(Scratch& scratch, const float* in, float* total, int n);
Status inclusive_scan(Scratch& scratch, const int* in, int* out, int n);
Status inclusive_scan(Scratch& scratch, const float* in, float* out, int n);
Status sort(Scratch& scratch, const unsigned* in, unsigned* out, int n);
Status sort(Scratch& scratch, const float* in, float* out, int n);
Status sort_pairs(Scratch& scratch, const unsigned* keys, unsigned* sorted_keys, const unsigned* values,
                  unsigned* sorted_values, int n);
Status copy_positive(Scratch& scratch, const float* in, float* out, unsigned* count, int n);
/// Counts in `bins` equal parts of [0, high).
Status histogram(Scratch& scratch, const float* in, unsigned* counts, int bins, float high, int n);

/// c = a b for square row-major matrices.
void multiply(const float* a, const float* b, float* c, int n);

}  // namespace gpu_bench::library
