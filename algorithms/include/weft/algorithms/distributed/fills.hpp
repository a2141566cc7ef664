// What stores values in a grid or a distributed array. Each rank does its own cells, and none of these calls
// is collective.
#pragma once

#include <weft/algorithms/distributed/expressions.hpp>
#include <weft/algorithms/random/random_fill.hpp>

namespace weft {

namespace detail::mpi {

// Zeroes the halos that an exchange has filled, whose copies add_halos would take for deposits. A graph may
// run after any exchange.
template <class G>
void drop_copies([[maybe_unused]] const G& grid) {
  using T = typename G::value_type;
  if constexpr (is_grid<G> && requires(T value) { static_cast<T>(value + T()); }) {
    const GridState& state = GridAccess::state(grid);
    if (!state.halos_hold_copies && !is_for_graph()) return;
    for (int axis = 0; axis < G::rank; ++axis) {
      for (const int direction : {-1, 1}) weft::fill(side_of(grid, axis, direction, false), T());
    }
    if (!is_for_graph()) state.halos_hold_copies = false;
  }
}

// An item draws one block of the sequence, and stores what of it falls into one run of this rank's cells.
template <class T, class Distribution>
struct RandomRuns {
  static constexpr int draws = 4 / Distribution::words, per_block = draws * Distribution::values;
  Array<T, 3, Strided> runs;
  Index first, plane_stride, row_stride;  // of the positions in the whole
  Seed seed;
  Distribution distribution;

  WEFT_INLINE void operator()(Index plane, Index row, Index number) const {
    const Index start = first + plane * plane_stride + row * row_stride, at = start / per_block + number;
    const auto block = static_cast<std::uint64_t>(at);
    const Vec<std::uint32_t, 4> words = philox(seed.counter(block), seed.key(block));
    T values[static_cast<unsigned>(per_block)];
    WEFT_UNROLL
    for (int draw = 0; draw < draws; ++draw)
      distribution(words.data() + draw * Distribution::words, values + draw * Distribution::values);
    WEFT_UNROLL
    for (int k = 0; k < per_block; ++k) {
      const Index column = at * per_block + k - start;
      if (column >= 0 && column < runs.extent(2)) runs(plane, row, column) = values[k];
    }
  }
};

template <class Where, class Target, class Distribution>
void fill_random(const char* operation, const Target& target, Seed seed, Distribution distribution) {
  using Kernel = RandomRuns<typename Target::value_type, Distribution>;
  const auto cells = cells_of(target);
  require_writable<decltype(cells)>();
  if (cells.empty()) return;
  const Ownership& own = ownership_of(target);
  // The rows of a distributed array are one run.
  Extents<3> extents{{1, 1, cells.size()}}, strides{{1, 1, 1}}, whole{{1, 1, 1}};
  for (int axis = 0; is_grid<Target> && axis < Target::rank; ++axis) {
    const int at = axis + 3 - Target::rank;
    extents[at] = cells.extent(axis);
    strides[at] = cells.stride(axis);
    whole[at] = own.whole.extents[axis];
  }
  const Kernel kernel{Hold(cells).template array<decltype(Kernel::runs)>(cells.data(), extents, strides),
                      position_in_whole(own, 0),
                      whole[1] * whole[2],
                      whole[2],
                      seed,
                      distribution};
  const Index blocks = (extents[2] + 2 * Kernel::per_block - 2) / Kernel::per_block;
  launch_each(device_for<Where>(operation, cells), operation, Range(extents[0], extents[1], blocks), kernel);
}

}  // namespace detail::mpi

/// Sets this rank's cells. Copies that an exchange has left in a grid's halos become zero, ready for
/// deposits.
template <class Where = Device, detail::mpi::GridOrArray Target, class Value = typename Target::value_type>
void fill(const Target& target, const Value& value) {
  detail::mpi::drop_copies(target);
  weft::fill<Where>(detail::mpi::cells_of(target), value);
}

/// As for an array. The source's grids or distributed arrays are split like the target, and a plain array in
/// it stands for the whole. One scalar is stored as by `fill`.
template <class Where = Device, detail::mpi::GridOrArray Target, class Source>
void assign(const Target& target, const Source& source) {
  using namespace detail::mpi;
  if constexpr (!detail::expressions::ArrayOrExpression<Source>) drop_copies(target);
  const auto& spread = as_spread(source);
  detail::expressions::assign_as<Where>("assign", cells_of(target),
                                        local_term<SpreadOf<Target>>("assign", ownership_of(target), spread));
}

template <class Where = Device, detail::mpi::GridOrArray To, detail::mpi::GridOrArray From>
void copy(const To& to, const From& from) {
  using namespace detail::mpi;
  check_same_split("copy", ownership_of(to), ownership_of(from));
  weft::copy(cells_of(to), cells_of(from));
}

template <detail::mpi::GridOrArray Object>
void wait(const Object& object) {
  weft::wait(object.local());
}

/// These four store the numbers that one plain array of the whole extents would get.
template <class Where = Device, detail::mpi::GridOrArray Target,
          detail::Arithmetic T = typename Target::value_type, std::convertible_to<T> Start = T,
          std::convertible_to<T> Step = T>
void iota(const Target& target, Start start = 0, Step step = 1) {
  using namespace detail::mpi;
  detail::expressions::count_into<Where>(cells_of(target), target.extents(),
                                         position_in_whole(ownership_of(target), 0), start, step);
}

template <class Where = Device, detail::mpi::GridOrArray Target, class T = typename Target::value_type>
void fill_uniform(const Target& target, Seed seed) {
  detail::mpi::fill_random<Where>("fill_uniform", target, seed, detail::Uniform<T>{});
}

template <class Where = Device, detail::mpi::GridOrArray Target, detail::Arithmetic Low,
          detail::Arithmetic High, class T = typename Target::value_type>
void fill_uniform(const Target& target, Seed seed, Low low, High high) {
  detail::mpi::fill_random<Where>(
      "fill_uniform", target, seed,
      detail::expressions::uniform_between<T>(detail::view_of(target.local()), low, high));
}

template <class Where = Device, detail::mpi::GridOrArray Target, class T = typename Target::value_type>
void fill_normal(const Target& target, Seed seed, std::type_identity_t<T> mean = 0,
                 std::type_identity_t<T> deviation = 1) {
  detail::mpi::fill_random<Where>(
      "fill_normal", target, seed,
      detail::expressions::normal_pairs<T>(detail::view_of(target.local()), mean, deviation));
}

}  // namespace weft
