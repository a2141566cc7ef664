// The checks that the arrays of an algorithm fit together. They see no types, and so are compiled once.
#pragma once

#include <weft/algorithms/layer/hold.hpp>

namespace weft {

/// Names an axis, from 0. A negative number counts from the end.
struct Axis {
  template <detail::Integer Count>
  explicit constexpr Axis(Count axis) : number(static_cast<Index>(axis)) {}
  Index number;
};

}  // namespace weft

// All that takes arrays or expressions of any rank and layout: assignments, reductions, histograms, gathers
// and random fills.
namespace weft::detail::expressions {

// An expression's arrays.
class Operands {
 public:
  Operands(const Operand* first, int count) : first_(first), count_(count) {}
  Operands(const Operand& one) : Operands(&one, 1) {}

  const Operand* begin() const { return first_; }
  const Operand* end() const { return first_ + count_; }
  // Such as "'x' (5) and 'y' (5)".
  std::string describe() const;

 private:
  const Operand* first_;
  int count_;
};

// The indices that operands broadcast to. Throws ShapeMismatch if there are none. An operand has the result's
// indices along each axis that it is not broadcast over.
Domain broadcast(const char* operation, Operands operands);
// Throws ShapeMismatch unless each operand broadcasts to a domain, which `owner` dictates.
void check_broadcast(const char* operation, Operands operands, const Domain& domain, const View& owner);
// Throws if the target overlaps itself, and the operands could give one of its elements different values.
void check_single_values(const char* operation, const View& target, Operands operands);
// Throws ShapeMismatch unless an output has the indices of the result that is made from the operands.
void check_output(const char* operation, const View& output, const Domain& result, Operands operands);
void check_same_shapes(const char* operation, const Domain* domains, int count, Operands operands);
[[noreturn]] void reject_empty(const char* operation, Operands operands);
// An axis's number from 0. Throws if a rank has no such axis.
int checked_axis(const char* operation, Axis axis, int rank, Operands operands);

// What is left when an axis is reduced: of rank 1, one element from 0.
Domain without_axis(Domain domain, int axis);
// The same memory with an axis of extent 1 inserted, or with the axes in reverse order.
Operand with_axis(Operand operand, int axis);
Operand with_axes_reversed(Operand operand);

// A number of any type, for a message.
struct AnyNumber {
  template <class T>
  AnyNumber(T number)
      : value(static_cast<long double>(number)),
        digits(std::is_integral_v<T> ? 20
               : sizeof(T) == 4      ? 7
                                     : 15) {}
  AnyNumber(long double number, int shown) : value(number), digits(shown) {}
  long double value;
  int digits;
};
// Throws for two arguments, such as "low and high", that make no sense.
[[noreturn]] void reject_numbers(const char* operation, const View& array, const char* names, AnyNumber first,
                                 AnyNumber second, const char* remedy);
// Throws for an argument, such as "the value", that an array's integer elements cannot hold.
[[noreturn]] void reject_element(const char* operation, const char* name, AnyNumber value);

// Whether writing the target could change an operand before it is read.
bool disturbs(const View& target, Operands operands);
// If an array has to reach the target's device, either copies it into the target and returns true, or points
// the source at a copy on that device.
bool copy_across_devices(const Operand& target, Operand& source, bool same_type);

}  // namespace weft::detail::expressions
