// What crosses each face. The flux at (i, j) is that through the cell's left or upper face.
#include "hydro.hpp"

namespace hydro {

namespace {

// The monotonised central limiter.
WEFT_FUNCTION double limited(double before, double here, double after) {
  const double left = here - before, right = after - here;
  if (left * right <= 0) return 0;
  const double size =
      weft::min(0.5 * weft::abs(left + right), 2 * weft::min(weft::abs(left), weft::abs(right)));
  return left > 0 ? size : -size;
}

// The gas on one side of a face, with its speeds across the face and along it.
struct Side {
  double density, across, along, pressure;
};

struct Flux {
  double mass, across, along, energy;
};

WEFT_FUNCTION double energy_of(const Side& s) {
  return s.pressure * (1 / (adiabatic - 1)) + 0.5 * s.density * (s.across * s.across + s.along * s.along);
}

// The approximate Riemann solver of Harten, Lax and van Leer.
WEFT_FUNCTION Flux solve(const Side& l, const Side& r) {
  const double sound_l = weft::sqrt(adiabatic * l.pressure / l.density);
  const double sound_r = weft::sqrt(adiabatic * r.pressure / r.density);
  const double slow = weft::min(weft::min(l.across - sound_l, r.across - sound_r), 0.0);
  const double fast = weft::max(weft::max(l.across + sound_l, r.across + sound_r), 0.0);
  const double share = 1 / (fast - slow);
  // Each amount is carried at its speed relative to the wave on its side.
  const double from_l = fast * share * (l.across - slow), from_r = slow * share * (r.across - fast);
  const double push_l = fast * share * l.pressure, push_r = slow * share * r.pressure;
  return {from_l * l.density - from_r * r.density,
          from_l * l.density * l.across - from_r * r.density * r.across + push_l - push_r,
          from_l * l.density * l.along - from_r * r.density * r.along,
          from_l * energy_of(l) - from_r * energy_of(r) + push_l * l.across - push_r * r.across};
}

WEFT_FUNCTION Side facing_x(const Primitive& gas, int i, int j) {
  return {gas.density(i, j), gas.u(i, j), gas.v(i, j), gas.pressure(i, j)};
}

WEFT_FUNCTION Side facing_y(const Primitive& gas, int i, int j) {
  return {gas.density(i, j), gas.v(i, j), gas.u(i, j), gas.pressure(i, j)};
}

WEFT_FUNCTION Side moved(const Side& centre, double cells, const Side& slope) {
  return {centre.density + cells * slope.density, centre.across + cells * slope.across,
          centre.along + cells * slope.along, centre.pressure + cells * slope.pressure};
}

WEFT_FUNCTION void store_x(const Conserved& to, int i, int j, const Flux& flux) {
  to.mass(i, j) = flux.mass;
  to.momentum_x(i, j) = flux.across;
  to.momentum_y(i, j) = flux.along;
  to.energy(i, j) = flux.energy;
}

WEFT_FUNCTION void store_y(const Conserved& to, int i, int j, const Flux& flux) {
  store_x(to, i, j, {flux.mass, flux.along, flux.across, flux.energy});
}

// This rank's cells, with more at the start and at the end of one axis.
weft::Range<2> wider(const Flow& flow, int before, int after) {
  const weft::Range<2> cells = flow.cells();
  return weft::Range({cells.begin(0), cells.begin(1) - before}, {cells.end(0), cells.end(1) + after});
}

weft::Range<2> taller(const Flow& flow, int before, int after) {
  const weft::Range<2> cells = flow.cells();
  return weft::Range({cells.begin(0) - before, cells.begin(1)}, {cells.end(0) + after, cells.end(1)});
}

}  // namespace

void limit_slopes(const Flow& flow) {
  const Primitive gas = flow.gas, x = flow.slope_x, y = flow.slope_y;
  weft::for_each(
      "slopes x", wider(flow, 1, 1), WEFT_KERNEL(int i, int j) {
        x.density(i, j) = limited(gas.density(i, j - 1), gas.density(i, j), gas.density(i, j + 1));
        x.u(i, j) = limited(gas.u(i, j - 1), gas.u(i, j), gas.u(i, j + 1));
        x.v(i, j) = limited(gas.v(i, j - 1), gas.v(i, j), gas.v(i, j + 1));
        x.pressure(i, j) = limited(gas.pressure(i, j - 1), gas.pressure(i, j), gas.pressure(i, j + 1));
      });
  weft::for_each(
      "slopes y", taller(flow, 1, 1), WEFT_KERNEL(int i, int j) {
        y.density(i, j) = limited(gas.density(i - 1, j), gas.density(i, j), gas.density(i + 1, j));
        y.u(i, j) = limited(gas.u(i - 1, j), gas.u(i, j), gas.u(i + 1, j));
        y.v(i, j) = limited(gas.v(i - 1, j), gas.v(i, j), gas.v(i + 1, j));
        y.pressure(i, j) = limited(gas.pressure(i - 1, j), gas.pressure(i, j), gas.pressure(i + 1, j));
      });
}

void find_first_order_fluxes(const Flow& flow) {
  const Primitive gas = flow.gas;
  const Conserved x = flow.flux_x, y = flow.flux_y;
  weft::for_each(
      "first fluxes x", wider(flow, 0, 1),
      WEFT_KERNEL(int i, int j) { store_x(x, i, j, solve(facing_x(gas, i, j - 1), facing_x(gas, i, j))); });
  weft::for_each(
      "first fluxes y", taller(flow, 0, 1),
      WEFT_KERNEL(int i, int j) { store_y(y, i, j, solve(facing_y(gas, i - 1, j), facing_y(gas, i, j))); });
}

void find_second_order_fluxes(const Flow& flow) {
  const Primitive gas = flow.gas, slope_x = flow.slope_x, slope_y = flow.slope_y;
  const Conserved x = flow.flux_x, y = flow.flux_y;
  weft::for_each(
      "second fluxes x", wider(flow, 0, 1), WEFT_KERNEL(int i, int j) {
        const Side left = moved(facing_x(gas, i, j - 1), 0.5, facing_x(slope_x, i, j - 1));
        const Side right = moved(facing_x(gas, i, j), -0.5, facing_x(slope_x, i, j));
        store_x(x, i, j, solve(left, right));
      });
  weft::for_each(
      "second fluxes y", taller(flow, 0, 1), WEFT_KERNEL(int i, int j) {
        const Side above = moved(facing_y(gas, i - 1, j), 0.5, facing_y(slope_y, i - 1, j));
        const Side below = moved(facing_y(gas, i, j), -0.5, facing_y(slope_y, i, j));
        store_y(y, i, j, solve(above, below));
      });
}

}  // namespace hydro
