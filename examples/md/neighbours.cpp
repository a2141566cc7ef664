// Cell lists, and from them each atom's list of neighbours.
#include <weft/weft.hpp>

#include "md.hpp"

namespace md {
namespace {

// Returns where each cell's atoms start, and then where the last one's end.
weft::Array<int> sort_by_cell(Atoms& atoms, const Cells& cells) {
  const auto position = atoms.position;
  const double side = atoms.side;
  const weft::Array<int> cell(weft::uninitialized, "cell", atoms.count), starts("starts", cells.size() + 1);
  weft::for_each(
      "find cells", atoms.count, WEFT_KERNEL(int i) {
        for (double& coordinate : position(i)) coordinate -= side * weft::floor(coordinate / side);
        cell(i) = cells.at(position(i));
        weft::atomic_add(starts(cell(i)), 1);
      });
  weft::scan(
      "start cells", starts.size(), 0, weft::plus, WEFT_KERNEL(int c) { return starts(c); },
      WEFT_KERNEL(int c, int before) { starts(c) = before; });
  const auto order = weft::argsort(cell);
  atoms.position = weft::gather(atoms.position, order);
  atoms.velocity = weft::gather(atoms.velocity, order);
  weft::for_each(
      "note positions", atoms.count, WEFT_KERNEL(int i) {
        for (int axis = 0; axis < 3; ++axis) atoms.listed_at(axis, i) = atoms.position(i)[axis];
      });
  return starts;
}

// Returns the most neighbours that an atom has. Those beyond the lists' room are only counted.
int fill_lists(const Atoms& atoms, const Cells& cells, const weft::Array<const int>& starts) {
  const auto listed_at = atoms.listed_at;
  const auto neighbours = atoms.neighbours;
  const auto near = atoms.near;
  return weft::reduce(
      "list neighbours", atoms.count, 0, weft::max, WEFT_KERNEL(weft::Team team, int i) {
        int found = 0;
        for (const Cells::Run run : cells.around(listed_position(listed_at, i))) {
          const auto is_near = [&](int j) {
            const Vector d = run.image - listed_position(listed_at, j);
            return weft::select(j == i, reach * reach, weft::dot(d, d)) < reach * reach;
          };
          found = team.scan(weft::Range({starts(run.first)}, {starts(run.end)}), found, weft::plus, is_near,
                            [&](int j, int before) {
                              if (is_near(j) && before < near.extent(1)) near(i, before) = j;
                            });
        }
        team.once([&] { neighbours(i) = found; });
        return found;
      });
}

}  // namespace

void list_neighbours(Atoms& atoms) {
  const Cells cells(atoms.side);
  const weft::Array<int> starts = sort_by_cell(atoms, cells);
  const int most = fill_lists(atoms, cells, starts);
  if (most <= atoms.near.extent(1)) return;
  atoms.near = weft::Array<int, 2>(weft::uninitialized, "near", atoms.count, most + 16);
  fill_lists(atoms, cells, starts);
}

}  // namespace md
