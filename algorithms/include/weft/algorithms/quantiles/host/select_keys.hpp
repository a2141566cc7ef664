// The host's selection of keys. algorithms/src/quantiles/host/select_keys.cpp says how it works.
#pragma once

#include <weft/algorithms/layer/task.hpp>
#include <weft/algorithms/quantiles/keys.hpp>

namespace weft::detail::quantiles {

struct KeySelection {
  const void* values;
  // Stores the keys of `count` values, which lie `step` apart from the one numbered `first`.
  void (*load)(const void* values, Index first, Index step, Index count, Key* keys);
  Index sheets, length, columns;
  Index place;
  Picked* picked;
};

void select_keys(Task& task, const KeySelection& selection);

// Where in a long line the sample of that number is taken: somewhere in its own stretch, so that no period of
// the values biases them all.
inline Index sample_place(Index number, Index stretch) {
  const Key mixed = static_cast<Key>(number) * 0x9e3779b97f4a7c15U;
  return number * stretch +
         static_cast<Index>(((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9U >> 32) % static_cast<Key>(stretch));
}

}  // namespace weft::detail::quantiles
