#include <bit>

#include "support.hpp"

using support::contains;
using support::message_of;
using weft::DistributedGrid;
using weft::Halo;
using weft::Index;
using weft::Periodic;
using weft::Range;
using weft::Ranks;
using Plate = DistributedGrid<double, 2>;

namespace {

// Floats of many sizes, whose sum depends on its order, with other values in the halos.
template <class Grid, class... Arguments>
Grid rough_grid(MPI_Comm communicator, const Arguments&... arguments) {
  const Grid u(communicator, arguments...);
  weft::fill(u.local(), 1e9F);
  std::vector<float> values = support::random_values<float>(u.size(), 5, -1, 1);
  for (std::size_t at = 0; at < values.size(); at += 7) values[at] *= 1000;
  weft::distribute(u, weft::from_host(values, u.extents()));
  return u;
}

template <class Grid>
struct Square {
  Grid u;
  template <class... Indices>
  WEFT_INLINE auto operator()(Indices... at) const {
    return u(at...) * u(at...);
  }
};

template <class Grid>
std::vector<float> reductions_of(const Grid& u, const Range<Grid::rank>& some) {
  const Square<Grid> square{u};
  const float squares = weft::reduce(weft::all_ranks(u), 0.5F, weft::plus, square);
  CHECK(weft::reduce(weft::with_halos(weft::all_ranks(u), u), 0.5F, weft::plus, square) == squares);
  return {weft::sum(u), weft::minimum(u), weft::maximum(u), squares,
          weft::reduce(weft::all_ranks(u, some), 0.0F, weft::plus, square)};
}

template <class Grid, class... Extents>
void check_same_bits(const Range<Grid::rank>& some, Extents... extents) {
  const auto alone = rough_grid<Grid>(MPI_COMM_SELF, extents...);
  const std::vector<float> expected = reductions_of(alone, some);
  double total = 0, squares = 0.5;
  for (const float value : weft::to_vector(alone.part())) {
    total += value;
    squares += double(value) * value;
  }
  CHECK(std::abs(expected[0] - total) < 1e-6 * std::sqrt(squares));
  CHECK(expected[2] == weft::maximum(alone.part()));
  CHECK(expected[3] == doctest::Approx(squares));
  CHECK(expected[4] == doctest::Approx(weft::reduce(some, 0.0F, weft::plus, Square<Grid>{alone})));
  for (const Ranks& arrangement : arrangements(Grid::rank))
    CHECK(reductions_of(rough_grid<Grid>(MPI_COMM_WORLD, arrangement, extents...), some) == expected);
}

void check_other_reductions() {
  using Grid = DistributedGrid<float, 2>;
  const auto u = rough_grid<Grid>(MPI_COMM_WORLD, 21, 30);
  const auto element = WEFT_KERNEL(Index i, Index j) { return u(i, j); };
  CHECK(weft::reduce_packs<4>(
            weft::all_ranks(u), 0.0F, weft::plus,
            WEFT_KERNEL(Index i, weft::PackIndex<4> j) { return u(i, j); }) == weft::sum(u));
  const weft::Array<float> total(1);
  weft::reduce_into(total, weft::all_ranks(u), 0.0F, weft::plus, element);
  CHECK(weft::value_at(total, 0) == weft::sum(u));
  CHECK(weft::reduce(weft::all_ranks(u), 7, weft::plus, WEFT_KERNEL(int, int) { return 1; }) == 7 + 21 * 30);
  CHECK(weft::reduce(weft::all_ranks(u, Range({3, 0}, {3, 9})), 2.0F, weft::plus, element) == 2);
  CHECK(weft::reduce(weft::all_ranks(u, Range({-1, 4}, {0, 6})), 0.0F, weft::plus, element) == 2e9F);

  const bool fails = is_last();
  const auto failing = WEFT_KERNEL(Index, Index) {
    WEFT_ASSERT(!fails, "on purpose");
    return 1.0F;
  };
  CHECK(contains(
      message_of<weft::KernelFault>([&] { weft::reduce(weft::all_ranks(u), 0.0F, weft::plus, failing); }),
      on_last()));
  message_of([] { weft::wait(); });
  const weft::Queue queue;
  const Grid aligned(MPI_COMM_WORLD, Ranks{0, 1}, 8 * ranks(), 16);
  weft::fill(aligned, 1);
  CHECK(weft::sum(queue, aligned) == static_cast<float>(aligned.size()));
  CHECK(contains(message_of<weft::KernelFault>(
                     [&] { weft::reduce(queue, weft::all_ranks(aligned), 0.0F, weft::plus, failing); }),
                 on_last()));
  message_of([] { weft::wait(); });
  if (!u.device().is_host()) {
    const weft::Array<float> misplaced(fails ? weft::Device(weft::host()) : u.device(), 1);
    const auto both = WEFT_KERNEL(Index i, Index j) { return u(i, j) + misplaced(0); };
    CHECK(contains(
        message_of([&] { weft::reduce(weft::with_halos(weft::all_ranks(u), u), 0.0F, weft::plus, both); }),
        on_last()));
  }
  if (rank_in() == 0) weft::fill(u.part().base().slice(weft::Span(0, 1), weft::Span(0, 1)), NAN);
  CHECK(std::bit_cast<std::uint32_t>(weft::minimum(u)) == 0x7FC00000);
  if (ranks() > 1) {
    const Range<2> own(3 + rank_in(), 9);
    CHECK(contains(message_of([&] { weft::reduce(weft::all_ranks(u, own), 0.0F, weft::plus, element); }),
                   "different ranges"));
  }
}

std::vector<int> arranged(int count, Index a, Index b, Index c) {
  weft::detail::mpi::Split split{3, {a, b, c}, {a, b, c}, {}, {}, {0, 0, 0}};
  split.arrange(count, "a grid");
  return {split.ranks, split.ranks + 3};
}

}  // namespace

