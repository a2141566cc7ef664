#include <cmath>

#include "support.hpp"

using support::contains;
using support::counting;
using support::message_of;
using weft::Array;
using weft::DistributedArray;
using weft::Index;

namespace {

// Rank 0 has nothing if it has company, the next has 3 rows, and the last has the most.
std::vector<Index> lopsided(Index n) {
  std::vector<Index> counts(ranks());
  for (int rank = 1; rank + 1 < ranks(); ++rank) counts[rank] = weft::min(n / ranks(), rank == 1 ? 3 : n);
  counts.back() = n;
  for (int rank = 0; rank + 1 < ranks(); ++rank) counts.back() -= counts[rank];
  return counts;
}

template <int Rank>
void load(const DistributedArray<double, Rank>& d, const std::vector<double>& whole) {
  const Index first = d.local().empty() ? 0 : d.offset() * (d.size() / d.extent(0));
  weft::copy(d.local(), weft::wrap(weft::host(), whole.data() + first, d.local().extents()));
}

std::vector<Index> indices_of(int rank, Index n) {
  return support::random_values<Index>(rank == 1 ? 0 : 700 + rank, 10 + rank, 0, n);
}

}  // namespace

TEST_CASE("rows are split evenly or by counts, and kernels see global indices") {
  for (const Index n : {0, 1, 10}) {
    const DistributedArray<double, 2> even(MPI_COMM_WORLD, "even", n, 2);
    const DistributedArray<double, 2> counted(MPI_COMM_WORLD, lopsided(n), 2);
    const DistributedArray<double, 2> own(MPI_COMM_WORLD, weft::LocalRows{lopsided(n)[rank_in()]}, 2);
    CHECK(even.local().extent(0) == (n + ranks() - 1 - rank_in()) / ranks());
    CHECK(own.offset() == counted.rows_of(rank_in()).begin);
    for (const DistributedArray<double, 2>& d : {even, counted, own}) {
      weft::for_each(
          weft::indices(d),
          WEFT_KERNEL(Index i, Index j) { d(i, j) = static_cast<double>(d.owns(i) ? 2 * i + j : -1); });
      CHECK(d.size() == 2 * n);
      CHECK(weft::to_vector(weft::collect(d, ranks() - 1)) == counting<double>(is_last() ? 2 * n : 0));
    }
  }
}

TEST_CASE("the ranks of a node take different devices") {
  const weft::MpiScope joins_the_running_mpi;
  CHECK(weft::device_for_rank(MPI_COMM_WORLD) == weft::device(rank_in() % weft::device_count()));
  CHECK(DistributedArray<double>(MPI_COMM_WORLD, 4).device() == weft::device_for_rank(MPI_COMM_WORLD));
}

TEST_CASE("gather and scatter_add by global index, in whole or in chunks") {
  constexpr Index n = 500;
  for (const Index chunk : {Index{1} << 30, Index{100}}) {
    const DistributedArray<double> d(MPI_COMM_WORLD, weft::MpiOptions{.chunk_bytes = chunk}, lopsided(n));
    std::vector<double> whole = counting<double>(n, 1000);
    load(d, whole);
    const std::vector<Index> mine = indices_of(rank_in(), n);
    std::vector<double> expected;
    expected.reserve(mine.size());
    for (const Index index : mine) expected.push_back(whole[index]);
    const Array<double> got = weft::gather(d, weft::from_host(mine, weft::host()));
    CHECK(got.device().is_host());
    CHECK(weft::to_vector(got) == expected);
    CHECK(d.traffic().exchanges == 2);
    if (chunk == 100) CHECK(d.traffic().messages >= d.traffic().bytes / 100);

    weft::scatter_add(d, weft::from_host(mine), got);
    for (int rank = 0; rank < ranks(); ++rank) {
      for (const Index index : indices_of(rank, n)) whole[index] += static_cast<double>(1000 + index);
    }
    CHECK(weft::to_vector(weft::collect(d)) == (rank_in() == 0 ? whole : std::vector<double>()));
  }
}

