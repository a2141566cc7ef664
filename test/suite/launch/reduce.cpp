#include <cmath>

#include "../support.hpp"

using support::contains;
using weft::Array;
using weft::Index;
using weft::Range;

namespace {

struct Bytes3 {
  std::uint8_t bytes[3];
};

struct BytewiseMaximum {
  WEFT_FUNCTION Bytes3 operator()(Bytes3 a, Bytes3 b) const {
    for (int k = 0; k < 3; ++k) a.bytes[k] = a.bytes[k] < b.bytes[k] ? b.bytes[k] : a.bytes[k];
    return a;
  }
};

template <int Count>
struct Table {
  float cells[static_cast<unsigned>(Count)];
};

struct AddTables {
  template <int Count>
  WEFT_FUNCTION Table<Count> operator()(Table<Count> a, const Table<Count>& b) const {
    a.cells[0] += b.cells[0];
    a.cells[Count - 1] += b.cells[Count - 1];
    return a;
  }
};

// The sum of some values, and 5 more than their count.
template <int Count>
weft::Vec<float, 2> sum_in_tables(const Array<float>& a) {
  Table<Count> initial{};
  initial.cells[Count - 1] = 5;
  const Table<Count> total = weft::reduce(
      a.size(), initial, AddTables{}, WEFT_KERNEL(Index i) {
        Table<Count> one{{a(i)}};
        one.cells[Count - 1] = 1;
        return one;
      });
  return {total.cells[0], total.cells[Count - 1]};
}

template <class T>
std::vector<T> only(T value) {
  return {value};
}

// The tree that the manual describes, written out plainly.
float fold_by_halves(std::vector<float> values) {
  for (std::size_t half = 16; half > 0; half /= 2) {
    for (std::size_t k = 0; k < half && k + half < values.size(); ++k) values[k] += values[k + half];
  }
  return values[0];
}

float tree_sum(const std::vector<float>& values) {
  std::vector<float> blocks;
  for (std::size_t block = 0; block < values.size(); block += 4096) {
    std::vector<float> leaves;
    for (std::size_t leaf = block; leaf < block + 4096 && leaf < values.size(); leaf += 512) {
      std::vector<float> lanes;
      for (std::size_t k = 0; k < 512 && leaf + k < values.size(); ++k) {
        if (k < 32) {
          lanes.push_back(values[leaf + k]);
        } else {
          lanes[k % 32] += values[leaf + k];
        }
      }
      leaves.push_back(fold_by_halves(lanes));
    }
    blocks.push_back(fold_by_halves(leaves));
  }
  return blocks.size() == 1 ? blocks[0] : tree_sum(blocks);
}

float sum_of(const Array<float>& a) {
  return weft::reduce(a.size(), 0.0F, weft::plus, WEFT_KERNEL(Index i) { return a(i); });
}

double maximum_of(Index n, double usual, Index at, double unusual) {
  return weft::reduce(n, -9.0, weft::max, WEFT_KERNEL(Index i) { return i == at ? unusual : usual; });
}

void sum_into(const Array<Index>& result, Index n) {
  weft::reduce_into(result, n, 5, weft::plus, WEFT_KERNEL(Index i) { return i; });
}

}  // namespace

TEST_CASE("reduce gives the bits of one fixed tree, on every back end and for any thread count") {
  for (const Index n : {1, 2, 31, 33, 63, 64, 97, 511, 513, 4095, 4096, 4097, 16384, 16385, 70001, 540001}) {
    CAPTURE(n);
    const std::vector<float> values = support::random_values<float>(n, 1, -1, 1);
    const Array<float> a = weft::from_host(values);
    const float expected = tree_sum(values);
    CHECK(support::same_sum(sum_of(a), expected));
    if (n > 100000 && support::on_device()) continue;
    const weft::HostThreadScope alone(1);
    CHECK(support::same_sum(sum_of(a.to(weft::host())), expected));
  }
}

