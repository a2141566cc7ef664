#include <atomic>
#include <climits>
#include <cstdlib>
#include <new>

#include "support.hpp"

using support::contains;
using support::message_of;
using weft::DistributedGrid;
using weft::Halo;
using weft::Index;
using weft::Periodic;
using weft::Range;
using Plate = DistributedGrid<double, 2>;

namespace {

std::atomic<long> allocations{0};

struct Odd {
  char bytes[3];
  WEFT_INLINE explicit Odd(int value = 0)
      : bytes{char(value % 101), char(value / 101 % 101), char(value / 10201)} {}
  bool operator==(const Odd&) const = default;
};

WEFT_INLINE int number_of(Index i, Index j = 0, Index k = 0) { return int(5000 + 900 * i + 30 * j + k); }

template <class Grid>
struct Number {
  Grid u;
  template <class... Indices>
  WEFT_INLINE void operator()(Indices... at) const {
    u(at...) = typename Grid::value_type(number_of(at...));
  }
};

// Numbers the rank's own cells, and those beyond its walls.
template <class Grid>
void number(const Grid& u) {
  weft::for_each(weft::indices(u, weft::indices(u.local())), Number<Grid>{u});
}

// Whether each cell, in the halos too, has the number of the one that it copies.
template <class Grid>
bool holds_numbers(const Grid& u, const Periodic& periodic) {
  const std::vector values = weft::to_vector(u.local());
  auto next = values.begin();
  bool right = true;
  visit_all(weft::indices(u.local()), [&](Index i, Index j, Index k) {
    Index at[] = {i, j, k};
    for (int axis = 0; axis < Grid::rank; ++axis) {
      if (periodic.values[axis] != 0) at[axis] = (at[axis] + u.extent(axis)) % u.extent(axis);
    }
    right = *next++ == typename Grid::value_type(number_of(at[0], at[1], at[2])) && right;
  });
  return right;
}

template <class Grid, class... Extents>
void check_exchange(const Halo& halo, const Periodic& periodic, Extents... extents) {
  for (const weft::Ranks& arrangement : arrangements(Grid::rank)) {
    const Grid u(MPI_COMM_WORLD, "u", halo, periodic, arrangement, extents...);
    number(u);
    weft::exchange_halos(u);
    CHECK(holds_numbers(u, periodic));
  }
}

template <class In>
WEFT_INLINE auto blurred(const In& u, Index i, auto j) {
  return (u(i - 1, j - 1) + u(i + 1, j) + u(i, j + 1) + u(i, j - 1)) / 4;
}

void blur(const auto& range, const DistributedGrid<const double, 2>& u, const Plate& v) {
  weft::for_each(range, WEFT_KERNEL(Index i, Index j) { v(i, j) = blurred(u, i, j); });
}

// Four steps on a plate that is periodic along its rows, as `steps` takes them.
template <class Steps>
std::vector<double> blurred_by(MPI_Comm communicator, const Steps& steps) {
  const Plate u(communicator, "u", Halo{2}, Periodic{false, true}, 13, 19), v(u, "v");
  weft::for_each(weft::indices(u), Number<Plate>{u});
  for (int round = 0; round < 2; ++round) steps(u, v);
  return weft::to_vector(weft::collect(u));
}

void plain_steps(const Plate& u, const Plate& v) {
  weft::exchange_halos(u);
  blur(weft::indices(v), u, v);
  weft::exchange_halos(v);
  blur(weft::indices(u), v, u);
}

void overlapped_steps(const Plate& u, const Plate& v) {
  blur(weft::with_halos(weft::indices(v), u), u, v);
  const weft::Queue queue;
  weft::for_packs<4>(
      queue, weft::with_halos(weft::indices(u), v), WEFT_KERNEL(Index i, weft::PackIndex<4> j) {
        u(i, j) = weft::load(j >= 0, v, i, j) * 0 + blurred(v, i, j);
      });
}

template <bool ByRange>
void deep_steps(const Plate& u, const Plate& v) {
  weft::chain(weft::Reach{1}, [&] {
    weft::exchange_halos(u);
    blur(ByRange ? weft::indices(v, Range<2>(v.extents()), 1) : weft::indices(v, 1), u, v);
    blur(weft::indices(u), v, u);
  });
}

// The sum of the cells to the left of the first column.
Index left_neighbours(const Plate& u) {
  return weft::reduce(
      weft::with_halos(weft::indices(u, Range({0, 0}, {u.extent(0), 1})), u), Index{0}, weft::plus,
      WEFT_KERNEL(Index i, Index j) { return Index(u(i, j - 1)); });
}

void copy_halo(const weft::Queue& queue, const DistributedGrid<int>& u, const weft::Array<int>& seen) {
  const Index before = weft::indices(u).begin(0) - 1;
  weft::for_each(queue, 1, WEFT_KERNEL(Index) { seen(0) = u[before]; });
}

void fail_on_last(const Plate& u) {
  const bool fails = is_last();
  weft::for_each(
      weft::with_halos(weft::indices(u), u),
      WEFT_KERNEL(Index, Index) { WEFT_ASSERT(!fails, "on purpose"); });
  weft::wait();
}

double steady_step(const Plate& u, const Plate& v) {
  blur(weft::with_halos(weft::indices(v), u), u, v);
  weft::exchange_halos(u, v);
  return weft::sum(v) + weft::maximum(v);
}

}  // namespace

