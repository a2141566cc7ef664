// weft::DistributedGrid, and the ranges of its indices.
#pragma once

#include <weft/algorithms/distributed/grids/grid_state.hpp>
#include <weft/algorithms/expressions/arrange.hpp>

namespace weft {

namespace detail::mpi {

// A grid without its types. It keeps the state alive.
struct Field {
  Hold memory;
  const GridState* state;
};

struct GridAccess {
  template <class G>
  static const GridState& state(const G& grid) {
    if (grid.state_ != nullptr) return *grid.state_;
    throw Error("a DistributedGrid was used that was made without arguments. Assign a real one to it first.");
  }
  template <class G>
  static Field field(const G& grid) {
    return {Hold(grid.local().base()).for_writing(), &state(grid)};
  }
};

// The range whose indices along each axis are along(axis).
template <int Rank, class Order, class Along>
Range<Rank, Order> range_along(const Along& along) {
  Box<Rank> box;
  for (int axis = 0; axis < Rank; ++axis) {
    const Span span = along(axis);
    box.begin[axis] = span.begin;
    box.extent[axis] = span.end - span.begin;
  }
  return range_of<Order>(box);
}

template <int Rank, class Order>
Range<Rank, Order> range_over(const Domain& box) {
  return range_along<Rank, Order>(
      [&](int axis) { return Span(box.origin[axis], box.origin[axis] + box.extents[axis]); });
}

template <class A, class Order>
auto slice_of(const A& array, const Range<A::rank, Order>& range) {
  return [&]<int... Axes>(std::integer_sequence<int, Axes...> /*axes*/) {
    return array.slice(Span(range.begin(Axes), range.end(Axes))...);
  }(std::make_integer_sequence<int, A::rank>{});
}

inline HaloSides sides_of(const Part& part) {
  HaloSides sides{};
  for (int axis = 0; axis < part.split.rank; ++axis) {
    const auto source = [&](int direction) {
      const int rank = part.neighbour(axis, direction);
      return rank < 0 ? HaloSides::none : rank == part.me ? HaloSides::own_cells : HaloSides::other_cells;
    };
    sides.width[axis] = part.split.halo[axis];
    sides.before[axis] = source(-1);
    sides.after[axis] = source(1);
  }
  return sides;
}

template <class T>
concept SaysHowToSplit =
    std::is_same_v<T, Periodic> || std::is_same_v<T, Ranks> || std::is_same_v<T, MpiOptions>;

}  // namespace detail::mpi

/// A grid of rank 1 to 3 whose cells are split among the ranks in boxes. Each rank keeps its part with a halo
/// around it, and kernels index both by global indices. A copy shares the memory.
template <class T, int Rank = 1, class Layout = RowMajor>
class DistributedGrid {
  static_assert(Rank >= 1 && Rank <= detail::mpi::grid_axes, "A weft::DistributedGrid has rank 1 to 3.");
  static_assert(!std::is_same_v<Layout, Strided>,
                "A weft::DistributedGrid is weft::RowMajor or weft::ColMajor.");

 public:
  using is_weft_expression = void;
  using is_weft_distributed = void;
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using layout = Layout;
  static constexpr int rank = Rank;

  /// No grid, until one is assigned.
  WEFT_INLINE DistributedGrid() : state_(nullptr), extents_{} {}

  /// Collective, and zero-filled. The extents come last. Before them may stand a label, a Halo (default: 1),
  /// Periodic (default: no axis), Ranks, a Device and MpiOptions.
  template <class... Given>
  explicit DistributedGrid(MPI_Comm communicator, const Given&... given) {
    static_assert((0 + ... + detail::extents_in<Given>) == Rank,
                  "A weft::DistributedGrid needs one extent per axis.");
    detail::mpi::GridRequest request = new_request();
    (request.add(given), ...);
    make(request, communicator);
  }

  /// Collective. A new grid on another's split, with its halo, device and extents unless others are given. An
  /// extent may be one more than the split's, for the faces or the nodes of a staggered grid.
  template <class U, class Other, class... Given>
    requires(sizeof...(Given) > 0)
  DistributedGrid(const DistributedGrid<U, Rank, Other>& like, const Given&... given) {
    constexpr int axes = (0 + ... + detail::extents_in<Given>);
    static_assert(axes == 0 || axes == Rank,
                  "A weft::DistributedGrid needs one extent per axis, or here none.");
    static_assert(!(detail::mpi::SaysHowToSplit<Given> || ...),
                  "A grid that shares another's split takes its Periodic, Ranks and MpiOptions too.");
    detail::mpi::GridRequest request = new_request();
    request.share_split_of(detail::mpi::GridAccess::state(like), like.device());
    (request.add(given), ...);
    make(request, MPI_COMM_NULL);
  }

  /// A grid converts to its read-only form.
  template <class U>
    requires std::is_same_v<const U, T> && (!std::is_const_v<U>)
  WEFT_INLINE DistributedGrid(const DistributedGrid<U, Rank, Layout>& other) noexcept
      : local_(other.local_), state_(other.state_), extents_(other.extents_) {}

  /// The element at global indices, which lie in this rank's part or its halos. Packs may be among them.
  template <class... Indices>
  WEFT_INLINE decltype(auto) operator()(Indices... indices) const {
    return local_(indices...);
  }
  template <class I>
    requires(Rank == 1)
  WEFT_INLINE decltype(auto) operator[](I index) const {
    return local_(index);
  }

  /// Of the whole grid.
  WEFT_INLINE Index extent(int axis) const { return extents_[axis]; }
  WEFT_INLINE Extents<Rank> extents() const { return extents_; }
  WEFT_INLINE Index size() const { return extents_.product(); }