TEST_CASE("reduce over several axes gives the bits of the flattened range") {
  for (const auto shape : {weft::Extents{3, 5, 7}, {{2, 3000, 3}}, {{5, 4, 1031}}, {{1, 1, 600}}}) {
    const std::vector<float> values = support::random_values<float>(shape.product(), 2, -1, 1);
    const auto u = weft::from_host(values, shape);
    const float total = weft::reduce(
        weft::indices(u), 0.0F, weft::plus, WEFT_KERNEL(Index i, Index j, Index k) { return u(i, j, k); });
    CHECK(support::same_sum(total, tree_sum(values)));
  }
}

TEST_CASE_IF("a maximum keeps a NaN and the greater zero, wherever they lie", support::strict_math,
             "strict math") {
  for (const Index n : {100, 1024, 20000}) {
    for (const Index at : {Index{0}, Index{77}, n - 1}) {
      CAPTURE(n);
      CAPTURE(at);
      CHECK(support::same_bits(maximum_of(n, -3.0, at, -2.0), -2.0));
      CHECK(support::same_bits(maximum_of(n, -0.0, at, 0.0), 0.0));
      CHECK(support::same_bits(maximum_of(n, -1.0, at, -0.0), -0.0));
      CHECK(std::isnan(maximum_of(n, 1.0, at, std::nan(""))));
    }
  }
}

TEST_CASE("the initial value is applied once, gives the type, and is the result of an empty range") {
  for (const Index n : {0, 1, 20000}) {
    const auto total = weft::reduce(
        Range({-1, 0}, {1, n}), Index{100}, weft::plus,
        WEFT_KERNEL(Index i, Index) { return static_cast<int>(i + 2); });
    static_assert(std::is_same_v<decltype(total), const Index>);
    CHECK(total == 100 + 3 * n);
  }
}

TEST_CASE("values of 1, 2 and 3 bytes") {
  CHECK(weft::reduce(16, true, weft::logical_and, WEFT_KERNEL(Index) { return true; }));
  const auto least = weft::reduce(
      700, std::int16_t{9}, weft::min, WEFT_KERNEL(Index i) { return static_cast<std::int16_t>(300 - i); });
  CHECK(least == -399);
  const Bytes3 most = weft::reduce(
      5000, Bytes3{}, BytewiseMaximum{}, WEFT_KERNEL(Index i) {
        return Bytes3{{static_cast<std::uint8_t>(i % 7), static_cast<std::uint8_t>(i / 100), 1}};
      });
  CHECK(most.bytes[0] == 6);
  CHECK(most.bytes[1] == 49);
  CHECK(most.bytes[2] == 1);
}

TEST_CASE("reduce_into leaves the result in an array") {
  const Array<Index> results("results", 3);
  sum_into(results.slice(weft::Span{0, 1}), 10000);
  sum_into(results.slice(weft::Span{2, 3}), 0);
  CHECK(weft::to_vector(results) == std::vector<Index>{49995005, 0, 5});
  CHECK(contains(support::message_of<weft::ShapeMismatch>([&] { sum_into(results, 1); }),
                 "'results', which has 3"));
}

