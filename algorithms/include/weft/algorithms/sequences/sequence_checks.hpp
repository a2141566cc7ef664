// The checks that scans, selections, sorts and searches make before they write.
#pragma once

#include <weft/algorithms/layer/hold.hpp>

namespace weft::detail {

// An argument as an error message speaks of it.
struct Argument {
  const char* role;
  View array;  // of an expression, the first operand with the expression's indices
  bool is_expression = false;
};

void check_same_indices(const char* operation, const Argument& a, const Argument& b);
void check_room(const char* operation, const Argument& out, Index needed);
void check_one_element(const char* operation, const Argument& total);
[[noreturn]] void reject_overlap(const char* operation, const Argument& a, const Argument& b);
[[noreturn]] void reject_empty_total(const char* operation, const Argument& in);

// How an output lies against an input, from harmless to worst.
enum class Sharing { none, same_elements, other_elements };

// Unlike may_overlap, tells two columns of one matrix apart.
Sharing sharing_of(const View& out, const View& in);

}  // namespace weft::detail
