// The arrays, and the states that a run starts from.
#include "hydro.hpp"

namespace hydro {

namespace {

template <class Four>
Four fields(const char* label, int ny, int nx) {
  const auto field = [&] { return make_field(label, ny, nx); };
  return {field(), field(), field(), field()};
}

WEFT_FUNCTION void set_at_rest(const Conserved& state, int i, int j, double density, double pressure) {
  state.mass(i, j) = density;
  state.momentum_x(i, j) = 0;
  state.momentum_y(i, j) = 0;
  state.energy(i, j) = pressure / (adiabatic - 1);
}

}  // namespace

Flow::Flow(int rows, int columns)
    : ny(rows),
      nx(columns),
      spacing(1.0 / weft::max(rows, columns)),
      now(fields<Conserved>("now", rows, columns)),
      half(fields<Conserved>("half", rows, columns)),
      flux_x(fields<Conserved>("flux x", rows, columns)),
      flux_y(fields<Conserved>("flux y", rows, columns)),
      gas(fields<Primitive>("gas", rows, columns)),
      slope_x(fields<Primitive>("slope x", rows, columns)),
      slope_y(fields<Primitive>("slope y", rows, columns)) {}

void start_shock_tube(const Flow& flow) {
  const Conserved state = flow.now;
  const bool along_x = flow.nx >= flow.ny;
  const int middle = weft::max(flow.nx, flow.ny) / 2;
  weft::for_each(
      "shock tube", flow.cells(), WEFT_KERNEL(int i, int j) {
        const bool dense = (along_x ? j : i) < middle;
        set_at_rest(state, i, j, dense ? 1 : 0.125, dense ? 1 : 0.1);
      });
  find_primitives(flow, state);
  fill_ghosts(flow);
}

void start_blast(const Flow& flow) {
  const Conserved state = flow.now;
  const double spacing = flow.spacing;
  const double centre_y = 0.4 * flow.ny, centre_x = 0.35 * flow.nx;
  weft::for_each(
      "blast", flow.cells(), WEFT_KERNEL(int i, int j) {
        const double y = (i + 0.5 - centre_y) * spacing, x = (j + 0.5 - centre_x) * spacing;
        set_at_rest(state, i, j, 1, x * x + y * y < 0.01 ? 10 : 0.1);
      });
  find_primitives(flow, state);
  fill_ghosts(flow);
}

}  // namespace hydro
