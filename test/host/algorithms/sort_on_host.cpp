// The host's radix sort against a comparison sort, over the shapes of input that take its different paths.
#include <algorithm>
#include <limits>
#include <weft/algorithms/sorts/sort.hpp>

#include "../../suite/sequence_support.hpp"
#include "host_settings.hpp"

namespace {

using support::OnHost;
using support::same_bytes;
using weft::Array;
using weft::from_host;
using weft::Index;
using weft::to_vector;

enum class Shape {
  any_bits,
  narrow,
  few,
  constant,
  rising,
  falling,
  falling_in_steps,
  nearly_rising,
  halves_swapped,
  skewed,
  clusters,
  count
};

// A pattern of bits for integers, of which floats take the signed value where that is the point of the shape.
std::uint64_t pattern(Shape shape, std::uint64_t i, std::uint64_t n, std::uint64_t random) {
  switch (shape) {
    case Shape::narrow:
      return random % (8 * n + 1) - 4 * n;
    case Shape::few:
      return random % 5 * 0x9e3779b97f4a7c15U;
    case Shape::constant:
      return 42;
    case Shape::rising:
      return i;
    case Shape::falling:
      return n - i;
    case Shape::falling_in_steps:
      return (n - i) / 3;
    case Shape::nearly_rising:
      return i == n - 2 ? 0 : i;
    case Shape::halves_swapped:
      return i < n / 2 ? 9 : 1;
    case Shape::skewed:
      return random >> (random % 64);
    case Shape::clusters:
      return (random % 200 * 0x9e3779b97f4a7c15U) ^ (random >> 56);
    default:
      return random;
  }
}

template <class Key>
std::vector<Key> keys_of(Shape shape, Index n) {
  support::Generator random(static_cast<std::uint64_t>(n));
  std::vector<Key> keys(static_cast<std::size_t>(n));
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::uint64_t bits = pattern(shape, i, keys.size(), random.bits());
    keys[i] = static_cast<Key>(static_cast<std::int64_t>(bits));
    if constexpr (std::is_floating_point_v<Key>) {
      using Limits = std::numeric_limits<Key>;
      const Key special[] = {
          0, -Key{0}, Limits::quiet_NaN(), -Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()};
      if (shape == Shape::any_bits) std::memcpy(&keys[i], &bits, sizeof(Key));
      if (shape == Shape::narrow && i % 1000 < 6) keys[i] = special[i % 1000];
    }
  }
  return keys;
}

// Whether `order` is the one permutation that a stable sort gives. This takes linear time.
template <class Key>
bool is_stable_order(const std::vector<Key>& keys, const std::vector<Index>& order, bool descending) {
  const auto before = [=](Key a, Key b) { return a == a && (b != b || (descending ? a > b : a < b)); };
  for (std::size_t k = 0; k < order.size(); ++k) {
    if (static_cast<std::size_t>(order[k]) >= keys.size()) return false;
    if (k == 0) continue;
    const Key a = keys.data()[order[k - 1]], b = keys.data()[order[k]];
    if (!before(a, b) && (before(b, a) || order[k - 1] >= order[k])) return false;
  }
  return order.size() == keys.size();
}

template <class T>
std::vector<T> picked(const std::vector<T>& values, const std::vector<Index>& order) {
  std::vector<T> result(order.size());
  for (std::size_t k = 0; k < order.size(); ++k) result[k] = values.data()[order[k]];
  return result;
}

template <class Key, class Value>
void check_all_forms(Shape shape, Index n) {
  CAPTURE(static_cast<int>(shape));
  CAPTURE(n);
  const std::vector<Key> keys = keys_of<Key>(shape, n);
  const Array<Key> array = from_host(keys);
  const std::vector<Index> order = to_vector(weft::argsort(array));
  REQUIRE(is_stable_order(keys, order, false));
  const std::vector<Index> reverse = to_vector(weft::argsort(array, weft::greater));
  REQUIRE(is_stable_order(keys, reverse, true));

  std::vector<Value> values(keys.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i].fill(i);
  const support::Column<Value> column(values);
  weft::sort_by_key(array, column.array);
  CHECK(same_bytes(to_vector(array), picked(keys, order)));
  CHECK(same_bytes(to_vector(column.array), picked(values, order)));
  CHECK(column.neighbours_intact());

  const support::Column<Key> strided(keys);
  weft::sort(strided.array, weft::greater);
  CHECK(same_bytes(to_vector(strided.array), picked(keys, reverse)));
  CHECK(strided.neighbours_intact());

  std::vector<Key> expected = picked(keys, order);
  if constexpr (std::is_floating_point_v<Key>)
    std::sort(expected.begin(), expected.end(), weft::detail::TotalOrder{});
  const Array<Key> plain = from_host(keys);
  weft::sort(plain);
  CHECK(same_bytes(to_vector(plain), expected));
}

