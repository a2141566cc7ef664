#include <algorithm>
#include <utility>
#include <weft/algorithms/expressions/axes.hpp>

namespace weft::detail::expressions {

Index Space::size() const {
  std::uint64_t product = 1;  // may wrap before it meets a zero
  for (const Index extent : extents) product *= static_cast<std::uint64_t>(extent);
  return static_cast<Index>(product);
}

Space space_of(const Domain& domain) {
  Space space{domain.rank, {1, 1, 1, 1, 1, 1}};
  for (int axis = 0; axis < domain.rank; ++axis) space.extents[domain.rank - 1 - axis] = domain.extents[axis];
  return space;
}

Track track_of(const View& view) {
  Track track{view.data, static_cast<Index>(view.element_size), {}};
  for (int axis = 0; axis < view.rank; ++axis)
    track.strides[view.rank - 1 - axis] = view.extents[axis] == 1 ? 0 : view.strides[axis];
  return track;
}

Track positions_in(const Space& space) {
  Track track{nullptr, 0, {}};
  std::uint64_t stride = 1;
  for (int axis = 0; axis < space.rank; ++axis) {
    track.strides[axis] = space.extents[axis] == 1 ? 0 : static_cast<Index>(stride);
    stride *= static_cast<std::uint64_t>(space.extents[axis]);
  }
  return track;
}

void swap_axes(Space& space, Track* tracks, int count, int one, int other) {
  std::swap(space.extents[one], space.extents[other]);
  for (int slot = 0; slot < count; ++slot) std::swap(tracks[slot].strides[one], tracks[slot].strides[other]);
}

void order_axes(Space& space, Track* tracks, int count, int guide, int first) {
  const Index* const strides = tracks[guide].strides;
  for (int next = first + 1; next < space.rank; ++next) {
    for (int axis = next; axis > first && strides[axis] < strides[axis - 1]; --axis) {
      swap_axes(space, tracks, count, axis, axis - 1);
    }
  }
}

void merge_axes(Space& space, Track* tracks, int count, int first) {
  int kept = first;
  for (int axis = first; axis < space.rank; ++axis) {
    const Index extent = space.extents[axis];
    if (extent == 1) continue;
    bool joins = kept > first;
    for (int slot = 0; slot < count && joins; ++slot) {
      joins = tracks[slot].strides[axis] == tracks[slot].strides[kept - 1] * space.extents[kept - 1];
    }
    space.extents[axis] = 1;
    if (joins) {
      space.extents[kept - 1] *= extent;
      continue;
    }
    space.extents[kept] = extent;
    for (int slot = 0; slot < count; ++slot) tracks[slot].strides[kept] = tracks[slot].strides[axis];
    ++kept;
  }
  space.rank = kept > 0 ? kept : 1;
}

int whole_operand(const Domain& domain, Operands operands) {
  for (const Operand& operand : operands) {
    if (operand.size() == domain.size()) return static_cast<int>(&operand - operands.begin());
  }
  return -1;
}

LineOrder arrange_lines(Space& space, Track* tracks, int count, int axis, int guide, Index fewest) {
  for (; axis > 0; --axis) swap_axes(space, tracks, count - 1, axis, axis - 1);
  Index* const output = tracks[count - 1].strides;
  std::copy_backward(output, output + max_rank - 1, output + max_rank);
  output[0] = 0;
  if (guide >= 0) order_axes(space, tracks, count, guide, 1);
  merge_axes(space, tracks, count, 1);

  const Index* const strides = tracks[std::max(guide, 0)].strides;
  const bool along = space.rank == 1 || strides[0] < strides[1];
  const bool few = space.extents[1] < fewest;
  if (few) {
    const auto longest = std::max_element(space.extents + 1, space.extents + max_rank) - space.extents;
    swap_axes(space, tracks, count, 1, static_cast<int>(longest));
  }
  return along ? LineOrder::along_memory : few ? LineOrder::few : LineOrder::across_memory;
}

}  // namespace weft::detail::expressions
