// The vendor's stable radix sort, as weft's library holds it.
#pragma once

#include <weft/algorithms/layer/gpu/primitives.hpp>
#include <weft/core/launch/deferred/chain.hpp>

namespace weft::detail {

struct WordSort {
  const char* operation;
  Device device;
  Index count;
  Operand keys;
  Operand values;  // or none
  int bits;        // the low ones of a key, in which alone keys differ
};

// For the integers of 32 and 64 bits. Takes one copy of the keys and values from the pool, and only then
// calls `prepare`, which may change them.
template <class Key>
void sort_words(const WordSort& sort, HostCode prepare);

}  // namespace weft::detail
