// expect: This file launches a kernel that may run on a GPU
#include <weft/core.hpp>

// Without a GPU's compiler a file may hold arrays, and launch on the host.
float first_of(const weft::Array<float>& values) {
  const weft::Array<float> copy = values.to(weft::host());
  weft::for_groups<4>(weft::host(), 4,
                      [&](weft::Group<4> g) { g.once([&] { weft::atomic_add(copy(0), 1); }); });
  return weft::reduce(weft::host(), 1, 0.0F, weft::plus, [&](weft::Index i) { return copy(i); });
}

#ifndef HOST_ONLY
void clear(weft::Array<float> values) {
  weft::for_each(values.size(), WEFT_KERNEL(weft::Index i) { values(i) = 0; });
}
#endif
