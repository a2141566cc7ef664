#include <algorithm>
#include <bit>
#include <cstring>
#include <weft/algorithms/expressions/bricks.hpp>
#include <weft/algorithms/layer/host/streaming.hpp>

namespace weft::detail::expressions {

namespace {

constexpr Index buffer_alignment = 128;

Index round_up(Index value, Index unit) { return (value + unit - 1) / unit * unit; }

// The axis along which a track's elements lie closest, or 0.
int closest_axis(const Space& space, const Track& track) {
  int closest = 0;
  for (int axis = 1; axis < space.rank; ++axis) {
    if (track.strides[axis] != 0 && track.strides[axis] < track.strides[closest]) closest = axis;
  }
  return closest;
}

// The fastest axis of a track that is transposed against the walk, or 0.
int crossing_axis(const Space& space, const Track* tracks, int count) {
  int axis = 0;
  for (int slot = 0; slot < count && axis == 0; ++slot) axis = closest_axis(space, tracks[slot]);
  return axis;
}

// Gives the crossing axis its least side, then shares out the rest of a brick's room, fastest axis first.
void choose_sides(const Index* extents, int crossing, Index least_side, Index room, Index* sides) {
  std::fill_n(sides, max_rank, 1);
  if (crossing != 0) sides[crossing] = std::min({extents[crossing], least_side, room});
  Index volume = sides[crossing];
  for (const int axis : {0, crossing, 1, 2, 3, 4, 5}) {
    if (extents[axis] == 1) continue;
    volume /= sides[axis];
    sides[axis] = std::min(extents[axis], room / volume);
    volume *= sides[axis];
  }
}

bool is_dense(const Space& space, const Track& track) {
  Index stride = 1;
  for (int axis = 0; axis < space.rank; stride *= space.extents[axis++]) {
    if (space.extents[axis] > 1 && track.strides[axis] != stride) return false;
  }
  return true;
}

bool needs_buffer(const Space& space, const Track& track, bool by_rows) {
  return by_rows ? space.extents[0] > 1 && track.strides[0] != 1 : !is_dense(space, track);
}

void advance(Track* tracks, int count, int axis, Index steps) {
  for (int slot = 0; slot < count; ++slot)
    tracks[slot].data += steps * tracks[slot].strides[axis] * tracks[slot].element_size;
}

// Calls `line()` at the start of each line along axis 0, moving the tracks there. Leaves them as they were.
template <class Line>
void for_lines(const Space& space, Track* tracks, int count, const Line& line) {
  Index at[max_rank] = {};
  for (int axis = 0; axis < space.rank;) {
    line();
    for (axis = 1; axis < space.rank; ++axis) {
      advance(tracks, count, axis, ++at[axis] < space.extents[axis] ? 1 : 1 - space.extents[axis]);
      if (at[axis] < space.extents[axis]) break;
      at[axis] = 0;
    }
  }
}

// The processor does not foresee a jump to the next line, so short lines are asked for a few lines early.
// Always inlined, because g++ drops a call of a function that only prefetches.
[[gnu::always_inline]] inline void prefetch_line(const Space& space, const Track& track) {
  const Index bytes = space.extents[0] * track.element_size;
  if (space.rank == 1 || track.strides[0] != 1 || bytes > tuning::host_short_line_bytes) return;
  const std::byte* const line = track.data + tuning::host_lines_ahead * track.strides[1] * track.element_size;
  for (Index byte = 0; byte < bytes; byte += 64) __builtin_prefetch(line + byte, 0, 2);
}

// Reads four lines side by side, so that their elements are stored as neighbours.
template <Index Size>
void transpose_lines(Space space, Track (&ends)[2]) {
  const Index length = space.extents[0], to_step = ends[0].strides[0] * Size,
              line_step = ends[1].strides[1] * Size;
  space.extents[1] /= 4;
  for (Track& end : ends) end.strides[1] *= 4;
  for_lines(space, ends, 2, [=, &space, &ends] {
    Track line = ends[1];
    for (int k = 0; k < 4; ++k, line.data += line_step) prefetch_line(space, line);
    std::byte* __restrict const to = ends[0].data;
    const std::byte* __restrict const from = ends[1].data;
    for (Index k = 0; k < length; ++k) {
      for (Index side = 0; side < 4; ++side)
        std::memcpy(to + k * to_step + side * Size, from + k * Size + side * line_step, Size);
    }
  });
}

// A Size of 0 stands for the tracks' own.
template <Index Size>
void copy_lines(const Space& space, Track (&ends)[2]) {
  if constexpr (Size != 0) {
    const bool turns = ends[1].strides[0] == 1 && ends[0].strides[1] == 1;
    if (turns && space.extents[1] % 4 == 0) return transpose_lines<Size>(space, ends);
  }
  const Index size = Size != 0 ? Size : ends[0].element_size, length = space.extents[0];
  const Index to_step = ends[0].strides[0] * size, from_step = ends[1].strides[0] * size;
  const auto bytes = static_cast<std::size_t>(size);
  for_lines(space, ends, 2, [=, &space, &ends] {
    prefetch_line(space, ends[1]);
    std::byte* __restrict const to = ends[0].data;
    const std::byte* __restrict const from = ends[1].data;
    if (to_step == size && from_step == size) {
      std::memcpy(to, from, bytes * static_cast<std::size_t>(length));
    } else if (Size != 0 && to_step == Size && from_step == 0) {
      std::byte value[Size != 0 ? Size : 1];
      std::memcpy(value, from, sizeof value);
      for (Index k = 0; k < length; ++k) std::memcpy(to + k * Size, value, sizeof value);
    } else {
#pragma GCC unroll 4
      for (Index k = 0; k < length; ++k)
        std::memcpy(to + k * to_step, from + k * from_step, Size != 0 ? Size : bytes);
    }
  });
}

// Copies a brick between an array and its buffer, along the array's memory unless that makes short lines.
void copy_brick(Space space, const Track& array, const Track& buffer, bool into_array) {
  Track ends[2] = {into_array ? array : buffer, into_array ? buffer : array};
  int inner = closest_axis(space, array);
  if (space.extents[inner] < tuning::host_shortest_copied_line) {
    inner = static_cast<int>(std::max_element(space.extents, space.extents + space.rank) - space.extents);
  }
  swap_axes(space, ends, 2, 0, inner);
  switch (array.element_size) {
    case 1:
      return copy_lines<1>(space, ends);
    case 2:
      return copy_lines<2>(space, ends);
    case 4:
      return copy_lines<4>(space, ends);
    case 8:
      return copy_lines<8>(space, ends);
    case 16:
      return copy_lines<16>(space, ends);
    default:
      return copy_lines<0>(space, ends);
  }
}

}  // namespace

HostBricks::HostBricks(const Space& space, const Track* tracks, int count, bool writes, Index most)
    : track_count_(count), writes_(writes), by_rows_(space.extents[0] >= tuning::host_shortest_row) {
  Index staged_bytes = 0;
  for (int slot = 0; slot < count; ++slot) {
    // Joined rows may be in several runs even for a dense track.
    if (!by_rows_ || needs_buffer(space, tracks[slot], true)) staged_bytes += tracks[slot].element_size;
  }
  const Index usable = tuning::host_staging_bytes - count * buffer_alignment;
  const Index room = staged_bytes == 0 ? most : std::clamp<Index>(usable / staged_bytes, 1, most);
  choose_sides(space.extents, crossing_axis(space, tracks, count), tuning::host_transpose_side, room, sides_);
  if (sides_[0] < space.extents[0] && sides_[0] > tuning::host_values_before_store)
    sides_[0] -= sides_[0] % tuning::host_values_before_store;
  for (int axis = 0; axis < space.rank; ++axis) {
    counts_[axis] = (space.extents[axis] - 1) / sides_[axis] + 1;
    total *= counts_[axis];
  }

  const Track& output = tracks[count - 1];
  const bool also_read =
      std::any_of(tracks, tracks + count - 1, [&](const Track& track) { return track.data == output.data; });
  streams = writes && !also_read && output.strides[0] == 1 &&
            sides_[0] * output.element_size > tuning::host_short_line_bytes &&
            space.size() * output.element_size >= tuning::host_streaming_bytes;
}

void HostBricks::visit(Index brick, const Space& space, const Track* tracks, Track* spare, Run run,
                       const void* context) const {
  Space box = space;
  std::copy_n(tracks, track_count_, spare);
  for (int axis = 0; axis < space.rank; ++axis) {
    const bool last = axis + 1 == space.rank;
    const Index origin = (last ? brick : brick % counts_[axis]) * sides_[axis];
    if (!last) brick /= counts_[axis];
    box.extents[axis] = std::min(sides_[axis], space.extents[axis] - origin);
    advance(spare, track_count_, axis, origin);
  }

  alignas(buffer_alignment) std::byte buffers[tuning::host_staging_bytes];
  std::byte* unused = buffers;
  const Index volume = box.size();
  Track output{};
  for (int slot = 0; slot < track_count_; ++slot) {
    if (!needs_buffer(box, spare[slot], by_rows_)) continue;
    Track buffer = positions_in(box);
    buffer.data = unused;
    buffer.element_size = spare[slot].element_size;
    unused += round_up(volume * buffer.element_size, buffer_alignment);
    if (writes_ && slot + 1 == track_count_) {
      output = spare[slot];
    } else {
      copy_brick(box, spare[slot], buffer, false);
    }
    spare[slot] = buffer;
  }

  if (by_rows_) {
    for_lines(box, spare, track_count_, [&] {
      for (int slot = 0; slot < track_count_; ++slot) prefetch_line(box, spare[slot]);
      const Track& last = spare[track_count_ - 1];
      const auto to_line = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(last.data) % streamed_line);
      const Index head = streams && to_line != 0 ? std::min(to_line / last.element_size, box.extents[0]) : 0;
      if (head == 0) return run(context, spare, box.extents[0]);
      run(context, spare, head);
      advance(spare, track_count_, 0, head);
      run(context, spare, box.extents[0] - head);
      advance(spare, track_count_, 0, -head);
    });
  } else {
    run(context, spare, volume);
  }
  if (streams) finish_streaming();
  if (output.data != nullptr) copy_brick(box, output, spare[track_count_ - 1], true);
}

