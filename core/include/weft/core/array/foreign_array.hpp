// An array as another language or library describes it.
#pragma once

#include <weft/core/array/handle.hpp>

namespace weft::detail {

// An element's type, in terms that all descriptions share.
struct ForeignType {
  enum Kind : std::uint8_t { integer, natural, real, extended, complex, truth, character, other, unknown };
  Kind kind;
  std::size_t bytes;
  int lanes = 1;

  friend bool operator==(const ForeignType&, const ForeignType&) = default;
};

// NumPy's word for the type of a component, such as "float64".
std::string numpy_name(ForeignType type);

struct ForeignArray {
  const char* operation;
  const char* noun;  // such as "tensor"
  std::string_view label;
  ForeignType type;
  int rank;
  void* data = nullptr;
  Index extents[max_rank] = {};
  Index byte_strides[max_rank] = {};

  // Throws an Error that names the call and the array.
  [[noreturn]] void reject(const std::string& reason) const;
  // Throws unless it has this type and rank. Only then may the other members be filled in.
  void require(ForeignType wanted, int wanted_rank) const;
  // In elements. Throws if an array whose stride is 1 on that axis, or on none for -1, cannot have them.
  void find_strides(int unit_axis, bool first_is_fastest, std::size_t alignment, Index* strides) const;
};

// Counts as a use of the array by a queue: the queue's later work follows the array's earlier uses, and the
// array's later uses follow the queue's earlier work.
void join_with_queue(const char* operation, Reference array, const Queue& queue);

// Drops the handle so that the memory is reused only after the work now on the queue's stream. Any thread may
// call it. While that stream is being captured, the handle stays until a later call of either function.
void release_after(Handle memory, const Queue& queue) noexcept;

}  // namespace weft::detail
