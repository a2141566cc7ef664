// Molecular dynamics: a crystal of Lennard-Jones atoms melts. Teams build the lists of neighbours, and sum
// the forces.
// test-args: --cells 4 --steps 20
#include <cstdio>

#include "../options.hpp"
#include "../stopwatch.hpp"
#include "md.hpp"

namespace {

// The same energy from every pair, with no lists.
double energy_of_all_pairs(const md::Atoms& atoms) {
  return weft::reduce(
      "all pairs", atoms.count, 0.0, weft::plus, WEFT_KERNEL(weft::Team team, int i) {
        return team.reduce(i, 0.0, weft::plus, [&](int j) {
          const md::Vector d = md::apart(atoms.position(i), atoms.position(j), atoms.side, 1 / atoms.side);
          const double squared = weft::dot(d, d);
          return squared < md::cutoff * md::cutoff ? md::pair_energy(squared) : 0;
        });
      });
}

int simulate(int cells, int steps) {
  md::Atoms atoms = md::crystal(cells);
  const double count = atoms.count;
  const double first_energy = (md::kinetic_energy(atoms) + md::potential_energy(atoms)) / count;

  int lists = 0;
  const example::Stopwatch watch;
  for (int step = 0; step < steps; ++step) lists += md::advance(atoms) ? 1 : 0;
  const double seconds = watch.seconds();

  const double kinetic = md::kinetic_energy(atoms) / count, potential = md::potential_energy(atoms) / count;
  // Verlet's error is of order dt^2, and is greatest when the crystal's atoms first collide.
  const double drift = weft::abs(kinetic + potential - first_energy);
  const bool is_conserved = drift < 3e-3;
  std::printf("device: %s\n", atoms.position.device().name().c_str());
  std::printf("%d steps of %d atoms in %.3g s, with %d new lists: %.3g million atom steps per second\n",
              steps, atoms.count, seconds, lists, 1e-6 * steps * count / seconds);
  std::printf("at a temperature of %.3f, the energy of %.4f an atom has changed by %.1e: %s\n",
              kinetic * 2 / 3, first_energy, drift, is_conserved ? "correct" : "WRONG");
  if (atoms.count > 50000) return is_conserved ? 0 : 1;

  const bool is_complete = weft::abs(energy_of_all_pairs(atoms) / count - potential) < 1e-10;
  std::printf("the lists give the energy of all pairs: %s\n", is_complete ? "correct" : "WRONG");
  return is_conserved && is_complete ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  // The checked back end follows every access, and so gets less to do.
  const bool checked = std::string_view(weft::backend_name) == "checked";
  int cells = checked ? 4 : 20, steps = 100;
  example::Options options("Melts a crystal of Lennard-Jones atoms, and checks that energy is conserved.");
  options.integer("--cells N", "the crystal's cells along each side, with 4 atoms in each", cells, 4, 400)
      .integer("--steps N", "the number of time steps", steps, 1)
      .device();
  return options.run(argc, argv, [&] { return simulate(cells, steps); });
}
