#include "../support.hpp"

using support::contains;
using support::message_of;
using weft::Array;
using weft::ArrayList;
using weft::Index;

namespace {

// Among them are empty ones, single cells, narrow ones, and one that is most of the work.
template <class Layout = weft::RowMajor>
std::vector<Array<int, 2, Layout>> uneven_patches() {
  std::vector<Array<int, 2, Layout>> patches(1);
  for (int p = 1; p < 60; ++p)
    patches.emplace_back("patch", p == 17 ? 70 : p % 7, p == 17 ? 131 : p * 5 % 19);
  patches.emplace_back("last", 0, 3);
  return patches;
}

template <class A>
void number(const ArrayList<A>& list) {
  weft::for_each(
      weft::indices(list), WEFT_KERNEL(Index p, int i, int j) { list(p)(i, j) += int(p) + 100 * i - 7 * j; });
}

template <class A>
std::vector<int> all_values(const std::vector<A>& patches) {
  std::vector<int> values;
  for (const A& patch : patches) {
    for (const int value : weft::to_vector(patch)) values.push_back(value);
  }
  return values;
}

template <class A>
std::vector<int> numbered(const std::vector<A>& patches, int times = 1) {
  std::vector<int> values;
  for (int p = 0; p < int(patches.size()); ++p) {
    const auto range = weft::indices(patches[p]);
    for (Index i = range.begin(0); i < range.end(0); ++i) {
      for (Index j = range.begin(1); j < range.end(1); ++j)
        values.push_back(times * int(p + 100 * i - 7 * j));
    }
  }
  return values;
}

float tenths(const ArrayList<Array<const int, 2>>& list) {
  return weft::reduce(
      weft::indices(list), 0.5F, weft::plus,
      WEFT_KERNEL(Index p, Index i, Index j) { return float(list(p)(i, j)) / 10; });
}

void check_reductions() {
  const auto patches = uneven_patches();
  number(ArrayList(patches));
  const ArrayList<Array<const int, 2>> list(patches);
  const Array<int> flat = weft::from_host(all_values(patches));
  const float expected =
      weft::reduce(flat.size(), 0.5F, weft::plus, WEFT_KERNEL(Index k) { return float(flat(k)) / 10; });
  CHECK(weft::indices(list).size() == flat.size());
  CHECK((support::strict_math ? tenths(list) == expected : tenths(list) == doctest::Approx(expected)));
  const float with_all_threads = tenths(list);
  const weft::HostThreadScope alone(1);
  CHECK(tenths(list) == with_all_threads);

  const Array<int> greatest(1);
  const auto element = WEFT_KERNEL(Index p, Index i, Index j) { return list(p)(i, j); };
  weft::reduce_into(greatest, weft::indices(list), 0, weft::max, element);
  CHECK(weft::value_at(greatest, 0) == 17 + 6900);
  weft::reduce_into(greatest, weft::indices(ArrayList<Array<int, 2>>()), -3, weft::max, element);
  CHECK(weft::value_at(greatest, 0) == -3);
}

void check_packs() {
  const auto patches = uneven_patches();
  const ArrayList list(patches);
  number(list);
  weft::for_packs<8>(
      weft::indices(list), WEFT_KERNEL(Index p, Index i, weft::PackIndex<8> j) { list(p)(i, j) *= 2; });
  const std::vector<int> expected = numbered(patches, 2);
  CHECK(all_values(patches) == expected);
  int total = 0;
  for (const int value : expected) total += value;
  CHECK(weft::reduce_packs<8>(
            weft::indices(list), 0, weft::plus,
            WEFT_KERNEL(Index p, Index i, weft::PackIndex<8> j) { return list(p)(i, j); }) == total);
}

void check_other_ranges() {
  const std::vector<Array<int>> rows{weft::from_host({1, 2, 3}), weft::from_host({4, 5})};
  const ArrayList list(rows);
  const Array<int> sums(2);
  weft::for_each(
      list.size(), WEFT_KERNEL(Index p) {
        for (Index i = 0; i < list[p].size(); ++i) sums(p) += list[p][i];
      });
  CHECK(weft::to_vector(sums) == std::vector{6, 9});
  CHECK(weft::reduce(weft::host(), weft::indices(list), 0, weft::plus,
                     [](int p, int i) { return 10 * p + i; }) == 24);

  const ArrayList long_rows(std::vector{Array<char>(3), Array<char>(200)});
  const auto narrow = WEFT_KERNEL(int p, signed char i) { long_rows(p)(i) = 1; };
  CHECK(contains(message_of([&] { weft::for_each(weft::indices(long_rows), narrow); }),
                 "the index 199 along axis 1"));
}

void double_all(const weft::Queue& queue, const Array<int, 2>& a) {
  weft::for_each(queue, weft::indices(a), WEFT_KERNEL(Index i, Index j) { a(i, j) *= 2; });
}

}  // namespace

