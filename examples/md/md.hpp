// Lennard-Jones atoms in a periodic cube, in units where their mass, size and depth of attraction are 1.
#pragma once

#include <weft/core.hpp>

namespace md {

using Vector = weft::Vec<double, 3>;

inline constexpr double density = 0.8442, dt = 0.005;
inline constexpr double cutoff = 2.5;
// The lists hold the atoms within `reach`, and so stay right until one has moved by half the skin.
inline constexpr double skin = 0.4, reach = cutoff + skin;

/// From the nearest image of `other` to `own`.
WEFT_FUNCTION Vector apart(const Vector& own, const Vector& other, double side, double per_side) {
  const Vector d = own - other;
  return d -
         side * Vector{weft::rint(d[0] * per_side), weft::rint(d[1] * per_side), weft::rint(d[2] * per_side)};
}

/// The force between two atoms over their distance, from its square.
WEFT_FUNCTION double strength(double squared) {
  const double s2 = 1 / squared, s6 = s2 * s2 * s2;
  return 48 * s6 * (s6 - 0.5) * s2;
}

/// Their energy, shifted to be zero at the cutoff.
WEFT_FUNCTION double pair_energy(double squared) {
  constexpr double at_cutoff = 1 / (cutoff * cutoff * cutoff * cutoff * cutoff * cutoff);
  const double s6 = 1 / (squared * squared * squared);
  return 4 * (s6 * (s6 - 1) - at_cutoff * (at_cutoff - 1));
}

/// The cube is cut into rows along x, at least `reach` wide, and each row into thin cells. Once the atoms are
/// sorted by cell, those of a row that may be near a place lie side by side.
class Cells {
 public:
  explicit Cells(double side) : side_(side), rows_(static_cast<int>(side / reach)), slices_(8 * rows_) {}

  WEFT_FUNCTION int size() const { return rows_ * rows_ * slices_; }

  /// For a place within the cube.
  WEFT_FUNCTION int at(const Vector& place) const {
    return (part(place[2], rows_) * rows_ + part(place[1], rows_)) * slices_ + part(place[0], slices_);
  }

  /// Some cells that lie side by side, and a place as their atoms see it across the cube's faces.
  struct Run {
    int first, end;
    Vector image;
  };
  /// The runs that may hold atoms within reach of a place: one in each of nine rows, or two where it wraps.
  struct Runs {
    Run runs[19];
    int count = 0;
    WEFT_FUNCTION const Run* begin() const { return runs; }
    WEFT_FUNCTION const Run* end() const { return runs + count; }
  };

  WEFT_FUNCTION Runs around(const Vector& place) const {
    Runs found;
    const int own_y = part(place[1], rows_), own_z = part(place[2], rows_);
    const double below_y = place[1] - own_y * width_, below_z = place[2] - own_z * width_;
    const double gaps_y[] = {below_y, 0, width_ - below_y}, gaps_z[] = {below_z, 0, width_ - below_z};
    for (int up = 0; up < 3; ++up) {
      for (int aside = 0; aside < 3; ++aside) {
        const int y = own_y - 1 + aside, z = own_z - 1 + up;
        const double left = reach * reach - gaps_y[aside] * gaps_y[aside] - gaps_z[up] * gaps_z[up];
        const double half = weft::sqrt(weft::abs(left));
        const int row = ((z - lap(z) * rows_) * rows_ + y - lap(y) * rows_) * slices_;
        // A row that is too far is overwritten by the next. A branch for it would often be guessed wrongly.
        const auto add = [&](double x) {
          found.runs[found.count] = {row + part(x - half, slices_),
                                     row + part(x + half, slices_) + 1,
                                     {x, place[1] - side_ * lap(y), place[2] - side_ * lap(z)}};
          found.count += left > 0 ? 1 : 0;
        };
        add(place[0]);
        if (place[0] < half) add(place[0] + side_);
        if (place[0] + half > side_) add(place[0] - side_);
      }
    }
    return found;
  }

 private:
  // Which of so many equal parts of the side holds a coordinate, or is the nearest to it.
  WEFT_FUNCTION int part(double coordinate, int parts) const {
    return weft::min(weft::max(static_cast<int>(coordinate * per_side_ * parts), 0), parts - 1);
  }
  WEFT_FUNCTION int lap(int row) const { return row < 0 ? -1 : row < rows_ ? 0 : 1; }

  double side_, per_side_ = 1 / side_;
  int rows_, slices_;
  double width_ = side_ / rows_;
};

struct Atoms {
  int count = 0;
  double side = 0;
  weft::Array<Vector> position, velocity, force{"force", count};
  // The positions when the lists were made, by axis and atom, so that a team's lanes load them side by side.
  weft::Array<double, 2> listed_at{"listed at", 3, count};
  weft::Array<int> neighbours{"neighbours", count};  // how many each atom has
  weft::Array<int, 2> near{};                        // and which they are
};

WEFT_FUNCTION Vector listed_position(const weft::Array<double, 2>& listed_at, int i) {
  return {listed_at(0, i), listed_at(1, i), listed_at(2, i)};
}

/// Atoms in a cube whose side is more than twice the reach, with their lists and forces.
Atoms atoms_at(double side, const weft::Array<Vector>& position, const weft::Array<Vector>& velocity);
/// A face-centred crystal of 4 cells^3 atoms, hot enough to melt.
Atoms crystal(int cells);
/// Sorts the atoms by cell, and lists each one's neighbours.
void list_neighbours(Atoms& atoms);
/// One step of velocity Verlet. Returns whether it made new lists.
bool advance(Atoms& atoms);

double kinetic_energy(const Atoms& atoms);
double potential_energy(const Atoms& atoms);

}  // namespace md