#ifndef WEFT_DEVICE_PASS  // nvcc would compile these for the device too.
void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* const memory = std::malloc(bytes + 1)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
#endif

TEST_CASE("an exchange fills edges and corners for each rank, order, element and arrangement") {
  check_exchange<DistributedGrid<int>>(Halo{2}, Periodic{true}, 13);
  check_exchange<DistributedGrid<int>>(Halo{1}, Periodic{false}, 7);
  check_exchange<Plate>(Halo{2, 1}, Periodic{true, true}, 13, 7);
  check_exchange<Plate>(Halo{1, 2}, Periodic{false, true}, 8, 12);
  check_exchange<Plate>(Halo{0, 2}, Periodic{true, false}, 6, 15);
  check_exchange<DistributedGrid<Odd, 3, weft::ColMajor>>(Halo{1, 2, 1}, Periodic{true, false, true}, 6, 13,
                                                          7);
}

TEST_CASE("the ghosts of a periodic row of four") {
  if (ranks() > 2) return;
  const DistributedGrid<int> u(MPI_COMM_WORLD, Halo{1}, Periodic{true}, 4);
  weft::distribute(u, weft::from_host({0, 1, 2, 3}));
  weft::exchange_halos(u);
  if (rank_in() == 0)
    CHECK(weft::to_vector(u.local()) ==
          (ranks() == 1 ? std::vector{3, 0, 1, 2, 3, 0} : std::vector{3, 0, 1, 2}));
}

TEST_CASE("fields of any type and staggering travel in one message for each neighbour") {
  const Periodic periodic{true, false};
  for (const weft::Ranks& arrangement : arrangements(2)) {
    const Plate u(MPI_COMM_WORLD, "u", Halo{2}, periodic, arrangement, 12, 24);
    const DistributedGrid<int, 2, weft::ColMajor> faces(u, "faces", Halo{1}, 12, 25);
    const Plate apart(MPI_COMM_WORLD, "apart", Halo{2}, periodic, arrangement, 12, 24);
    CHECK(weft::indices(faces).begin(1) == weft::indices(u).begin(1));
    for (const Plate& plate : {u, apart}) number(plate);
    number(faces);
    weft::exchange_halos(u, faces, apart);
    CHECK(holds_numbers(u, periodic));
    CHECK(holds_numbers(faces, periodic));
    CHECK(holds_numbers(apart, periodic));

    // The manual's cost model: the neighbours, and each halo cell that another rank owns.
    const Range<2> own = weft::indices(u);
    const int beside = (own.begin(1) > 0) + (own.end(1) < 24);
    CHECK(u.traffic().messages == weft::min(u.ranks(0), 3) * (1 + beside) - 1);
    const auto bytes_of = [&](const auto& grid) {
      const Index h = grid.halo(0), rows = own.extent(0), columns = weft::indices(grid).extent(1);
      const Index cells =
          beside * h * (rows + 2 * h) + (u.ranks(0) > 1 ? 2 * h * (columns + (2 - beside) * h) : 0);
      return cells * Index{sizeof *grid.data()};
    };
    CHECK(u.traffic().bytes == 2 * bytes_of(u) + bytes_of(faces));
  }
}