TEST_CASE("an integer initial value that is too narrow for the kernel's values gives their common type") {
  const Array<double> x = weft::from_host(std::vector{0.5, 0.25, 0.75, 0.5});
  const auto value = WEFT_KERNEL(Index i) { return x(i); };
  const auto total = weft::reduce(4, 0, weft::plus, value);
  static_assert(std::is_same_v<decltype(total), const double>);
  static_assert(std::is_same_v<decltype(weft::reduce(4, 0.0F, weft::plus, value)), float>);
  CHECK(total == 2);
  CHECK(weft::reduce(70'000, 0, weft::plus, WEFT_KERNEL(Index i) { return i; }) == Index{35'000} * 69'999);
  CHECK(weft::reduce_packs<4>(4, 0, weft::plus, WEFT_KERNEL(weft::PackIndex<4> i) { return x(i); }) == 2);
  const auto [sum, most] = weft::reduce(
      4, weft::Results{0, 0}, weft::together(weft::plus, weft::max),
      WEFT_KERNEL(Index i) { return weft::Results<double, double>{x(i), x(i)}; });
  CHECK(sum == 2);
  CHECK(most == 0.75);

  const auto large = WEFT_KERNEL(Index i) { return 3'000'000'000U + static_cast<unsigned>(i); };
  CHECK(weft::reduce(3, -1, weft::max, large) == 3'000'000'002U);
  CHECK(
      contains(support::message_of([&] { weft::reduce(3, -1, weft::min, large); }), "Return a signed type"));
}

TEST_CASE("a reduction into a narrow element converts once, at the end") {
  const Array<double> x = weft::from_host(std::vector{0.5, 0.25, 0.75, 0.75});
  const Array<int> result(1);
  const auto value = WEFT_KERNEL(Index i) { return x(i); };
  weft::reduce_into(result, 4, 0, weft::plus, value);
  CHECK(weft::to_vector(result) == only(2));
  weft::reduce_into(weft::current_device(), result, "halves", 4, 0.75, weft::plus, value);
  CHECK(weft::to_vector(result) == only(3));

  const std::string message = support::message_of<weft::KernelFault>([&] {
    weft::reduce_into(Array<int>(1), 70'000, 0, weft::plus, WEFT_KERNEL(Index i) { return i; });
    weft::wait();
  });
  CHECK(contains(message, "out of the range of the output's element type"));

  const weft::Graph graph = weft::record([&] {
    weft::reduce_packs_into<4>(result, 4, 10, weft::plus, WEFT_KERNEL(weft::PackIndex<4> i) { return x(i); });
  });
  CHECK(weft::to_vector(result) == only(3));
  graph.run();
  CHECK(weft::to_vector(result) == only(12));
}

TEST_CASE("reduce_into takes any place, and its errors name the caller's line") {
  const Array<Index> result(weft::host(), 1);
  weft::reduce_into(weft::host(), result, 5, {}, weft::plus, [](Index i) { return i; });
  CHECK(result(0) == 10);
  const Array<Index> two(2);
  const auto same = WEFT_KERNEL(Index i) { return i; };
  const std::string line = "reduce.cpp:" + std::to_string(__LINE__ + 1);
  const auto launch = [&] { weft::reduce_into(weft::Queue(), two, 5, 0, weft::plus, same); };
  CHECK(contains(support::message_of(launch), line));
}

TEST_CASE("with_blocks changes no bit of a reduction") {
  for (const Index n : {1, 33, 513, 4097, 20'001}) {
    const std::vector<float> values = support::random_values<float>(n, 3, -1, 1);
    const Array<float> a = weft::from_host(values);
    const auto value = WEFT_KERNEL(Index i) { return a(i); };
    CHECK(
        support::same_sum(weft::reduce(weft::with_blocks<48>(n), 0.0F, weft::plus, value), tree_sum(values)));
    CHECK(support::same_sum(weft::reduce(weft::with_blocks<600>(n), 0.0F, weft::plus, value),
                            tree_sum(values)));
  }
}

TEST_CASE("large values follow the same tree, up to a stated limit") {
  for (const Index n : {1, 33, 513, 8200}) {
    const std::vector<float> values = support::random_values<float>(n, 4, -1, 1);
    const auto [sum, count] = sum_in_tables<600>(weft::from_host(values));
    CHECK(support::same_bits(sum, tree_sum(values)));
    CHECK(count == static_cast<float>(n + 5));
  }
  CHECK(sum_in_tables<600>(Array<float>(0))[1] == 5);
#ifndef WEFT_GPU_COMPILER  // nvcc takes minutes over that, and a thread of an AMD GPU has too little stack.
  if (!support::on_device()) CHECK(sum_in_tables<32'768>(Array<float>(40))[1] == 45);
#endif
  CHECK(
      contains(support::message_of([] { sum_in_tables<131'072>(Array<float>(40)); }), "the limit is 131072"));
}
