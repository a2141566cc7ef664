// A stable sort of integers, by CUB or rocPRIM. Each type of key takes long to compile, and has a file of its
// own.
#pragma once

#include <weft/algorithms/sorts/gpu/word_sort.hpp>

#include "../../../layer/gpu/primitives.hpp"

#ifdef CUDART_VERSION
#include <cub/device/device_radix_sort.cuh>
#else
#include <rocprim/device/device_radix_sort.hpp>
#endif

namespace weft::detail {

// An array and its spare. Each pass of the sort moves the elements from one to the other.
template <class T>
struct Buffers {
  T *given, *spare;
};

template <class Key, class Value>
struct RadixSort {
  static constexpr bool has_values = !std::is_void_v<Value>;
  Buffers<Key> keys;
  Buffers<Value> values;
  std::size_t count;
  int bits;

  GpuStatus operator()(PrimitiveCall& call) const {
    const Key* sorted_keys = nullptr;
    const void* sorted_values = nullptr;
    GpuStatus status = sort(call, sorted_keys, sorted_values);
    if (call.scratch == nullptr) return status;
    const auto bring_back = [&](void* to, const void* from, std::size_t size) {
      if (status == WEFT_VENDOR(Success) && from != to)
        status = WEFT_VENDOR(MemcpyAsync)(to, from, count * size, WEFT_VENDOR(MemcpyDefault), call.stream);
    };
    bring_back(keys.given, sorted_keys, sizeof(Key));
    if constexpr (has_values) bring_back(values.given, sorted_values, sizeof(Value));
    return status;
  }

#ifdef CUDART_VERSION
  GpuStatus sort(PrimitiveCall& call, const Key*& sorted_keys, const void*& sorted_values) const {
    namespace cub = weft_vendor::cub;
    cub::DoubleBuffer<Key> by(keys.given, keys.spare);
    GpuStatus status{};
    if constexpr (has_values) {
      cub::DoubleBuffer<Value> with(values.given, values.spare);
      status =
          cub::DeviceRadixSort::SortPairs(call.scratch, call.bytes, by, with, count, 0, bits, call.stream);
      sorted_values = with.Current();
    } else {
      status = cub::DeviceRadixSort::SortKeys(call.scratch, call.bytes, by, count, 0, bits, call.stream);
    }
    sorted_keys = by.Current();
    return status;
  }
#else
  GpuStatus sort(PrimitiveCall& call, const Key*& sorted_keys, const void*& sorted_values) const {
    rocprim::double_buffer<Key> by(keys.given, keys.spare);
    const auto end_bit = static_cast<unsigned>(bits);
    GpuStatus status{};
    if constexpr (has_values) {
      rocprim::double_buffer<Value> with(values.given, values.spare);
      status = rocprim::radix_sort_pairs(call.scratch, call.bytes, by, with, count, 0, end_bit, call.stream);
      sorted_values = with.current();
    } else {
      status = rocprim::radix_sort_keys(call.scratch, call.bytes, by, count, 0, end_bit, call.stream);
    }
    sorted_keys = by.current();
    return status;
  }
#endif
};

template <class Key>
void sort_words(const WordSort& sort, HostCode prepare) {
  const Temporary keys(sort.device, "a sort's spare keys", sort.count, sizeof(Key));
  const Temporary values(sort.device, "a sort's spare values", sort.count,
                         static_cast<Index>(sort.values.element_size));
  const auto run = [&]<class Value>(Value* given) {
    const ReadyPrimitive ready(
        sort.device,
        RadixSort<Key, Value>{{reinterpret_cast<Key*>(sort.keys.data), reinterpret_cast<Key*>(keys.data)},
                              {given, static_cast<Value*>(static_cast<void*>(values.data))},
                              static_cast<std::size_t>(sort.count),
                              sort.bits});
    prepare();
    ready.run(sort.operation, sort.count, Both{Both{sort.keys, sort.values}, Both{keys.hold, values.hold}});
  };
  if (sort.values.element_size == 0) return run(static_cast<void*>(nullptr));
  with_word(sort.values.element_size,
            [&]<class Word>(Word /*type*/) { run(reinterpret_cast<Word*>(sort.values.data)); });
}

}  // namespace weft::detail
