// Stands in for rocPRIM's header of this name, with the calls that weft's library makes.
#pragma once

#include <hip/hip_runtime_api.h>

#include <weft_sim/primitives.hpp>

// NOLINTBEGIN(readability-identifier-naming)
namespace rocprim {

namespace stand_in = weft_sim::primitives;
using std::equal_to;
using std::plus;

template <class T>
struct double_buffer {
  double_buffer(T* first, T* alternate) : buffers{{first, alternate}} {}
  T* current() const { return buffers.sides[buffers.current]; }
  stand_in::Buffers<T> buffers;
};

template <class Key>
hipError_t radix_sort_keys(void* scratch, size_t& bytes, double_buffer<Key>& keys, size_t count,
                           unsigned /*begin_bit*/, unsigned end_bit, hipStream_t stream) {
  return hipError_t(
      stand_in::sort<Key, char>(scratch, bytes, keys.buffers, nullptr, count, int(end_bit), stream));
}

template <class Key, class Value>
hipError_t radix_sort_pairs(void* scratch, size_t& bytes, double_buffer<Key>& keys,
                            double_buffer<Value>& values, size_t count, unsigned /*begin_bit*/,
                            unsigned end_bit, hipStream_t stream) {
  return hipError_t(
      stand_in::sort(scratch, bytes, keys.buffers, &values.buffers, count, int(end_bit), stream));
}

template <class T>
hipError_t inclusive_scan(void* scratch, size_t& bytes, const T* in, T* out, size_t count, plus<T> /*op*/,
                          hipStream_t stream) {
  return hipError_t(stand_in::add_up(scratch, bytes, in, out, false, T{}, count, stream));
}

template <class T>
hipError_t exclusive_scan(void* scratch, size_t& bytes, const T* in, T* out, T initial, size_t count,
                          plus<T> /*op*/, hipStream_t stream) {
  return hipError_t(stand_in::add_up(scratch, bytes, in, out, true, initial, count, stream));
}

template <class T, class Count>
hipError_t select(void* scratch, size_t& bytes, const T* in, const unsigned char* flags, T* out, Count* kept,
                  size_t count, hipStream_t stream) {
  return hipError_t(stand_in::select(scratch, bytes, in, flags, out, kept, count, stream));
}

template <class T, class Count>
hipError_t unique(void* scratch, size_t& bytes, const T* in, T* out, Count* kept, size_t count,
                  equal_to<T> /*same*/, hipStream_t stream) {
  return hipError_t(stand_in::select(scratch, bytes, in, nullptr, out, kept, count, stream));
}

template <class Sample>
hipError_t histogram_even(void* scratch, size_t& bytes, const Sample* samples, unsigned count,
                          unsigned* counts, unsigned levels, int low, int high, hipStream_t stream) {
  return hipError_t(
      stand_in::count(scratch, bytes, samples, counts, int(levels) - 1, low, high, count, stream));
}

}  // namespace rocprim
// NOLINTEND(readability-identifier-naming)
