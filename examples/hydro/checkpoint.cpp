// A run's state in one file, which takes the place of the last in one step. So the time is in it too.
#include <weft/io.hpp>

#include "hydro.hpp"

namespace hydro {

namespace {

// The four amounts, and the time that is left.
using Cell = weft::Vec<double, 5>;

auto make_cells(const Flow& flow) {
#ifdef HYDRO_ON_RANKS
  return weft::DistributedGrid<Cell, 2>(flow.now.mass, "checkpoint", weft::Halo{0});
#else
  return weft::Array<Cell, 2>("checkpoint", flow.ny, flow.nx);
#endif
}

}  // namespace

void save(const Flow& flow, double left, const std::string& path) {
  const Conserved now = flow.now;
  const auto cells = make_cells(flow);
  weft::for_each(
      "save", flow.cells(), WEFT_KERNEL(int i, int j) {
        cells(i, j) = {now.mass(i, j), now.momentum_x(i, j), now.momentum_y(i, j), now.energy(i, j), left};
      });
  weft::write_npy(path, cells);
}

double resume(const Flow& flow, const std::string& path) {
  const Conserved now = flow.now;
  const auto cells = make_cells(flow);
  weft::read_npy(path, cells);
  const double left = weft::reduce(
      "resume", flow.all_cells(), 0.0, weft::max, WEFT_KERNEL(int i, int j) {
        const Cell cell = cells(i, j);
        now.mass(i, j) = cell[0];
        now.momentum_x(i, j) = cell[1];
        now.momentum_y(i, j) = cell[2];
        now.energy(i, j) = cell[3];
        return cell[4];
      });
  find_primitives(flow, now);
  fill_ghosts(flow);
  return left;
}

}  // namespace hydro
