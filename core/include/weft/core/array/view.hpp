// An array without its types, for the code that is compiled once.
#pragma once

#include <iosfwd>
#include <weft/core/array/handle.hpp>

namespace weft::detail {

// A box of indices: the first one and their number along each axis, in the order in which an array takes
// them.
struct Domain {
  int rank = 0;
  Index origin[max_rank] = {};
  Index extents[max_rank] = {};

  Index size() const;
  // Such as "3 x 4", or with an origin "-2..0 x 1..4".
  std::string text() const;
};

struct View : Domain {
  View() = default;
  // With indices from 0.
  View(Reference of, const void* first, std::size_t bytes_each, int axes, const Index* along,
       const Index* steps);

  Reference reference{0};     // null for host memory that is no Array
  std::byte* data = nullptr;  // of the element at the origin
  std::size_t element_size = 0;
  Index strides[max_rank] = {};  // in elements

  // Such as "'u' (3 x 4)".
  std::string describe() const;
};

// Whether two views may share a byte. Interleaved slices of one array count as overlapping.
bool may_overlap(const View& a, const View& b);

// Whether two indices of a view name one element. Only others' memory can have such strides.
bool overlaps_itself(const View& view);
// Throws if two indices name one element of the target, but not one of a source with these strides. Without
// strides, every index has a value of its own.
void check_single_values(const char* operation, const View& target, const Index* source_strides = nullptr);

// Tell a back end that checks of an algorithm's input and output, which it may reach through pointers.
void note_read(const char* operation, const View& view);
void note_written(const View& view);

// Tell it that an array's rim copies cells that have owners, and when an exchange, with the launches that
// overlap it, begins and is over.
struct HaloSides {
  enum Source : std::uint8_t { none, own_cells, other_cells };
  Index width[max_rank];
  Source before[max_rank], after[max_rank];
};
void note_halos(const View& view, const HaloSides& sides);
void note_exchange(Reference array, bool is_over);

// The sum of an origin's indices times the strides. Throws if offsets would overflow.
Index offset_of_origin(const View& array, const Index* origin);
// Throw ShapeMismatch, the first unless two arrays of one rank have the same indices.
void check_same_indices(const char* operation, const View& a, const View& b);
[[noreturn]] void reject_different_indices(const char* operation, const View& a, const View& b);
// Waits, and copies the element at these indices to `value`. Throws if there is none.
void read_element(const View& array, const Index* indices, void* value);

void copy(const View& to, const View& from);
// Copies the elements whose indices exist in both.
void copy_common_part(View to, View from);
// Asks for zeroed memory of the same kind, device and label as a view's.
ArrayRequest request_like(const View& view, Index* extents);
// Throws OutOfMemory for host memory that is no Array. `bytes` is 0 where it is not known.
[[noreturn]] void reject_host_memory(std::string_view operation, std::size_t bytes);
void check_element_count(const View& view, Index given);
void print(std::ostream& stream, const View& view, void (*print_element)(std::ostream&, const void*));

}  // namespace weft::detail
