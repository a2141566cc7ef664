// What the files of everyday kernels share. Each is compiled for every library and for both kinds of index.
#pragma once

#include <cstdint>
#include <weft/core.hpp>

#include "harness/bench.hpp"
#include "workload.hpp"

namespace EVERYDAY_NAMESPACE {

using everyday::Workload;
using weft::Array;
using weft::Range;

/// The type of the kernels' parameters and of the sizes that they capture.
using Int = EVERYDAY_INDEX;

// The sizes of a rank's share of a grid, or of its particles. They fit the last cache.
struct Sizes {
  Int ny = 300, nx = 402;
  Int levels = 42, rows = 50, columns = 70;
  Int particles = 100'000;
};

/// No compiler sees through this, as none sees the sizes that a program reads from a file.
inline Sizes sizes() {
  Sizes known;
  bench::clobber(&known);
  return known;
}

/// An array of irregular values from `low` up to `high`, which are the same for every library.
template <class T = double, class... Extents>
Array<T, sizeof...(Extents)> noise(std::uint64_t seed, double low, double high, Extents... extents) {
  const Array<T, sizeof...(Extents)> array("noise", extents...);
  for (T *at = array.data(), *end = at + array.size(); at != end; ++at) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    *at = static_cast<T>(low + (high - low) * 0x1p-53 * static_cast<double>(seed >> 11));
  }
  return array;
}

template <class... Arrays>
auto values_of(Arrays... arrays) {
  return [=] {
    std::vector<double> values;
    (values.insert(values.end(), arrays.data(), arrays.data() + arrays.size()), ...);
    return values;
  };
}

/// The workload that calls `Run` on new data.
template <class Data, void (*Run)(const Data&)>
Workload workload_of() {
  const Data data;
  return {[data] { Run(data); }, values_of(data.out)};
}

}  // namespace EVERYDAY_NAMESPACE
