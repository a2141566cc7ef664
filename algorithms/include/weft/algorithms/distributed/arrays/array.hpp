#pragma once

#include <climits>
#include <memory>
#include <weft/algorithms/distributed/ranks/exchange.hpp>
#include <weft/algorithms/layer/arrays.hpp>

namespace weft {

/// In place of a DistributedArray's first extent: how many rows this rank holds.
struct LocalRows {
  Index count;
};

namespace detail::mpi {

// What the ranks share of an array.
struct Distribution : Ownership {
  explicit Distribution(MPI_Comm communicator) : own_network{Channel::of(communicator)} {
    network = &own_network;
  }
  Distribution(const Distribution&) = delete;
  Distribution& operator=(const Distribution&) = delete;
  ~Distribution() = default;

  Network own_network;
  Bounds bounds;  // in rows
};

// What one rank was told about an array. A mistake is kept until all ranks can throw it.
struct Arguments {
  const Network& ranks;
  std::string_view type;
  std::string label = {};
  Place place = {};
  Domain whole = {};  // with -1 rows where they are counted
  Index local_rows = 0;
  Digest counts_digest = 0;
  MpiOptions options = {};
  std::string problem = {};

  template <Integer Count>
  void add(Count given) {
    const auto extent = static_cast<Index>(given);
    if (extent < 0)
      problem = "has the negative extent " + std::to_string(extent) + ". Give extents of 0 or more.";
    if (whole.rank == 0) local_rows = extent / ranks.size() + (ranks.rank() < extent % ranks.size() ? 1 : 0);
    whole.extents[whole.rank++] = extent;
  }
  void add(LocalRows rows) {
    if (whole.rank > 0)
      problem = "is split along its first axis, so give the counts before the other extents.";
    if (rows.count < 0)
      problem = "was given " + std::to_string(rows.count) + " rows for a rank. Give 0 or more.";
    local_rows = rows.count;
    whole.extents[whole.rank++] = -1;
  }
  void add(const std::vector<Index>& counts) {
    if (counts.size() != static_cast<std::size_t>(ranks.size())) {
      problem = "was given " + std::to_string(counts.size()) + " counts. Give one for each of the " +
                std::to_string(ranks.size()) + " ranks.";
      ++whole.rank;
      return;
    }
    add(LocalRows{counts[static_cast<std::size_t>(ranks.rank())]});
    for (const Index count : counts) counts_digest = digest_with(counts_digest, static_cast<Digest>(count));
  }
  void add(std::string_view text) { label = text; }
  void add(Place where) { place = where; }
  void add(const MpiOptions& given) {
    options = given;
    if (given.chunk_bytes < 1 || given.chunk_bytes > INT_MAX) {
      problem = "has chunk_bytes " + std::to_string(given.chunk_bytes) + ". Give 1 to 2147483647.";
    }
  }

  std::string subject() const {
    return label.empty() ? "a distributed array" : "distributed array '" + label + "'";
  }

  Identity identity() const {
    std::string shape = whole.extents[0] < 0 ? "counted rows" : std::to_string(whole.extents[0]);
    for (int axis = 1; axis < whole.rank; ++axis)
      shape.append(" x ").append(std::to_string(whole.extents[axis]));
    shape.append(" of ").append(type);
    if (options != MpiOptions{}) shape.append(", ").append(options_text(options));
    return {subject() + " (" + shape + ")", digest_with(digest_of(shape), counts_digest)};
  }

  // Collective. `allocate(extents)` makes this rank's part.
  template <class Allocate>
  void agree(Distribution& made, const Allocate& allocate) {
    const Identity wanted = identity();
    collectively(ranks, Intent("the making").on(wanted), [&](CollectiveCall& call) {
      if (!problem.empty()) throw Error(subject() + " " + problem);
      const std::vector<Index> counts = call.from_all(local_rows);
      call.together([&] {
        made.bounds = {0};
        for (const Index count : counts) {
          if (__builtin_add_overflow(made.bounds.back(), count, &whole.extents[0]))
            throw Error(subject() + " has more rows than a 64-bit count holds. Check the counts.");
          made.bounds.push_back(whole.extents[0]);
          made.split = digest_with(made.split, static_cast<Digest>(count));
        }
        made.whole = made.mine = whole;
        made.mine.origin[0] = run_of(made.bounds, ranks.rank()).begin;
        made.mine.extents[0] = local_rows;
        allocate(made.mine);
      });
      made.identity = identity();
      made.identity.serial = call.number();
    });
    made.own_network.options = options;
  }
};

struct Inside {
  template <class A>
  static const Distribution& distribution(const A& array) {
    return *array.distribution_;
  }
  template <class A>
  static const Hold& owner(const A& array) {
    return array.owner_;
  }
  static auto gather(auto& plan, const auto&... arrays) { return plan.gather(arrays...); }
};

template <class T>
inline constexpr int axes_in =
    Integer<T> || std::is_same_v<T, LocalRows> || std::is_same_v<T, std::vector<Index>> ? 1 : 0;

}  // namespace detail::mpi

/// An array whose rows, along the first axis, are split among the ranks in order. A copy shares the memory,
/// and kernels may capture it. Only the constructor is collective.
template <class T, int Rank = 1>
class DistributedArray {
 public:
  using is_weft_expression = void;
  using is_weft_distributed = void;
  using value_type = T;
  static constexpr int rank = Rank;

