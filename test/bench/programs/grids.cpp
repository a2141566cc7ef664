// Halos and kernels on a grid of two ranks, beside hand-written packing and plain arrays.
#include <weft/distributed.hpp>

#include "mpi_main.hpp"

namespace {

using weft::Index;
using Plate = weft::DistributedGrid<double, 2>;

constexpr Index width = 2;

// Two ranks side by side on a periodic plate, so that columns travel and rows wrap around within a rank.
std::vector<Plate> make_plates(Index n, int count) {
  std::vector<Plate> plates{
      Plate(MPI_COMM_WORLD, weft::Halo{width}, weft::Periodic{true}, weft::Ranks{1, 2}, n, 2 * n)};
  while (std::ssize(plates) < count) plates.emplace_back(plates[0], "more");
  for (const Plate& u : plates)
    weft::for_each(
        weft::indices(u), WEFT_KERNEL(Index i, Index j) { u(i, j) = static_cast<double>(i * 2 * n + j); });
  return plates;
}

// It clears the halos, so that the other contender's check cannot pass by this one's work.
bool has_right_halos(const std::vector<Plate>& plates) {
  long wrong = 0;
  for (const Plate& u : plates) {
    const weft::Range<2> own = weft::indices(u);
    wrong += weft::reduce(
        weft::indices(u.local()), 0L, weft::plus, WEFT_KERNEL(Index i, Index j) {
          const Index ny = u.extent(0), nx = u.extent(1);
          const bool right = u(i, j) == static_cast<double>((i + ny) % ny * nx + (j + nx) % nx);
          if (i < 0 || i >= ny || j < own.begin(1) || j >= own.end(1)) u(i, j) = -1;
          return right ? 0 : 1;
        });
  }
  return wrong == 0;
}

// What an expert writes: buffers made once, all fields and both sides in one message, and then the rows.
class ByHand {
 public:
  ByHand(const std::vector<Plate>& plates, Index n)
      : n_(n), sent_(plates.size() * 2 * n * width), received_(sent_) {
    for (const Plate& u : plates) fields_.push_back(u.data());
    MPI_Comm_rank(MPI_COMM_WORLD, &other_);
    other_ = 1 - other_;
  }

  void exchange() {
    const Index n = n_, stride = n + 2 * width;
    const int count = static_cast<int>(sent_.size());
    MPI_Request requests[2];
    MPI_Irecv(received_.data(), count, MPI_DOUBLE, other_, 0, MPI_COMM_WORLD, requests);
    double* out = sent_.data();
    for (const double* u : fields_) {
      for (Index i = width; i < n + width; ++i, out += 2 * width) {
        std::copy_n(u + i * stride + width, width, out);
        std::copy_n(u + i * stride + n, width, out + width);
      }
    }
    MPI_Isend(sent_.data(), count, MPI_DOUBLE, other_, 0, MPI_COMM_WORLD, requests + 1);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    const double* in = received_.data();
    for (double* u : fields_) {
      for (Index i = width; i < n + width; ++i, in += 2 * width) {
        std::copy_n(in, width, u + i * stride + n + width);
        std::copy_n(in + width, width, u + i * stride);
      }
      std::copy_n(u + n * stride, width * stride, u);
      std::copy_n(u + width * stride, width * stride, u + (n + width) * stride);
    }
  }

 private:
  Index n_;
  std::vector<double> sent_, received_;
  std::vector<double*> fields_;
  int other_ = 0;
};

template <int Fields, Index Side>
void exchange(bench::Row& row) {
  const Index n = row.scaled(Side, 2);
  const std::vector<Plate> plates = make_plates(n, Fields);
  ByHand by_hand(plates, n);
  row.bytes(static_cast<double>(sizeof(double) * Fields * 4 * n * width));
  const auto right = [&] { return has_right_halos(plates); };
  row.add({.name = "weft", .run = [&] { weft::exchange_halos(plates); }, .check = right});
  row.add({.name = "MPI_Isend and MPI_Irecv",
           .target = 0.95,
           .run = [&] { by_hand.exchange(); },
           .check = right});
  row.measure();
}

template <class Field>
void relax(const weft::Range<2>& cells, const Field& u, const Field& v) {
  weft::for_each(
      cells,
      WEFT_KERNEL(int i, int j) { v(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4; });
}

void kernel(bench::Row& row) {
  const Index n = row.scaled(200, 2);
  const std::vector<Plate> plates = make_plates(n, 2);
  const Plate &u = plates[0], &v = plates[1];
  const weft::Range<2> own = weft::indices(u), from_zero({width, width}, {n + width, n + width});
  const auto right = [&] { return std::exchange(v(5, own.begin(1) + 5), 0) == u(5, own.begin(1) + 5); };
  row.work(static_cast<double>(n * n), "cells");
  row.add({.name = "weft", .run = [&] { relax(own, u, v); }, .check = right});
  row.add({.name = "weft, plain arrays",
           .target = 0.97,
           .run = [&] { relax(from_zero, u.local().base(), v.local().base()); },
           .check = right});
  row.measure();
}

void sum(bench::Row& row) {
  const Index n = row.scaled(1000, 2);
  const Plate u = make_plates(n, 1)[0];
  double total = 0;
  const auto cells = static_cast<double>(u.size());
  const auto right = [&] { return total == cells * (cells - 1) / 2; };
  row.bytes(4 * cells);
  row.add({.name = "weft", .run = [&] { total = weft::sum(u); }, .check = right});
  const auto by_rank = [&] {
    total = weft::sum(u.part());
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  };
  row.add({.name = "sum and MPI_Allreduce", .run = by_rank, .check = right});
  row.measure();
  row.note("the peer's bits depend on the ranks");
}

void dot(bench::Row& row) {
  const Index n = row.scaled(1000, 2);
  const std::vector<Plate> plates = make_plates(n, 2);
  const Plate &u = plates[0], &v = plates[1];
  weft::fill(v, 2);
  double total = 0;
  const auto cells = static_cast<double>(u.size());
  const auto right = [&] { return total == cells * (cells - 1); };
  row.bytes(8 * cells);
  row.add({.name = "weft", .run = [&] { total = weft::dot(u, v); }, .check = right});
  const auto by_rank = [&] {
    total = weft::dot(u.part(), v.part());
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  };
  row.add({.name = "dot and MPI_Allreduce", .run = by_rank, .check = right});
  row.measure();
  row.note("the peer's bits depend on the ranks");
}

const bench::Registration rows{{"grid/exchange-one", "", exchange<1, 512>},
                               {"grid/exchange-eight", "", exchange<8, 512>},
                               {"grid/exchange-small", "", exchange<1, 64>},
                               {"grid/kernel", "", kernel},
                               {"grid/sum", "", sum},
                               {"grid/dot", "", dot}};

}  // namespace

int main(int argc, char** argv) { return run_on_ranks(argc, argv); }
