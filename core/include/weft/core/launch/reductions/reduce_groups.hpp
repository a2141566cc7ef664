// The portable `reduce`: the tree of reduce_tree.hpp, written on groups. One group takes one block.
#pragma once

#include <weft/core/array/array.hpp>
#include <weft/core/contract/reduce_tree.hpp>
#include <weft/core/launch/groups/for_groups.hpp>
#include <weft/core/launch/reductions/result_type.hpp>

namespace weft::detail {

inline constexpr int reduce_group_size = block_leaves * row_lanes;

// Steps through a box one row of lanes at a time, with no division and no branch.
template <int Rank>
class RowWalk {
 public:
  explicit RowWalk(const Box<Rank>& box) : box_(box), step_(box.offsets_at(row_lanes)) {
    for (int axis = 1; axis < Rank; ++axis) {
      const auto extent = static_cast<std::uint64_t>(box.extent[axis]);
      shift_[axis] = extent == 1 ? 0 : 64 - __builtin_clzll(extent - 1);
      const __uint128_t excess = (std::uint64_t{1} << shift_[axis]) - extent;
      multiplier_[axis] = static_cast<std::uint64_t>((excess << 64) / extent) + 1;
    }
  }

  WEFT_INLINE Extents<Rank> offsets_at(Index position) const {
    Extents<Rank> offsets{};
    for (int axis = Rank - 1; axis > 0; --axis) {
      const auto rest = static_cast<std::uint64_t>(position);
      const auto high = static_cast<std::uint64_t>(__uint128_t{rest} * multiplier_[axis] >> 64);
      const auto quotient = static_cast<Index>((high + rest) >> shift_[axis]);
      offsets[axis] = position - quotient * box_.extent[axis];
      position = quotient;
    }
    offsets[0] = position;
    return offsets;
  }

  WEFT_INLINE void advance(Extents<Rank>& offsets) const {
    Index carry = 0;
    for (int axis = Rank - 1; axis > 0; --axis) {
      offsets[axis] += step_[axis] + carry;
      carry = offsets[axis] >= box_.extent[axis] ? 1 : 0;
      offsets[axis] -= carry != 0 ? box_.extent[axis] : 0;
    }
    offsets[0] += Rank == 1 ? row_lanes : step_[0] + carry;
  }

  WEFT_INLINE Extents<Rank> indices_at(Extents<Rank> offsets) const {
    for (int axis = 0; axis < Rank; ++axis) offsets[axis] += box_.begin[axis];
    return offsets;
  }

 private:
  Box<Rank> box_;
  Extents<Rank> step_;
  // A quotient by an extent is the sum of n and the high word of n * multiplier, shifted.
  std::uint64_t multiplier_[static_cast<unsigned>(Rank)] = {};
  int shift_[static_cast<unsigned>(Rank)] = {};
};

template <class T, int Rank, class Op, class Kernel>
struct ReduceBlocks {
  using weft_traits = CallingAt<Kernel, Rank>;

  mutable Kernel kernel;
  RowWalk<Rank> walk;
  Index count;
  Index whole_columns_end;  // a column that starts before this has all its rows
  int last_lanes;           // how many lanes of the last block have a value
  Array<T> results;
  mutable Op op;
  T initial;  // applied by the launch that has one block

  // Adding minus zero changes no number's bits, so in a sum it stands in for the values that are missing.
  static constexpr bool pads = std::is_same_v<Op, Plus> && std::is_arithmetic_v<T>;

  WEFT_INLINE T next_value(Extents<Rank>& offsets) const {
    const Extents<Rank> at = walk.indices_at(offsets);
    walk.advance(offsets);
    require_wide_enough<Kernel, T, decltype(call_at(kernel, at))>();
    return static_cast<T>(call_at(kernel, at));
  }

  // Combines the column that starts at a position.
  WEFT_CALLS_ANY_CODE
  WEFT_INLINE T column(Index top) const {
    Extents<Rank> offsets = walk.offsets_at(top);
    T total = pads ? padding() : next_value(offsets);
    constexpr int first_row = pads ? 0 : 1;
    if (top < whole_columns_end) {
      // A constant count and no store let the loads go out together.
      for (int row = first_row; row < leaf_rows; ++row)
        total = static_cast<T>(op(total, next_value(offsets)));
    } else {
      WEFT_KEEP_ROLLED
      for (Index at = top + first_row * row_lanes; at < count; at += row_lanes)
        total = static_cast<T>(op(total, next_value(offsets)));
    }
    return total;
  }

  WEFT_INLINE T padding() const {
    if constexpr (pads) {
      return static_cast<T>(-0.0);
    } else {
      return initial;
    }
  }

