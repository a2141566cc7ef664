// The equation of state, the walls, and the reductions over the box.
#include "hydro.hpp"

namespace hydro {

namespace {

// A ghost cell is the mirror image of a cell inside.
WEFT_FUNCTION void mirror(const Primitive& gas, int i, int j, int from_i, int from_j) {
  gas.density(i, j) = gas.density(from_i, from_j);
  gas.u(i, j) = j == from_j ? gas.u(from_i, from_j) : -gas.u(from_i, from_j);
  gas.v(i, j) = i == from_i ? gas.v(from_i, from_j) : -gas.v(from_i, from_j);
  gas.pressure(i, j) = gas.pressure(from_i, from_j);
}

}  // namespace

void find_primitives(const Flow& flow, const Conserved& from) {
  const Primitive gas = flow.gas;
  weft::for_each(
      "primitives", flow.cells(), WEFT_KERNEL(int i, int j) {
        const double density = from.mass(i, j), volume = 1 / density;
        const double u = from.momentum_x(i, j) * volume, v = from.momentum_y(i, j) * volume;
        gas.density(i, j) = density;
        gas.u(i, j) = u;
        gas.v(i, j) = v;
        gas.pressure(i, j) =
            weft::max((adiabatic - 1) * (from.energy(i, j) - 0.5 * density * (u * u + v * v)), 1e-12);
      });
}

void reflect_at_walls(const Flow& flow) {
  const Primitive gas = flow.gas;
  const int right = ghosts + flow.nx, bottom = ghosts + flow.ny;
  weft::for_each(
      "side walls", weft::Range({ghosts, 0}, {bottom, ghosts}), WEFT_KERNEL(int i, int depth) {
        mirror(gas, i, ghosts - 1 - depth, i, ghosts + depth);
        mirror(gas, i, right + depth, i, right - 1 - depth);
      });
  weft::for_each(
      "top and bottom", weft::Range({0, ghosts}, {ghosts, right}), WEFT_KERNEL(int depth, int j) {
        mirror(gas, ghosts - 1 - depth, j, ghosts + depth, j);
        mirror(gas, bottom + depth, j, bottom - 1 - depth, j);
      });
}

double longest_step(const Flow& flow) {
  const Primitive gas = flow.gas;
  const double reach = 0.8 * flow.spacing;
  return weft::reduce(
      "time step", flow.cells(), 1.0, weft::min, WEFT_KERNEL(int i, int j) {
        const double sound = weft::sqrt(adiabatic * gas.pressure(i, j) / gas.density(i, j));
        return reach / (weft::abs(gas.u(i, j)) + weft::abs(gas.v(i, j)) + 2 * sound);
      });
}

double total(const Flow& flow, const Field& field) {
  return flow.spacing * flow.spacing *
         weft::reduce(
             "total", flow.cells(), 0.0, weft::plus, WEFT_KERNEL(int i, int j) { return field(i, j); });
}

}  // namespace hydro
