#include <numeric>
#include <weft/algorithms/scans/by_key.hpp>
#include <weft/algorithms/scans/scan.hpp>

#include "../sequence_support.hpp"

namespace {

using support::contains;
using support::message_of;
using weft::Array;
using weft::from_host;
using weft::Index;
using weft::to_vector;
using Ints = std::vector<int>;

// Maps x to scale * x + shift. Composing them is associative, but not commutative.
struct Affine {
  std::uint8_t scale, shift, tag;
};
struct Compose {
  WEFT_FUNCTION Affine operator()(Affine a, Affine b) const {
    return {static_cast<std::uint8_t>(a.scale * b.scale),
            static_cast<std::uint8_t>(a.shift * b.scale + b.shift), a.tag};
  }
};

struct Left {
  WEFT_FUNCTION int operator()(int a, int /*b*/) const { return a; }
};

struct IsOdd {
  WEFT_FUNCTION int operator()(int a, int b) const { return (a + b) & 1; }
};

TEST_CASE("scan: sums agree with std, in place too, and give their totals") {
  for (const Index n : support::lengths_around(support::scan_tile<int>)) {
    CAPTURE(n);
    const Ints values = support::random_values(n, 1, -1000, 1000);
    Ints expected(values.size());
    const int total = std::accumulate(values.begin(), values.end(), 0);
    const Array<int> in = from_host(values), out("out", n), kept("kept", 1);

    std::inclusive_scan(values.begin(), values.end(), expected.begin());
    CHECK(weft::inclusive_scan(in, out, weft::with_total) == total);
    CHECK(to_vector(out) == expected);

    std::exclusive_scan(values.begin(), values.end(), expected.begin(), 7);
    weft::exclusive_scan(in, in, 7, kept);
    CHECK(to_vector(in) == expected);
    CHECK(to_vector(kept)[0] == total + 7);
  }
}

TEST_CASE("scan: known cases") {
  const Array<int> digits = from_host({3, 1, 4, 1, 5, 9, 2, 6});
  weft::exclusive_scan(weft::Queue(), digits, digits, 0);
  CHECK(to_vector(digits) == Ints{0, 3, 4, 8, 9, 14, 23, 25});

  const Array<int> pair = from_host({1, 2});
  weft::inclusive_scan(pair, pair, Left{});
  CHECK(to_vector(pair) == Ints{1, 1});
  CHECK(contains(message_of([&] {
                   weft::inclusive_scan(Array<int>("none", 0), Array<int>(), Left{}, weft::with_total);
                 }),
                 "the input 'none' is empty"));

  const Array<std::int32_t> widened("widened", 3);
  weft::exclusive_scan(from_host(std::vector<std::int8_t>{100, 28, 1}), widened, 0);
  CHECK(to_vector(widened) == Ints{0, 100, 128});

  const Array<Index> longs = from_host(std::vector<Index>{Index{1} << 40, -3, 5});
  weft::inclusive_scan(longs, longs);
  weft::exclusive_scan(longs, longs, -1);
  CHECK(to_vector(longs) == std::vector<Index>{-1, (Index{1} << 40) - 1, (Index{2} << 40) - 4});

  const Array<std::uint64_t> wide("wide", 260);
  weft::inclusive_scan(from_host(std::vector<std::uint8_t>(260, 1)), wide);
  CHECK(to_vector(wide) == support::counting<std::uint64_t>(260, 1));
}

TEST_CASE("scan: strided elements of 3 bytes, with an operator that does not commute") {
  for (const Index n : {Index{20}, 2 * support::scan_tile<Affine> + 5}) {
    support::Generator random(2);
    std::vector<Affine> values(static_cast<std::size_t>(n)), expected(values.size());
    for (Affine& value : values) {
      const std::uint64_t bits = random.bits();
      value = {static_cast<std::uint8_t>(bits | 1), static_cast<std::uint8_t>(bits >> 8),
               static_cast<std::uint8_t>(bits >> 16)};
    }
    std::inclusive_scan(values.begin(), values.end(), expected.begin(), Compose{});
    const support::Column<Affine> in(values), out(values);
    weft::inclusive_scan(in.array, out.array, Compose{});
    CHECK(support::same_bytes(to_vector(out.array), expected));
    CHECK(out.neighbours_intact());
  }
}

// The documented order, written out plainly.
std::vector<float> scan_in_documented_order(std::vector<float> values, std::size_t tiles_in_chunk) {
  constexpr std::size_t run = 15, items = 256, tile = run * items;
  const std::size_t size = values.size();
  values.resize(size + tile * tiles_in_chunk);
  float before_chunk = values[0];
  for (std::size_t chunk = 1; chunk < size; chunk += tile * tiles_in_chunk) {
    float before_tile = before_chunk, chunk_sum = 0;
    for (float* at = &values[chunk]; at < &values[chunk] + tile * tiles_in_chunk; at += tile) {
      float runs[items];
      for (std::size_t k = 0; k < items; ++k)
        runs[k] = std::accumulate(at + k * run, at + k * run + run, 0.0F);
      weft::detail::scan_group(runs, items, weft::plus);
      for (std::size_t k = 0; k < items; ++k) {
        float running = k == 0 ? before_tile : before_tile + runs[k - 1];
        for (std::size_t j = k * run; j < k * run + run; ++j) at[j] = running += at[j];
      }
      before_tile += runs[items - 1];
      chunk_sum += runs[items - 1];
    }
    before_chunk += chunk_sum;
  }
  values.resize(size);
  return values;
}

TEST_CASE("scan: floats have the same bits on the host and on every device") {
  constexpr Index tile = support::scan_tile<float>;
  for (const Index n : {Index{14}, Index{700}, tile + 1, 20 * tile + 100, 512 * tile + 9}) {
    CAPTURE(n);
    const std::vector<float> values = support::random_values(n, 3, -1.0F, 1.7F);
    const std::vector<float> expected = scan_in_documented_order(values, n > 512 * tile ? 2 : 1);
    for (const weft::Device device : {weft::Device(weft::host()), weft::current_device()}) {
      const Array<float> array = from_host(values, device);
      CHECK(weft::inclusive_scan(array, array, weft::with_total) == expected.back());
      CHECK(support::same_bytes(to_vector(array), expected));
      if (!support::on_device()) break;
    }
  }
}

TEST_CASE("scan: an expression is read before an output that overlaps it is written") {
  const Index n = support::scan_tile<int> + 50;
  const Ints values = support::random_values(n + 1, 4, 0, 100);
  Ints expected(values.size(), values[0]);
  for (std::size_t i = 1, odd = 0; i < values.size(); ++i) {
    expected[i] = static_cast<int>(odd);
    odd += static_cast<std::size_t>(values[i - 1] + 1) & 1;
  }
  const Array<int> array = from_host(values), one = from_host({1});
  weft::exclusive_scan(weft::map(IsOdd{}, array.slice(weft::Span{0, n}), one),
                       array.slice(weft::Span{1, n + 1}), 0);
  CHECK(to_vector(array) == expected);
}

TEST_CASE("scan: mistakes are reported before anything is written") {
  const Array<int> in = from_host(Ints{1, 2, 3}, "in"), out = from_host(Ints{8, 9}, "out");
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::inclusive_scan(in, out); }),
                 "inclusive_scan: the input 'in' (3) and the output 'out' (2) differ in length"));
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::exclusive_scan(in, in, 0, out); }),
                 "the total 'out' (2) must have one element"));
  CHECK(contains(message_of([&] { weft::exclusive_scan(in, in, 0, in.slice(weft::Span{2, 3})); }),
                 "share memory"));
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::inclusive_scan_by_key(in, out, out); }),
                 "the keys 'in' (3) and the values 'out' (2)"));
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::reduce_by_key(in, in, Array<int>(3), out); }),
                 "the output values 'out' (2) has no room for 3 results"));
  if (support::on_device()) {
    const Array<int> elsewhere(weft::host(), "elsewhere", 3);
    CHECK(
        contains(message_of<weft::WrongDevice>([&] { weft::inclusive_scan(elsewhere, in); }), "'elsewhere'"));
  }
  CHECK(to_vector(in) == Ints{1, 2, 3});
  CHECK(to_vector(out) == Ints{8, 9});
}

