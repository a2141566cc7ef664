// Seeded sorts of elements from 1 to 1024 bytes. A failure names its seed.
#include <weft/algorithms/sorts/sort.hpp>

#include "properties.hpp"

namespace {

using properties::array_over;
using properties::Bytes;
using properties::Draws;
using properties::Element;
using properties::Shape;
using weft::Index;
using weft::detail::KeyKind;

struct KeyType {
  KeyKind kind;
  Index size;
};

// Keys that rise with the fractions. Each fraction becomes the value of its key, or one in the same order.
Bytes keys_from(std::vector<double>& fractions, KeyType type) {
  Bytes keys(fractions.size() * static_cast<std::size_t>(type.size));
  unsigned char* key = keys.data();
  for (double& value : fractions) {
    if (type.kind != KeyKind::floating) {
      const int bits = 8 * static_cast<int>(type.size);
      std::uint64_t word = static_cast<std::uint64_t>(value * 0x1p53) << 11 >> (64 - bits);
      value = static_cast<double>(word);
      word ^= type.kind == KeyKind::signed_integer ? std::uint64_t{1} << (bits - 1) : 0;
      std::memcpy(key, &word, static_cast<std::size_t>(type.size));
    } else if (type.size == 4) {
      const auto single = static_cast<float>(value);
      value = single;
      std::memcpy(key, &single, 4);
    } else {
      std::memcpy(key, &value, 8);
    }
    key += type.size;
  }
  return keys;
}

Bytes picked(const Bytes& elements, const std::vector<Index>& order, Index size) {
  Bytes result(elements.size());
  for (Index k = 0; k < std::ssize(order) && size > 0; ++k)
    std::memcpy(result.data() + k * size, elements.data() + order.data()[k] * size, std::size_t(size));
  return result;
}

// Whether this is the one order that a stable sort gives, in linear time.
bool is_stable_order(const std::vector<double>& keys, const std::vector<Index>& order, bool descending) {
  const Index count = std::ssize(keys), *const at = order.data();
  const double* const key = keys.data();
  for (Index k = 0; k < count; ++k) {
    if (at[k] < 0 || at[k] >= count) return false;
    if (k == 0) continue;
    const double a = key[at[k - 1]], b = key[at[k]];
    if (a == b ? at[k - 1] >= at[k] : (a > b) != descending) return false;
  }
  return true;
}

// The radix sort takes its sizes at run time, so any can be drawn.
void check_radix_sort(Draws& draws, KeyType type, Index value_size, Index length, Shape shape) {
  CAPTURE(value_size);
  CAPTURE(length);
  std::vector<double> ranks = draws.fractions(shape, length);
  Bytes keys = keys_from(ranks, type);
  Bytes values = value_size == 0 ? Bytes() : draws.elements(Shape::uniform, length, value_size);
  const bool descending = draws.below(3) == 0;
  const auto sort = [&](void* with, Index size, bool positions) {
    const weft::detail::KeySort job{length,
                                    type.kind,
                                    {reinterpret_cast<std::byte*>(keys.data()), type.size, type.size},
                                    {static_cast<std::byte*>(with), size, size},
                                    descending,
                                    true,
                                    positions};
    weft::detail::Task::run(weft::host(), "sort", length, 0,
                            [&](weft::detail::Task& task, int /*held*/) { sort_keys(task, job); });
  };
  std::vector<Index> order(ranks.size());
  sort(order.data(), sizeof(Index), true);
  REQUIRE(is_stable_order(ranks, order, descending));
  const Bytes sorted_keys = picked(keys, order, type.size), sorted_values = picked(values, order, value_size);
  sort(values.data(), value_size, false);
  CHECK(support::same_bytes(keys, sorted_keys));
  CHECK(support::same_bytes(values, sorted_values));
}

TEST_CASE("sort properties: plain keys, with values of any size") {
  properties::for_seeds(120, 1, [](Draws& draws, long /*number*/) {
    const auto kind = static_cast<KeyKind>(draws.below(3));
    const KeyType type{kind, kind == KeyKind::floating ? draws.one_of({4, 8}) : draws.one_of({1, 2, 4, 8})};
    const Index value_size =
        draws.below(3) == 0 ? draws.one_of({0, 0, 4, 8}) : 1 + draws.below(Index{2} << draws.below(10));
    // What one thread sorts in its cache, and where the sample, the threads and the buckets' sizes change.
    const Index cached = (Index{128} << 10) / (type.size + value_size);
    const Index length = draws.near(draws.one_of(
        {2, 20, 128, 256, 896, 2560, cached, cached, 5 * cached / 2, 10 * cached, 32768, 65536, 131072}));
    check_radix_sort(draws, type, value_size, std::min(length, (Index{8} << 20) / (value_size + 1)),
                     draws.shape());
  });
}

// Large records leave a thread room for few buckets, and floats that are spread evenly ask for more of them.
TEST_CASE("sort properties: evenly spread floats, with about as many buckets as there is room for") {
  properties::for_seeds(6, 2, [](Draws& draws, long /*number*/) {
    const Index value_size = 512 + draws.below(513), cached = (Index{128} << 10) / value_size;
    check_radix_sort(draws, {KeyKind::floating, draws.one_of({4, 8})}, value_size,
                     cached * cached * (8 + draws.below(8)) / 8, Shape::uniform);
  });
}

TEST_CASE("sort_by_key: 300,000 uniform doubles with values of 256 bytes, on two threads") {
  const support::OnHost host(2);
  Draws draws(3);
  std::vector<double> keys = draws.fractions(Shape::uniform, 300000);
  Bytes values = draws.elements(Shape::uniform, std::ssize(keys), 256);
  const std::vector<Index> order = weft::to_vector(weft::argsort(weft::wrap(keys)));
  REQUIRE(is_stable_order(keys, order, false));
  const Bytes expected = picked(values, order, 256);
  weft::sort_by_key(weft::wrap(keys), array_over<Element<256>>(values));
  CHECK(std::is_sorted(keys.data(), keys.data() + keys.size()));
  CHECK(support::same_bytes(values, expected));
}

struct ByFirstByte {
  template <class T>
  bool operator()(const T& a, const T& b) const {
    return a.bytes[0] < b.bytes[0];
  }
};

void check_merge_sort(Index size, std::vector<Index> thresholds, void (*sort)(Bytes&)) {
  properties::near_each(std::move(thresholds), size, 4, [&](Draws& draws, Index length) {
    Bytes elements = draws.elements(draws.shape(), length, size);
    std::vector<Index> by_byte[256], order;
    for (Index i = 0; i < length; ++i) by_byte[elements.data()[i * size]].push_back(i);
    for (const std::vector<Index>& equal : by_byte) order.insert(order.end(), equal.begin(), equal.end());
    const Bytes expected = picked(elements, order, size);
    sort(elements);
    CHECK(support::same_bytes(elements, expected));
  });
}

TEST_CASE_TEMPLATE("sort properties: by a comparator, in the host's and the portable version", T, Element<1>,
                   Element<12>, Element<100>, Element<1024>) {
  constexpr Index piece = weft::detail::host_merge_piece, tile = support::merge_tile<T>;
  check_merge_sort(sizeof(T), {2, 32, piece / 2, piece, 2 * piece, 3 * piece},
                   [](Bytes& elements) { weft::sort(array_over<T>(elements), ByFirstByte{}); });
  check_merge_sort(sizeof(T), {4, tile / 2, tile, 2 * tile, 5 * tile}, [](Bytes& elements) {
    if (elements.size() < 2 * sizeof(T)) return;
    sort_records(weft::detail::Portable{weft::host()}, "sort", array_over<T>(elements),
                 weft::detail::NoValues{}, ByFirstByte{});
  });
}

}  // namespace
