// Kernels of compressible and shallow flow on a 2-D grid.
#include "choices.hpp"

namespace EVERYDAY_NAMESPACE {
namespace {

using Field = Array<double, 2>;

Workload ideal_gas() {
  const Int ny = sizes().ny, nx = sizes().nx;
  const Field density = noise(1, 0.5, 2, ny, nx), energy = noise(2, 1, 3, ny, nx);
  const Field pressure("pressure", ny, nx), sound("sound", ny, nx);
  const auto run = [=] {
    weft::for_each(
        "ideal gas", Range{ny, nx}, WEFT_KERNEL(Int i, Int j) {
          pressure(i, j) = 0.4 * density(i, j) * energy(i, j);
          sound(i, j) = weft::sqrt(1.4 * pressure(i, j) / density(i, j));
        });
  };
  return {run, values_of(pressure, sound)};
}

Workload viscosity() {
  const Int ny = sizes().ny, nx = sizes().nx;
  const Field u = noise(1, -1, 1, ny + 1, nx + 1), v = noise(2, -1, 1, ny + 1, nx + 1);
  const Field density = noise(3, 0.5, 2, ny, nx), sound = noise(4, 1, 2, ny, nx), q("q", ny, nx);
  const auto dx = noise(5, 0.9, 1.1, nx), dy = noise(6, 0.9, 1.1, ny);
  const auto run = [=] {
    weft::for_each(
        "viscosity", Range{ny, nx}, WEFT_KERNEL(Int i, Int j) {
          const double du = u(i, j + 1) + u(i + 1, j + 1) - u(i, j) - u(i + 1, j);
          const double dv = v(i + 1, j) + v(i + 1, j + 1) - v(i, j) - v(i, j + 1);
          const double divergence = 0.5 * (du / dx(j) + dv / dy(i));
          if (divergence >= 0) {
            q(i, j) = 0;
          } else {
            const double jump = divergence * weft::min(dx(j), dy(i));
            q(i, j) = density(i, j) * jump * (2 * jump - 0.3 * sound(i, j));
          }
        });
  };
  return {run, values_of(q)};
}

Workload acceleration() {
  const Int ny = sizes().ny, nx = sizes().nx;
  const Field pressure = noise(1, 1, 2, ny, nx), mass = noise(2, 1, 2, ny, nx);
  const Field u("u", ny, nx), v("v", ny, nx);
  const double dt = 1e-3;
  const auto run = [=] {
    weft::for_each(
        "accelerate", Range({1, 1}, {ny, nx}), WEFT_KERNEL(Int i, Int j) {
          const double step = 2 * dt / (mass(i - 1, j - 1) + mass(i - 1, j) + mass(i, j - 1) + mass(i, j));
          u(i, j) -=
              step * (pressure(i, j) - pressure(i, j - 1) + pressure(i - 1, j) - pressure(i - 1, j - 1));
          v(i, j) -=
              step * (pressure(i, j) - pressure(i - 1, j) + pressure(i, j - 1) - pressure(i - 1, j - 1));
        });
  };
  return {run, values_of(u, v)};
}

void donor_cell(const DonorCell& d) {
  weft::for_each(
      "donor cell", Range({0, 2}, {d.ny, d.nx - 1}), WEFT_KERNEL(Int i, Int j) {
        Int upwind = j + 1, donor = j, downwind = j - 1;
        if (d.flow(i, j) > 0) {
          upwind = j - 2;
          donor = j - 1;
          downwind = j;
        }
        const double behind = d.density(i, donor) - d.density(i, upwind);
        const double ahead = d.density(i, downwind) - d.density(i, donor);
        double slope = 0;
        if (behind * ahead > 0) slope = (1 - weft::abs(d.flow(i, j))) * behind * ahead / (behind + ahead);
        d.out(i, j) = d.flow(i, j) * (d.density(i, donor) + slope);
      });
}

Workload limiter() {
  const Int ny = sizes().ny, nx = sizes().nx;
  const Field q = noise(1, 0, 1, ny, nx), slope("slope", ny, nx);
  const auto run = [=] {
    weft::for_each(
        "superbee", Range({0, 1}, {ny, nx - 1}), WEFT_KERNEL(Int i, Int j) {
          const double left = q(i, j) - q(i, j - 1), right = q(i, j + 1) - q(i, j);
          const double a = left < 0 ? -left : left, b = right < 0 ? -right : right;
          const double size = b < 0.5 * a ? 2 * b : b < a ? a : b < 2 * a ? b : 2 * a;
          slope(i, j) = left * right <= 0 ? 0 : left > 0 ? size : -size;
        });
  };
  return {run, values_of(slope)};
}

Workload riemann() {
  const Int ny = sizes().ny, nx = sizes().nx;
  const Field h = noise(1, 0.1, 0.3, ny, nx), u = noise(2, -2, 2, ny, nx);
  const Field mass("mass", ny, nx), momentum("momentum", ny, nx);
  const double g = 9.81;
  const auto run = [=] {
    weft::for_each(
        "HLL", Range({0, 1}, {ny, nx}), WEFT_KERNEL(Int i, Int j) {
          const double hl = h(i, j - 1), hr = h(i, j), ul = u(i, j - 1), ur = u(i, j);
          const double cl = weft::sqrt(g * hl), cr = weft::sqrt(g * hr);
          const double slow = weft::min(ul - cl, ur - cr), fast = weft::max(ul + cl, ur + cr);
          const double fl = hl * (ul * ul + 0.5 * g * hl), fr = hr * (ur * ur + 0.5 * g * hr);
          if (slow >= 0) {
            mass(i, j) = hl * ul;
            momentum(i, j) = fl;
          } else if (fast <= 0) {
            mass(i, j) = hr * ur;
            momentum(i, j) = fr;
          } else {
            const double share = 1 / (fast - slow);
            mass(i, j) = (fast * hl * ul - slow * hr * ur + slow * fast * (hr - hl)) * share;
            momentum(i, j) = (fast * fl - slow * fr + slow * fast * (hr * ur - hl * ul)) * share;
          }
        });
  };
  return {run, values_of(mass, momentum)};
}

Workload time_step() {
  const Int ny = sizes().ny, nx = sizes().nx;
  const Field u = noise(1, -1, 1, ny, nx), v = noise(2, -1, 1, ny, nx), sound = noise(3, 1, 2, ny, nx);
  const auto dx = noise(4, 0.9, 1.1, nx), dy = noise(5, 0.9, 1.1, ny);
  const Array<double> dt("dt", 1);
  const auto run = [=] {
    dt(0) = weft::reduce(
        "time step", Range({2, 2}, {ny - 2, nx - 2}), 1e30, weft::min, WEFT_KERNEL(Int i, Int j) {
          return weft::min(dx(j) / (weft::abs(u(i, j)) + sound(i, j)),
                           dy(i) / (weft::abs(v(i, j)) + sound(i, j)));
        });
  };
  return {run, values_of(dt)};
}

Workload periodic_wave() {
  const Int ny = sizes().ny, nx = sizes().nx;
  const Field now = noise(1, -1, 1, ny, nx), before = noise(2, -1, 1, ny, nx), next("next", ny, nx);
  const auto run = [=] {
    weft::for_each(
        "wave", Range{ny, nx}, WEFT_KERNEL(Int i, Int j) {
          const double around = now((i + 1) % ny, j) + now((i + ny - 1) % ny, j) + now(i, (j + 1) % nx) +
                                now(i, (j + nx - 1) % nx);
          next(i, j) = 2 * now(i, j) - before(i, j) + 0.25 * (around - 4 * now(i, j));
        });
  };
  return {run, values_of(next)};
}

Workload gravity_source() {
  const Int ny = sizes().ny, nx = sizes().nx;
  const Field density = noise(1, 1, 2, ny, nx), push("push", ny, nx);
  const double spacing = 0.01;
  const auto run = [=] {
    weft::for_each(
        "gravity", Range{ny, nx}, WEFT_KERNEL(Int i, Int j) {
          const double x = (static_cast<double>(j) + 0.5) * spacing - 2,
                       y = (static_cast<double>(i) + 0.5) * spacing - 1.5;
          push(i, j) = -density(i, j) * x * (1 + 0.1 * (x * x + y * y));
        });
  };
  return {run, values_of(push)};
}

const everyday::Registration hydrodynamics_recipes{
    EVERYDAY_VARIANT,
    {{"ideal-gas", "pressure and speed of sound", ideal_gas},
     {"viscosity", "artificial viscosity, under an if", viscosity},
     {"acceleration", "nodes pushed by the cells around them", acceleration},
     {"donor-cell", "upwind advection, by chosen indices", workload_of<DonorCell, donor_cell>},
     {"limiter", "superbee slopes, as a chain of ?:", limiter},
     {"riemann", "HLL fluxes, in three branches", riemann},
     {"time-step", "the least step over the interior", time_step},
     {"periodic-wave", "a 5-point stencil that wraps by %", periodic_wave},
     {"gravity-source", "a source term from the coordinates", gravity_source}}};

}  // namespace
}  // namespace EVERYDAY_NAMESPACE