  /// This rank's part with its halos, and without them. Both have global indices.
  WEFT_INLINE const OffsetArray<T, Rank, Layout>& local() const { return local_; }
  auto part() const {
    return detail::mpi::slice_of(local_, detail::mpi::range_over<Rank, Layout>(state().mine));
  }

  /// The cells that a rank owns.
  Range<Rank, Layout> part_of(int other) const {
    const int count = state().network->size();
    if (other < 0 || other >= count) {
      throw Error("part_of was given rank " + std::to_string(other) + ". Give one from 0 to " +
                  std::to_string(count - 1) + ".");
    }
    const auto place = state().part.split.place_of(other);
    return detail::mpi::range_along<Rank, Layout>(
        [&](int axis) { return state().part.split.own(axis, static_cast<int>(place[axis])); });
  }
  /// How many ranks lie along an axis, and its halo's width.
  int ranks(int axis) const { return state().part.split.ranks[axis]; }
  Index halo(int axis) const { return state().part.split.halo[axis]; }

  Device device() const { return local_.device(); }
  const std::string& label() const { return local_.label(); }
  /// For all grids that share this one's split. An exchange counts for its first grid.
  MpiTraffic traffic() const { return state().network->traffic; }

  /// Those of `local()`, by which packs reach the elements.
  WEFT_INLINE T* data() const { return local_.data(); }
  WEFT_INLINE Index stride(int axis) const { return local_.stride(axis); }
  WEFT_INLINE Extents<Rank> strides() const { return local_.strides(); }
  template <class... Indices>
  WEFT_INLINE Index offset(Indices... indices) const {
    return local_.offset(indices...);
  }

 private:
  friend struct detail::mpi::GridAccess;
  template <class, int, class>
  friend class DistributedGrid;

  const detail::mpi::GridState& state() const { return detail::mpi::GridAccess::state(*this); }

  static detail::mpi::GridRequest new_request() {
    return {Rank, detail::mpi::name_of_type<value_type>(), sizeof(T), std::is_same_v<Layout, ColMajor>};
  }

  void make(detail::mpi::GridRequest& request, MPI_Comm communicator) {
    using namespace detail::mpi;
    detail::before_waiting("Making a DistributedGrid");
    Array<value_type, Rank, Layout> array;
    std::unique_ptr<GridState> made = request.agree(communicator, [&](const GridState& state) {
      Extents<Rank> origin, with_halos;
      for (int axis = 0; axis < Rank; ++axis) {
        origin[axis] = state.mine.origin[axis] - state.part.split.halo[axis];
        with_halos[axis] = state.mine.extents[axis] + 2 * state.part.split.halo[axis];
        extents_[axis] = state.whole.extents[axis];
      }
      array = Array<value_type, Rank, Layout>(request.place(), request.label(), with_halos);
      local_ = weft::with_origin(array, origin);
    });
    made->data = reinterpret_cast<std::byte*>(array.data());
    state_ = made.get();
    detail::Hold(array).keep_with(made.release(), [](void* kept) { delete static_cast<GridState*>(kept); });
    detail::note_halos(detail::view_of(array), sides_of(state_->part));
  }

  OffsetArray<T, Rank, Layout> local_;
  const detail::mpi::GridState* state_ = nullptr;
  Extents<Rank> extents_;
};

template <class U, int Rank, class Layout, class First, class... Given>
DistributedGrid(const DistributedGrid<U, Rank, Layout>&, const First&, const Given&...)
    -> DistributedGrid<std::remove_const_t<U>, Rank, Layout>;

/// The global indices of this rank's part. With a depth, also those that lie so far into the halos which
/// neighbours fill, so that several steps can follow one exchange. Not collective.
template <class T, int Rank, class Layout>
Range<Rank, Layout> indices(const DistributedGrid<T, Rank, Layout>& grid, Index depth = 0) {
  const detail::mpi::Part& part = detail::mpi::GridAccess::state(grid).part;
  if (depth != 0) part.split.check_depth(depth, detail::Hold(grid.local().base()).name());
  return detail::mpi::range_along<Rank, Layout>(
      [&](int axis) { return part.split.grown(axis, part.place[axis], depth, 0); });
}

/// What is this rank's of a range of global indices, which may be nothing. The halo beyond a wall is the
/// rank's that lies at it. A range that spans a periodic axis goes on into its halos. Not collective.
template <class T, int Rank, class Layout, class Order>
Range<Rank, Layout> indices(const DistributedGrid<T, Rank, Layout>& grid, const Range<Rank, Order>& global,
                            Index depth = 0) {
  const detail::mpi::Part& part = detail::mpi::GridAccess::state(grid).part;
  if (depth != 0) part.split.check_depth(depth, detail::Hold(grid.local().base()).name());
  return detail::mpi::range_along<Rank, Layout>([&](int axis) {
    return part.split.cut(axis, part.place[axis], {global.begin(axis), global.end(axis)}, depth);
  });
}

namespace detail::mpi {
template <class T>
inline constexpr bool is_grid = false;
template <class T, int Rank, class Layout>
inline constexpr bool is_grid<DistributedGrid<T, Rank, Layout>> = true;
template <class T>
concept Grid = is_grid<T>;

// See Part::side.
template <class T, int Rank, class Layout>
Array<T, Rank, Strided> side_of(const DistributedGrid<T, Rank, Layout>& grid, int axis, int direction,
                                bool inside) {
  const Domain box = GridAccess::state(grid).part.side(axis, direction, inside);
  return slice_of(grid.local(), range_over<Rank, Layout>(box)).base();
}
}  // namespace detail::mpi

}  // namespace weft
