#pragma once

#include <climits>
#include <memory>
#include <weft/algorithms/distributed/ranks/exchange.hpp>
#include <weft/algorithms/layer/hold.hpp>

namespace weft {

/// In place of a DistributedArray's first extent: how many rows this rank holds.
struct LocalRows {
  Index count;
};

namespace detail::mpi {

// What the ranks share of an array.
struct Distribution {
  Network network;
  Bounds bounds = {};  // in rows
};

// What one rank was told about an array. Integers alone, so that it has no padding to send.
struct Description {
  Index rows = -1;  // in all, or -1 for LocalRows
  Index local_rows = 0;
  Index counts_digest = 0;
  Index row[max_rank] = {};  // the element's size, and the other extents
  Index gpu_aware = 0;
  Index chunk_bytes = 0;
};

struct Arguments {
  const Communicator& ranks;
  std::string label = {};
  Place place = {};
  Description description = {};
  MpiOptions options = {};
  int axes = 0;
  std::string problem = {};

  template <Integer Count>
  void add(Count given) {
    const auto extent = static_cast<Index>(given);
    if (extent < 0)
      problem = "has the negative extent " + std::to_string(extent) + ". Give extents of 0 or more.";
    if (axes++ > 0) {
      description.row[axes - 1] = extent;
      return;
    }
    description.rows = extent;
    description.local_rows = extent / ranks.size() + (ranks.rank() < extent % ranks.size() ? 1 : 0);
  }
  void add(LocalRows rows) {
    if (axes++ > 0) problem = "is split along its first axis, so give the counts before the other extents.";
    if (rows.count < 0)
      problem = "was given " + std::to_string(rows.count) + " rows for a rank. Give 0 or more.";
    description.local_rows = rows.count;
  }
  void add(const std::vector<Index>& counts) {
    if (counts.size() != static_cast<std::size_t>(ranks.size())) {
      problem = "was given " + std::to_string(counts.size()) + " counts. Give one for each of the " +
                std::to_string(ranks.size()) + " ranks.";
      ++axes;
      return;
    }
    add(LocalRows{counts[static_cast<std::size_t>(ranks.rank())]});
    std::uint64_t digest = 1;
    for (const Index count : counts)
      digest = digest * 0x9E3779B97F4A7C15U + static_cast<std::uint64_t>(count);
    description.counts_digest = static_cast<Index>(digest);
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

  // Compares the ranks' descriptions, and returns the bounds of their rows.
  Bounds agree(int rank) {
    description.gpu_aware = options.gpu_aware ? 1 : 0;
    description.chunk_bytes = options.chunk_bytes;
    const std::vector<Description> all = ranks.from_all(description);
    Bounds bounds{0};
    together(ranks, [&] {
      if (!problem.empty()) throw Error(subject() + " " + problem);
      const Description& first = all.front();
      bool same = first.rows == description.rows && first.counts_digest == description.counts_digest;
      for (int axis = 0; axis < rank; ++axis) same = same && first.row[axis] == description.row[axis];
      if (!same) {
        throw ShapeMismatch(subject() + " is " + shape_text(description, rank) + " here, but " +
                            shape_text(first, rank) +
                            " on rank 0. Give every rank the same type, extents and counts.");
      }
      if (first.gpu_aware != description.gpu_aware || first.chunk_bytes != description.chunk_bytes) {
        throw Error(subject() + " has other MpiOptions here than on rank 0. Give every rank the same.");
      }
      for (const Description& other : all) {
        Index end = 0;
        if (__builtin_add_overflow(bounds.back(), other.local_rows, &end)) {
          throw Error(subject() + " has more rows than a 64-bit count holds. Check the counts.");
        }
        bounds.push_back(end);
      }
    });
    return bounds;
  }

  static std::string shape_text(const Description& of, int rank) {
    std::string text = of.rows < 0 ? "counted rows" : std::to_string(of.rows);
    for (int axis = 1; axis < rank; ++axis) text.append(" x ").append(std::to_string(of.row[axis]));
    return text;
  }
};

template <int Rank, int... Axes>
Range<Rank> shifted_range(const Extents<Rank>& extents, Index offset,
                          std::integer_sequence<int, Axes...> /*axes*/) {
  const Bound begin[] = {(Axes == 0 ? offset : 0)...};
  const Bound end[] = {(begin[Axes].value + extents[Axes])...};
  return {begin, end};
}

struct Inside {
  template <class A>
  static const Distribution& distribution(const A& array) {
    return *array.distribution_;
  }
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
  using value_type = T;
  static constexpr int rank = Rank;

