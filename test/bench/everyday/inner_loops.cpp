// Kernels that hold a loop of their own, written plainly.
#include "inner_loops.hpp"

namespace EVERYDAY_NAMESPACE {
namespace {

void pair_forces(const PairForces& d) {
  weft::for_each(
      "Lennard-Jones", d.n, WEFT_KERNEL(Int i) {
        double fx = 0, fy = 0, fz = 0;
        for (Int k = 0; k < d.counts(i); ++k) {
          const Int other = d.neighbours(i, k);
          const double dx = d.x(i) - d.x(other), dy = d.y(i) - d.y(other), dz = d.z(i) - d.z(other);
          const double r2 = dx * dx + dy * dy + dz * dz + 0.8;
          if (r2 < 12) {
            const double s2 = 1 / r2, s6 = s2 * s2 * s2, strength = 48 * s6 * (s6 - 0.5) * s2;
            fx += strength * dx;
            fy += strength * dy;
            fz += strength * dz;
          }
        }
        d.out(i, 0) = fx;
        d.out(i, 1) = fy;
        d.out(i, 2) = fz;
      });
}

void csr_product(const CsrProduct& d) {
  weft::for_each(
      "CSR", d.n, WEFT_KERNEL(Int row) {
        double sum = 0;
        for (Int k = d.starts(row); k < d.starts(row + 1); ++k) sum += d.values(k) * d.x(d.columns(k));
        d.out(row) = sum;
      });
}

void ell_product(const EllProduct& d) {
  weft::for_each(
      "ELL", d.n, WEFT_KERNEL(Int row) {
        double sum = 0;
        for (int k = 0; k < 7; ++k) sum += d.values(k, row) * d.x(d.columns(k, row));
        d.out(row) = sum;
      });
}

void column_solve(const ColumnSolve& d) {
  weft::for_each(
      "implicit mixing", Range{d.ny, d.nx}, WEFT_KERNEL(Int i, Int j) {
        d.upper(0, i, j) = 0;
        d.out(0, i, j) = d.q(0, i, j);
        for (Int k = 1; k < d.nz; ++k) {
          const double m = d.mixing(k, i, j), pivot = 1 / (1 + 2 * m + m * d.upper(k - 1, i, j));
          d.upper(k, i, j) = -m * pivot;
          d.out(k, i, j) = (d.q(k, i, j) + m * d.out(k - 1, i, j)) * pivot;
        }
        for (Int k = d.nz - 2; k >= 0; --k) d.out(k, i, j) -= d.upper(k, i, j) * d.out(k + 1, i, j);
      });
}

void column_mass(const ColumnMass& d) {
  weft::for_each(
      "column mass", Range{d.ny, d.nx}, WEFT_KERNEL(Int i, Int j) {
        double sum = 0;
        for (Int k = 0; k < d.nz; ++k) sum += d.thickness(k) * d.density(k, i, j);
        d.out(i, j) = sum;
      });
}

void filter(const Filter& d) {
  weft::for_each(
      "filter", d.n, WEFT_KERNEL(Int i) {
        float sum = 0;
        for (Int k = 0; k < d.taps; ++k) sum += d.weights(k) * d.signal(i + k);
        d.out(i) = sum;
      });
}

void gravity(const Gravity& d) {
  weft::for_each(
      "gravity", d.n, WEFT_KERNEL(Int i) {
        float ax = 0, ay = 0, az = 0;
        for (Int j = 0; j < d.n; ++j) {
          const float dx = d.x(j) - d.x(i), dy = d.y(j) - d.y(i), dz = d.z(j) - d.z(i);
          const float r2 = 0.01F + dx * dx + dy * dy + dz * dz, pull = d.mass(j) / (r2 * weft::sqrt(r2));
          ax += pull * dx;
          ay += pull * dy;
          az += pull * dz;
        }
        d.out(0, i) = ax;
        d.out(1, i) = ay;
        d.out(2, i) = az;
      });
}

void escape_time(const EscapeTime& d) {
  weft::for_each(
      "escape", Range{d.ny, d.nx}, WEFT_KERNEL(Int i, Int j) {
        const double cx = d.step_x * static_cast<double>(j) - 2.05, cy = d.step_y * static_cast<double>(i);
        double x = 0, y = 0;
        int steps = 0;
        for (; steps < d.most && x * x + y * y < 4; ++steps) {
          const double next = x * x - y * y + cx;
          y = 2 * x * y + cy;
          x = next;
        }
        d.out(i, j) = steps;
      });
}

void matrix_product(const MatrixProduct& d) {
  weft::for_each(
      "product", Range{d.n, d.n}, WEFT_KERNEL(Int i, Int j) {
        double sum = 0;
        for (Int k = 0; k < d.n; ++k) sum += d.a(i, k) * d.b(k, j);
        d.out(i, j) = sum;
      });
}

const everyday::Registration inner_loops_recipes{
    EVERYDAY_VARIANT,
    {{"pair-forces", "Lennard-Jones over neighbour lists", workload_of<PairForces, pair_forces>},
     {"csr-product", "a sparse product by rows", workload_of<CsrProduct, csr_product>},
     {"ell-product", "a sparse product with 7 entries a row", workload_of<EllProduct, ell_product>},
     {"column-solve", "a tridiagonal system in each column", workload_of<ColumnSolve, column_solve>},
     {"column-mass", "a weighted sum over each column", workload_of<ColumnMass, column_mass>},
     {"filter", "31 taps, in floats", workload_of<Filter, filter>},
     {"gravity", "all pairs of 500 bodies, in floats", workload_of<Gravity, gravity>},
     {"escape-time", "steps until a point leaves a circle", workload_of<EscapeTime, escape_time>},
     {"matrix-product", "100^2 doubles, with no tiles", workload_of<MatrixProduct, matrix_product>}}};

}  // namespace
}  // namespace EVERYDAY_NAMESPACE