  /// Zero-filled. The extents come last. The first is a number of rows to split evenly, a
  /// `std::vector<Index>` of every rank's count, or `LocalRows`. Before them may stand a label, a Device and
  /// MpiOptions.
  template <class... Given>
  explicit DistributedArray(MPI_Comm communicator, const Given&... given) {
    using namespace detail::mpi;
    static_assert((0 + ... + axes_in<Given>) == Rank, "A weft::DistributedArray needs one extent per axis.");
    auto made = std::make_unique<Distribution>(communicator);
    Arguments arguments{made->own_network, name_of_type<T>()};
    (arguments.add(given), ...);
    arguments.agree(*made, [&](const detail::Domain& mine) {
      local_ = Array<T, Rank>(arguments.place, arguments.label, detail::extents_of<Rank>(mine));
    });
    offset_ = made->mine.origin[0];
    rows_ = made->bounds.back();

    distribution_ = made.get();
    owner_ = detail::Hold::of_object(local_.device(), {}, made.release(),
                                     [](void* kept) { delete static_cast<Distribution*>(kept); });
  }

  /// This rank's rows, from row `offset()` on.
  WEFT_INLINE const Array<T, Rank>& local() const { return local_; }
  WEFT_INLINE Index offset() const { return offset_; }

  /// The element at a global index, which must be one of this rank's.
  template <class... Rest>
  WEFT_INLINE T& operator()(Index row, Rest... rest) const {
    return local_(row - offset_, rest...);
  }
  WEFT_INLINE bool owns(Index row) const { return row >= offset_ && row - offset_ < local_.extent(0); }

  /// Of the whole array.
  WEFT_INLINE Index extent(int axis) const { return axis == 0 ? rows_ : local_.extent(axis); }
  WEFT_INLINE Extents<Rank> extents() const {
    Extents<Rank> whole = local_.extents();
    whole[0] = rows_;
    return whole;
  }
  WEFT_INLINE Index size() const { return extents().product(); }

  /// The rows that a rank holds.
  Span rows_of(int other) const {
    const int ranks = distribution_->network->size();
    if (other >= 0 && other < ranks) return detail::mpi::run_of(distribution_->bounds, other);
    throw Error("rows_of was given rank " + std::to_string(other) + ". Give one from 0 to " +
                std::to_string(ranks - 1) + ".");
  }
  Device device() const { return local_.device(); }
  const std::string& label() const { return local_.label(); }
  MpiTraffic traffic() const { return distribution_->network->traffic; }

 private:
  friend struct detail::mpi::Inside;

  Array<T, Rank> local_;
  Index offset_ = 0;
  Index rows_ = 0;
  const detail::mpi::Distribution* distribution_ = nullptr;
  detail::Hold owner_;
};

/// The global indices of this rank's part, for a launch. Not collective.
template <class T, int Rank>
Range<Rank> indices(const DistributedArray<T, Rank>& array) {
  return weft::indices(weft::with_origin(array.local(), Extents<Rank>{{array.offset()}}));
}

/// The whole array in the host memory of rank `root`. The other ranks get one without rows.
template <class T, int Rank>
Array<T, Rank> collect(const DistributedArray<T, Rank>& array, int root = 0) {
  using namespace detail::mpi;
  const Distribution& distribution = Inside::distribution(array);
  const Network& network = *distribution.network;
  const Intent intent = Intent("collect").on(distribution.identity).with("roots", static_cast<Digest>(root));
  Array<T, Rank> whole;
  collectively(network, intent, [&](CollectiveCall& call) {
    Buffer from, to;
    call.together([&] {
      check_root("collect", root, network);
      const bool is_root = network.rank() == root;
      Extents<Rank> extents = array.extents();
      if (!is_root) extents[0] = 0;
      whole = Array<T, Rank>(host(), uninitialized, array.label(), extents);
      std::vector<Index> sent(static_cast<std::size_t>(network.size()));
      sent[static_cast<std::size_t>(root)] = array.local().extent(0);
      from = Buffer(network, array.local(), bounds_of(sent));
      to = Buffer(network, whole, is_root ? distribution.bounds : Bounds(distribution.bounds.size()));
    });
    exchange(call, from, to);
  });
  return whole;
}

}  // namespace weft
