// Compressible flow of an ideal gas in a box with walls: finite volumes, limited slopes, HLL fluxes, and two
// stages in time.
#pragma once

#include <string>

#include "field.hpp"

namespace hydro {

constexpr double adiabatic = 1.4;

/// Amounts per volume, or their fluxes.
struct Conserved {
  Field mass, momentum_x, momentum_y, energy;
};

/// The state as it is measured, or its slopes.
struct Primitive {
  Field density, u, v, pressure;
};

struct Flow {
  /// A box of rows x columns square cells, whose longer side is 1.
  Flow(int rows, int columns);

  /// This rank's cells, and those of all ranks.
  weft::Range<2> cells() const { return my_part(now.mass, weft::Range<2>(ny, nx)); }
  auto all_cells() const { return everywhere(now.mass, weft::Range<2>(ny, nx)); }

  int ny, nx;
  double spacing;
  Conserved now, half, flux_x, flux_y;
  Primitive gas, slope_x, slope_y;
};

// start.cpp
/// Sod's problem: dense gas in the first half of the box's longer side.
void start_shock_tube(const Flow& flow);
/// A disc of high pressure off the centre.
void start_blast(const Flow& flow);

// checkpoint.cpp
/// Keeps the state, and the time that is left to run.
void save(const Flow& flow, double left, const std::string& path);
/// Takes up a saved run on any number of ranks, and returns the time that is left.
double resume(const Flow& flow, const std::string& path);

// gas.cpp
void find_primitives(const Flow& flow, const Conserved& from);
/// Mirrors the gas at the walls, and takes it from the neighbours elsewhere.
void fill_ghosts(const Flow& flow);
double longest_step(const Flow& flow);
double total(const Flow& flow, const Field& field);

// fluxes.cpp
void limit_slopes(const Flow& flow);
void find_first_order_fluxes(const Flow& flow);
void find_second_order_fluxes(const Flow& flow);

// step.cpp
/// Advances `now` and `gas` by a stable step of at most `limit`, and returns that step.
double advance(const Flow& flow, double limit);
/// The same without a chain.
double advance_one_by_one(const Flow& flow, double limit);

}  // namespace hydro
