// The kernels of ../inner_loops.cpp in packs.
#include "../inner_loops.hpp"

namespace EVERYDAY_NAMESPACE {
namespace {

constexpr int doubles = weft::pack_size<double>, floats = weft::pack_size<float>;
using Doubles = weft::Pack<double, doubles>;
using Floats = weft::Pack<float, floats>;
using Ints = weft::Pack<int, doubles>;
using Items = weft::PackIndex<doubles>;

void pair_forces(const PairForces& d) {
  weft::for_packs<doubles>(
      "Lennard-Jones", d.n, WEFT_KERNEL(Items i) {
        const Doubles x = d.x(i), y = d.y(i), z = d.z(i);
        const Ints count = d.counts(i);
        Doubles fx = 0, fy = 0, fz = 0;
        for (Int k = 0; weft::any_of(k < count); ++k) {
          const Ints other = d.neighbours(i, k);
          const Doubles dx = x - d.x(other), dy = y - d.y(other), dz = z - d.z(other);
          const Doubles r2 = dx * dx + dy * dy + dz * dz + 0.8;
          const Doubles s2 = 1 / r2, s6 = s2 * s2 * s2;
          const Doubles strength = weft::select(r2 < 12 && k < count, 48 * s6 * (s6 - 0.5) * s2, 0);
          fx += strength * dx;
          fy += strength * dy;
          fz += strength * dz;
        }
        d.out(i, 0) = fx;
        d.out(i, 1) = fy;
        d.out(i, 2) = fz;
      });
}

void csr_product(const CsrProduct& d) {
  weft::for_packs<doubles>(
      "CSR", d.n, WEFT_KERNEL(Items row) {
        const Ints end = d.starts(row + 1);
        Doubles sum = 0;
        for (Ints k = d.starts(row); weft::any_of(k < end); ++k)
          sum += weft::load(k < end, d.values, k) * d.x(weft::load(k < end, d.columns, k));
        d.out(row) = sum;
      });
}

void ell_product(const EllProduct& d) {
  weft::for_packs<doubles>(
      "ELL", d.n, WEFT_KERNEL(Items row) {
        Doubles sum = 0;
        for (int k = 0; k < 7; ++k) sum += d.values(k, row) * d.x(d.columns(k, row));
        d.out(row) = sum;
      });
}

void column_solve(const ColumnSolve& d) {
  weft::for_packs<doubles>(
      "implicit mixing", Range{d.ny, d.nx}, WEFT_KERNEL(Int i, Items j) {
        Doubles upper = d.upper(0, i, j) = 0, value = d.out(0, i, j) = d.q(0, i, j);
        for (Int k = 1; k < d.nz; ++k) {
          const Doubles m = d.mixing(k, i, j), pivot = 1 / (1 + 2 * m + m * upper);
          upper = d.upper(k, i, j) = -m * pivot;
          value = d.out(k, i, j) = (d.q(k, i, j) + m * value) * pivot;
        }
        for (Int k = d.nz - 2; k >= 0; --k) value = d.out(k, i, j) -= d.upper(k, i, j) * value;
      });
}

void column_mass(const ColumnMass& d) {
  weft::for_packs<doubles>(
      "column mass", Range{d.ny, d.nx}, WEFT_KERNEL(Int i, Items j) {
        Doubles sum = 0;
        for (Int k = 0; k < d.nz; ++k) sum += d.thickness(k) * d.density(k, i, j);
        d.out(i, j) = sum;
      });
}

void filter(const Filter& d) {
  weft::for_packs<floats>(
      "filter", d.n, WEFT_KERNEL(weft::PackIndex<floats> i) {
        Floats sum = 0;
        for (Int k = 0; k < d.taps; ++k) sum += d.weights(k) * d.signal(i + k);
        d.out(i) = sum;
      });
}

void gravity(const Gravity& d) {
  weft::for_packs<floats>(
      "gravity", d.n, WEFT_KERNEL(weft::PackIndex<floats> i) {
        Floats ax = 0, ay = 0, az = 0;
        for (Int j = 0; j < d.n; ++j) {
          const Floats dx = d.x(j) - d.x(i), dy = d.y(j) - d.y(i), dz = d.z(j) - d.z(i);
          const Floats r2 = 0.01F + dx * dx + dy * dy + dz * dz, pull = d.mass(j) / (r2 * weft::sqrt(r2));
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
  weft::for_packs<doubles>(
      "escape", Range{d.ny, d.nx}, WEFT_KERNEL(Int i, Items j) {
        const Doubles cx = d.step_x * weft::cast<double>(j) - 2.05, cy = d.step_y * static_cast<double>(i);
        Doubles x = 0, y = 0;
        weft::Pack<std::int64_t, doubles> steps = 0;
        weft::Mask<double, doubles> inside = true;
        for (Int k = 0; k < d.most && weft::any_of(inside); ++k) {
          const Doubles next = x * x - y * y + cx;
          y = 2 * x * y + cy;
          x = next;
          steps += inside;
          inside = inside && x * x + y * y < 4;
        }
        d.out(i, j) = steps;
      });
}

void matrix_product(const MatrixProduct& d) {
  weft::for_packs<doubles>(
      "product", Range{d.n, d.n}, WEFT_KERNEL(Int i, Items j) {
        Doubles sum = 0;
        for (Int k = 0; k < d.n; ++k) sum += d.a(i, k) * d.b(k, j);
        d.out(i, j) = sum;
      });
}

const everyday::Registration packs_recipes{
    "weft/packs",
    {{"pair-forces", "", workload_of<PairForces, pair_forces>},
     {"csr-product", "", workload_of<CsrProduct, csr_product>},
     {"ell-product", "", workload_of<EllProduct, ell_product>},
     {"column-solve", "", workload_of<ColumnSolve, column_solve>},
     {"column-mass", "", workload_of<ColumnMass, column_mass>},
     {"filter", "", workload_of<Filter, filter>},
     {"gravity", "", workload_of<Gravity, gravity>},
     {"escape-time", "", workload_of<EscapeTime, escape_time>},
     {"matrix-product", "", workload_of<MatrixProduct, matrix_product>}}};

}  // namespace
}  // namespace EVERYDAY_NAMESPACE
