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
};

struct GridState : Ownership {
  std::shared_ptr<Topology> topology;
  Part part;
  std::byte* data = nullptr;
  // Whether an exchange has filled the halos since they were last cleared.
  mutable bool halos_hold_copies = false;
};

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
    split() = other.part.split;
    options_ = other.network->options;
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

  // Collective. The communicator is not used where the split is shared. `allocate(state)` makes this rank's
  // array.
  template <class Allocate>
  std::unique_ptr<GridState> agree(MPI_Comm communicator, const Allocate& allocate) {
    const bool is_new = topology_ == nullptr;
    if (is_new) topology_ = std::make_shared<Topology>(Topology{{Channel::of(communicator), options_}});
    const Network& network = topology_->network;
    const Identity wanted{subject() + " (" + description(true) + ")", digest_of(description(true))};
    return collectively(network, Intent("the making").on(wanted), [&](CollectiveCall& call) {
      if (!problem_.empty()) throw Error(subject() + " " + problem_);
      auto made = std::make_unique<GridState>();
      call.together([&] {
        check_staggering();
        if (is_new) split().arrange(network.size(), subject());
        split().check_parts(subject());
        part_.locate(network.rank());
        describe(*made, call.number());
        allocate(*made);
      });
      return made;
    });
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

  std::string description(bool in_full) const {
    const Split& of = part_.split;
    const auto listed = [&](const auto& values) {
      std::string text;
      for (int axis = 0; axis < of.rank; ++axis)
        text.append(axis == 0 ? "{" : ", ").append(std::to_string(values[axis]));
      return text + "}";
    };
    const std::string text = extents_text(of.rank, of.extents) + " of " + std::string(type_) +
                             (part_.first_is_fastest ? ", ColMajor, Halo" : ", Halo") + listed(of.halo);
    if (!in_full) return text;
    return text + ", Periodic" + listed(of.periodic) + ", Ranks" + listed(of.ranks) + ", " +
           options_text(options_);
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

  void describe(GridState& state, Index serial) const {
    state.topology = topology_;
    state.network = &topology_->network;
    state.part = part_;
    state.identity = {(label_.empty() ? "a grid (" : "'" + label_ + "' (") + description(false) + ")",
                      digest_of(description(true)), serial};
    const Split& of = part_.split;
    state.whole.rank = state.mine.rank = of.rank;
    for (int axis = 0; axis < of.rank; ++axis) {
      state.whole.extents[axis] = of.extents[axis];
      state.mine.origin[axis] = part_.own(axis).begin;
      state.mine.extents[axis] = part_.own(axis).end - part_.own(axis).begin;
      state.split = digest_with(state.split, static_cast<Digest>(of.ranks[axis]));
      state.split = digest_with(state.split, static_cast<Digest>(of.ranks[axis] > 1 ? of.cells[axis] : 0));
    }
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