  /// Zero-filled. The extents come last. The first is a number of rows to split evenly, a
  /// `std::vector<Index>` of every rank's count, or `LocalRows`. Before them may stand a label, a Device and
  /// MpiOptions.
  template <class... Given>
  explicit DistributedArray(MPI_Comm communicator, const Given&... given) {
    using namespace detail::mpi;
    static_assert((0 + ... + axes_in<Given>) == Rank, "A weft::DistributedArray needs one extent per axis.");
    // NOLINTNEXTLINE(modernize-make-unique): a Communicator cannot be moved into place
    std::unique_ptr<Distribution> made(new Distribution{{Communicator(communicator), {}}});
    Arguments arguments{made->network.ranks};
    arguments.description.row[0] = sizeof(T);
    (arguments.add(given), ...);
    made->bounds = arguments.agree(Rank);
    made->network.options = arguments.options;
    offset_ = run_of(made->bounds, made->network.ranks.rank()).begin;
    rows_ = made->bounds.back();
    together(made->network.ranks, [&] {
      Extents<Rank> extents{{arguments.description.local_rows}};
      for (int axis = 1; axis < Rank; ++axis) extents[axis] = arguments.description.row[axis];
      local_ = Array<T, Rank>(arguments.place, arguments.label, extents);
    });

    distribution_ = made.get();
    keeper_ = detail::Hold::of_object(local_.device(), {}, made.release(),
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
    const int ranks = distribution_->network.ranks.size();
    if (other >= 0 && other < ranks) return detail::mpi::run_of(distribution_->bounds, other);
    throw Error("rows_of was given rank " + std::to_string(other) + ". Give one from 0 to " +
                std::to_string(ranks - 1) + ".");
  }
  Device device() const { return local_.device(); }
  const std::string& label() const { return local_.label(); }
  MpiTraffic traffic() const { return distribution_->network.traffic; }

 private:
  friend struct detail::mpi::Inside;

  Array<T, Rank> local_;
  Index offset_ = 0;
  Index rows_ = 0;
  const detail::mpi::Distribution* distribution_ = nullptr;
  detail::Hold keeper_;
};

/// The global indices of this rank's part, for a launch. Not collective.
template <class T, int Rank>
Range<Rank> indices(const DistributedArray<T, Rank>& array) {
  return detail::mpi::shifted_range(array.local().extents(), array.offset(),
                                    std::make_integer_sequence<int, Rank>{});
}

/// The whole array in the host memory of rank `root`. The other ranks get one without rows.
template <class T, int Rank>
Array<T, Rank> collect(const DistributedArray<T, Rank>& array, int root = 0) {
  using namespace detail::mpi;
  const Network& network = Inside::distribution(array).network;
  const Bounds& bounds = Inside::distribution(array).bounds;
  const std::vector<int> roots = network.ranks.from_all(root);
  Array<T, Rank> whole;
  Buffer from, to;
  together(network.ranks, [&] {
    network.check_root("collect", root, roots.front());
    const bool is_root = network.ranks.rank() == root;
    Extents<Rank> extents = array.extents();
    if (!is_root) extents[0] = 0;
    whole = Array<T, Rank>(host(), uninitialized, array.label(), extents);
    std::vector<Index> sent(roots.size());
    sent[static_cast<std::size_t>(root)] = array.local().extent(0);
    from = Buffer(network, array.local(), bounds_of(sent));
    to = Buffer(network, whole, is_root ? bounds : Bounds(bounds.size()));
  });
  exchange(network, from, to);
  return whole;
}

}  // namespace weft
