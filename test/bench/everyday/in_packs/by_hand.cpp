// The kernels of ../inner_loops.cpp in vector types, with raw pointers under OpenMP.
#include "../inner_loops.hpp"
#include "vectors.hpp"

namespace EVERYDAY_NAMESPACE {
namespace {

using namespace by_hand;

void pair_forces(const PairForces& d) {
  const double *x = d.x.data(), *y = d.y.data(), *z = d.z.data();
  const int *counts = d.counts.data(), *neighbours = d.neighbours.data();
  double* out = d.out.data();
  const long n = d.n, most = d.most;
#pragma omp parallel for schedule(static) firstprivate(x, y, z, counts, neighbours, out, n, most)
  for (long first = 0; first < n; first += doubles) {
    const long i = start(first, doubles, n);
    const auto own_x = load<Doubles>(x + i), own_y = load<Doubles>(y + i), own_z = load<Doubles>(z + i);
    const Longs count = __builtin_convertvector(load<Ints>(counts + i), Longs);
    Doubles fx{}, fy{}, fz{};
    for (long k = 0; any(k < count); ++k) {
      const auto from = [&](const double* a) {
        return gather<Doubles>([&](int lane) { return a[neighbours[(i + lane) * most + k]]; });
      };
      const Doubles dx = own_x - from(x), dy = own_y - from(y), dz = own_z - from(z);
      const Doubles r2 = dx * dx + dy * dy + dz * dz + 0.8, s2 = 1 / r2, s6 = s2 * s2 * s2;
      const Doubles strength = ((r2 < 12) & (k < count)) ? 48 * s6 * (s6 - 0.5) * s2 : Doubles{};
      fx += strength * dx;
      fy += strength * dy;
      fz += strength * dz;
    }
    for (int lane = 0; lane < doubles; ++lane) {
      out[3 * (i + lane)] = fx[lane];
      out[3 * (i + lane) + 1] = fy[lane];
      out[3 * (i + lane) + 2] = fz[lane];
    }
  }
}

void csr_product(const CsrProduct& d) {
  const double *values = d.values.data(), *x = d.x.data();
  const int *starts = d.starts.data(), *columns = d.columns.data();
  double* out = d.out.data();
  const long n = d.n;
#pragma omp parallel for schedule(static) firstprivate(values, x, starts, columns, out, n)
  for (long first = 0; first < n; first += doubles) {
    const long row = start(first, doubles, n);
    const Longs end = __builtin_convertvector(load<Ints>(starts + row + 1), Longs);
    Doubles sum{};
    for (Longs k = __builtin_convertvector(load<Ints>(starts + row), Longs); any(k < end); k += 1) {
      const Longs at = k < end ? k : Longs{};
      const Doubles term = gather<Doubles>([&](int lane) { return values[at[lane]]; }) *
                           gather<Doubles>([&](int lane) { return x[columns[at[lane]]]; });
      sum += k < end ? term : Doubles{};
    }
    store(out + row, sum);
  }
}

void ell_product(const EllProduct& d) {
  const double *values = d.values.data(), *x = d.x.data();
  const int* columns = d.columns.data();
  double* out = d.out.data();
  const long n = d.n;
#pragma omp parallel for schedule(static) firstprivate(values, x, columns, out, n)
  for (long first = 0; first < n; first += doubles) {
    const long row = start(first, doubles, n);
    Doubles sum{};
    for (int k = 0; k < 7; ++k) {
      sum += load<Doubles>(values + k * n + row) *
             gather<Doubles>([&](int lane) { return x[columns[k * n + row + lane]]; });
    }
    store(out + row, sum);
  }
}

void column_solve(const ColumnSolve& d) {
  const double *mixing = d.mixing.data(), *q = d.q.data();
  double *uppers = d.upper.data(), *out = d.out.data();
  const long nz = d.nz, ny = d.ny, nx = d.nx, level = ny * nx;
#pragma omp parallel for schedule(static) firstprivate(mixing, q, uppers, out, nz, ny, nx, level)
  for (long i = 0; i < ny; ++i) {
    for (long first = 0; first < nx; first += doubles) {
      long at = i * nx + start(first, doubles, nx);
      Doubles upper{}, value = load<Doubles>(q + at);
      store(uppers + at, upper);
      store(out + at, value);
      for (long k = 1; k < nz; ++k) {
        at += level;
        const Doubles m = load<Doubles>(mixing + at), pivot = 1 / (1 + 2 * m + m * upper);
        store(uppers + at, upper = -m * pivot);
        store(out + at, value = (load<Doubles>(q + at) + m * value) * pivot);
      }
      for (long k = nz - 2; k >= 0; --k) {
        at -= level;
        store(out + at, value = load<Doubles>(out + at) - load<Doubles>(uppers + at) * value);
      }
    }
  }
}

void column_mass(const ColumnMass& d) {
  const double *density = d.density.data(), *thickness = d.thickness.data();
  double* out = d.out.data();
  const long nz = d.nz, ny = d.ny, nx = d.nx;
#pragma omp parallel for schedule(static) firstprivate(density, thickness, out, nz, ny, nx)
  for (long i = 0; i < ny; ++i) {
    for (long first = 0; first < nx; first += doubles) {
      const long at = i * nx + start(first, doubles, nx);
      Doubles sum{};
      for (long k = 0; k < nz; ++k) sum += thickness[k] * load<Doubles>(density + k * ny * nx + at);
      store(out + at, sum);
    }
  }
}

void filter(const Filter& d) {
  const float *weights = d.weights.data(), *signal = d.signal.data();
  float* out = d.out.data();
  const long n = d.n, taps = d.taps;
#pragma omp parallel for schedule(static) firstprivate(weights, signal, out, n, taps)
  for (long first = 0; first < n; first += floats) {
    const long i = start(first, floats, n);
    Floats sum{};
    for (long k = 0; k < taps; ++k) sum += weights[k] * load<Floats>(signal + i + k);
    store(out + i, sum);
  }
}

void gravity(const Gravity& d) {
  const float *x = d.x.data(), *y = d.y.data(), *z = d.z.data(), *mass = d.mass.data();
  float* out = d.out.data();
  const long n = d.n;
#pragma omp parallel for schedule(static) firstprivate(x, y, z, mass, out, n)
  for (long first = 0; first < n; first += floats) {
    const long i = start(first, floats, n);
    const auto own_x = load<Floats>(x + i), own_y = load<Floats>(y + i), own_z = load<Floats>(z + i);
    Floats ax{}, ay{}, az{};
    for (long j = 0; j < n; ++j) {
      const Floats dx = x[j] - own_x, dy = y[j] - own_y, dz = z[j] - own_z;
      const Floats r2 = 0.01F + dx * dx + dy * dy + dz * dz, pull = mass[j] / (r2 * sqrt(r2));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    store(out + i, ax);
    store(out + n + i, ay);
    store(out + 2 * n + i, az);
  }
}

void escape_time(const EscapeTime& d) {
  int* out = d.out.data();
  const long ny = d.ny, nx = d.nx, most = d.most;
  const double step_x = d.step_x, step_y = d.step_y;
#pragma omp parallel for schedule(dynamic) firstprivate(out, ny, nx, most, step_x, step_y)
  for (long i = 0; i < ny; ++i) {
    for (long first = 0; first < nx; first += doubles) {
      const long j = start(first, doubles, nx);
      const Doubles cx =
          step_x * (static_cast<double>(j) + gather<Doubles>([](int lane) { return lane; })) - 2.05;
      const double cy = step_y * static_cast<double>(i);
      Doubles x{}, y{};
      Longs steps{}, inside = ~Longs{};
      for (long k = 0; k < most && any(inside); ++k) {
        const Doubles next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        steps -= inside;
        inside &= x * x + y * y < 4;
      }
      store(out + i * nx + j, __builtin_convertvector(steps, Ints));
    }
  }
}

void matrix_product(const MatrixProduct& d) {
  const double *a = d.a.data(), *b = d.b.data();
  double* out = d.out.data();
  const long n = d.n;
#pragma omp parallel for schedule(static) firstprivate(a, b, out, n)
  for (long i = 0; i < n; ++i) {
    for (long first = 0; first < n; first += doubles) {
      const long j = start(first, doubles, n);
      Doubles sum{};
      for (long k = 0; k < n; ++k) sum += a[i * n + k] * load<Doubles>(b + k * n + j);
      store(out + i * n + j, sum);
    }
  }
}

const everyday::Registration by_hand_recipes{
    "vectors/packs",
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
