// What a launch may ask of a GPU's blocks. No hint changes a result, and the host ignores them.
#pragma once

#include <weft/core/launch/groups/for_groups.hpp>

namespace weft {

namespace detail {

template <class Items>
const Items& without_hints(const Items& items) {
  return items;
}
template <class Items, class Hints>
const Items& without_hints(const Hinted<Items, Hints>& hinted) {
  return hinted.items;
}

template <class Hints, class Items>
auto hinted(const Items& items) {
  return Hinted<std::remove_cvref_t<decltype(without_hints(items))>, Hints>{without_hints(items)};
}

// A block's x is the range's fastest axis, its y the next, and its z all the others.
template <class Order, int... Sizes>
constexpr int block_side(int direction) {
  constexpr int rank = sizeof...(Sizes), sizes[] = {Sizes...};
  int side = 1;
  for (int from_fastest = 0; from_fastest < rank; ++from_fastest) {
    if ((from_fastest < 2 ? from_fastest : 2) == direction)
      side *= sizes[std::is_same_v<Order, ColMajor> ? from_fastest : rank - 1 - from_fastest];
  }
  return side;
}

}  // namespace detail

/// A range or a count whose blocks on a GPU have these sizes, one for each axis. A reduction's blocks have as
/// many items, and take them in running order.
template <int... Sizes, detail::RangeLike Items>
auto with_blocks(const Items& range) {
  using Plain = detail::PlainRange<Items>;
  using Order = typename Plain::order;
  static_assert(sizeof...(Sizes) == Plain::rank && ((Sizes > 0) && ...),
                "with_blocks takes one positive size for each axis of its range.");
  static_assert((1.0 * ... * Sizes) <= 1024 && detail::block_side<Order, Sizes...>(2) <= 64,
                "This block is too large: a GPU's has at most 1024 items, and at most 64 across all but the "
                "two fastest axes.");
  return detail::hinted<
      detail::BlockHints<detail::block_side<Order, Sizes...>(0), detail::block_side<Order, Sizes...>(1),
                         detail::block_side<Order, Sizes...>(2), detail::HintsOf<Items>::least_blocks>>(
      range);
}

/// What a launch runs over, with a request that the GPU's compiler use so
/// few registers that this many blocks fit one multiprocessor.
template <int LeastBlocks, detail::GroupRange Items>
auto with_occupancy(const Items& range) {
  static_assert(LeastBlocks >= 1 && LeastBlocks <= 32, "with_occupancy takes from 1 to 32 blocks.");
  using Given = detail::HintsOf<Items>;
  return detail::hinted<detail::BlockHints<Given::x, Given::y, Given::z, LeastBlocks>>(range);
}

}  // namespace weft
