#include <cmath>
#include <limits>

#include "../support.hpp"

using weft::Array;
using weft::Index;

namespace {

template <class T>
void check_arithmetic() {
  constexpr Index n = 3000;
  const Array<T> cells = weft::from_host(std::vector<T>{0, 9999, 0, n, 0});
  const Array<int> tickets(n);
  const Array<int> swapped(n + 1);
  weft::for_each(
      n, WEFT_KERNEL(Index i) {
        weft::atomic_add(tickets(static_cast<Index>(weft::atomic_add(cells(0), 1))), 1);
        weft::atomic_min(cells(1), i + 2);
        weft::atomic_max(cells(2), i);
        weft::atomic_add(swapped(static_cast<Index>(weft::atomic_exchange(cells(3), i))), 1);
        for (T old = weft::atomic_load(cells(4));;) {
          const T found = weft::atomic_compare_exchange(cells(4), old, old + 2);
          if (found == old) break;
          old = found;
        }
      });
  const std::vector<T> results = weft::to_vector(cells);
  CHECK(results == std::vector<T>{n, 2, n - 1, results[3], 2 * n});
  CHECK(weft::to_vector(tickets) == std::vector<int>(n, 1));
  // Every value that was put in came out once, but for the last.
  std::vector<int> once(n + 1, 1);
  once[static_cast<std::size_t>(results[3])] = 0;
  CHECK(weft::to_vector(swapped) == once);
}

template <class T>
void check_bits_and_signs(const Array<T>& cells) {
  weft::copy(cells, weft::from_host(std::vector<T>{-1, 0, 0, 1, -5, 0}));
  weft::for_each(
      weft::current_device(), 30, WEFT_KERNEL(Index i) {
        const T bit = T{1} << i;
        weft::atomic_and(cells(0), ~bit);
        weft::atomic_or(cells(1), bit);
        weft::atomic_xor(cells(2), i < 3 ? 6 : 0);
        weft::atomic_min(cells(3), -1);
        weft::atomic_max(cells(4), -7);
        weft::atomic_store(cells(5), -2);
      });
  CHECK(weft::to_vector(cells) == std::vector<T>{-(1 << 30), (1 << 30) - 1, 6, -1, -5, -2});
}

}  // namespace

TEST_CASE("atomics return the old value and lose no update") {
  check_arithmetic<int>();
  check_arithmetic<unsigned>();
  check_arithmetic<std::int64_t>();
  check_arithmetic<unsigned long long>();
  check_arithmetic<float>();
  check_arithmetic<double>();
}

TEST_CASE("bitwise atomics, and signed minima") {
  check_bits_and_signs(Array<int>(6));
  check_bits_and_signs(Array<std::int64_t>(6));
}

TEST_CASE("atomics work on pinned and unified memory, beside the device's own") {
  check_bits_and_signs(Array<int>(weft::pinned, 6));
  check_bits_and_signs(Array<std::int64_t>(weft::unified, 6));
  const Array<float> own(1), pinned(weft::pinned, 1);
  weft::for_each(
      100, WEFT_KERNEL(Index /*i*/) {
        weft::atomic_add(own(0), 1);
        weft::atomic_add(pinned(0), 1);
      });
  CHECK(weft::to_vector(own)[0] + weft::to_vector(pinned)[0] == 200);
}

TEST_CASE_IF("atomics on floats return when they meet NaN and keep it", support::strict_math, "strict math") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const Array<float> cells = weft::from_host({nan, nan, 1.0F, -1.0F});
  weft::for_each(
      100, WEFT_KERNEL(Index i) {
        weft::atomic_add(cells(0), 1);
        weft::atomic_min(cells(1), 1);
        weft::atomic_max(cells(2), i == 50 ? nan : 2);
        weft::atomic_min(cells(3), -2.5F);
      });
  const std::vector<float> results = weft::to_vector(cells);
  CHECK(std::isnan(results[0]));
  CHECK(std::isnan(results[1]));
  CHECK(std::isnan(results[2]));
  CHECK(results[3] == -2.5F);
}