TEST_CASE("a kept plan sends each distinct row once, and can start early") {
  const DistributedArray<double, 2> table(MPI_COMM_WORLD, "table", 4 * ranks(), 3);
  load(table, counting<double>(table.size()));
  const Index next = Index{4} * ((rank_in() + 1) % ranks());
  weft::AccessPlan plan(table, weft::from_host(std::vector<Index>{next + 2, next, next + 2, next + 2}));
  CHECK(plan.size() == 4);
  CHECK(plan.distinct() == 2);

  const weft::MpiTraffic before = table.traffic();
  plan.start_gather(table);
  weft::fill(table.local(), 0);
  CHECK(contains(message_of([&] { plan.start_gather(table); }), "finish_gather"));
  while (!plan.poll()) continue;
  const Array<double, 2> rows = plan.finish_gather();
  CHECK(weft::to_vector(rows.slice(1, weft::all)) == counting(3, 3.0 * static_cast<double>(next)));
  CHECK(weft::to_vector(rows.slice(3, weft::all)) == counting(3, 3.0 * static_cast<double>(next + 2)));
  CHECK(table.traffic().messages - before.messages == (ranks() > 1 ? 1 : 0));
  CHECK(table.traffic().bytes - before.bytes == (ranks() > 1 ? 48 : 0));

  const DistributedArray<double, 2> alike(MPI_COMM_WORLD, 4 * ranks(), 3);
  weft::scatter_add(alike, plan, weft::from_host(std::vector<double>(12, 1), 4, 3));
  CHECK(weft::to_vector(alike.local().slice(weft::all, 1)) == std::vector<double>{1, 0, 3, 0});
  weft::gather(alike, plan, rows);
  CHECK(weft::to_vector(rows.slice(weft::all, 0)) == std::vector<double>{3, 1, 3, 3});
  weft::scatter_add(weft::Queue(), alike, plan, 0.5);
  CHECK(weft::sum(weft::Queue(), alike) == 18.0 * ranks());
  plan.start_gather(table);  // a plan that is dropped waits for its messages
}

