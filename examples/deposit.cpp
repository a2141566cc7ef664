// Particles deposit their charge on a periodic grid that is split among MPI ranks, and conjugate gradients
// solve Poisson's equation for its potential.
//
//   mpirun -n 4 build/openmp/bin/deposit
// test-args: -n 16
#include <cstdio>
#include <numbers>
#include <weft/distributed.hpp>

#include "options.hpp"

namespace {

using weft::Index;
using Grid = weft::DistributedGrid<double, 2>;

// Each cell holds one particle, which shares its charge among the four cells around it.
void deposit(const Grid& charge, const Grid& x, const Grid& y, const Grid& rho) {
  // [deposit]
  weft::fill(rho, 0);
  const weft::Scatter onto(rho);
  weft::for_each(
      "deposit", weft::indices(charge), WEFT_KERNEL(Index i, Index j) {
        const double q = charge(i, j), right = x(i, j), up = y(i, j);
        onto(i, j) += q * (1 - up) * (1 - right);
        onto(i, j + 1) += q * (1 - up) * right;  // these may lie in the halo
        onto(i + 1, j) += q * up * (1 - right);
        onto(i + 1, j + 1) += q * up * right;
      });
  weft::add_halos(rho);
  // [/deposit]
}

// out = -laplacian(u), in cells of side 1.
void apply(const Grid& u, const Grid& out) {
  weft::for_each(
      "laplacian", weft::with_halos(weft::indices(out), u), WEFT_KERNEL(Index i, Index j) {
        out(i, j) = 4 * u(i, j) - u(i - 1, j) - u(i + 1, j) - u(i, j - 1) - u(i, j + 1);
      });
}

// Returns the number of steps.
int solve(const Grid& rho, const Grid& potential) {
  const Grid residual(rho, "residual"), direction(rho, "direction"), image(rho, "image");
  int steps = 0;
  // [solve]
  weft::fill(potential, 0);
  weft::assign(residual, rho - weft::mean(rho));  // a periodic box must be neutral
  weft::copy(direction, residual);
  double squared = weft::dot(residual, residual);
  for (const double goal = 1e-24 * squared; squared > goal && steps < rho.size(); ++steps) {
    apply(direction, image);
    const double step = squared / weft::dot(direction, image), before = squared;
    weft::assign(potential, potential + step * direction);
    weft::assign(residual, residual - step * image);
    squared = weft::dot(residual, residual);
    weft::assign(direction, residual + squared / before * direction);
  }
  // [/solve]
  return steps;
}

bool run(Index n, bool prints) {
  const Grid rho(MPI_COMM_WORLD, "rho", weft::Periodic{true}, n, n), potential(rho, "potential"),
      charge(rho, "charge"), x(rho, "x"), y(rho, "y"), found(rho, "found");

  // Particles in random places: no charge is lost, and the potential gives it back.
  weft::fill_uniform(charge, 1, 0.5, 1.5);
  weft::fill_uniform(x, 2);
  weft::fill_uniform(y, 3);
  deposit(charge, x, y, rho);
  const double total = weft::sum(rho), lost = weft::abs(total / weft::sum(charge) - 1);
  const int steps = solve(rho, potential);
  apply(potential, found);
  const double left = weft::norm(found + weft::mean(rho) - rho) / weft::norm(rho);

  // A wave of charge, half a cell to the right: the potential is known.
  const double k = 2 * std::numbers::pi / static_cast<double>(n);
  const double height = weft::cos(k / 2) / (4 - 4 * weft::cos(k));
  weft::for_each(
      "wave", weft::indices(charge), WEFT_KERNEL(Index i, Index j) {
        charge(i, j) = weft::sin(k * static_cast<double>(i + j));
        found(i, j) = height * weft::sin(k * (static_cast<double>(i + j) - 0.5));
      });
  weft::fill(x, 0.5);
  weft::fill(y, 0);
  deposit(charge, x, y, rho);
  solve(rho, potential);
  const double error = weft::maximum(weft::abs(potential - found)) / height;

  const bool right = lost < 1e-13 && left < 1e-10 && error < 1e-9;
  if (prints) {
    std::printf("the total charge is %.9g, and off by %.1e of itself\n", total, lost);
    std::printf("after %d steps the residual is %.1e, and a wave's potential is off by %.1e: %s\n", steps,
                left, error, right ? "correct" : "WRONG");
  }
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  Index n = 256;
  example::Options options(
      "Deposits charge on a grid that is split among MPI ranks, and finds its potential.");
  options.integer("-n N", "the side of the whole grid", n, 4, 1 << 20);
  return options.run(argc, argv, [&] {
    const weft::MpiScope mpi;
    return run(n, mpi.rank() == 0) ? 0 : 1;
  });
}
