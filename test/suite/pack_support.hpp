// Runs one kernel in packs and item by item.
#pragma once

#include "support.hpp"

namespace support {

/// What holds a T for the items of an index: a Pack for a PackIndex, and T for an integer.
template <class T, class I>
using Like = decltype(weft::cast<T>(std::declval<I>()));

/// Checks that `kernel(i, out)`, which fills row after row of `out`, gives the same bits both ways.
template <int N, class T, class Kernel>
struct BothWays {
  Kernel kernel;
  weft::Array<T, 2> out;

  template <class I>
  WEFT_FUNCTION void operator()(I i) const {
    kernel(i, out);
  }
};

// Returns the plain kernel's results, row by row.
template <int N, class T, class Kernel>
std::vector<T> check_as_plain(weft::Index rows, weft::Index n, const Kernel& kernel) {
  const BothWays<N, T, Kernel> plain{kernel, weft::Array<T, 2>(rows, n)},
      packed{kernel, weft::Array<T, 2>(rows, n)};
  weft::for_each(n, plain);
  weft::for_packs<N>(n, packed);
  const std::vector<T> expected = weft::to_vector(plain.out), found = weft::to_vector(packed.out);
  const auto is_nan = [](const T& x) { return !(x == x); };  // NOLINT(misc-redundant-expression)
  for (std::size_t at = 0; at < found.size(); ++at) {
    if (same_bits(found[at], expected[at]) || (is_nan(found[at]) && is_nan(expected[at]))) continue;
    CAPTURE(N);
    FAIL("row ", at / n, ", item ", at % n, ": ", found[at], " is not ", expected[at]);
  }
  CHECK(expected != std::vector<T>(expected.size()));
  return expected;
}

}  // namespace support