TEST_CASE("an exchange takes long messages in chunks, many grids, and a GPU-aware MPI") {
  const Periodic periodic{true, true};
  const weft::MpiOptions options{.gpu_aware = true, .chunk_bytes = 100};
  std::vector<Plate> grids{Plate(MPI_COMM_WORLD, periodic, options, 9, 10)};
  while (grids.size() < 34) grids.emplace_back(grids[0], "more");
  for (const Plate& u : grids) number(u);
  weft::exchange_halos(grids);
  for (const Plate& u : grids) CHECK(holds_numbers(u, periodic));
}

TEST_CASE("grids of one shape may lie on one device here and on two there") {
  const Periodic periodic{true, true};
  const Plate u(MPI_COMM_WORLD, periodic, weft::device(0), 12, 12);
  const Plate v(u, weft::device(rank_in() % weft::device_count()));
  for (const Plate& plate : {u, v}) {
    number(plate);
    weft::exchange_halos(plate);
    CHECK(holds_numbers(plate, periodic));
  }
}

TEST_CASE("overlap, packs and deep halos give the bits of one process") {
  const std::vector<double> alone = blurred_by(MPI_COMM_SELF, plain_steps);
  for (const auto steps : {plain_steps, overlapped_steps, deep_steps<false>, deep_steps<true>}) {
    const std::vector<double> shared = blurred_by(MPI_COMM_WORLD, steps);
    CHECK(shared == (rank_in() == 0 ? alone : std::vector<double>()));
  }
  const Plate u(MPI_COMM_WORLD, "u", Halo{2}, 13, 19);
  CHECK(contains(message_of([&] { weft::indices(u, 3); }),
                 "a depth of 3 into the halos of 'u', which are 2 x 2 wide"));
}

TEST_CASE("a rank whose range is empty still exchanges, and sees what a chain has pending") {
  const Plate u(MPI_COMM_WORLD, "u", Periodic{true}, 6, 12);
  Index total = 0;
  weft::chain(weft::Reach{0}, [&] {
    weft::for_each(weft::indices(u), Number<Plate>{u});
    total = left_neighbours(u);
  });
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  CHECK(total == 6 * number_of(0, 11) + 900 * 15);
}

TEST_CASE("a kernel that has yet to read a halo sees the old values") {
  const DistributedGrid<int> u(MPI_COMM_WORLD, Periodic{true}, 12);
  const weft::Array<int> seen(1);
  weft::fill(u, 1);
  weft::exchange_halos(u);
  const weft::Queue slow, other;
  copy_halo(slow, u, seen);
  weft::fill(other, u, 2);
  weft::exchange_halos(other, u);
  CHECK(weft::value_at(seen, 0) == 1);
  copy_halo(slow, u, seen);
  CHECK(weft::value_at(seen, 0) == 2);
}

TEST_CASE("a kernel that fails on one rank leaves no other waiting") {
  const Periodic periodic{true, true};
  const Plate u(MPI_COMM_WORLD, periodic, 12, 12);
  number(u);
  CHECK(contains(message_of([&] { fail_on_last(u); }), is_last() ? "on purpose" : "nothing was thrown"));
  message_of([] { weft::wait(); });
  weft::exchange_halos(u);
  CHECK(holds_numbers(u, periodic));
  CHECK(
      contains(message_of([&] { weft::record([&] { weft::exchange_halos(u); }); }), "An exchange of halos"));
}

TEST_CASE("a steady step allocates nothing, and a rank holds only its part, halos and buffers") {
  const std::size_t before = weft::memory_info().live;
  {
    const Plate u(MPI_COMM_WORLD, "u", Periodic{true}, 120, 120), v(u, "v");
    for (int step = 0; step < 3; ++step) steady_step(u, v);
    const std::size_t misses = weft::pool_statistics().misses;
    // A rank that waits long for another allocates its question.
    long fewest = LONG_MAX;
    for (int step = 0; step < 10; ++step) {
      const long before_step = allocations;
      steady_step(u, v);
      fewest = weft::min(fewest, allocations - before_step);
    }
    // Simulated and checked devices keep books of their own.
    if (!weft::backend_has_devices) CHECK(fewest == 0);
    CHECK(weft::pool_statistics().misses == misses);
    const auto rim = static_cast<std::size_t>(u.local().size() - weft::indices(u).size());
    CHECK(weft::memory_info().live - before <= sizeof(double) * (2 * u.local().size() + 3 * 2 * rim) + 8192);
  }
  CHECK(weft::memory_info().live == before);
}
