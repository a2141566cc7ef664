// Whole steps of examples/md, new lists included, beside the same method in Kokkos.
#include <memory>
#include <optional>

// NOLINTBEGIN(bugprone-suspicious-include): the example's own files
#include "../../../examples/md/neighbours.cpp"
#include "../../../examples/md/steps.cpp"
// NOLINTEND(bugprone-suspicious-include)
#include "harness/bench.hpp"
#include "peers/kokkos_teams.hpp"

#ifdef BENCH_HAS_KOKKOS
#include <Kokkos_ScatterView.hpp>
#endif

namespace {

using md::Vector;

#ifdef BENCH_HAS_KOKKOS
// With half lists a pair is listed once, and its force goes to both atoms. That is half the arithmetic.
enum class Form { plain, teams, half_lists };

template <Form Kind>
class KokkosAtoms {
  template <class T>
  using View = Kokkos::View<T, Kokkos::MemoryTraits<Kokkos::Restrict>>;
  using Policy = Kokkos::RangePolicy<Kokkos::IndexType<int>>;

 public:
  explicit KokkosAtoms(const md::Atoms& start) : count_(start.count), side_(start.side) {
    for (int i = 0; i < count_; ++i) {
      position_(i) = start.position(i);
      velocity_(i) = start.velocity(i);
    }
    list_neighbours();
    find_forces(0);
  }

  void advance() {
    double furthest_squared = 0;
    Kokkos::parallel_reduce(
        Policy(0, count_),
        [*this](int i, double& most) {
          velocity_(i) += md::dt / 2 * force_at(i);
          position_(i) += md::dt * velocity_(i);
          const Vector moved = position_(i) - listed_at_(i);
          most = Kokkos::max(most, weft::dot(moved, moved));
        },
        Kokkos::Max<double>(furthest_squared));
    if (furthest_squared > md::skin * md::skin / 4) list_neighbours();
    find_forces(md::dt / 2);
  }

  double kinetic_energy() const {
    double energy = 0;
    for (int i = 0; i < count_; ++i) energy += weft::dot(velocity_(i), velocity_(i)) / 2;
    return energy;
  }

 private:
  Vector force_at(int i) const { return {force_(i, 0), force_(i, 1), force_(i, 2)}; }

  // Without a branch, which the processor would often guess wrongly.
  Vector pull(const Vector& here, int j) const {
    const Vector d = md::apart(here, position_(j), side_, per_side_);
    const double squared = weft::dot(d, d);
    return d * (md::strength(squared) * static_cast<double>(squared < md::cutoff * md::cutoff));
  }

  void set_force(int i, const Vector& total, double kick) const {
    for (int axis = 0; axis < 3; ++axis) force_(i, axis) = total[axis];
    velocity_(i) += kick * total;
  }

