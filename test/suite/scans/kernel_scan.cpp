#include <numeric>
#include <weft/algorithms/scans/kernel_scan.hpp>

#include "../sequence_support.hpp"

namespace {

using support::contains;
using support::message_of;
using weft::Array;
using weft::from_host;
using weft::Index;
using weft::to_vector;
using Ints = std::vector<int>;

// With one length that a host's threads share in chunks.
std::vector<Index> lengths(Index tile) {
  std::vector<Index> all = support::lengths_around(tile);
  if (!support::on_device()) all.push_back(Index{4 * 16384} * weft::host_thread_count() + 77);
  return all;
}

// Maps x to scale * x + shift. Composing them is associative, but not commutative.
struct Affine {
  unsigned scale, shift;
  bool operator==(const Affine&) const = default;
};
struct Compose {
  WEFT_FUNCTION Affine operator()(Affine a, Affine b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift};
  }
};

TEST_CASE("scan of kernels: packs the living, in order") {
  for (const Index n : lengths(support::scan_tile<Index>)) {
    CAPTURE(n);
    const Ints flags = support::random_values(n, 1, 0, 2);
    const Array<int> alive = from_host(flags), in = from_host(support::counting<int>(n)), out("out", n);
    // [pack]
    const Index kept = weft::scan(
        "pack", n, Index{0}, weft::plus, WEFT_KERNEL(int i) { return Index{alive(i)}; },
        WEFT_KERNEL(int i, Index before) {
          if (alive(i)) out(before) = in(i);
        });
    // [/pack]
    Ints expected;
    for (int i = 0; i < n; ++i) {
      if (flags[i] != 0) expected.push_back(i);
    }
    CHECK(kept == std::ssize(expected));
    expected.resize(flags.size());
    CHECK(to_vector(out) == expected);
  }
}

TEST_CASE("scan of kernels: the use overwrites the value, and the operator is not commutative") {
  for (const Index n : lengths(support::scan_tile<Affine>)) {
    CAPTURE(n);
    std::vector<Affine> values;
    for (const unsigned bits : support::random_values(n, 2, 0U, ~0U)) values.push_back({bits | 1, bits >> 7});
    const Array<Affine> a = from_host(values);
    const Affine total = weft::scan(
        weft::Range({-5}, {n - 5}), Affine{3, 4}, Compose{}, WEFT_KERNEL(Index i) { return a(i + 5); },
        WEFT_KERNEL(Index i, const Affine& before) { a(i + 5) = before; });
    CHECK(total == std::accumulate(values.begin(), values.end(), Affine{3, 4}, Compose{}));
    std::exclusive_scan(values.begin(), values.end(), values.begin(), Affine{3, 4}, Compose{});
    CHECK(to_vector(a) == values);
  }
}

TEST_CASE_IF("scan of kernels: floats get the bits of exclusive_scan", support::strict_math, "strict math") {
  for (const Index n : lengths(support::scan_tile<float>)) {
    CAPTURE(n);
    const Array<float> in = from_host(support::random_values(n, 3, -1.0F, 1.0F)), a("a", n), b("b", n);
    const float total = weft::scan(
        weft::current_device(), n, 0.5F, weft::plus, WEFT_KERNEL(unsigned i) { return in(i); },
        WEFT_KERNEL(int i, float before) { a(i) += before; });
    CHECK(total == weft::exclusive_scan(in, b, 0.5F, weft::with_total));
    CHECK(to_vector(a) == to_vector(b));
  }
}

TEST_CASE("scan of kernels: an integer that is too narrow widens, and a recorded scan_into converts once") {
  const Array<double> parts = from_host({0.5, 0.25, 0.75, 0.5}), befores("befores", 4);
  const auto value = WEFT_KERNEL(int i) { return parts(i); };
  const auto use = WEFT_KERNEL(int i, double before) { befores(i) += before; };
  CHECK(weft::scan(weft::Queue(), "parts", 4, 0, weft::plus, value, use) == 2.0);

  const Array<int> total("total", 1);
  const weft::Graph graph = weft::record([&] {
    weft::scan_into(total, std::string(40, 'x'), 4, 1, weft::plus, value, use);
    CHECK(contains(message_of([&] { weft::scan(4, 0, weft::plus, value, use); }), "returns its total"));
  });
  graph.run();
  graph.run();
  CHECK(to_vector(total) == Ints{3});
  CHECK(to_vector(befores) == std::vector<double>{2, 3.5, 4.25, 6.5});
  const Array<int> two("two", 2);
  CHECK(contains(message_of([&] { weft::scan_into(two, 4, 0, weft::plus, value, use); }), "'two'"));
}

TEST_CASE("scan of kernels: the host takes any callable, and several results") {
  using Both = weft::Results<int, int>;
  const Ints digits{3, 1, 4, 1, 5};
  Ints highest(5);
  const auto [sum, most] = weft::scan(
      weft::host(), 5, Both{0, 0}, weft::together(weft::plus, weft::max),
      [&](int i) { return Both{digits[i], digits[i]}; },
      [&](int i, Both before) { highest[i] = before.get<1>(); });
  CHECK(sum == 14);
  CHECK(most == 5);
  CHECK(highest == Ints{0, 3, 3, 4, 4});
}

}  // namespace
