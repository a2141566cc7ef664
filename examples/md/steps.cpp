// The atoms' start, their forces and their steps in time.
#include <weft/weft.hpp>

#include "md.hpp"

namespace md {
namespace {

// A team shares an atom's neighbours: on a GPU among its threads, and on a CPU among the lanes of its
// vectors. The velocity then takes in the force over a time of `kick`.
void find_forces(const Atoms& atoms, double kick) {
  const double side = atoms.side, per_side = 1 / side;
  // [forces]
  weft::for_each(
      "forces", atoms.count, WEFT_KERNEL(weft::Team team, int i) {
        const Vector here = atoms.position(i);
        const Vector total = team.reduce(atoms.neighbours(i), Vector{}, weft::plus, [&](int k) {
          const Vector d = apart(here, atoms.position(atoms.near(i, k)), side, per_side);
          const double squared = weft::dot(d, d);
          if (squared >= cutoff * cutoff) return Vector{};
          return d * strength(squared);
        });
        team.once([&] {
          atoms.force(i) = total;
          atoms.velocity(i) += kick * total;
        });
      });
  // [/forces]
}

}  // namespace

Atoms atoms_at(double side, const weft::Array<Vector>& position, const weft::Array<Vector>& velocity) {
  Atoms atoms{static_cast<int>(position.size()), side, position, velocity};
  list_neighbours(atoms);
  find_forces(atoms, 0);
  return atoms;
}

Atoms crystal(int cells) {
  constexpr double temperature = 1.44;
  const int count = 4 * cells * cells * cells;
  const double spacing = weft::cbrt(4 / density);
  const weft::Array<Vector> position("position", count), velocity("velocity", count);
  weft::for_each(
      "crystal", count, WEFT_KERNEL(int i) {
        const int corner[] = {i / 4 % cells, i / 4 / cells % cells, i / 4 / cells / cells};
        weft::Random random(1, i);
        for (int axis = 0; axis < 3; ++axis) {
          position(i)[axis] = spacing * (corner[axis] + (i % 4 == 3 || i % 4 == axis ? 0.25 : 0.75));
          velocity(i)[axis] = weft::sqrt(3 * temperature) * random.uniform(-1.0, 1.0);
        }
      });
  return atoms_at(spacing * cells, position, velocity);
}

bool advance(Atoms& atoms) {
  const double furthest_squared = weft::reduce(
      "kick and drift", atoms.count, 0.0, weft::max, WEFT_KERNEL(int i) {
        atoms.velocity(i) += dt / 2 * atoms.force(i);
        atoms.position(i) += dt * atoms.velocity(i);
        const Vector moved = atoms.position(i) - listed_position(atoms.listed_at, i);
        return weft::dot(moved, moved);
      });
  const bool is_stale = furthest_squared > skin * skin / 4;
  if (is_stale) list_neighbours(atoms);
  find_forces(atoms, dt / 2);
  return is_stale;
}

double kinetic_energy(const Atoms& atoms) {
  return weft::reduce(
      "kinetic energy", atoms.count, 0.0, weft::plus,
      WEFT_KERNEL(int i) { return weft::dot(atoms.velocity(i), atoms.velocity(i)) / 2; });
}

double potential_energy(const Atoms& atoms) {
  return weft::reduce(
      "potential energy", atoms.count, 0.0, weft::plus, WEFT_KERNEL(weft::Team team, int i) {
        return team.reduce(atoms.neighbours(i), 0.0, weft::plus, [&](int k) {
          const Vector d =
              apart(atoms.position(i), atoms.position(atoms.near(i, k)), atoms.side, 1 / atoms.side);
          const double squared = weft::dot(d, d);
          return squared < cutoff * cutoff ? pair_energy(squared) / 2 : 0;
        });
      });
}

}  // namespace md