  void find_forces(double kick) {
    if constexpr (Kind == Form::plain) {
      Kokkos::parallel_for(Policy(0, count_), [*this, kick](int i) {
        const Vector here = position_(i);
        Vector total{};
        for (int k = 0; k < neighbours_(i); ++k) total += pull(here, near_(i, k));
        set_force(i, total, kick);
      });
    } else if constexpr (Kind == Form::teams) {
      bench::for_rows_in_teams(count_, [*this, kick](const bench::KokkosTeam& team, int i) {
        const Vector here = position_(i);
        Vector total{};
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, neighbours_(i)),
            [&](int k, Vector& partial) { partial += pull(here, near_(i, k)); }, Kokkos::Sum<Vector>(total));
        Kokkos::single(Kokkos::PerThread(team), [&] { set_force(i, total, kick); });
      });
    } else {
      Kokkos::deep_copy(force_, 0.0);
      shares_.reset_except(force_);
      Kokkos::parallel_for(Policy(0, count_), [*this](int i) {
        auto share = shares_.access();
        const Vector here = position_(i);
        Vector total{};
        for (int k = 0; k < neighbours_(i); ++k) {
          const Vector one = pull(here, near_(i, k));
          total += one;
          for (int axis = 0; axis < 3; ++axis) share(near_(i, k), axis) -= one[axis];
        }
        for (int axis = 0; axis < 3; ++axis) share(i, axis) += total[axis];
      });
      Kokkos::Experimental::contribute(force_, shares_);
      Kokkos::parallel_for(Policy(0, count_), [*this, kick](int i) { velocity_(i) += kick * force_at(i); });
    }
  }

  void list_neighbours() {
    Kokkos::deep_copy(starts_, 0);
    Kokkos::parallel_for(Policy(0, count_), [*this](int i) {
      for (double& coordinate : position_(i)) coordinate -= side_ * weft::floor(coordinate / side_);
      place_in_cell_(i) = Kokkos::atomic_fetch_add(&starts_(cells_.at(position_(i))), 1);
    });
    Kokkos::parallel_scan(Policy(0, cells_.size() + 1), [*this](int cell, int& before, bool is_final) {
      const int own = starts_(cell);
      if (is_final) starts_(cell) = before;
      before += own;
    });
    Kokkos::parallel_for(Policy(0, count_), [*this](int i) {
      const int to = starts_(cells_.at(position_(i))) + place_in_cell_(i);
      listed_at_(to) = position_(i);
      spare_(to) = velocity_(i);
    });
    std::swap(velocity_, spare_);
    Kokkos::deep_copy(position_, listed_at_);
    const int most = fill_lists();
    if (most < static_cast<int>(near_.extent(1))) return;
    near_ = View<int**>("near", count_, most + 16);
    fill_lists();
  }

  // Each candidate is written, and the next overwrites it unless it is near. That too spares a branch.
  int fill_lists() const {
    int most = 0;
    Kokkos::parallel_reduce(
        Policy(0, count_),
        [*this](int i, int& longest) {
          const int last = static_cast<int>(near_.extent(1)) - 1;
          int found = 0;
          for (const md::Cells::Run run : cells_.around(position_(i))) {
            const int first =
                Kind == Form::half_lists ? Kokkos::max(starts_(run.first), i + 1) : starts_(run.first);
            for (int j = first, end = starts_(run.end); j < end; ++j) {
              const Vector d = run.image - position_(j);
              near_(i, Kokkos::min(found, last)) = j;
              found += static_cast<int>(weft::dot(d, d) < md::reach * md::reach) & static_cast<int>(j != i);
            }
          }
          neighbours_(i) = found;
          longest = Kokkos::max(longest, found);
        },
        Kokkos::Max<int>(most));
    return most;
  }

  int count_;
  std::size_t size_ = static_cast<std::size_t>(count_);
  double side_, per_side_ = 1 / side_;
  md::Cells cells_{side_};
  View<Vector*> position_{"position", size_}, velocity_{"velocity", size_}, spare_{"spare", size_},
      listed_at_{"listed at", size_};
  Kokkos::View<double* [3]> force_{"force", size_};
  Kokkos::Experimental::ScatterView<double* [3]> shares_{force_};
  View<int*> neighbours_{"neighbours", size_}, place_in_cell_{"place", size_},
      starts_{"starts", static_cast<std::size_t>(cells_.size()) + 1};
  View<int**> near_{"near", size_, 1};
};

template <Form Kind, class Agrees>
void add_kokkos(bench::Row& row, const char* name, double target, const md::Atoms& start, int steps,
                const Agrees& agrees) {
  const auto atoms = std::make_shared<std::optional<KokkosAtoms<Kind>>>();
  row.add({.name = name,
           .target = target,
           .reset = [atoms, &start] { atoms->emplace(start); },
           .run =
               [atoms, steps] {
                 for (int step = 0; step < steps; ++step) (*atoms)->advance();
               },
           .check = [atoms, agrees] { return agrees((*atoms)->kinetic_energy()); }});
}
#endif

void whole_steps(bench::Row& row) {
  constexpr int steps = 40;
  constexpr double target = 2.5;
  md::Atoms start = md::crystal(static_cast<int>(weft::max(row.scaled(14, 3), 4)));
  // The liquid, not the crystal, is what a long run spends its time on.
  for (int step = 0; step < 100; ++step) md::advance(start);
  row.work(double{steps} * start.count, "atom steps");

  md::Atoms atoms;
  const auto reset = [&] {
    atoms = md::atoms_at(start.side, start.position.to(weft::host()), start.velocity.to(weft::host()));
  };
  const auto run = [&] {
    for (int step = 0; step < steps; ++step) md::advance(atoms);
  };
  reset();
  const double energy = md::kinetic_energy(atoms) + md::potential_energy(atoms);
  run();
  row.add({.name = "weft", .reset = reset, .run = run, .check = [&] {
             return weft::abs(md::kinetic_energy(atoms) + md::potential_energy(atoms) - energy) <
                    1e-3 * start.count;
           }});

#ifdef BENCH_HAS_KOKKOS
  bench::start_kokkos();
  const auto agrees = [kinetic = md::kinetic_energy(atoms)](double theirs) {
    return weft::abs(theirs - kinetic) < 1e-9 * kinetic;
  };
  add_kokkos<Form::plain>(row, "Kokkos", target, start, steps, agrees);
  add_kokkos<Form::teams>(row, "Kokkos with teams", target, start, steps, agrees);
  add_kokkos<Form::half_lists>(row, "Kokkos with half lists", 0, start, steps, agrees);
#else
  bench::skip_kokkos(row, target);
#endif
  row.measure();
}

const bench::Registration md_rows{{"md/steps", "40 steps of examples/md, 10,976 atoms", whole_steps}};

}  // namespace