TEST_CASE("scan: by key, and reduce_by_key") {
  constexpr Index tile = support::scan_tile<weft::detail::Stretch<int>>;
  for (const Index n : {Index{0}, Index{1}, tile + 1, 3 * tile + 5}) {
    for (const int longest : {3, 6000}) {
      CAPTURE(n);
      const Ints values = support::random_values(n, 5, -50, 50),
                 draws = support::random_values(n, 6, 0, longest);
      Ints keys, inclusive, exclusive, run_keys, run_sums;
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (i == 0 || draws[i] == 0) {
          run_keys.push_back(static_cast<int>(run_keys.size() % 3));
          run_sums.push_back(0);
        }
        keys.push_back(run_keys.back());
        exclusive.push_back(run_sums.back() + 10);
        inclusive.push_back(run_sums.back() += values[i]);
      }
      const Array<int> key_array = from_host(keys), value_array = from_host(values), out("out", n);
      weft::inclusive_scan_by_key(key_array, value_array, out);
      CHECK(to_vector(out) == inclusive);

      const auto [new_keys, new_sums] = weft::reduce_by_key(weft::Queue(), key_array, value_array);
      CHECK(to_vector(new_keys) == run_keys);
      CHECK(to_vector(new_sums) == run_sums);

      weft::copy(out, value_array);
      weft::exclusive_scan_by_key(key_array, out, out, 10);
      CHECK(to_vector(out) == exclusive);

      const weft::Span front{0, weft::reduce_by_key(key_array, value_array, key_array, value_array)};
      CHECK(to_vector(key_array.slice(front)) == run_keys);
      CHECK(to_vector(value_array.slice(front)) == run_sums);
    }
  }
}

}  // namespace
