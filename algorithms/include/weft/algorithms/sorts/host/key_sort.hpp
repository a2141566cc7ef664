// The host's sort of numbers by their bits. algorithms/src/sorts/host/key_sort.cpp says how it works.
#pragma once

#include <weft/algorithms/layer/task.hpp>

namespace weft::detail {

// Elements at a regular distance in host memory. Both figures are in bytes.
struct Column {
  std::byte* data = nullptr;
  Index size = 0;
  Index step = 0;
};

enum class KeyKind { unsigned_integer, signed_integer, floating };

// A sort of keys of 1, 2, 4 or 8 bytes, with NaN last.
struct KeySort {
  Index count;
  KeyKind kind;
  Column keys;
  Column values{};  // of any size, or none
  bool descending = false;
  // Without this, floats ascend by their `total_order`, and there are no values.
  bool stable = true;
  // The keys are only read, and the values, of type Index, receive their positions in sorted order.
  bool positions = false;
};

// Takes one copy of the keys and values from the host's pool. If that fails it throws, and they are intact.
void sort_keys(Task& task, const KeySort& sort);

}  // namespace weft::detail
