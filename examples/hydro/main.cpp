// A gas dynamics code in several files, which counts in `int`. It checks itself on a shock tube along each
// axis, and then follows a blast as it echoes from the walls. Where MPI is found it runs on any number
// of ranks, with the same bits.
// test-args: --size 24
#include <bit>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <string>
#include <vector>

#include "../options.hpp"
#include "../picture.hpp"
#include "../stopwatch.hpp"
#include "hydro.hpp"
#include "shock_tube.hpp"

namespace {

using hydro::Flow;
using Picture = weft::Array<double, 2>;

// The box's cells on the host of the first rank, and nothing on the others.
Picture whole([[maybe_unused]] const Flow& flow, const hydro::Field& field) {
#ifdef HYDRO_ON_RANKS
  return weft::collect(field);
#else
  return weft::mirror(field.slice(weft::Span{0, flow.ny}, weft::Span{0, flow.nx}), weft::host()).base();
#endif
}

struct Run {
  int size = 0, most_steps = INT_MAX;
  std::string output = "hydro.png", save, resume;
};

// Returns the number of steps, and takes their time off what is left.
int run_for(const Flow& flow, double& left, int most_steps = INT_MAX) {
  int steps = 0;
  for (; left > 0 && steps < most_steps; ++steps) left -= hydro::advance(flow, left);
  return steps;
}

bool matches_shock_tube(int cells, bool along_x) {
  constexpr int width = 4;
  constexpr double time = 0.2;
  const Flow flow = along_x ? Flow(width, cells) : Flow(cells, width);
  hydro::start_shock_tube(flow);
  double left = time;
  run_for(flow, left);

  const Picture density = whole(flow, flow.now.mass);
  if (density.empty()) return true;
  const hydro::ShockTube exact;
  const int middle = cells / 2;
  double error = 0;
  for (int k = 0; k < cells; ++k) {
    const double found = along_x ? density(0, k) : density(k, 0);
    error += weft::abs(found - exact.density((k + 0.5 - middle) * flow.spacing / time)) / cells;
  }
  // Jumps are smeared over a few cells, so the error falls a little more slowly than the cells shrink.
  const double allowed = 0.3 * weft::pow(cells, -0.85);
  std::printf("shock tube along %c: the density's mean error is %.5f, of %.5f allowed: %s\n",
              along_x ? 'x' : 'y', error, allowed, error < allowed ? "correct" : "WRONG");
  return error < allowed;
}

// It changes with any bit of any cell.
std::uint64_t digest_of(const Picture& cells) {
  std::uint64_t digest = 0;
  for (const double value : weft::to_vector(cells))
    digest = (digest + std::bit_cast<std::uint64_t>(value)) * 0x100000001B3;
  return digest;
}

void draw(const Picture& density, const std::string& path) {
  const weft::Array<example::Shade, 2> shades(weft::host(), "shades", density.extents());
  weft::for_each(
      "shades", weft::indices(shades),
      WEFT_KERNEL(int i, int j) { shades(i, j) = example::shade_of(static_cast<float>(density(i, j) / 3)); });
  example::write_png(path, shades);
  std::printf("wrote %s\n", path.c_str());
}

bool blast_conserves(const Run& run) {
  const Flow flow(run.size * 2 / 3, run.size);
  hydro::start_blast(flow);
  const double mass = hydro::total(flow, flow.now.mass), energy = hydro::total(flow, flow.now.energy);

  double left = run.resume.empty() ? 0.3 : hydro::resume(flow, run.resume);
  const example::Stopwatch watch;
  const int steps = run_for(flow, left, run.most_steps);
  const double seconds = watch.seconds();
  if (!run.save.empty()) hydro::save(flow, left, run.save);

  const double mass_change = hydro::total(flow, flow.now.mass) / mass - 1;
  const double energy_change = hydro::total(flow, flow.now.energy) / energy - 1;
  const bool right = weft::abs(mass_change) < 1e-11 && weft::abs(energy_change) < 1e-11;
  const Picture density = whole(flow, flow.now.mass);
  if (density.empty()) return right;
  std::printf("device: %s\n", weft::current_device().name().c_str());
  std::printf("blast: %d steps of %d x %d cells in %.3g s: %.3g million cell updates per second\n", steps,
              flow.ny, flow.nx, seconds, 1e-6 * steps * flow.ny * flow.nx / seconds);
  std::printf("the mass changed by %.1e of itself, and the energy by %.1e: %s\n", mass_change, energy_change,
              right ? "correct" : "WRONG");
  std::printf("bits: the mass is %a, and the cells' digest %016" PRIx64 "\n", mass * (1 + mass_change),
              digest_of(density));
  draw(density, run.output);
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  // The checked back end follows every access, and so gets less to do.
  Run run;
  run.size = std::string_view(weft::backend_name) == "checked" ? 36 : 480;
  example::Options options("Checks a gas dynamics code on a shock tube, then follows a blast and draws it.");
  options.integer("--size N", "the cells along the longer side", run.size, 16, 16384)
      .text("--output FILE", "where the PNG picture goes", run.output)
      .integer("--steps N", "the most steps that the blast takes in this run", run.most_steps)
      .text("--save FILE", "where the blast's last state goes, as .npy", run.save)
      .text("--resume FILE", "a saved state of this size to go on from", run.resume)
      .device();
  return options.run(argc, argv, [&] {
#ifdef HYDRO_ON_RANKS
    const weft::MpiScope mpi;
#endif
    const bool along_x = matches_shock_tube(run.size, true), along_y = matches_shock_tube(run.size, false);
    return blast_conserves(run) && along_x && along_y ? 0 : 1;
  });
}
