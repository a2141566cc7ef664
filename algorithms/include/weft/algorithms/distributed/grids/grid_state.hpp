// What lies behind a DistributedGrid, and how the ranks agree on it.
#pragma once

#include <climits>
#include <list>
#include <memory>
#include <weft/algorithms/distributed/grids/halo_plan.hpp>

namespace weft {

namespace detail::mpi {

// One value for each axis, or one for all.
struct PerAxis {
  template <Integer... Values>
    requires(sizeof...(Values) >= 1 && sizeof...(Values) <= grid_axes)
  constexpr explicit PerAxis(Values... given)
      : values{static_cast<Index>(given)...}, count(sizeof...(Values)) {}
  Index values[grid_axes];
  int count;
};

}  // namespace detail::mpi

/// How many cells a grid keeps beyond each side of its part: one width, or one for each axis.
struct Halo : detail::mpi::PerAxis {
  using PerAxis::PerAxis;
};
/// Whether a grid's two ends are neighbours: one answer, or one for each axis.
struct Periodic : detail::mpi::PerAxis {
  using PerAxis::PerAxis;
};
/// How many ranks lie along each axis of a grid. weft chooses where it is 0.
struct Ranks : detail::mpi::PerAxis {
  using PerAxis::PerAxis;
};

namespace detail::mpi {

// What the grids of one split share.
struct Topology {
  Network network;
  std::list<HaloPlan> plans = {};

  // The rank at a place, which wraps around on a periodic axis.
  int rank_at(const int* place) const {
    int rank = 0;
    check(MPI_Cart_rank(network.ranks.handle(), place, &rank), "MPI_Cart_rank");
    return rank;
  }
};

struct GridState {
  std::shared_ptr<Topology> topology;
  Part part;
  std::byte* data = nullptr;

  const Network& network() const { return topology->network; }
  const Split& split() const { return part.split; }
  Extents<grid_axes> place_of(int rank) const {
    int place[grid_axes] = {};
    check(MPI_Cart_coords(network().ranks.handle(), rank, split().rank, place), "MPI_Cart_coords");
    return {{place[0], place[1], place[2]}};
  }
};

// The name of a type, as the compiler spells it.
template <class T>
std::string_view name_of_type() {
  const std::string_view all = __PRETTY_FUNCTION__, rest = all.substr(all.find("T = ") + 4);
  return rest.substr(0, rest.find_first_of(";]"));
}

// What a grid's constructor was told. A mistake is kept until all ranks can throw it.
class GridRequest {
 public:
  GridRequest(int rank, std::string_view type, Index element_size, bool first_is_fastest) : type_(type) {
    part_.element_size = element_size;
    part_.first_is_fastest = first_is_fastest;
    split().rank = rank;
    for (int axis = 0; axis < rank; ++axis) {
      split().halo[axis] = 1;
      split().ranks[axis] = 0;
    }
  }

  void share_split_of(const GridState& other, Device device) {
    topology_ = other.topology;
    split() = other.split();
    options_ = other.network().options;
    place_ = device;
  }

  template <Integer Count>
  void add(Count given) {
    const auto extent = static_cast<Index>(given);
    if (extent < 0)
      problem_ = "has the negative extent " + std::to_string(extent) + ". Give extents of 0 or more.";
    if (topology_ == nullptr) split().cells[axes_] = extent;
    split().extents[axes_++] = extent;
  }
  template <int Rank>
  void add(const Extents<Rank>& extents) {
    for (const Index extent : extents.values) add(extent);
  }
  void add(const Halo& halo) { take("Halo", halo, split().halo, INT_MAX); }
  void add(const Periodic& periodic) { take("Periodic", periodic, split().periodic, 1); }
  void add(const Ranks& ranks) { take("Ranks", ranks, split().ranks, INT_MAX); }
  void add(std::string_view text) { label_ = text; }
  void add(Place where) { place_ = where; }
  void add(const MpiOptions& given) {
    options_ = given;
    if (given.chunk_bytes < 1 || given.chunk_bytes > INT_MAX)
      problem_ = "has chunk_bytes " + std::to_string(given.chunk_bytes) + ". Give 1 to 2147483647.";
  }

  const std::string& label() const { return label_; }
  Place place() const { return place_; }

