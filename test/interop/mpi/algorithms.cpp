// Deposits, expressions, reductions and fills, which give what one plain array would.
#include "support.hpp"

using support::contains;
using support::message_of;
using weft::Array;
using weft::Halo;
using weft::Index;
using weft::Periodic;
using Plate = weft::DistributedGrid<double, 2>;
using Box = weft::DistributedGrid<float, 3, weft::ColMajor>;
using Table = weft::DistributedArray<double, 2>;

namespace {

void deposit_on_neighbours(const Plate& rho) {
  const weft::Scatter onto(rho);
  weft::for_each(
      weft::indices(rho), WEFT_KERNEL(Index i, Index j) {
        for (const Index di : {-1, 1}) {
          for (const Index dj : {-1, 1}) onto(i + di, j + dj) += 0.25;
        }
      });
}

// Every cell that a rank keeps gets a number of its own, which the owner must end up with.
template <class Grid, class... Extents>
void check_sums(const Halo& halo, const Periodic& periodic, const weft::MpiOptions& options,
                Extents... extents) {
  for (const weft::Ranks& arrangement : arrangements(Grid::rank)) {
    const Grid u(MPI_COMM_WORLD, "u", halo, periodic, arrangement, options, extents...);
    using T = typename Grid::value_type;
    const std::vector<int> drawn = support::random_values<int>(u.local().size(), rank_in(), 1, 100);
    std::vector<T> local(drawn.begin(), drawn.end());
    weft::copy(u.local().base(), weft::from_host(local, u.local().extents()));
    std::vector<int> expected(u.size());
    const auto own = weft::indices(u);
    const auto for_local = [&](const auto& visit) {
      std::size_t number = 0;
      visit_all(weft::indices(u.local()), [&](Index i, Index j, Index k) {
        const Index at[] = {i, j, k};
        Index position = 0;
        bool is_own = true, is_beyond = false;
        for (int axis = 0; axis < Grid::rank; ++axis) {
          const Index extent = u.extent(axis);
          is_own = is_own && at[axis] >= own.begin(axis) && at[axis] < own.end(axis);
          is_beyond = is_beyond || (periodic.values[axis] == 0 && (at[axis] < 0 || at[axis] >= extent));
          position = position * extent + (at[axis] + extent) % extent;
        }
        if (!is_beyond) visit(number, position, is_own);
        ++number;
      });
    };
    for_local(
        [&](std::size_t number, Index position, bool /*is_own*/) { expected[position] += drawn[number]; });
    MPI_Allreduce(MPI_IN_PLACE, expected.data(), static_cast<int>(u.size()), MPI_INT, MPI_SUM,
                  MPI_COMM_WORLD);
    for_local([&](std::size_t number, Index position, bool is_own) {
      local[number] = static_cast<T>(is_own ? expected[position] : 0);
    });
    weft::add_halos(u);
    CHECK(weft::to_vector(u.local()) == local);
  }
}

template <class Object>
std::vector<double> reductions_of(const Object& u, const Object& v) {
  weft::fill_normal(u, 1, 1e3, 2);
  weft::fill_uniform(v, {2, 3});
  const auto [low, total, at] = weft::together(weft::minimum_of(u), weft::sum_of(u), weft::argmax_of(v));
  CHECK(total == weft::sum(u));
  CHECK(at == weft::argmax(v));
  const Array<float> out(1);
  weft::norm(u, out);
  return {low,
          total,
          static_cast<double>(at),
          weft::value_at(out, 0),
          weft::dot(u, v),
          weft::mean(u),
          weft::variance(u),
          weft::norm(u * 1e200),
          static_cast<double>(weft::count(v < 0.5))};
}

void check_close(const std::vector<double>& found, const std::vector<double>& expected) {
  for (std::size_t at = 0; at < expected.size(); ++at)
    CHECK(found[at] == doctest::Approx(expected[at]).epsilon(1e-12));
}

template <class Object, class Fill>
void check_as_plain(const Object& object, const Fill& fill) {
  const Array<typename Object::value_type, Object::rank> plain(object.extents());
  fill(object);
  fill(plain);
  const std::vector found = weft::to_vector(weft::collect(object));
  if (rank_in() == 0) CHECK(found == weft::to_vector(plain));
}

}  // namespace

TEST_CASE("no deposit is lost, and the copies of an exchange are not taken for any") {
  for (const weft::Ranks& arrangement : arrangements(2)) {
    const Plate rho(MPI_COMM_WORLD, "rho", Periodic{true}, arrangement, 8, 8), jx(rho, "jx");
    for (int step = 0; step < 2; ++step) {
      for (const Plate& grid : {rho, jx}) {
        weft::fill(grid, 0);
        deposit_on_neighbours(grid);
      }
      step == 0 ? weft::add_halos(rho, jx) : weft::add_halos(weft::Queue(), std::vector{rho, jx});
      CHECK(weft::sum(rho) == 64);
      CHECK(weft::maximum(jx) == 1);
      weft::exchange_halos(rho, jx);
    }
  }
}

