#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "vendor_libraries.hpp"

namespace gpu_bench::library {

Status sum(Scratch& scratch, const float* in, float* total, int n) {
  return cub::DeviceReduce::Sum(scratch.memory, scratch.bytes, in, total, n, peer_stream());
}

Status inclusive_scan(Scratch& scratch, const int* in, int* out, int n) {
  return cub::DeviceScan::InclusiveSum(scratch.memory, scratch.bytes, in, out, n, peer_stream());
}

Status sort(Scratch& scratch, const unsigned* in, unsigned* out, int n) {
  return cub::DeviceRadixSort::SortKeys(scratch.memory, scratch.bytes, in, out, n, 0, 32, peer_stream());
}

Status inclusive_scan(Scratch& scratch, const float* in, float* out, int n) {
  return cub::DeviceScan::InclusiveSum(scratch.memory, scratch.bytes, in, out, n, peer_stream());
}

Status sort(Scratch& scratch, const float* in, float* out, int n) {
  return cub::DeviceRadixSort::SortKeys(scratch.memory, scratch.bytes, in, out, n, 0, 32, peer_stream());
}

Status sort_pairs(Scratch& scratch, const unsigned* keys, unsigned* sorted_keys, const unsigned* values,
                  unsigned* sorted_values, int n) {
  return cub::DeviceRadixSort::SortPairs(scratch.memory, scratch.bytes, keys, sorted_keys, values,
                                         sorted_values, n, 0, 32, peer_stream());
}

Status copy_positive(Scratch& scratch, const float* in, float* out, unsigned* count, int n) {
  return cub::DeviceSelect::If(scratch.memory, scratch.bytes, in, out, count, n, IsPositive{}, peer_stream());
}

Status histogram(Scratch& scratch, const float* in, unsigned* counts, int bins, float high, int n) {
  return cub::DeviceHistogram::HistogramEven(scratch.memory, scratch.bytes, in, counts, bins + 1, 0.0F, high,
                                             n, peer_stream());
}

}  // namespace gpu_bench::library
