#include <algorithm>
#include <cstdio>
#include <weft/algorithms/expressions/axes.hpp>
#include <weft/core/error.hpp>
#include <weft/core/launch/ranges/range.hpp>

namespace weft::detail::expressions {

namespace {

constexpr const char* broadcast_rule =
    " Counted from the last axis, extents must be equal or 1: slice an array, or give it an axis with "
    "weft::expand_dims.";

std::string text_of(AnyNumber number) {
  char text[40];
  std::snprintf(text, sizeof text, "%.*Lg", number.digits, number.value);
  return text;
}

}  // namespace

std::string Operands::describe() const {
  std::string text;
  for (int slot = 0; slot < count_; ++slot)
    text += (slot == 0 ? "" : slot + 1 == count_ ? " and " : ", ") + first_[slot].describe();
  return text;
}

Domain broadcast(const char* operation, Operands operands) {
  const Operand* const first = operands.begin();
  if (first + 1 == operands.end()) return *first;
  Domain domain;
  for (const Operand& operand : operands) domain.rank = std::max(domain.rank, operand.rank);
  for (int back = 1; back <= domain.rank; ++back) {
    const auto extent = [&](const Operand& of) { return of.extents[of.rank - back]; };
    const auto origin = [&](const Operand& of) { return of.origin[of.rank - back]; };
    const Operand* decider = first;
    for (const Operand& operand : operands) {
      if (decider->rank < back || (operand.rank >= back && extent(*decider) == 1 && extent(operand) != 1))
        decider = &operand;
    }
    for (const Operand& operand : operands) {
      if (operand.rank < back) continue;
      if (extent(operand) == extent(*decider)) {
        if (origin(operand) != origin(*decider)) reject_different_indices(operation, *decider, operand);
      } else if (extent(operand) != 1) {
        throw ShapeMismatch(std::string(operation) + ": " + decider->describe() + " and " +
                            operand.describe() + " do not broadcast together." + broadcast_rule);
      }
    }
    domain.extents[domain.rank - back] = extent(*decider);
    domain.origin[domain.rank - back] = origin(*decider);
  }
  if (domain.rank > 1) {
    const Index zero[max_rank] = {};
    check_range(domain.rank, zero, domain.extents);
  }
  return domain;
}

void check_broadcast(const char* operation, Operands operands, const Domain& domain, const View& owner) {
  for (const Operand& operand : operands) {
    for (int axis = 0, along = domain.rank - operand.rank; axis < operand.rank; ++axis, ++along) {
      if (along >= 0 && operand.extents[axis] == domain.extents[along]) {
        if (operand.origin[axis] != domain.origin[along]) reject_different_indices(operation, owner, operand);
      } else if (operand.extents[axis] != 1) {
        throw ShapeMismatch(std::string(operation) + ": " + operand.describe() + " does not broadcast to " +
                            domain.text() + ", as " + owner.describe() + " requires." + broadcast_rule);
      }
    }
  }
}

void check_single_values(const char* operation, const View& target, Operands operands) {
  for (const Operand& operand : operands) {
    const Track track = track_of(operand);
    Index strides[max_rank] = {};
    std::reverse_copy(track.strides, track.strides + target.rank, strides);
    detail::check_single_values(operation, target, strides);
  }
}

void check_output(const char* operation, const View& output, const Domain& result, Operands operands) {
  detail::check_single_values(operation, output);
  const bool same_origin = std::equal(result.origin, result.origin + result.rank, output.origin);
  if (same_origin && std::equal(result.extents, result.extents + result.rank, output.extents)) return;
  const std::string what = same_origin ? "extents" : "indices";
  throw ShapeMismatch(std::string(operation) + ": the result for " + operands.describe() + " has " + what +
                      " " +
                      (same_origin ? extents_text(result.rank, result.extents)
                                   : bounds_text(result.rank, result.origin, result.extents)) +
                      ", but the output is " + output.describe() + ". Give an output of those " + what +
                      ", or none to get a new array.");
}

void check_same_shapes(const char* operation, const Domain* domains, int count, Operands operands) {
  const Space wanted = space_of(domains[0]);
  for (int other = 1; other < count; ++other) {
    if (std::equal(wanted.extents, wanted.extents + max_rank, space_of(domains[other]).extents)) continue;
    throw ShapeMismatch(std::string(operation) + ": the reductions of " + operands.describe() + " run over " +
                        domains[0].text() + " and " + domains[other].text() +
                        " elements. Reduce different shapes in separate calls.");
  }
}

void reject_empty(const char* operation, Operands operands) {
  throw Error(std::string(operation) + ": there are no elements to reduce in " + operands.describe() +
              ", so there is no result. Test for that first, or give weft::reduce an initial value.");
}

int checked_axis(const char* operation, Axis axis, int rank, Operands operands) {
  if (axis.number < -rank || axis.number >= rank) {
    throw Error(std::string(operation) + ": there is no axis " + std::to_string(axis.number) + " for " +
                operands.describe() + ". Give one from 0 to " + std::to_string(rank - 1) +
                ", or from -1 to count from the end.");
  }
  return static_cast<int>(axis.number < 0 ? axis.number + rank : axis.number);
}

Domain without_axis(Domain domain, int axis) {
  if (domain.rank == 1) return {1, {}, {1}};
  --domain.rank;
  for (Index* const values : {domain.origin, domain.extents})
    std::copy(values + axis + 1, values + domain.rank + 1, values + axis);
  return domain;
}

Operand with_axis(Operand operand, int axis) {
  for (Index* const values : {operand.origin, operand.extents, operand.strides})
    std::copy_backward(values + axis, values + operand.rank, values + operand.rank + 1);
  ++operand.rank;
  operand.origin[axis] = 0;
  operand.extents[axis] = operand.strides[axis] = 1;
  return operand;
}

Operand with_axes_reversed(Operand operand) {
  for (Index* const values : {operand.origin, operand.extents, operand.strides})
    std::reverse(values, values + operand.rank);
  return operand;
}

void reject_numbers(const char* operation, const View& array, const char* names, AnyNumber first,
                    AnyNumber second, const char* remedy) {
  throw Error(std::string(operation) + ": " + names + " for " + array.describe() + " are " + text_of(first) +
              " and " + text_of(second) + ". " + remedy);
}

void reject_element(const char* operation, const char* name, AnyNumber value) {
  throw Error(
      std::string(operation) + ": " + name + " is " + text_of(value) +
      ", which the array's integer elements cannot hold. Use an array of a wider type, or convert the "
      "number yourself.");
}

bool disturbs(const View& target, Operands operands) {
  return std::any_of(operands.begin(), operands.end(), [&](const Operand& operand) {
    if (operand.data != target.data || operand.element_size != target.element_size)
      return may_overlap(target, operand);
    const Track from = track_of(operand), to = track_of(target);
    const bool same_places = std::equal(from.strides, from.strides + max_rank, to.strides);
    return same_places ? overlaps_itself(target) : may_overlap(target, operand);
  });
}

bool copy_across_devices(const Operand& target, Operand& source, bool same_type) {
  if (target.size() == 0) return true;
  if (target.hold.device() == source.hold.device()) return false;
  if (same_type && source.rank == target.rank && source.size() == target.size()) {
    copy(target, source);
    return true;
  }
  source = source.copy_to(target.hold.device());
  return false;
}

}  // namespace weft::detail::expressions