bool cross_along_axis_1(Space& space, Track* tracks, int count, Index least) {
  const int crossing = crossing_axis(space, tracks, count);
  if (crossing == 0 || space.extents[0] < least || space.extents[crossing] < least) return false;
  swap_axes(space, tracks, count, 1, crossing);
  return true;
}

DeviceBricks::DeviceBricks(const Space& space, const Track* tracks, int count) {
  constexpr Index room = Index{tuning::device_brick_items} * tuning::device_loads_per_item;
  Index rounded[max_rank], sides[max_rank];
  for (int axis = 0; axis < max_rank; ++axis) {
    rounded[axis] =
        static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(std::min(space.extents[axis], room))));
  }
  choose_sides(rounded, crossing_axis(space, tracks, count), tuning::device_transpose_side, room, sides);
  // Room that a small walk leaves over lies past the end of axis 0.
  Index volume = 1;
  for (const Index side : sides) volume *= side;
  sides[0] *= room / volume;
  for (int axis = 0, shift = 0; axis < max_rank; shift += bits[axis++]) {
    shifts[axis] = shift;
    bits[axis] = std::countr_zero(static_cast<std::uint64_t>(sides[axis]));
    counts[axis] = (space.extents[axis] - 1) / sides[axis] + 1;
    total *= counts[axis];
  }
}

}  // namespace weft::detail::expressions
