// One step in time: half of it with first-order fluxes, and then all of it with the fluxes of that state.
#include "hydro.hpp"

namespace hydro {

namespace {

WEFT_FUNCTION double outflow(const Field& x, const Field& y, int i, int j) {
  return x(i, j + 1) - x(i, j) + y(i + 1, j) - y(i, j);
}

void apply_fluxes(const Flow& flow, double dt, const Conserved& to) {
  const Conserved from = flow.now, x = flow.flux_x, y = flow.flux_y;
  const double rate = dt / flow.spacing;
  weft::for_each(
      "update", flow.cells(), WEFT_KERNEL(int i, int j) {
        to.mass(i, j) = from.mass(i, j) - rate * outflow(x.mass, y.mass, i, j);
        to.momentum_x(i, j) = from.momentum_x(i, j) - rate * outflow(x.momentum_x, y.momentum_x, i, j);
        to.momentum_y(i, j) = from.momentum_y(i, j) - rate * outflow(x.momentum_y, y.momentum_y, i, j);
        to.energy(i, j) = from.energy(i, j) - rate * outflow(x.energy, y.energy, i, j);
      });
}

}  // namespace

double advance_one_by_one(const Flow& flow, double limit) {
  const double dt = weft::min(longest_step(flow), limit);
  find_first_order_fluxes(flow);
  apply_fluxes(flow, dt / 2, flow.half);
  find_primitives(flow, flow.half);
  fill_ghosts(flow);

  limit_slopes(flow);
  find_second_order_fluxes(flow);
  apply_fluxes(flow, dt, flow.now);
  find_primitives(flow, flow.now);
  fill_ghosts(flow);
  return dt;
}

double advance(const Flow& flow, double limit) {
  double dt = 0;
  weft::chain(weft::Reach{1}, [&] { dt = advance_one_by_one(flow, limit); });
  return dt;
}

}  // namespace hydro
