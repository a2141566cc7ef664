// Heat diffusion on a periodic plate that is split among MPI ranks.
//
//   mpirun -n 4 build/openmp/bin/heat_mpi
// test-args: -n 21 --steps 10
#include <cstdio>
#include <numbers>
#include <utility>
#include <weft/distributed.hpp>

#include "options.hpp"

namespace {

using weft::Index;

// Returns the largest distance from the exact answer: a wave that each step shrinks by a known factor.
double diffuse(Index n, int steps) {
  const double k = 2 * std::numbers::pi / static_cast<double>(n);
  const auto wave = WEFT_KERNEL(Index i, Index j) { return weft::sin(k * static_cast<double>(i + j)); };
  // [grid]
  weft::DistributedGrid<double, 2> u(MPI_COMM_WORLD, "u", weft::Halo{1}, weft::Periodic{true}, n, n),
      v(u, "v");
  weft::for_each("start", weft::indices(u), WEFT_KERNEL(Index i, Index j) { u(i, j) = wave(i, j); });
  for (int step = 0; step < steps; ++step, std::swap(u, v)) {
    weft::for_each(
        "diffuse", weft::with_halos(weft::indices(v), u), WEFT_KERNEL(Index i, Index j) {
          v(i, j) = 0.2 * (u(i, j) + u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
        });
  }
  // [/grid]
  const double shrunk = weft::pow(0.2 + 0.8 * weft::cos(k), static_cast<double>(steps));
  // [reduce]
  return weft::reduce(
      "error", weft::all_ranks(u), 0.0, weft::max,
      WEFT_KERNEL(Index i, Index j) { return weft::abs(u(i, j) - shrunk * wave(i, j)); });
  // [/reduce]
}

}  // namespace

int main(int argc, char** argv) {
  Index n = 1024;
  int steps = 200;
  example::Options options("Diffuses heat on a plate that is split among MPI ranks.");
  options.integer("-n N", "the side of the whole plate", n, 3, 1 << 30)
      .integer("--steps S", "the number of time steps", steps);
  return options.run(argc, argv, [&] {
    const weft::MpiScope mpi;
    const double error = diffuse(n, steps);
    if (mpi.rank() == 0) {
      std::printf("%d ranks, the first on %s: the largest error after %d steps is %.1e\n", mpi.size(),
                  weft::current_device().name().c_str(), steps, error);
    }
    return error < 1e-10 ? 0 : 1;
  });
}