TEST_CASE("the default split makes the halos small and avoids thin parts") {
  CHECK(arranged(2, 64, 64, 64) == std::vector{2, 1, 1});
  CHECK(arranged(8, 64, 64, 64) == std::vector{2, 2, 2});
  CHECK(arranged(6, 4, 600, 1) == std::vector{1, 6, 1});
  CHECK(arranged(7, 6, 100, 1) == std::vector{1, 7, 1});
  CHECK(arranged(4, 7, 16, 1) == std::vector{1, 4, 1});
  CHECK(arranged(10'000, 12800, 10240, 10240) == std::vector{25, 20, 20});
}

TEST_CASE("the parts cover the grid, and a range is cut into pieces that cover it") {
  for (const Ranks& arrangement : arrangements(2)) {
    const Plate u(MPI_COMM_WORLD, Halo{1}, Periodic{false, true}, arrangement, 9, 14);
    Index cells = 0;
    for (int rank = 0; rank < ranks(); ++rank) cells += u.part_of(rank).size();
    CHECK(cells == u.size());
    CHECK(u.part().origin()[1] == weft::indices(u).begin(1));
    Index wall = weft::indices(u, Range({-1, -5}, {0, 11})).size();
    MPI_Allreduce(MPI_IN_PLACE, &wall, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    CHECK(wall == 11);
  }
}

TEST_CASE("a grid is dealt out and collected on any root") {
  const DistributedGrid<int, 3, weft::ColMajor> u(MPI_COMM_WORLD, weft::MpiOptions{.chunk_bytes = 64}, 7, 6,
                                                  8);
  const std::vector<int> values = support::counting<int>(u.size());
  weft::distribute(u, is_last() ? weft::from_host(values, 7, 6, 8) : weft::Array<int, 3>(), ranks() - 1);
  const DistributedGrid v(u, "v");
  weft::copy(v, u);
  CHECK(weft::to_vector(weft::collect(v)) == (rank_in() == 0 ? values : std::vector<int>()));
  CHECK(contains(message_of([&] { weft::distribute(u, weft::Array<int, 3>("small", 1, 2, 3)); }),
                 "'small' (1 x 2 x 3)"));
  CHECK(contains(message_of([&] { weft::collect(u, ranks()); }), "was given the root"));
}

TEST_CASE("reductions leave the halos out, and have the same bits for any ranks") {
  check_same_bits<DistributedGrid<float>>(Range({70}, {613}), 1003);
  check_same_bits<DistributedGrid<float, 2>>(Range({3, 20}, {80, 23}), 147, 37);
  check_same_bits<DistributedGrid<float, 3, weft::ColMajor>>(Range({1, 0, 9}, {9, 2, 10}), 11, 18, 25);
}

TEST_CASE("a reduction over all ranks takes packs, targets and walls, and fails on all") {
  check_other_reductions();
}

TEST_CASE("a staggered field's nodes have one owner") {
  const Plate cells(MPI_COMM_WORLD, Periodic{false, true}, 10, 12);
  const DistributedGrid<int, 2> nodes(cells, "nodes", 11, 12);
  weft::fill(nodes.local(), 1);
  CHECK(weft::sum(nodes) == 11 * 12);
  CHECK(contains(message_of([&] { Plate(cells, 10, 13); }), "one more on an axis that is not periodic"));
  CHECK(contains(message_of([&] { Plate(cells, 12, 12); }), "(12 x 12) cannot share a split of 10 x 12"));
}

TEST_CASE("a grid that cannot be is refused on every rank") {
  const auto refusal = [](const auto&... arguments) {
    return message_of([&] { Plate(MPI_COMM_WORLD, "u", arguments...); });
  };
  CHECK(contains(refusal(Halo{4}, Periodic{true}, Ranks{0, 1}, 3 * ranks(), 10),
                 "3 cells along axis 0, which is thinner than its halo of 4"));
  CHECK(contains(refusal(Ranks{ranks() + 1, 1}, 50, 50), "cannot arrange"));
  CHECK(contains(refusal(Halo{1, 1, 1}, 50, 50), "was given 3 values"));
  CHECK(
      contains(refusal(Halo{is_last() ? -1 : 1}, 50, 50), on_last() + "grid 'u' was given -1 in weft::Halo"));
  CHECK(contains(refusal(50, is_last() ? -2 : 50), on_last() + "grid 'u' has the negative extent -2"));
  CHECK(contains(message_of([] { weft::indices(Plate()); }), "made without arguments"));
  if (ranks() == 1) return;

  CHECK(contains(refusal(Ranks{0, 1}, ranks() - 1, 9), "a part of 0 cells along axis 0"));
  CHECK(contains(refusal(50, is_last() ? 51 : 50), "grid 'u' (50 x 51 of double"));
  const std::string of_types =
      is_last() ? message_of([] { DistributedGrid<std::int64_t, 3>(MPI_COMM_WORLD, 50, 50, 1); })
                : refusal(50, 50);
  CHECK(contains(of_types, "(50 x 50 x 1 of long"));
  CHECK(contains(of_types, "(50 x 50 of double"));

  const Plate u(MPI_COMM_WORLD, "u", 50, 50), own(MPI_COMM_SELF, "own", 50, 50);
  CHECK(contains(message_of([&] { weft::exchange_halos(u, own); }),
                 "'u' and 'own', which were made on different communicators"));
}
