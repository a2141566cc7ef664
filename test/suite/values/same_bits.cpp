// Results that have the same bits on every back end, compiler and processor. Each is compared with a
// fingerprint that x86-64 and aarch64 agree on; the other tests show that the values are right.
#include <weft/weft.hpp>

#include "../support.hpp"

namespace {

using weft::Index;

// FNV-1a over the bytes.
template <class T>
std::uint64_t fingerprint(const std::vector<T>& values) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  const auto* const bytes = reinterpret_cast<const unsigned char*>(values.data());
  for (std::size_t at = 0; at < values.size() * sizeof(T); ++at) hash = (hash ^ bytes[at]) * 0x100000001B3U;
  return hash;
}

// Values of many magnitudes, whose sum depends on its order. Making them rounds nothing.
template <class T>
weft::Array<T> awkward_values(Index count) {
  support::Generator random(7);
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& value : values) {
    const auto digits = static_cast<T>(random.between(-(1 << 23), 1 << 23));
    value = digits / static_cast<T>(Index{1} << random.between(0, 50));
  }
  return weft::from_host(values);
}

template <class T>
std::uint64_t of_reductions() {
  const weft::Array<T> a = awkward_values<T>(70'001);
  std::vector<T> results = weft::to_vector(
      weft::sum(weft::from_host(weft::to_vector(a.slice(weft::Span{0, 7'000})), 10, 700), weft::Axis{1}));
  for (const Index n : {31, 513, 4'097, 70'001}) {
    results.push_back(weft::sum(a.slice(weft::Span{0, n})));
    results.push_back(weft::reduce(n, T{1}, weft::plus, WEFT_KERNEL(Index i) { return a(i); }));
  }
  return fingerprint(results);
}

template <class T>
std::uint64_t of_scan() {
  const weft::Array<T> a = awkward_values<T>(70'001);
  weft::inclusive_scan(a, a);
  return fingerprint(weft::to_vector(a));
}

template <class T>
std::uint64_t of_random_fill() {
  const weft::Array<T> a(5'003);
  weft::fill_uniform(a, weft::Seed(2026, 3, 5));
  return fingerprint(weft::to_vector(a));
}

TEST_CASE("same bits: reductions and scans") {
  if (!support::strict_math) return;
  CHECK(of_reductions<float>() == 0x60F752D606FE9D54U);
  CHECK(of_reductions<double>() == 0x1E73F7D576595DB5U);
  CHECK(of_scan<float>() == 0x6F1E4C31DE201D6EU);
  CHECK(of_scan<double>() == 0x057EEF88B565E4B6U);
}

TEST_CASE("same bits: random numbers") {
  CHECK(of_random_fill<float>() == 0xB31C8C82012DED95U);
  CHECK(of_random_fill<double>() == 0x2787E60506531B9DU);
  CHECK(of_random_fill<std::int32_t>() == 0x88C0CE6BAF569CDBU);
  const weft::Array<double> drawn(301);
  weft::for_each(
      drawn.size(), WEFT_KERNEL(Index i) {
        weft::Random random(11, i, 2);
        const int whole = random.uniform(-1000, 1000);
        drawn(i) = whole + static_cast<double>(random.uniform<float>());
      });
  CHECK(fingerprint(weft::to_vector(drawn)) == 0x85EAEBACD7887497U);
}

}  // namespace
