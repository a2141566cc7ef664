// Stands in for those of CUB's headers that weft's library includes.
#pragma once

#include <cuda_runtime_api.h>

#include <weft_sim/primitives.hpp>

// NOLINTBEGIN(readability-identifier-naming)
namespace THRUST_CUB_WRAPPED_NAMESPACE::cub {

namespace stand_in = weft_sim::primitives;

template <class T>
struct DoubleBuffer : stand_in::Buffers<T> {
  DoubleBuffer(T* first, T* alternate) : stand_in::Buffers<T>{{first, alternate}} {}
  T* Current() const { return this->sides[this->current]; }
};

struct DeviceRadixSort {
  template <class Key>
  static cudaError_t SortKeys(void* scratch, size_t& bytes, DoubleBuffer<Key>& keys, size_t count,
                              int /*begin_bit*/, int end_bit, cudaStream_t stream) {
    return cudaError_t(stand_in::sort<Key, char>(scratch, bytes, keys, nullptr, count, end_bit, stream));
  }
  template <class Key, class Value>
  static cudaError_t SortPairs(void* scratch, size_t& bytes, DoubleBuffer<Key>& keys,
                               DoubleBuffer<Value>& values, size_t count, int /*begin_bit*/, int end_bit,
                               cudaStream_t stream) {
    return cudaError_t(stand_in::sort<Key, Value>(scratch, bytes, keys, &values, count, end_bit, stream));
  }
};

struct DeviceScan {
  template <class T>
  static cudaError_t InclusiveSum(void* scratch, size_t& bytes, const T* in, T* out, int count,
                                  cudaStream_t stream) {
    return cudaError_t(stand_in::add_up(scratch, bytes, in, out, false, T{}, size_t(count), stream));
  }
  template <class T, class Op>
  static cudaError_t ExclusiveScan(void* scratch, size_t& bytes, const T* in, T* out, Op /*adds*/, T initial,
                                   int count, cudaStream_t stream) {
    return cudaError_t(stand_in::add_up(scratch, bytes, in, out, true, initial, size_t(count), stream));
  }
};

struct DeviceSelect {
  template <class T, class Count>
  static cudaError_t Flagged(void* scratch, size_t& bytes, const T* in, const unsigned char* flags, T* out,
                             Count* kept, int count, cudaStream_t stream) {
    return cudaError_t(stand_in::select(scratch, bytes, in, flags, out, kept, size_t(count), stream));
  }
  template <class T, class Count>
  static cudaError_t Unique(void* scratch, size_t& bytes, const T* in, T* out, Count* kept, int count,
                            cudaStream_t stream) {
    return Flagged(scratch, bytes, in, nullptr, out, kept, count, stream);
  }
};

struct DeviceHistogram {
  template <class Sample>
  static cudaError_t HistogramEven(void* scratch, size_t& bytes, const Sample* samples, unsigned* counts,
                                   int levels, int low, int high, int count, cudaStream_t stream) {
    return cudaError_t(
        stand_in::count(scratch, bytes, samples, counts, levels - 1, low, high, size_t(count), stream));
  }
};

}  // namespace THRUST_CUB_WRAPPED_NAMESPACE::cub
// NOLINTEND(readability-identifier-naming)