template <std::size_t Size>
struct Bytes {
  unsigned char bytes[Size];
  void fill(std::size_t number) {
    for (std::size_t k = 0; k < Size; ++k) bytes[k] = static_cast<unsigned char>(number >> k % 3 * 8);
  }
};

TEST_CASE("host sort: every kind of key, shape of input and form") {
  for (int number = 0; number < static_cast<int>(Shape::count); ++number) {
    const auto shape = static_cast<Shape>(number);
    const OnHost host(1 + number % 3);
    for (const Index n : {2, 21, 300, 9000, shape == Shape::halves_swapped ? 131072 : 100001}) {
      check_all_forms<std::int8_t, Bytes<4>>(shape, n);
      check_all_forms<std::uint16_t, Bytes<3>>(shape, n);
      check_all_forms<std::int32_t, Bytes<4>>(shape, n);
      check_all_forms<std::uint64_t, Bytes<4>>(shape, n);
      check_all_forms<float, Bytes<4>>(shape, n);
      check_all_forms<double, Bytes<3>>(shape, n);
    }
  }
}

TEST_CASE("host sort: every short length, with each set of vector instructions") {
  const OnHost host(1);
  support::at_every_vector_level([] {
    for (Index n = 0; n < 3000; n += n < 150 ? 1 : 211) {
      check_all_forms<std::int32_t, Bytes<4>>(n % 2 == 0 ? Shape::any_bits : Shape::narrow, n);
      check_all_forms<std::uint64_t, Bytes<4>>(n % 2 == 0 ? Shape::clusters : Shape::any_bits, n);
    }
  });
}

template <class Key>
void check_few_keys(std::vector<Key> choices) {
  support::Generator random(3);
  for (const Index n : {895, 896, 5001}) {
    std::vector<Key> keys(static_cast<std::size_t>(n));
    for (Key& key : keys) key = choices[random.between(std::size_t{0}, choices.size())];
    const Array<Key> up = from_host(keys), down = from_host(keys);
    weft::sort(up);
    weft::sort(down, weft::greater);
    const std::vector<Index> reverse = to_vector(weft::argsort(from_host(keys), weft::greater));
    REQUIRE(is_stable_order(keys, reverse, true));
    CHECK(same_bytes(to_vector(down), picked(keys, reverse)));
    using Order = std::conditional_t<std::is_integral_v<Key>, std::less<>, weft::detail::TotalOrder>;
    std::sort(keys.begin(), keys.end(), Order{});
    CHECK(same_bytes(to_vector(up), keys));
  }
}

TEST_CASE("host sort: few distinct keys, which may go to vqsort, in both directions") {
  const OnHost host(1);
  check_few_keys<std::int32_t>({INT32_MIN, 7});
  check_few_keys<std::uint32_t>({UINT32_MAX, 7});
  check_few_keys<std::int64_t>({INT64_MIN, -1, 0, INT64_MAX});
  check_few_keys<std::uint64_t>({UINT64_MAX, 1, 0});
  check_few_keys<float>({-0.0F, 0.0F});
  check_few_keys<float>({std::numeric_limits<float>::quiet_NaN(), -2});
  check_few_keys<double>({-0.0, 0.0, -std::numeric_limits<double>::quiet_NaN(), -1e300, 5e-324});
}

TEST_CASE("host sort: large values, whose leaves hold few records") {
  const OnHost host(2);
  for (const Index n : {50, 3000}) check_all_forms<std::int32_t, Bytes<5000>>(Shape::any_bits, n);
}

TEST_CASE("host sort: too many keys to stay in the cache") {
  const OnHost host(5);
  const std::vector<std::int32_t> keys = keys_of<std::int32_t>(Shape::any_bits, 3'500'001);
  const std::vector<Index> order = to_vector(weft::argsort(from_host(keys)));
  REQUIRE(is_stable_order(keys, order, false));
  const std::vector<std::int32_t> expected = picked(keys, order);
  support::at_every_vector_level([&] {
    const Array<std::int32_t> array = from_host(keys);
    weft::sort(array);
    CHECK(to_vector(array) == expected);
  });
}

TEST_CASE("host sort: scratch is the threads' buffers, and with values one copy of the input") {
  const OnHost host(2);
  const Index n = 1 << 22;
  const Array<std::int32_t> keys = from_host(keys_of<std::int32_t>(Shape::any_bits, n)),
                            other = keys.to(weft::host());
  CHECK(support::scratch_taken_by([&] { weft::sort(other); }) <= 0.2 * 4 * n);
  const double copies = support::scratch_taken_by([&] { weft::sort_by_key(keys, other); }) / (8 * n);
  CHECK(copies > 0.9);
  CHECK(copies < 1.12);  // the pool counts a huge page of alignment too
}

}  // namespace
