// Loads, stores and atomics with packs among their indices.
#include <algorithm>
#include <ostream>

#include "../pack_support.hpp"

using support::counting;
using weft::Array;
using weft::Index;
using weft::Pack;
using weft::PackIndex;

namespace {

constexpr float two = 2;
constexpr int last = 1;

template <class Layout>
struct Accesses {
  Array<int, 2, Layout> grid;
  Array<const short> picks;
  template <class I>
  WEFT_FUNCTION void operator()(I i, const Array<int, 2>& out) const {
    out(0, i) = grid(3, i + 1);
    out(1, i) = grid(1 + i, 2);
    out(2, i) = grid(i, i + 2);
    out(3, i) = grid(picks(i), 4) - grid(5, picks(i));
    out(4, i) = grid(picks(i), i) + grid(20 - i, picks(i) / 2U);
    out(5, 18 - i) = weft::load(picks(i) < 9, grid, 2 * picks(i), i);
    weft::store(picks(i) > 9, out, 6, i, weft::load(i > 3, grid, 1, i - 4));
    weft::store(i % 3 == 0, out, 7, i / 3, 5);
  }
};

// Each item reads through its index, and leaves a sum of products there.
template <class T, class I, int N>
std::vector<T> products_through(const std::vector<I>& indices) {
  constexpr int count = 64;
  const auto values = support::random_values<T>(3 * count, 1, -1, 1);
  std::vector<weft::Vec<T, 2>> both(count);
  for (int at = 0; at < count; ++at) both[at] = {values[count + at], values[2 * count + at]};
  const auto x = weft::with_origin(weft::from_host(values), -3);
  const Array<const weft::Vec<T, 2>> pairs = weft::from_host(both);
  const Array<I> at = weft::from_host(indices);
  const Array<T> out(count);
  weft::for_packs<N>(
      at.size(), WEFT_KERNEL(PackIndex<N> i) {
        const Pack<I, N> j = at(i);
        const Pack<T, N> first = x(j - 3) * x(j);
        out(j) = first + x(j + 1) * pairs(j)[0] - pairs(j)[1] * x(j + 2);
      });
  const std::vector<T> found = weft::to_vector(out);
  for (const I j : indices) {
    const T expected = values[j] * values[j + 3] + values[j + 4] * both[j][0] - both[j][1] * values[j + 5];
    CHECK(weft::abs(found[j] - expected) < 1e-5);
  }
  return found;
}

template <class T, class I, int N>
void check_runs() {
  std::vector<I> indices = counting<I>(3 * N + 3);
  const std::vector<T> in_order = products_through<T, I, N>(indices);
  std::swap(indices[1], indices[2]);  // a pack whose ends are those of a run
  std::swap(indices[N], indices.back());
  CHECK(products_through<T, I, N>(indices) == in_order);
  std::reverse(indices.begin(), indices.end());
  CHECK(products_through<T, I, N>(indices) == in_order);
}

template <class V, int N>
void check_reversing() {
  std::vector<V> values(2 * N + 1), expected = values;
  for (int at = 0; at <= 2 * N; ++at) {
    for (int k = 0; k < V::size(); ++k)
      expected[at][V::size() - 1 - k] = values[at][k] = static_cast<typename V::value_type>(10 * at + k);
  }
  const Array<V> a = weft::from_host(values);
  weft::for_packs<N>(
      2 * N + 1, WEFT_KERNEL(PackIndex<N> i) {
        auto turned = a(i);
        for (int k = 0; k < V::size(); ++k) turned[k] = a(i)[V::size() - 1 - k];
        a(i) = turned;
      });
  CHECK(weft::to_vector(a) == expected);
}

}  // namespace

TEST_CASE("packs index any axis of any layout") {
  const auto numbers = weft::from_host(counting<int>(44 * 44));
  const auto picks = weft::from_host(support::random_values<short>(19, 1, 0, 22));
  const auto rows = weft::wrap(numbers.device(), numbers.data(), 44, 44);
  const auto columns = weft::wrap<weft::ColMajor>(numbers.device(), numbers.data(), 44, 44);
  support::check_as_plain<8, int>(8, 19, Accesses<weft::RowMajor>{rows, picks});
  support::check_as_plain<4, int>(8, 19, Accesses<weft::ColMajor>{columns, picks});
  support::check_as_plain<4, int>(8, 19, Accesses<weft::Strided>{rows, picks});
  support::check_as_plain<4, int>(
      8, 19, Accesses<weft::Strided>{rows.slice(weft::all, weft::StepSpan{0, 44, 2}), picks});
  weft::wait();
}

TEST_CASE("only a(...) itself stores, and a store yields its value") {
  const auto a = weft::from_host(counting<int>(5, 1));
  const Array<int, 2> out(5, 5);
  weft::for_packs<4>(
      5, WEFT_KERNEL(PackIndex<4> i) {
        auto x = a(i);
        auto&& y = a(i);
        const auto before = a(i);
        x += 100;
        y = x;
        ++y;
        out(0, i) = out(1, i) = a(i);
        out(2, i) = (a(i) *= 2) + 1;
        out(3, i) = a(i)++;
        out(4, i) = y + before;
      });
  CHECK(weft::to_vector(a) == std::vector{3, 5, 7, 9, 11});
  CHECK(weft::to_vector(out) ==
        std::vector{1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 3, 5, 7, 9, 11, 2, 4, 6, 8, 10, 103, 105, 107, 109, 111});
}

