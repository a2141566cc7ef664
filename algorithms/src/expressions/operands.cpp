#include <algorithm>
#include <cstdio>
#include <utility>
#include <weft/algorithms/expressions/operands.hpp>
#include <weft/core/error.hpp>
#include <weft/core/launch/ranges/range.hpp>

namespace weft::detail::expressions {

namespace {

std::string shape_text(const Space& space) {
  Index extents[max_rank] = {};
  for (int axis = 0; axis < space.rank; ++axis) extents[axis] = space.extents[space.rank - 1 - axis];
  return extents_text(space.rank, extents);
}

constexpr const char* broadcast_rule =
    " Counted from the last axis, extents must be equal or 1: slice an array, or give it an axis with "
    "weft::expand_dims.";

bool starts_at_zero(const Operand& operand) {
  Index bits = 0;
  for (const Index first : operand.origin) bits |= first;
  return bits == 0;
}

Extents<max_rank> logical_origin(const Operand& operand) {
  Extents<max_rank> origin{};
  std::reverse_copy(operand.origin, operand.origin + operand.space.rank, origin.values);
  return origin;
}

// An axis that one of the two is broadcast along pairs no indices.
void check_origins(const char* operation, const Operand& a, const Operand& b) {
  for (int axis = 0; axis < std::min(a.space.rank, b.space.rank); ++axis) {
    if (a.origin[axis] == b.origin[axis] || (a.space.extents[axis] == 1) != (b.space.extents[axis] == 1))
      continue;
    reject_different_indices(operation, a.view(), logical_origin(a).values, b.view(),
                             logical_origin(b).values);
  }
}

[[gnu::noinline]] void check_origins(const char* operation, const Operand* operands, int count,
                                     Origins origins) {
  for (const Operand* operand = operands; operand != operands + count; ++operand) {
    for (const Operand* other = operands; other != operand; ++other)
      check_origins(operation, *other, *operand);
  }
  if (origins == Origins::allowed) return;
  const Operand& shifted = *std::find_if_not(operands, operands + count, starts_at_zero);
  const View view = shifted.view();
  throw Error(std::string(operation) + ": its result would count from 0, but " + name_of(view.reference) +
              " (" + bounds_text(view.rank, logical_origin(shifted).values, view.extents) +
              ") does not. Pass its base().");
}

std::string text_of(Number number) {
  char text[40];
  std::snprintf(text, sizeof text, "%.*Lg", number.digits, number.value);
  return text;
}

}  // namespace

Index Space::size() const {
  std::uint64_t product = 1;  // may wrap before it meets a zero
  for (const Index extent : extents) product *= static_cast<std::uint64_t>(extent);
  return static_cast<Index>(product);
}

View Operand::view() const {
  Index extents[max_rank] = {}, strides[max_rank] = {};
  for (int axis = 0; axis < space.rank; ++axis) {
    extents[space.rank - 1 - axis] = space.extents[axis];
    strides[space.rank - 1 - axis] = track.strides[axis];
  }
  return hold.view(track.data, track.element_size, space.rank, extents, strides);
}

std::string Operand::describe() const { return view().describe(); }

std::string describe(const Operand* operands, int count) {
  std::string text;
  for (int slot = 0; slot < count; ++slot) {
    text += (slot == 0 ? "" : slot + 1 == count ? " and " : ", ") + operands[slot].describe();
  }
  return text;
}

Space broadcast(const char* operation, const Operand* operands, int count, Origins origins) {
  if (!std::all_of(operands, operands + count, starts_at_zero))
    check_origins(operation, operands, count, origins);
  Space space = operands[0].space;
  int deciders[max_rank] = {};
  for (int slot = 1; slot < count; ++slot) {
    const Space& other = operands[slot].space;
    if (other.rank > space.rank) space.rank = other.rank;
    for (int axis = 0; axis < other.rank; ++axis) {
      if (other.extents[axis] == space.extents[axis] || other.extents[axis] == 1) continue;
      if (space.extents[axis] != 1) {
        throw ShapeMismatch(std::string(operation) + ": " + operands[deciders[axis]].describe() + " and " +
                            operands[slot].describe() + " do not broadcast together." + broadcast_rule);
      }
      space.extents[axis] = other.extents[axis];
      deciders[axis] = slot;
    }
  }
  if (count > 1 && space.rank > 1) {
    const Index origin[max_rank] = {};
    check_range(space.rank, origin, space.extents);
  }
  return space;
}

void check_broadcast(const char* operation, const Operand* operands, int count, const Space& space,
                     const Operand& owner) {
  for (int slot = 0; slot < count; ++slot) {
    check_origins(operation, owner, operands[slot]);
    for (int axis = 0; axis < max_rank; ++axis) {
      const Index extent = operands[slot].space.extents[axis];
      if (extent == space.extents[axis] || extent == 1) continue;
      throw ShapeMismatch(std::string(operation) + ": " + operands[slot].describe() +
                          " does not broadcast to " + shape_text(space) + ", as " + owner.describe() +
                          " requires." + broadcast_rule);
    }
  }
}

void check_single_values(const char* operation, const Operand& target, const Operand* operands, int count) {
  const View view = target.view();
  for (int slot = 0; slot < count; ++slot) {
    Index strides[max_rank] = {};
    std::reverse_copy(operands[slot].track.strides, operands[slot].track.strides + view.rank, strides);
    detail::check_single_values(operation, view, strides);
  }
}

void check_output(const char* operation, const Operand& output, const Space& space, const Operand* operands,
                  int count) {
  detail::check_single_values(operation, output.view());
  for (int axis = 0; axis < max_rank; ++axis) {
    if (output.space.extents[axis] == space.extents[axis]) continue;
    throw ShapeMismatch(std::string(operation) + ": the result for " + describe(operands, count) +
                        " has extents " + shape_text(space) + ", but the output is " + output.describe() +
                        ". Give an output of those extents, or none to get a new array.");
  }
}

void check_same_shapes(const char* operation, const Space* spaces, int space_count, const Operand* operands,
                       int count) {
  for (int other = 1; other < space_count; ++other) {
    if (std::equal(spaces[0].extents, spaces[0].extents + max_rank, spaces[other].extents)) continue;
    throw ShapeMismatch(std::string(operation) + ": the reductions of " + describe(operands, count) +
                        " run over " + shape_text(spaces[0]) + " and " + shape_text(spaces[other]) +
                        " elements. Reduce different shapes in separate calls.");
  }
}

void reject_empty(const char* operation, const Operand* operands, int count) {
  throw Error(std::string(operation) + ": there are no elements to reduce in " + describe(operands, count) +
              ", so there is no result. Test for that first, or give weft::reduce an initial value.");
}

int checked_axis(const char* operation, Axis axis, int rank, const Operand* operands, int count) {
  if (axis.number < -rank || axis.number >= rank) {
    throw Error(std::string(operation) + ": there is no axis " + std::to_string(axis.number) + " for " +
                describe(operands, count) + ". Give one from 0 to " + std::to_string(rank - 1) +
                ", or from -1 to count from the end.");
  }
  return static_cast<int>(axis.number < 0 ? axis.number + rank : axis.number);
}

void reject_numbers(const char* operation, const Operand& array, const char* names, Number first,
                    Number second, const char* remedy) {
  throw Error(std::string(operation) + ": " + names + " for " + array.describe() + " are " + text_of(first) +
              " and " + text_of(second) + ". " + remedy);
}

void reject_element(const char* operation, const char* name, Number value) {
  throw Error(
      std::string(operation) + ": " + name + " is " + text_of(value) +
      ", which the array's integer elements cannot hold. Use an array of a wider type, or convert the "
      "number yourself.");
}

bool overlaps(const Operand& a, const Operand& b) { return may_overlap(a.view(), b.view()); }

bool disturbs(const Operand& target, const Operand* operands, int count) {
  return std::any_of(operands, operands + count, [&](const Operand& operand) {
    const Track &from = operand.track, &to = target.track;
    const bool same_places = from.data == to.data && from.element_size == to.element_size &&
                             std::equal(from.strides, from.strides + max_rank, to.strides);
    return same_places ? overlaps_itself(target.view()) : overlaps(target, operand);
  });
}

bool copy_across_devices(const Operand& target, Operand& source, bool same_type) {
  if (target.space.size() == 0) return true;
  if (target.hold.device() == source.hold.device()) return false;
  if (same_type && source.space.rank == target.space.rank && source.space.size() == target.space.size()) {
    copy(target.view(), source.view());
    return true;
  }
  source = copy_to(source, target.hold.device());
  return false;
}

Operand scratch_like(const Operand& operand, Device device) {
  const Temporary made(device, operand.hold.label(), operand.space.size(), operand.track.element_size);
  Operand result{made.hold, operand.space, positions_in(operand.space)};
  result.track.data = made.data;
  result.track.element_size = operand.track.element_size;
  return result;
}

Operand copy_to(const Operand& operand, Device device) {
  Operand result = scratch_like(operand, device);
  copy(result.view(), operand.view());
  return result;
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

int whole_operand(const Space& space, const Operand* operands, int count) {
  for (int slot = 0; slot < count; ++slot) {
    if (operands[slot].space.size() == space.size()) return slot;
  }
  return -1;
}

Space without_axis(Space space, int axis) {
  std::copy(space.extents + axis + 1, space.extents + max_rank, space.extents + axis);
  space.extents[max_rank - 1] = 1;
  space.rank = std::max(space.rank - 1, 1);
  return space;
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
