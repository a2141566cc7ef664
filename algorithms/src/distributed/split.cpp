#include <algorithm>
#include <optional>
#include <tuple>
#include <weft/algorithms/distributed/grids/split.hpp>
#include <weft/algorithms/layer/hold.hpp>
#include <weft/core/error.hpp>

namespace weft::detail::mpi {

namespace {

// Parts that are at least this thick suit the usual halos.
constexpr Index thick_enough = 4;

// Less is better: first how thin the parts are, then the area of the cuts, and then the ranks on later axes.
std::tuple<Index, double, int, int> cost_of(const Split& split, const int* ranks) {
  Index thinnest = thick_enough;
  double area = 0;
  for (int axis = 0; axis < grid_axes; ++axis) {
    if (ranks[axis] > 1) thinnest = std::min(thinnest, split.cells[axis] / ranks[axis]);
    area += (ranks[axis] - 1) * static_cast<double>(split.cells[(axis + 1) % grid_axes]) *
            static_cast<double>(split.cells[(axis + 2) % grid_axes]);
  }
  return {-thinnest, area, ranks[2], ranks[1]};
}

std::string ranks_text(const Split& split) {
  const Index ranks[] = {split.ranks[0], split.ranks[1], split.ranks[2]};
  return extents_text(split.rank, ranks);
}

}  // namespace

void Split::arrange(int count, const std::string& subject) {
  std::optional<Split> best;
  Split trial = *this;
  for (trial.ranks[0] = 1; trial.ranks[0] <= count; ++trial.ranks[0]) {
    const int rest = count % trial.ranks[0] == 0 ? count / trial.ranks[0] : 0;
    for (trial.ranks[1] = 1; trial.ranks[1] <= rest; ++trial.ranks[1]) {
      if (rest % trial.ranks[1] != 0) continue;
      trial.ranks[2] = rest / trial.ranks[1];
      const bool allowed = std::equal(ranks, ranks + grid_axes, trial.ranks,
                                      [](int given, int tried) { return given == 0 || given == tried; });
      if (allowed && (!best || cost_of(*this, trial.ranks) < cost_of(*this, best->ranks))) best = trial;
    }
  }
  if (!best) {
    throw Error(subject + " cannot arrange " + std::to_string(count) + " ranks as " + ranks_text(*this) +
                ". Give weft::Ranks counts whose product is that, with 0 where weft is to choose.");
  }
  *this = *best;
}

void Split::check_parts(const std::string& subject) const {
  for (int axis = 0; axis < rank; ++axis) {
    const Index thinnest = cells[axis] / ranks[axis];
    const bool is_empty = ranks[axis] > 1 && thinnest == 0;
    if (!is_empty && (thinnest >= halo[axis] || (ranks[axis] == 1 && periodic[axis] == 0))) continue;
    throw Error(subject + " (" + extents_text(rank, extents) + ") on " + ranks_text(*this) +
                " ranks has a part of " + std::to_string(thinnest) + " cells along axis " +
                std::to_string(axis) +
                (is_empty ? "" : ", which is thinner than its halo of " + std::to_string(halo[axis])) +
                ". Use fewer ranks, other weft::Ranks, a narrower halo or a larger grid.");
  }
}

int Split::rank_at(const int* place) const {
  int number = 0;
  for (int axis = 0; axis < grid_axes; ++axis)
    number = number * ranks[axis] + (place[axis] + ranks[axis]) % ranks[axis];
  return number;
}

Extents<grid_axes> Split::place_of(int number) const {
  return {{number / ranks[2] / ranks[1], number / ranks[2] % ranks[1], number % ranks[2]}};
}

Span Split::own(int axis, int place) const {
  const Index each = cells[axis] / ranks[axis], longer = cells[axis] % ranks[axis];
  const auto start_of = [&](Index at) { return at * each + std::min(at, longer); };
  return {start_of(place), place + 1 == ranks[axis] ? extents[axis] : start_of(place + 1)};
}

Span Split::grown(int axis, int place, Index depth, Index walls) const {
  const Span part = own(axis, place);
  const bool has_walls = periodic[axis] == 0;
  return {part.begin - std::min(halo[axis], has_walls && place == 0 ? walls : depth),
          part.end + std::min(halo[axis], has_walls && place + 1 == ranks[axis] ? walls : depth)};
}

Span Split::cut(int axis, int place, Span wanted, Index depth) const {
  const Span part = grown(axis, place, depth, halo[axis]);
  if (periodic[axis] != 0 && wanted.begin <= 0 && wanted.end >= cells[axis]) return part;
  return {std::clamp(part.begin, wanted.begin, wanted.end), std::clamp(part.end, wanted.begin, wanted.end)};
}

void Split::check_depth(Index depth, const std::string& subject) const {
  for (int axis = 0; axis < rank; ++axis) {
    if (depth >= 0 && (depth <= halo[axis] || halo[axis] == 0)) continue;
    throw Error(
        "indices was asked for a depth of " + std::to_string(depth) + " into the halos of " + subject +
        ", which are " + extents_text(rank, halo) +
        " wide. Ask for 0 up to their width: exchange more often, or give the grid a wider weft::Halo.");
  }
}

void Part::locate(int rank) {
  me = rank;
  for (int axis = 0; axis < grid_axes; ++axis) place[axis] = static_cast<int>(split.place_of(rank)[axis]);
  for (int number = 0; number < 27; ++number) {
    const int way[] = {number / 9, number / 3 % 3, number % 3};
    int there[grid_axes] = {};
    bool exists = true;
    for (int axis = 0; axis < grid_axes; ++axis) {
      there[axis] = place[axis] + way[axis] - 1;
      exists = exists && (split.periodic[axis] != 0 || (there[axis] >= 0 && there[axis] < split.ranks[axis]));
    }
    neighbours[way[0]][way[1]][way[2]] = exists ? split.rank_at(there) : -1;
  }
}

Domain Part::side(int axis, int direction, bool inside) const {
  Domain box{split.rank};
  for (int along = 0; along < split.rank; ++along) {
    const Span cells = split.grown(along, place[along], along > axis ? split.halo[along] : 0, 0);
    box.origin[along] = cells.begin;
    box.extents[along] = cells.end - cells.begin;
  }
  const Index width = neighbour(axis, direction) < 0 ? 0 : split.halo[axis];
  const Index edge = direction < 0 ? own(axis).begin : own(axis).end;
  box.origin[axis] = (direction < 0) == inside ? edge : edge - width;
  box.extents[axis] = width;
  return box;
}

int Part::neighbour(int axis, int direction) const {
  int at[] = {1, 1, 1};
  at[axis] += direction;
  return neighbours[at[0]][at[1]][at[2]];
}

}  // namespace weft::detail::mpi
