#include <algorithm>
#include <atomic>
#include <limits>
#include <stdexcept>
#include <weft/algorithms/sorts/sort.hpp>

#include "../sequence_support.hpp"

namespace {

using support::contains;
using support::message_of;
using support::same_bytes;
using weft::Array;
using weft::from_host;
using weft::Index;
using weft::to_vector;
using Floats = std::vector<float>;
using Positions = std::vector<Index>;

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

// Whole numbers with many ties, zeros and NaNs of both signs, and infinities.
Floats awkward_floats(Index n) {
  Floats values;
  for (const int draw : support::random_values(n, 1, -300, 300)) {
    const float special[] = {0.0F, -0.0F, nan, -nan, infinity, -infinity};
    values.push_back(draw >= 282 ? special[draw % 6] : static_cast<float>(draw));
  }
  return values;
}

Positions stable_order(const Floats& keys, bool (*before)(float, float)) {
  Positions order = support::counting<Index>(static_cast<Index>(keys.size()));
  const auto precedes = [&](float a, float b) { return !weft::isnan(a) && (weft::isnan(b) || before(a, b)); };
  std::sort(order.begin(), order.end(), [&](Index i, Index j) {
    const float a = keys[static_cast<std::size_t>(i)], b = keys[static_cast<std::size_t>(j)];
    return precedes(a, b) || (!precedes(b, a) && i < j);
  });
  return order;
}

Floats picked(const Floats& values, const Positions& order) {
  Floats result;
  for (const Index i : order) result.push_back(values[static_cast<std::size_t>(i)]);
  return result;
}

bool ascending(float a, float b) { return a < b; }
bool by_size(float a, float b) { return a * a < b * b; }

struct BySize {
  WEFT_FUNCTION bool operator()(float a, float b) const { return a * a < b * b; }
};

TEST_CASE("sort: NaN of either sign is last, and -0 before +0") {
  const Array<float> few = from_host({5.0F, 9.0F, nan, 5.0F});
  weft::sort(few);
  CHECK(same_bytes(to_vector(few), Floats{5, 5, 9, nan}));
  const Array<float> signs = from_host({0.0F, -nan, infinity, -0.0F, nan, -infinity, -1.0F});
  weft::sort(weft::Queue(), signs);
  CHECK(same_bytes(to_vector(signs), Floats{-infinity, -1, -0.0F, 0, infinity, nan, -nan}));
}

TEST_CASE("sort: sort_by_key and argsort are stable, and the two zeros are equal") {
  for (const Index n : support::lengths_around(support::merge_tile<float>)) {
    CAPTURE(n);
    const Floats keys = awkward_floats(n);
    const Positions expected = stable_order(keys, ascending);
    const Array<float> array = from_host(keys);
    CHECK(to_vector(weft::argsort(array)) == expected);
    CHECK(same_bytes(to_vector(array), keys));

    const Array<Index> values = from_host(support::counting<Index>(n));
    weft::sort_by_key(array, values);
    CHECK(to_vector(values) == expected);
    CHECK(same_bytes(to_vector(array), picked(keys, expected)));
  }
}

TEST_CASE("sort: with a comparator, strided keys and values are sorted stably") {
  constexpr Index piece = weft::detail::host_merge_piece;
  for (const Index n :
       {Index{2}, Index{3}, Index{7}, Index{100}, piece, piece + 1, 2 * piece + 700, 5 * piece}) {
    CAPTURE(n);
    Floats keys = awkward_floats(n);
    for (float& key : keys) key = support::strict_math || weft::isfinite(key) ? key : 1;
    const Positions expected = stable_order(keys, by_size);
    const support::Column<float> key_column(keys);
    const support::Column<Index> value_column(support::counting<Index>(n));
    weft::sort_by_key(key_column.array, value_column.array, BySize{});
    CHECK(to_vector(value_column.array) == expected);
    CHECK(same_bytes(to_vector(key_column.array), picked(keys, expected)));
    CHECK(key_column.neighbours_intact());
    CHECK(value_column.neighbours_intact());
  }
}

struct Particle {
  int cell;
  int number;
  double state[5];
};

struct ByCell {
  bool consistent;
  WEFT_FUNCTION bool operator()(const Particle& a, const Particle& b) const {
    return consistent ? a.cell < b.cell : (a.number * 7 + b.cell) % 3 == 0;
  }
};

TEST_CASE("sort: large elements, and a comparator that is no order stays within the array") {
  constexpr int n = 600, cells = 9;
  std::vector<Particle> particles, expected;
  for (const int cell : support::random_values(n + 2, 2, 0, cells))
    particles.push_back({cell, static_cast<int>(particles.size()), {1, 2, 3, 4, cell + 0.5}});
  expected.push_back(particles.front());
  for (int cell = 0; cell < cells; ++cell) {
    for (int i = 1; i <= n; ++i) {
      if (particles[static_cast<std::size_t>(i)].cell == cell)
        expected.push_back(particles[static_cast<std::size_t>(i)]);
    }
  }
  expected.push_back(particles.back());
  const Array<Particle> array = from_host(particles), inner = array.slice(weft::Span{1, n + 1});
  weft::sort(inner, ByCell{true});
  CHECK(same_bytes(to_vector(array), expected));

  try {
    weft::sort(inner, ByCell{false});
  } catch (const weft::KernelFault& fault) {
    CHECK(std::string_view(fault.what()).starts_with("order fault"));  // of the checked back end
  }
  int strays = 0;
  for (const Particle& particle : to_vector(inner))
    strays += particle.number < 1 || particle.number > n ? 1 : 0;
  CHECK(strays == 0);
  CHECK(to_vector(array).front().number == 0);
  CHECK(to_vector(array).back().number == n + 1);
}

struct ThrowsInTheEnd {
  std::atomic<Index>* left;
  bool operator()(int a, int b) const {
    if (--*left < 0) throw std::runtime_error("no more");
    return a < b;
  }
};

TEST_CASE("sort: a comparator that throws loses no key, and parts none from its value") {
  const Index n = std::string_view(weft::backend_name) == "checked" ? 1500 : 20011;
  std::vector<int> shuffled;
  for (Index i = 0; i < n; ++i) shuffled.push_back(static_cast<int>(i * 7919 % n));
  bool threw = true;
  Index allowed = 0;
  for (; threw; allowed += n - n / 7) {
    const Array<int> keys = from_host(shuffled, weft::host()), values = from_host(shuffled, weft::host());
    std::atomic<Index> left = allowed;
    try {
      weft::sort_by_key(weft::host(), keys, values, ThrowsInTheEnd{&left});
      threw = false;
    } catch (const std::runtime_error&) {
      CHECK(left < 0);
    }
    std::vector<int> kept = to_vector(keys);
    CHECK(kept == to_vector(values));
    std::sort(kept.begin(), kept.end());
    CHECK(kept == support::counting<int>(n));
  }
  CHECK(allowed > 8 * n);
}

TEST_CASE("sort: mistakes are reported before anything is written") {
  const Array<float> keys = from_host(Floats{3, 1, 2}, "keys");
  const Array<Index> values = from_host(Positions{8, 9}, "values");
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::sort_by_key(keys, values); }),
                 "sort_by_key: the keys 'keys' (3) and the values 'values' (2) differ in length"));
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::argsort(keys, values); }),
                 "argsort: the keys 'keys' (3) and the output 'values' (2)"));
  const auto alias = weft::wrap(values.device(), reinterpret_cast<float*>(values.data()), "alias", 2);
  CHECK(contains(message_of([&] { weft::sort_by_key(alias, values); }),
                 "'alias' and the values 'values' share memory"));
  CHECK(to_vector(keys) == Floats{3, 1, 2});
  CHECK(to_vector(values) == Positions{8, 9});
}

}  // namespace