TEST_CASE("add_halos reaches edges and corners, and leaves what is beyond a wall") {
  check_sums<Plate>(Halo{2, 1}, Periodic{true, true}, {}, 13, 7);
  check_sums<Plate>(Halo{1, 2}, Periodic{false, false}, {.gpu_aware = true, .chunk_bytes = 24}, 8, 12);
  check_sums<Plate>(Halo{0, 2}, Periodic{true, false}, {}, 6, 15);
  check_sums<Box>(Halo{1, 2, 1}, Periodic{true, false, true}, {}, 6, 13, 7);
}

TEST_CASE("an expression stores each rank's cells, and a plain array in it stands for the whole") {
  const Plate u(MPI_COMM_WORLD, "u", 9, 14), v(u, "v", Halo{0});
  const Array<double> row(14);
  weft::iota(row);
  const auto work = [&](const auto& target, const auto& source) {
    weft::iota(source, 3, 0.5);
    weft::assign(weft::Queue(), target, weft::max(2 * source + row, 40.0));
  };
  weft::fill(u.local(), -1);
  work(u, v);
  CHECK(weft::count(u.local() == -1) == u.local().size() - u.part().size());
  const Array<double, 2> plain(9, 14), counted(9, 14);
  work(plain, counted);
  const std::vector found = weft::to_vector(weft::collect(u));
  if (rank_in() == 0) CHECK(found == weft::to_vector(plain));
  const Table d(MPI_COMM_WORLD, 9, 14), e(MPI_COMM_WORLD, 9, 14);
  work(d, e);
  CHECK(weft::sum(d) == weft::sum(plain));

  using weft::ShapeMismatch;
  const Plate longer(MPI_COMM_WORLD, "longer", 9, 15), own(MPI_COMM_SELF, "own", 9, 14);
  CHECK(contains(message_of<ShapeMismatch>([&] { u + longer; }),
                 "'u' (9 x 14 of double, Halo{1, 1}) and 'longer'"));
  CHECK(contains(message_of<ShapeMismatch>([&] { longer + row; }), "the whole extent or 1"));
  if (ranks() > 1) CHECK_THROWS_AS(weft::copy(u, own), ShapeMismatch);
}

TEST_CASE("every whole reduction is over all ranks, with the same bits for any split") {
  const std::vector<double> plain = reductions_of(Array<double, 2>(67, 70), Array<double, 2>(67, 70));
  const Plate alone(MPI_COMM_SELF, 67, 70);
  const std::vector<double> of_grid = reductions_of(alone, Plate(alone, "v"));
  check_close(of_grid, plain);
  for (const weft::Ranks& arrangement : arrangements(2)) {
    const Plate u(MPI_COMM_WORLD, arrangement, 67, 70);
    weft::fill(u.local(), 1e9);
    CHECK(reductions_of(u, Plate(u, Halo{2})) == of_grid);
  }
  const std::vector<double> of_table =
      reductions_of(Table(MPI_COMM_SELF, 67, 70), Table(MPI_COMM_SELF, 67, 70));
  check_close(of_table, plain);
  const weft::LocalRows rows{is_last() ? 67 - (ranks() - 1) / 2 : rank_in() % 2};
  CHECK(reductions_of(Table(MPI_COMM_WORLD, rows, 70), Table(MPI_COMM_WORLD, rows, 70)) == of_table);

  const Plate ties(MPI_COMM_WORLD, weft::Ranks{1, 0}, 6, 12);
  weft::iota(ties);
  CHECK(weft::argmax(weft::min(ties, 11.0)) == 11);
}

TEST_CASE("fills give the numbers of one plain array") {
  const auto normal = [](const auto& target) { weft::fill_normal(weft::Queue(), target, {7, 1}); };
  const auto uniform = [](const auto& target) { weft::fill_uniform(target, 8, -3, 40); };
  for (const weft::Ranks& arrangement : arrangements(3)) {
    const Box u(MPI_COMM_WORLD, arrangement, 7, 6, 13);
    check_as_plain(u, normal);
    check_as_plain(u, uniform);
    check_as_plain(u, [](const auto& target) { weft::iota(weft::Queue(), target); });
  }
  check_as_plain(Table(MPI_COMM_WORLD, 5, 3), normal);
  check_as_plain(weft::DistributedGrid<int>(MPI_COMM_WORLD, 23), uniform);
}