// On the simulator, gpu_aware.cpp stands in for an MPI that can take it.
TEST_CASE("device memory goes straight to MPI on request") {
  const Array<int> in_use(weft::device(0), 1);
  const weft::DeviceScope scope(weft::device(weft::device_count() - 1));
  const DistributedArray<double> d(MPI_COMM_WORLD, weft::MpiOptions{.gpu_aware = true}, 100'000);
  load(d, counting<double>(d.size()));
  const Array<Index> all = weft::from_host(counting<Index>(d.size()));
  const std::size_t on_host = weft::memory_info(weft::host()).live;
  weft::AccessPlan plan(d, all);
  if (support::on_device()) CHECK(weft::memory_info(weft::host()).live == on_host);
  CHECK(weft::to_vector(weft::gather(d, plan)) == counting<double>(d.size()));
}

TEST_CASE("sum has the bits of one Array's, for any split") {
  for (const Index n : {1, 7, 4096, 4097, 3 * 4096, 20'001}) {
    CAPTURE(n);
    std::vector<double> whole = support::random_values<double>(n, 5, -1, 1);
    for (double& value : whole) value = std::exp(20 * value) * value;
    const double expected = weft::sum(weft::from_host(whole));
    for (const auto& d : {DistributedArray<double>(MPI_COMM_WORLD, n),
                          DistributedArray<double>(MPI_COMM_WORLD, lopsided(n))}) {
      load(d, whole);
      CHECK(support::same_bits(weft::sum(d), expected));
    }
    if (n % 3 != 0) continue;
    const DistributedArray<double, 2> rows(MPI_COMM_WORLD, n / 3, 3);
    load(rows, whole);
    CHECK(support::same_bits(weft::sum(rows), weft::sum(weft::from_host(whole, n / 3, 3))));
  }
  CHECK(weft::sum(DistributedArray<double>(MPI_COMM_WORLD, 0)) == 0);
}

TEST_CASE_IF("sum over three levels of the tree", !support::on_device(),
             "a back end that simulates no access") {
  const Index n = Index{4096} * 4096 + 9000;
  const DistributedArray<float> d(MPI_COMM_WORLD, n);
  const auto value = [](Index i) { return static_cast<float>(i % 1013) * 0.37F; };
  weft::for_each(weft::host(), weft::indices(d), [=](Index i) { d(i) = value(i); });
  const Array<float> whole = weft::collect(d);
  const float total = weft::sum(d);
  if (rank_in() == 0) CHECK(support::same_bits(total, weft::sum(whole)));
}

TEST_CASE("minimum and maximum skip empty ranks, and keep NaN") {
  const DistributedArray<double> d(MPI_COMM_WORLD, lopsided(12));
  std::vector<double> whole = counting<double>(12, 5);
  load(d, whole);
  CHECK(weft::minimum(d) == 5);
  CHECK(weft::maximum(d) == 16);
  whole[7] = std::nan("");
  load(d, whole);
  CHECK(std::isnan(weft::maximum(d)));
  CHECK(contains(message_of([] { weft::minimum(DistributedArray<double>(MPI_COMM_WORLD, 0)); }), "empty"));
}

TEST_CASE("an error on one rank throws on all, with nothing changed") {
  const DistributedArray<double> d(MPI_COMM_WORLD, "d", 20);
  const auto ones = [](Index count) { return weft::from_host(std::vector<double>(count, 1), "ones"); };
  for (const Index bad : {-1, 20}) {
    const Array<Index> indices = weft::from_host(std::vector<Index>{3, is_last() ? bad : 4});
    const std::string message =
        message_of<weft::KernelFault>([&] { weft::scatter_add(d, indices, ones(2)); });
    CHECK(contains(
        message, on_last() + "indices into 'd' (20): the index " + std::to_string(bad) + ", at position 1"));
    CHECK_THROWS_AS(weft::gather(d, indices), weft::KernelFault);
  }
  weft::AccessPlan plan(d, weft::from_host(std::vector<Index>{0, 19}));
  CHECK(
      contains(message_of<weft::ShapeMismatch>([&] { weft::scatter_add(d, plan, ones(is_last() ? 3 : 2)); }),
               on_last() + "scatter_add on 'd' (20) has 2 indices, but was given 'ones' (3)"));
  CHECK_THROWS_AS(weft::gather(d, plan, ones(is_last() ? 1 : 2)), weft::ShapeMismatch);
  CHECK_THROWS_AS(weft::gather(DistributedArray<double>(MPI_COMM_WORLD, 21), plan), weft::ShapeMismatch);
  CHECK(weft::sum(d) == 0);
  CHECK(weft::to_vector(weft::gather(d, plan)) == std::vector<double>{0, 0});

  using Vector = DistributedArray<double>;
  CHECK(contains(message_of([] { Vector(MPI_COMM_WORLD, weft::LocalRows{is_last() ? -2 : 2}); }), on_last()));
  CHECK(contains(message_of([] { Vector(MPI_COMM_WORLD, std::vector<Index>(5)); }), "5 counts"));
  CHECK_THROWS_AS(Vector(MPI_COMM_WORLD, weft::LocalRows{is_last() ? Index{1} << 50 : 1}), weft::OutOfMemory);
  CHECK(contains(message_of([&] { weft::collect(d, is_last() ? ranks() : 0); }), "root"));
}

TEST_CASE_IF("a plan is refused for the ranks in another order", ranks() > 1, "two ranks") {
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank_in(), &reversed);
  const DistributedArray<double> d(MPI_COMM_WORLD, "d", 24), other(reversed, "other", 24);
  MPI_Comm_free(&reversed);
  weft::AccessPlan plan(d, weft::from_host(std::vector<Index>{0, 23}));
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::gather(other, plan); }), "another order"));
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::scatter_add(other, plan, 1.0); }),
                 "another order"));
}

#ifndef WEFT_GPU_COMPILER
TEST_CASE_IF("whatever one rank throws reaches all", !support::on_device(), "the host") {
  const DistributedArray<double> d(MPI_COMM_WORLD, "d", 24);
  const Array<Index> indices = weft::from_host(std::vector<Index>{0, 23});
  const auto odd = weft::map([last = is_last()](Index) { return last ? throw 42 : 1.0; }, indices);
  CHECK(
      contains(message_of([&] { weft::scatter_add(d, indices, odd); }), on_last() + "something was thrown"));
}
#endif

TEST_CASE_IF("ranks that disagree on an extent are refused", ranks() > 1, "two ranks") {
  using Vector = DistributedArray<double>;
  CHECK(contains(message_of<weft::ShapeMismatch>([] { Vector(MPI_COMM_WORLD, "v", is_last() ? 9 : 8); }),
                 "it is the making of distributed array 'v' (8 of double), but on rank"));
}

TEST_CASE("it uses the caller's communicator, and each rank holds only its share") {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() % 2, 0, &half);
  const int size = (ranks() + 1 - rank_in() % 2) / 2;
  const std::size_t before = weft::memory_info().live;
  const DistributedArray<double> d(half, 100'000 * size);
  CHECK(d.offset() == 100'000 * rank_in(half));
  MPI_Comm_free(&half);
  const weft::AccessPlan plan(d, weft::from_host(support::random_values<Index>(100, 1, 0, d.size())));
  CHECK(weft::memory_info().live - before < 800'000 + 100 * 8 * 8);
}
