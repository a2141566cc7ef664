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

// An item is a cell next to a wall, and fills the ghost cells beyond it. No item that shares an element with
// it is then more than one cell away, which is all the reach that a chain needs.
void fill_ghosts(const Flow& flow) {
  const Primitive gas = flow.gas;
  const int right = flow.nx, bottom = flow.ny;
  for (const int out : {-1, 1}) {
    const int column = out < 0 ? 0 : right - 1;
    weft::for_each(
        "side wall", my_part(gas.u, weft::Range({0, column}, {bottom, column + 1})),
        WEFT_KERNEL(int i, int j) {
          for (int depth = 0; depth < ghosts; ++depth)
            mirror(gas, i, j + out * (depth + 1), i, j - out * depth);
        });
  }
  for (const int out : {-1, 1}) {
    const int row = out < 0 ? 0 : bottom - 1;
    weft::for_each(
        "top or bottom", my_part(gas.u, weft::Range({row, 0}, {row + 1, right})), WEFT_KERNEL(int i, int j) {
          for (int depth = 0; depth < ghosts; ++depth)
            mirror(gas, i + out * (depth + 1), j, i - out * depth, j);
        });
  }
  exchange_halos(gas.density, gas.u, gas.v, gas.pressure);
}

double longest_step(const Flow& flow) {
  const Primitive gas = flow.gas;
  const double reach = 0.8 * flow.spacing;
  return weft::reduce(
      "time step", flow.all_cells(), 1.0, weft::min, WEFT_KERNEL(int i, int j) {
        const double sound = weft::sqrt(adiabatic * gas.pressure(i, j) / gas.density(i, j));
        return reach / (weft::abs(gas.u(i, j)) + weft::abs(gas.v(i, j)) + 2 * sound);
      });
}

double total(const Flow& flow, const Field& field) {
  return flow.spacing * flow.spacing *
         weft::reduce(
             "total", flow.all_cells(), 0.0, weft::plus, WEFT_KERNEL(int i, int j) { return field(i, j); });
}

}  // namespace hydro