  WEFT_CALLS_ANY_CODE
  WEFT_INLINE void operator()(Group<reduce_group_size> group) const {
    auto totals = group.per_item(padding());
    group.each([&](const Item<reduce_group_size>& item) {
      const auto flat = static_cast<unsigned>(item.flat());
      const unsigned start = flat / row_lanes * leaf_size + flat % row_lanes;
      const Index top = group.index() * block_size + start;
      if (pads || top < count) totals(item) = column(top);
    });
    const bool has_gaps = !pads && group.index() == group.count() - 1;
    // The mask shows the compiler that the count needs no check.
    const T total = group.reduce(
        totals, op, has_gaps ? ((last_lanes - 1) & (reduce_group_size - 1)) + 1 : reduce_group_size);
    group.once([&] { finish(group.index(), total); });
  }

  WEFT_CALLS_ANY_CODE
  WEFT_INLINE void finish(Index block, const T& total) const {
    results(block) = count <= block_size ? static_cast<T>(op(initial, total)) : total;
  }
};

// The same for groups of the size that `with_blocks` names, whose items share the columns of one or more
// blocks.
template <int Size, class T, int Rank, class Op, class Kernel>
struct ReduceInNamedGroups : ReduceBlocks<T, Rank, Op, Kernel> {
  static constexpr int blocks = static_cast<int>(pieces_in(Size, reduce_group_size));

  WEFT_CALLS_ANY_CODE
  WEFT_INLINE void operator()(Group<Size> group) const {
    WEFT_SHARED Tile<T, blocks * reduce_group_size> totals;
    const Index first = group.index() * blocks * block_size, left = this->count - first;
    group.each(totals.size(), [&](const Item<Size>& /*item*/, Index column) {
      const Index start = column / row_lanes * leaf_size + column % row_lanes;
      if (start < left) totals(column) = this->column(first + start);
    });
    group.each(blocks * block_leaves, [&](const Item<Size>& /*item*/, Index leaf) {
      const auto lanes = static_cast<int>(weft::min(left - leaf * leaf_size, Index{row_lanes}));
      if (left > leaf * leaf_size)
        totals(leaf * row_lanes) = fold_row(&totals(leaf * row_lanes), lanes, this->op);
    });
    group.each(blocks, [&](const Item<Size>& /*item*/, Index block) {
      if (left <= block * block_size) return;
      T* const own = &totals(block * reduce_group_size);
      const auto leaves =
          static_cast<int>(pieces_in(weft::min(left - block * block_size, Index{block_size}), leaf_size));
      for (int leaf = 1; leaf < leaves; ++leaf) own[leaf] = own[leaf * row_lanes];
      this->finish(group.index() * blocks + block, fold_row<block_leaves / 2>(own, leaves, this->op));
    });
  }
};

template <class T>
struct ReadElement {
  Array<const T> values;
  WEFT_INLINE T operator()(Index i) const { return values(i); }
};

// Queues the reduction of a non-empty box, and leaves it in result(0).
template <class Hints, class T, int Rank, class Op, class Kernel>
void reduce_in_groups(const Queue& queue, const Label& label, const Array<T>& result, const Box<Rank>& box,
                      const T& initial, const Op& op, const Kernel& kernel) {
  const Index blocks = pieces_in(box.size(), block_size);
  const Array<T> partial =
      blocks == 1 ? result : Array<T>(queue, uninitialized, "reduce's partial results", blocks);
  const auto values = static_cast<int>(box.size() - (blocks - 1) * block_size);
  const int lanes =
      values / leaf_size * row_lanes + (values % leaf_size < row_lanes ? values % leaf_size : row_lanes);
  const ReduceBlocks<T, Rank, Op, Kernel> body{
      kernel, RowWalk<Rank>(box), box.size(), box.size() - (leaf_size - row_lanes), lanes, partial, op,
      initial};
  using GroupPlan = Plan<Queue, Groups<1>, BlockHints<0, 0, 0, Hints::least_blocks>>;
  constexpr int named = Hints::x * Hints::y * Hints::z;
  // A tile of larger values would not fit a GPU's shared memory.
  if constexpr (TakesHints<Backend> && named != 0 && named != reduce_group_size &&
                sizeof(T) * pieces_in(named, reduce_group_size) <= 128) {
    const ReduceInNamedGroups<named, T, Rank, Op, Kernel> shaped{body};
    launch_groups<named>(GroupPlan{queue, label, Groups{pieces_in(blocks, shaped.blocks)}}, shaped);
  } else {
    launch_groups<reduce_group_size>(GroupPlan{queue, label, Groups{blocks}}, body);
  }
  if (blocks > 1) {
    reduce_in_groups<NoHints>(queue, label, result, Box<1>{{0}, {blocks}}, initial, op,
                              ReadElement<T>{partial});
  }
}

}  // namespace weft::detail
