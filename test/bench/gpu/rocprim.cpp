#include <hip/hip_runtime.h>

// rocPRIM 2.10 uses these without including them.
#include <chrono>
#include <iostream>

#include <rocprim/device/device_histogram.hpp>
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>
#include <rocprim/device/device_select.hpp>

#include "vendor_libraries.hpp"

namespace gpu_bench::library {

Status sum(Scratch& scratch, const float* in, float* total, int n) {
  return rocprim::reduce(scratch.memory, scratch.bytes, in, total, static_cast<std::size_t>(n),
                         rocprim::plus<float>(), peer_stream());
}

Status inclusive_scan(Scratch& scratch, const int* in, int* out, int n) {
  return rocprim::inclusive_scan(scratch.memory, scratch.bytes, in, out, static_cast<std::size_t>(n),
                                 rocprim::plus<int>(), peer_stream());
}

Status sort(Scratch& scratch, const unsigned* in, unsigned* out, int n) {
  return rocprim::radix_sort_keys(scratch.memory, scratch.bytes, in, out, static_cast<unsigned>(n), 0, 32,
                                  peer_stream());
}

Status inclusive_scan(Scratch& scratch, const float* in, float* out, int n) {
  return rocprim::inclusive_scan(scratch.memory, scratch.bytes, in, out, static_cast<std::size_t>(n),
                                 rocprim::plus<float>(), peer_stream());
}

Status sort(Scratch& scratch, const float* in, float* out, int n) {
  return rocprim::radix_sort_keys(scratch.memory, scratch.bytes, in, out, static_cast<unsigned>(n), 0, 32,
                                  peer_stream());
}

Status sort_pairs(Scratch& scratch, const unsigned* keys, unsigned* sorted_keys, const unsigned* values,
                  unsigned* sorted_values, int n) {
  return rocprim::radix_sort_pairs(scratch.memory, scratch.bytes, keys, sorted_keys, values, sorted_values,
                                   static_cast<unsigned>(n), 0, 32, peer_stream());
}

Status copy_positive(Scratch& scratch, const float* in, float* out, unsigned* count, int n) {
  return rocprim::select(scratch.memory, scratch.bytes, in, out, count, static_cast<std::size_t>(n),
                         IsPositive{}, peer_stream());
}

Status histogram(Scratch& scratch, const float* in, unsigned* counts, int bins, float high, int n) {
  return rocprim::histogram_even(scratch.memory, scratch.bytes, in, static_cast<unsigned>(n), counts,
                                 static_cast<unsigned>(bins + 1), 0.0F, high, peer_stream());
}

}  // namespace gpu_bench::library
