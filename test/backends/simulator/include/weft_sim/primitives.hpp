// What stands in for CUB and rocPRIM: their documented behaviour, as unhelpful as that allows. Each call is
// one piece of work on its stream.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <vector>

namespace weft_sim::primitives {

/// The protocol of every call. Without scratch it only says how much it needs. With too little, or on another
/// device than the current one, it fails. The work overwrites the scratch. Returns the vendor's error number.
int call(const char* name, void* scratch, std::size_t& bytes, std::size_t items, void* stream,
         std::function<void()> work);

/// An array and its spare, of which `current` holds the elements.
template <class T>
struct Buffers {
  T* sides[2];
  int current = 0;
};

/// Stable, by the keys' low bits. It ends on either side, and leaves rubbish on the other.
template <class Key, class Value = char>
int sort(void* scratch, std::size_t& bytes, Buffers<Key>& keys, Buffers<Value>* values, std::size_t count,
         int bits, void* stream) {
  const int from = keys.current, to = count % 2 == 0 ? from : 1 - from;
  const Buffers<Key> by = keys;
  const Buffers<Value> with = values != nullptr ? *values : Buffers<Value>{};
  if (scratch != nullptr) keys.current = to;
  if (scratch != nullptr && values != nullptr) values->current = to;
  return call("RadixSort", scratch, bytes, count, stream, [=] {
    const Key mask = bits == 8 * sizeof(Key) ? ~Key{0} : (Key{1} << bits) - 1;
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [key = by.sides[from], mask](std::size_t a, std::size_t b) {
      return (key[a] & mask) != (key[b] & mask) ? (key[a] & mask) < (key[b] & mask) : a < b;
    });
    const auto rearrange = [&]<class T>(const Buffers<T>& buffers) {
      const std::vector<T> before(buffers.sides[from], buffers.sides[from] + count);
      std::memset(buffers.sides[1 - to], 0x5a, count * sizeof(T));
      for (std::size_t i = 0; i < count; ++i) buffers.sides[to][i] = before[order[i]];
    };
    rearrange(by);
    if (with.sides[0] != nullptr) rearrange(with);
  });
}

template <class T>
int add_up(void* scratch, std::size_t& bytes, const T* in, T* out, bool exclusive, T initial,
           std::size_t count, void* stream) {
  return call("Scan", scratch, bytes, count, stream, [=] {
    T total = initial;
    for (std::size_t i = 0; i < count; ++i) {
      const T before = total;
      total += in[i];
      out[i] = exclusive ? before : total;
    }
  });
}

/// Without flags, keeps the first of each run.
template <class T, class Count>
int select(void* scratch, std::size_t& bytes, const T* in, const unsigned char* flags, T* out, Count* kept,
           std::size_t count, void* stream) {
  return call("Select", scratch, bytes, count, stream, [=] {
    *kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (flags != nullptr ? flags[i] != 0 : i == 0 || in[i] != in[i - 1]) out[(*kept)++] = in[i];
    }
  });
}

/// The bins' width is rounded down, as rocPRIM's is.
template <class Sample>
int count(void* scratch, std::size_t& bytes, const Sample* samples, unsigned* counts, int bins, int low,
          int high, std::size_t size, void* stream) {
  return call("Histogram", scratch, bytes, size, stream, [=] {
    std::fill_n(counts, bins, 0U);
    for (std::size_t i = 0; i < size; ++i) {
      if (samples[i] >= low && samples[i] < high) ++counts[(samples[i] - low) / ((high - low) / bins)];
    }
  });
}

}  // namespace weft_sim::primitives
