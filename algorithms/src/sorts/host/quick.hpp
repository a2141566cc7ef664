// Highway's vqsort, where it is found and wins: on one thread, for few distinct keys, and for base cases of
// 32-bit keys that no sorting network takes.
#pragma once

#include <weft/algorithms/sorts/host/key_sort.hpp>

namespace weft::detail::cpu {

bool has_quick_sort();

// Whether it beats dealing on so many threads, by a sample of the keys. They are dense.
bool few_keys_suit_quick_sort(const KeySort& sort, int threads);
bool leaves_suit_quick_sort(Index key_bytes);

// For integers of 4 or 8 bytes.
void quick_sort(void* keys, Index count, Index key_bytes, bool is_signed = false, bool descending = false);

}  // namespace weft::detail::cpu
