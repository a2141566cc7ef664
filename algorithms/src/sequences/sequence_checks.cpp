#include <cstdint>
#include <string>
#include <weft/algorithms/sequences/sequence_checks.hpp>
#include <weft/core/error.hpp>

namespace weft::detail {

namespace {

std::string named(const Argument& argument) {
  return std::string("the ") + argument.role + (argument.is_expression ? " made from " : " ") +
         name_of(argument.array.reference);
}

std::string sized(const Argument& argument) { return named(argument) + " (" + argument.array.text() + ")"; }

}  // namespace

void check_same_indices(const char* operation, const Argument& a, const Argument& b) {
  if (a.array.size() != b.array.size()) {
    throw ShapeMismatch(std::string(operation) + ": " + sized(a) + " and " + sized(b) +
                        " differ in length. Resize or slice one to match the other.");
  }
  check_same_indices(operation, a.array, b.array);
}

void check_room(const char* operation, const Argument& out, Index needed) {
  if (out.array.size() >= needed) return;
  throw ShapeMismatch(std::string(operation) + ": " + sized(out) + " has no room for " +
                      std::to_string(needed) + " results. Pass a longer array, or none to get a new one.");
}

void check_one_element(const char* operation, const Argument& total) {
  if (total.array.size() == 1) return;
  throw ShapeMismatch(std::string(operation) + ": " + sized(total) +
                      " must have one element. Pass a slice of one, or weft::with_total.");
}

void reject_overlap(const char* operation, const Argument& a, const Argument& b) {
  throw Error(std::string(operation) + ": " + named(a) + " and " + named(b) +
              " share memory. Give each its own.");
}

void reject_empty_total(const char* operation, const Argument& in) {
  throw Error(
      std::string(operation) + ": " + named(in) +
      " is empty, so this operator gives it no total. Use exclusive_scan, which has an initial value.");
}

Sharing sharing_of(const View& out, const View& in) {
  if (!may_overlap(out, in)) return Sharing::none;
  if (in.rank != 1) return Sharing::other_elements;
  const auto out_size = static_cast<Index>(out.element_size), in_size = static_cast<Index>(in.element_size);
  const Index step = out.strides[0] * out_size;
  if (step == 0 || step != in.strides[0] * in_size) return Sharing::other_elements;
  const Index distance = in.data - out.data;
  if (distance == 0 && out_size == in_size) return Sharing::same_elements;
  const Index phase = (distance % step + step) % step;
  return phase >= out_size && phase + in_size <= step ? Sharing::none : Sharing::other_elements;
}

}  // namespace weft::detail
