// Sorts of plain numbers, which the tuned versions do by their bits.
#include <algorithm>
#include <limits>
#include <weft/algorithms/sorts/sort.hpp>

#include "../sequence_support.hpp"

namespace {

using support::same_bytes;
using weft::Array;
using weft::from_host;
using weft::Index;
using weft::to_vector;

// With the type's extremes, ties, and for floats both zeros and NaNs that differ.
template <class T>
std::vector<T> awkward(Index n) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = {Limits::max(),      Limits::quiet_NaN(),     Limits::lowest(),
                           T(-T(0)),           T(-Limits::quiet_NaN()), T(0),
                           Limits::infinity(), T(-Limits::infinity()),  Limits::denorm_min(),
                           T(-T(0)),           Limits::quiet_NaN()};
  for (const int draw : support::random_values(n - 11, 1, -100, 100)) values.push_back(static_cast<T>(draw));
  return values;
}

template <class T, class Before>
std::vector<Index> stable_order(const std::vector<T>& keys, Before before) {
  std::vector<Index> order = support::counting<Index>(std::ssize(keys));
  const auto precedes = [&](Index i, Index j) {
    const volatile auto a = static_cast<long double>(keys[i]),
                        b = static_cast<long double>(keys[j]);  // whose subnormals no mode flushes
    return !weft::isnan(keys[i]) && (weft::isnan(keys[j]) || before(+a, +b));
  };
  std::sort(order.begin(), order.end(),
            [&](Index i, Index j) { return precedes(i, j) || (!precedes(j, i) && i < j); });
  return order;
}

template <class T>
std::vector<T> picked(const std::vector<T>& values, const std::vector<Index>& order) {
  std::vector<T> result;
  for (const Index i : order) result.push_back(values[i]);
  return result;
}

// An even and an odd length, as a vendor's sort may end in either of its buffers.
template <class Key, class Value, class Before>
void check_by_key(Before before) {
  for (const Index n : {100, 101}) {
    const std::vector<Key> keys = awkward<Key>(n);
    const std::vector<Value> values = support::counting<Value>(n);
    const std::vector<Index> order = stable_order(keys, before);
    const Array<Key> key_array = from_host(keys);
    const Array<Value> value_array = from_host(values);
    weft::sort_by_key(key_array, value_array, before);
    CHECK(same_bytes(to_vector(key_array), picked(keys, order)));
    CHECK(to_vector(value_array) == picked(values, order));
  }
}

TEST_CASE("sort: numbers with values, upwards and downwards") {
  check_by_key<int, float>(weft::less);
  check_by_key<std::uint64_t, double>(weft::less);
  check_by_key<std::int64_t, int>(weft::greater);
  check_by_key<std::int16_t, Index>(weft::greater);
  check_by_key<unsigned, std::int16_t>(weft::less);
  check_by_key<double, int>(weft::greater);
}

TEST_CASE("sort: keys alone, with gaps or without") {
  const std::vector<std::int8_t> bytes = awkward<std::int8_t>(101);
  const support::Column<std::int8_t> column(bytes);
  weft::sort(column.array);
  CHECK(to_vector(column.array) == picked(bytes, stable_order(bytes, weft::less)));
  CHECK(column.neighbours_intact());

  const std::vector<double> numbers = awkward<double>(101);
  const Array<double> array = from_host(numbers), on_host = from_host(numbers, weft::host());
  weft::sort(array);
  weft::sort(on_host);
  CHECK(same_bytes(to_vector(array), to_vector(on_host)));
  CHECK(to_vector(array)[0] == -std::numeric_limits<double>::infinity());
}

TEST_CASE("sort: a stable sort keeps the zeros in their order, and puts a negative NaN last") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const Array<float> array = from_host({0.0F, -nan, -0.0F, 1.0F});
  weft::sort(array, weft::less);
  CHECK(same_bytes(to_vector(array), std::vector{0.0F, -0.0F, 1.0F, -nan}));
}

TEST_CASE("sort: argsort may write over its keys") {
  const Array<Index> keys = from_host(std::vector<Index>{5, -1, 5, -7});
  weft::argsort(keys, keys);
  CHECK(to_vector(keys) == std::vector<Index>{3, 1, 0, 2});
}

}  // namespace