  // Collective. The communicator is not used where the split is shared.
  std::unique_ptr<GridState> agree(MPI_Comm communicator) {
    const bool is_new = topology_ == nullptr;
    // NOLINTNEXTLINE(modernize-make-shared): a Communicator cannot be moved into place
    if (is_new) topology_.reset(new Topology{{Communicator(communicator), options_}});
    Communicator& ranks = topology_->network.ranks;
    const std::string mine = description(), first = ranks.text_of(0, mine);
    together(ranks, [&] {
      if (!problem_.empty()) throw Error(subject() + " " + problem_);
      if (mine != first) {
        throw ShapeMismatch(subject() + " is " + mine + " here, but " + first +
                            " on rank 0. Give every rank the same type and arguments.");
      }
    });
    check_staggering();
    if (is_new) split().arrange(ranks.size(), subject());
    split().check_parts(subject());
    if (is_new) ranks.arrange(split().rank, split().ranks, split().periodic);
    find_neighbours();
    return std::make_unique<GridState>(GridState{topology_, part_});
  }

 private:
  Split& split() { return part_.split; }
  std::string subject() const { return label_.empty() ? "a grid" : "grid '" + label_ + "'"; }

  template <class T>
  void take(const char* name, const PerAxis& given, T* values, Index most) {
    if (given.count != 1 && given.count != split().rank) {
      problem_ = "has rank " + std::to_string(split().rank) + ", but weft::" + name + " was given " +
                 std::to_string(given.count) + " values. Give one for each axis, or one for all.";
      return;
    }
    for (int axis = 0; axis < split().rank; ++axis) {
      const Index value = given.values[given.count == 1 ? 0 : axis];
      if (value < 0 || value > most) {
        problem_ = "was given " + std::to_string(value) + " in weft::" + name + ". Give 0 to " +
                   std::to_string(most) + ".";
      }
      values[axis] = static_cast<T>(value);
    }
  }

  std::string description() const {
    const Split& of = part_.split;
    const auto listed = [&](const auto& values) {
      std::string text;
      for (int axis = 0; axis < of.rank; ++axis)
        text.append(axis == 0 ? "{" : ", ").append(std::to_string(values[axis]));
      return text + "}";
    };
    return extents_text(of.rank, of.extents) + " of " + std::string(type_) +
           (part_.first_is_fastest ? " (ColMajor, Halo" : " (RowMajor, Halo") + listed(of.halo) +
           ", Periodic" + listed(of.periodic) + ", Ranks" + listed(of.ranks) + ", MpiOptions{" +
           (options_.gpu_aware ? "true, " : "false, ") + std::to_string(options_.chunk_bytes) + "})";
  }

  void check_staggering() const {
    const Split& of = part_.split;
    for (int axis = 0; axis < of.rank; ++axis) {
      const Index more = of.extents[axis] - of.cells[axis];
      if (more == 0 || (more == 1 && of.periodic[axis] == 0)) continue;
      throw ShapeMismatch(subject() + " (" + extents_text(of.rank, of.extents) +
                          ") cannot share a split of " + extents_text(of.rank, of.cells) +
                          " cells. Give the same extents, or one more on an axis that is not periodic.");
    }
  }

  void find_neighbours() {
    const Communicator& ranks = topology_->network.ranks;
    part_.me = ranks.rank();
    check(MPI_Cart_coords(ranks.handle(), part_.me, split().rank, part_.place), "MPI_Cart_coords");
    for (int number = 0; number < 27; ++number) {
      const int way[] = {number / 9, number / 3 % 3, number % 3};
      int there[grid_axes] = {};
      bool exists = true;
      for (int axis = 0; axis < grid_axes; ++axis) {
        there[axis] = part_.place[axis] + way[axis] - 1;
        exists = exists &&
                 (split().periodic[axis] != 0 || (there[axis] >= 0 && there[axis] < split().ranks[axis]));
      }
      part_.neighbours[way[0]][way[1]][way[2]] = exists ? topology_->rank_at(there) : -1;
    }

    int in_world = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &in_world);
    part_.group = (static_cast<std::uint64_t>(part_.me) << 32 | static_cast<std::uint32_t>(in_world)) + 1;
    for (int round = 0; round < 3; ++round)
      part_.group = (part_.group ^ part_.group >> 29) * 0x9E3779B97F4A7C15U;
    check(MPI_Allreduce(MPI_IN_PLACE, &part_.group, 1, MPI_UINT64_T, MPI_BXOR, ranks.handle()),
          "MPI_Allreduce");
  }

  std::shared_ptr<Topology> topology_;
  Part part_;
  std::string_view type_;
  std::string label_, problem_;
  Place place_;
  MpiOptions options_;
  int axes_ = 0;
};

}  // namespace detail::mpi

}  // namespace weft
