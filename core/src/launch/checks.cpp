// The checks on a launch's or a slice's arguments that the headers call, with their messages.
#include <weft/core/contract/contract.hpp>
#include <weft/core/error.hpp>
#include <weft/runtime/machine.hpp>

namespace weft::detail {

void check_range(int rank, const Index* begin, const Index* end) {
  Index extents[max_rank] = {};
  Index items = 1;
  bool empty = false;
  bool overflows = false;
  for (int axis = 0; axis < rank; ++axis) {
    const auto where = [&] { return rank == 1 ? std::string() : " along axis " + std::to_string(axis); };
    if (end[axis] < begin[axis]) {
      throw Error(begin[axis] == 0 ? "a range has the negative extent " + std::to_string(end[axis]) +
                                         where() + ". Give a count of 0 or more."
                                   : "a range ends at " + std::to_string(end[axis]) + where() +
                                         ", before its beginning at " + std::to_string(begin[axis]) +
                                         ". For an empty range, make the two equal.");
    }
    if (__builtin_sub_overflow(end[axis], begin[axis], &extents[axis])) {
      throw Error("the extent of a range from " + std::to_string(begin[axis]) + " to " +
                  std::to_string(end[axis]) + where() + " overflows a 64-bit count. Split it into parts.");
    }
    empty = empty || extents[axis] == 0;
    overflows = __builtin_mul_overflow(items, extents[axis], &items) || overflows;
  }
  if (overflows && !empty) {
    throw Error("a range of " + extents_text(rank, extents) +
                " items overflows a 64-bit count. Check the extents, or split it into parts.");
  }
}

[[noreturn]] void reject_indices(const Label& label, int rank, int axis, Index begin, Index end,
                                 IndexLimits limits) {
  const bool too_large = end - 1 > limits.greatest;
  throw Error(label.describe() + " would get the index " + std::to_string(too_large ? end - 1 : begin) +
              (rank == 1 ? "" : " along axis " + std::to_string(axis)) + ", but its parameter holds " +
              (too_large ? "at most " + std::to_string(limits.greatest)
                         : "at least " + std::to_string(limits.least)) +
              ". Give the parameter a " + (too_large || limits.least < 0 ? "wider" : "signed") +
              " type, such as weft::Index.");
}

Index items_in_groups(Index groups, int group_size) {
  Index items = 0;
  if (__builtin_mul_overflow(groups, Index{group_size}, &items)) {
    throw Error(std::to_string(groups) + " groups of " + std::to_string(group_size) +
                " items overflow a 64-bit count. Launch fewer groups.");
  }
  return items;
}

int checked_scratch_bytes(const Label& label, Index bytes) {
  if (bytes < 0 || bytes > static_cast<Index>(host_scratch_limit)) {
    throw Error(label.describe() + " asks for " + std::to_string(bytes) +
                " bytes of scratch per group or team. Ask for 0 to " + std::to_string(host_scratch_limit) +
                ", and for a group on a GPU no more than its shared memory.");
  }
  return static_cast<int>((bytes + 15) & ~Index{15});
}

int checked_team_size(const Label& label, Index size) {
  if (size >= 1) return static_cast<int>(size < 1024 ? size : 1024);
  throw Error(label.describe() + " asks for teams of " + std::to_string(size) +
              " members. Ask for 1 or more, or leave weft::with_team_size out.");
}

void check_reduce_target(const Label& label, Reference target, Index size) {
  if (size == 1) return;
  throw ShapeMismatch(label.describe() + " would leave its result in " + name_of(target) + ", which has " +
                      std::to_string(size) + " elements. Pass an array or a slice of one element.");
}

[[noreturn]] void reject_value_size(const Label& label, std::size_t bytes, std::size_t most) {
  throw Error(label.describe() + " reduces values of " + std::to_string(bytes) + " bytes, and the limit is " +
              std::to_string(most) + " (" + std::to_string(most >> 10) +
              " KiB). Add to an array with weft::Scatter instead, or reduce the value in parts.");
}

[[noreturn]] void reject_negative_start(const Label& label, Index initial) {
  throw Error(label.describe() +
              " returns unsigned values, so its result cannot hold the minimum, which is the initial value " +
              std::to_string(initial) + ". Return a signed type, such as weft::Index.");
}

[[noreturn]] void reject_device_only_kernel(const Label& label) {
  throw WrongDevice(
      label.describe() +
      " is a WEFT_DEVICE_KERNEL and cannot run on the host. Put its arrays on a GPU, or write it "
      "with WEFT_KERNEL.");
}

void reject_slice(Reference array, int axis, Span held, StepSpan part, bool single) {
  if (thread_state.running != nullptr) {
    record_host_fault(
        {"a slice is out of bounds; it begins at this index", __FILE__, __LINE__, true, part.begin});
    return;
  }
  const std::string start = "slice of " + name_of(array) + ": ";
  const std::string along = " on axis " + std::to_string(axis);
  if (part.step < 1) {
    throw Error(start + "the step" + along + " is " + std::to_string(part.step) +
                ". Use a step of 1 or more.");
  }
  const std::string first = std::to_string(held.begin), end = std::to_string(held.end);
  const std::string bounds =
      " is out of bounds" + along +
      (held.begin == 0 ? ", whose extent is " + end : ", which runs from " + first + " to below " + end) +
      ". ";
  if (single) {
    throw Error(start + "index " + std::to_string(part.begin) + bounds + "Use an index from " + first +
                " to below " + end + ".");
  }
  throw Error(start + "the span from " + std::to_string(part.begin) + " to " + std::to_string(part.end) +
              bounds + "A span is half-open and needs " + first + " <= begin <= end <= " + end + ".");
}

}  // namespace weft::detail