TEST_CASE("packs load and store arrays of Vec, Complex and bool") {
  using Triple = weft::Vec<float, 3>;
  using Complex = weft::Complex<double>;
  const auto points = weft::from_host(std::vector<Triple>{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
  const auto waves = weft::from_host(std::vector<Complex>{{1, 2}, {3, 4}, {5, 6}});
  const Array<Triple> moved(3);
  const Array<bool> flags(3);
  const Array<int> counted(3);
  weft::for_packs<2>(
      3, WEFT_KERNEL(PackIndex<2> i) {
        auto own = points(i);
        own[0] = 0;
        const auto [x, y, z] = points(2 - i);
        moved(i) = own + points(0);
        moved(i)[2] += x + y + z;
        moved(i) *= 2;
        waves(i) *= Complex(0, 1);
        waves(i).imag(waves(i).imag() + weft::load(i == 1, points, i + 1)[0]);
        flags(i) = own[1] > 4;
        counted(i) = weft::select(flags(i), 7, 1);
      });
  CHECK(weft::to_vector(moved) == std::vector<Triple>{{2, 8, 60}, {2, 14, 48}, {2, 20, 36}});
  CHECK(weft::to_vector(waves) == std::vector<Complex>{{-2, 1}, {-4, 10}, {-6, 5}});
  CHECK(weft::to_vector(counted) == std::vector{1, 7, 7});
}

TEST_CASE("runs of Vec of each length keep their parts apart") {
  check_reversing<weft::Vec<double, 2>, 16>();
  check_reversing<weft::Vec<float, 3>, weft::pack_size<float>>();
  check_reversing<weft::Vec<int, 4>, 4>();
  check_reversing<weft::Vec<short, 5>, 4>();
}

TEST_CASE("indices that rise by one give the bits that scattered ones do") {
  check_runs<double, int, 4>();
  check_runs<float, Index, 8>();
}

TEST_CASE("a mask that is all false loads and stores nothing") {
  const auto a = weft::from_host(std::vector{1.0, 2.0, 3.0});
  const Array<double> none;
  weft::for_packs<4>(
      3, WEFT_KERNEL(PackIndex<4> i) {
        const auto never = i < 0;
        a(i) +=
            weft::load(never, none, i) + weft::load(never, none, 1000000 * i) + weft::load(never, none, 7);
        weft::store(never, a, i, -1);
        weft::store(never, none, i * i, -1);
        a(i) += weft::atomic_add(never, none, i, 1);
      });
  CHECK(weft::to_vector(a) == std::vector{1.0, 2.0, 3.0});
}

TEST_CASE("an atomic acts once for each real lane, also where indices repeat") {
  for (const Index n : {4, 7, 1003}) {
    const Array<int> cells(8), tickets(n);
    const Array<float> sums(2);
    weft::for_packs<4>(
        n, WEFT_KERNEL(PackIndex<4> i) {
          const Pack<int, 4> zero = 0;
          tickets(weft::atomic_add(cells(zero), 1)) += 1;
          weft::atomic_max(cells(1), i);
          weft::atomic_min(cells(zero + 2), -i);
          weft::atomic_xor(cells(3), zero + 1);
          weft::atomic_add(i % 2 == 0, cells, 4, 1);
          weft::atomic_add(cells(5),
                           weft::cast<int>(weft::atomic_compare_exchange(cells(zero + 6), 0, 9) == 0));
          weft::atomic_store(cells(zero + 7), weft::atomic_load(cells(zero + 6)));
          weft::atomic_add(sums(i % 2), 0.5);
        });
    const int count = static_cast<int>(n), even = (count + 1) / 2;
    CHECK(weft::to_vector(cells) == std::vector{count, count - 1, 1 - count, count % 2, even, 1, 9, 9});
    CHECK(weft::to_vector(tickets) == std::vector<int>(n, 1));
    CHECK(weft::to_vector(sums) ==
          std::vector{0.5F * static_cast<float>(even), 0.5F * static_cast<float>(count - even)});
  }
}

TEST_CASE("the masked forms take plain values too") {
  const Array<int> a(3);
  weft::for_each(
      3, WEFT_KERNEL(int i) {
        weft::store(i > 0, a, i, 4);
        weft::atomic_add(i > 1, a, i, weft::load(i > 0, a, i));
      });
  CHECK(weft::to_vector(a) == std::vector{0, 4, 8});
}

TEST_CASE("packs take constants at namespace scope, to which nvcc's kernels cannot refer") {
  const Array<float, 2> a(2, 1);
  weft::for_packs<4>(
      1, WEFT_KERNEL(PackIndex<4> i) {
        Pack<float, 4> x = two;
        x *= two;
        a(0, i) = two;
        a(0, i) += weft::select(x > two, two, x) + weft::fmin(x, two) +
                   (weft::Complex<Pack<float, 4>>(x) * two).real();
        weft::store(x > two, a, last, i, two);
        weft::atomic_add(a(last, i), weft::load(x > two, a, last, i) + weft::cast<float>(last));
      });
  CHECK(weft::to_vector(a) == std::vector<float>{14, 5});
}
