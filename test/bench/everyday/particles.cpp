// Kernels of molecular dynamics and of particle-in-cell codes.
#include "kernels.hpp"

namespace EVERYDAY_NAMESPACE {
namespace {

using Column = Array<double>;

Workload verlet() {
  const Int n = sizes().particles / 3;
  const auto x = noise(1, 0, 4, n, 3), v = noise(2, -1, 1, n, 3), force = noise(3, -1, 1, n, 3);
  const Column inverse_mass = noise(4, 0.5, 1, n);
  const double dt = 1e-3;
  const auto run = [=] {
    weft::for_each(
        "Verlet", Range{n, 3}, WEFT_KERNEL(Int i, Int d) {
          v(i, d) += dt * inverse_mass(i) * force(i, d);
          x(i, d) += dt * v(i, d);
        });
  };
  return {run, values_of(x, v)};
}

Workload bonds() {
  const Int n = sizes().particles;
  const Column x = noise(1, 0, 20, n), y = noise(2, 0, 20, n), z = noise(3, 0, 20, n), energy("energy", n);
  const auto partner = noise<int>(4, 0, 2000, n);
  const double box = 20;
  const auto run = [=] {
    weft::for_each(
        "Morse", n, WEFT_KERNEL(Int i) {
          double dx = x(i) - x(partner(i)), dy = y(i) - y(partner(i)), dz = z(i) - z(partner(i));
          dx -= box * weft::floor(dx / box + 0.5);
          dy -= box * weft::floor(dy / box + 0.5);
          dz -= box * weft::floor(dz / box + 0.5);
          const double stretch = 1 - weft::exp(-0.3 * (weft::sqrt(dx * dx + dy * dy + dz * dz) - 1));
          energy(i) = 4.5 * stretch * stretch;
        });
  };
  return {run, values_of(energy)};
}

Workload kinetic_energy() {
  const Int n = sizes().particles;
  const Column u = noise(1, -1, 1, n), v = noise(2, -1, 1, n), w = noise(3, -1, 1, n),
               mass = noise(4, 1, 2, n);
  const Column total("total", 1);
  const auto run = [=] {
    total(0) = weft::reduce(
        "kinetic energy", n, 0.0, weft::plus,
        WEFT_KERNEL(Int i) { return 0.5 * mass(i) * (u(i) * u(i) + v(i) * v(i) + w(i) * w(i)); });
  };
  return {run, values_of(total)};
}

Workload deposit() {
  const Int n = sizes().particles / 2, ny = sizes().ny, nx = sizes().nx;
  const Column x = noise(1, 0, static_cast<double>(nx - 1), n), y = noise(2, 0, 1, n),
               charge = noise(3, 0, 1, n);
  // The particles are sorted by row, as a code keeps them.
  for (Int p = 0; p < n; ++p) {
    const auto row = p * (ny - 2) / n;
    y(p) += static_cast<double>(row);
  }
  const Array<double, 2> grid("grid", ny, nx);
  const auto run = [=] {
    weft::for_each(
        "cloud in cell", n, WEFT_KERNEL(Int p) {
          const Int i = static_cast<Int>(y(p)), j = static_cast<Int>(x(p));
          const double a = y(p) - static_cast<double>(i), b = x(p) - static_cast<double>(j);
          weft::atomic_add(grid(i, j), charge(p) * (1 - a) * (1 - b));
          weft::atomic_add(grid(i, j + 1), charge(p) * (1 - a) * b);
          weft::atomic_add(grid(i + 1, j), charge(p) * a * (1 - b));
          weft::atomic_add(grid(i + 1, j + 1), charge(p) * a * b);
        });
  };
  return {run, values_of(grid)};
}

Workload boris_push() {
  const Int n = sizes().particles, cells = sizes().nx;
  const auto x = noise<float>(1, 0, static_cast<double>(cells), n);
  const auto u = noise<float>(2, -1, 1, n), v = noise<float>(3, -1, 1, n);
  const auto electric = noise<float>(4, -1, 1, cells + 2), magnetic = noise<float>(5, 0, 1, cells + 2);
  const Array<float> next_u("next u", n), next_v("next v", n);
  const float kick = 0.05F;
  const auto run = [=] {
    weft::for_each(
        "Boris", n, WEFT_KERNEL(Int p) {
          const Int cell = static_cast<Int>(x(p));
          const float share = x(p) - static_cast<float>(cell);
          const float e = kick * ((1 - share) * electric(cell) + share * electric(cell + 1));
          const float b = kick * ((1 - share) * magnetic(cell) + share * magnetic(cell + 1));
          const float u0 = u(p) + e, t = b / weft::sqrt(1 + u0 * u0 + v(p) * v(p)), s = 2 * t / (1 + t * t);
          next_u(p) = u0 + (v(p) - u0 * t) * s + e;
          next_v(p) = v(p) - (u0 + v(p) * t) * s;
        });
  };
  return {run, values_of(next_u, next_v)};
}

const everyday::Registration particles_recipes{
    EVERYDAY_VARIANT,
    {{"verlet", "a step of positions in rows of 3", verlet},
     {"bonds", "Morse bonds in a periodic box", bonds},
     {"kinetic-energy", "a sum over particles", kinetic_energy},
     {"deposit", "cloud in cell, by atomics", deposit},
     {"boris-push", "a push in interpolated fields, in floats", boris_push}}};

}  // namespace
}  // namespace EVERYDAY_NAMESPACE