TEST_CASE("one launch covers every element of every patch once") {
  const auto patches = uneven_patches();
  number(ArrayList(patches));
  CHECK(all_values(patches) == numbered(patches));
  const auto columns = uneven_patches<weft::ColMajor>();
  number(ArrayList(columns));
  CHECK(all_values(columns) == numbered(columns));
  number(ArrayList(std::vector<Array<int, 2>>()));
  number(ArrayList(std::vector<Array<int, 2>>(3)));
}

TEST_CASE("a list of slices with origins covers the patches' insides") {
  const Array<int, 2> with_ghosts(5, 6);
  const std::vector insides{weft::with_origin(with_ghosts, -1, -1).slice(weft::Span{0, 3}, weft::Span{0, 4}),
                            weft::with_origin(Array<int, 2>(2, 2), -8, 40)};
  number(ArrayList(insides));
  CHECK(all_values(insides) == numbered(insides));
  CHECK(weft::value_at(with_ghosts, 3, 1) == 200);
  CHECK(weft::value_at(with_ghosts, 4, 1) == 0);
}

TEST_CASE("a reduction over a list has the bits of one over its elements in a row") { check_reductions(); }
TEST_CASE("packs run along the rows of a list's arrays") { check_packs(); }
TEST_CASE("a list serves other ranges, and its range other kernels") { check_other_ranges(); }

TEST_CASE("a list is ordered with the work on each of its arrays") {
  const auto patches = uneven_patches();
  const ArrayList list(patches);
  const weft::Queue first, second;
  {
    const weft::QueueScope scope(first);
    number(list);
  }
  for (const auto& patch : patches) double_all(second, patch);
  weft::chain(weft::Reach{0}, [&] {
    number(list);
    for (const auto& patch : patches) double_all(first, patch);
  });
  weft::wait(list);
  CHECK(all_values(patches) == numbered(patches, 6));
}

TEST_CASE("a list and a graph that holds one keep the arrays alive") {
  weft::wait();
  const std::size_t before = weft::memory_info().live;
  {
    const Array<int, 2> seen(4, 4);
    weft::Graph graph;
    {
      const ArrayList list(std::vector{Array<int, 2>(4, 4), seen});
      CHECK(list(1).data() == seen.data());
      CHECK(list.device() == seen.device());
      graph = weft::record([&] { number(list); });
    }
    const Array<int, 2> bystander(4, 4);
    graph.run();
    graph.run();
    CHECK(weft::value_at(seen, 3, 0) == 2 * 301);
    CHECK(weft::to_vector(bystander) == std::vector<int>(16));
  }
  CHECK(weft::memory_info().live == before);
}

TEST_CASE_IF("a list's arrays share a device", support::on_device(), "a device other than the host") {
  const std::vector mixed{Array<int, 2>("here", 2, 2), Array<int, 2>(weft::host(), "there", 2, 2)};
  CHECK(contains(message_of<weft::WrongDevice>([&] { return ArrayList(mixed); }), "as array 1, 'there' on"));
  const std::vector on_host{mixed[1], Array<int, 2>(weft::unified, 3, 1)};
  number(ArrayList(on_host));
  CHECK(all_values(on_host) == numbered(on_host));
}
