// An array without its types, for the code that is compiled once.
#pragma once

#include <iosfwd>
#include <weft/core/array/handle.hpp>

namespace weft::detail {

struct View {
  View(Reference of, const void* first, std::size_t bytes_each, int axes, const Index* along,
       const Index* steps);

  Reference reference;  // null for host memory that is no Array
  std::byte* data;
  std::size_t element_size;
  int rank;
  Index extents[max_rank] = {};
  Index strides[max_rank] = {};  // in elements

  Index size() const;
  // Such as "'u' (3 x 4)".
  std::string describe() const;
};

// Whether two views may share a byte. Interleaved slices of one array count as overlapping.
bool may_overlap(const View& a, const View& b);

void copy(const View& to, const View& from);
// Copies the elements whose indices exist in both.
void copy_common_part(View to, View from);
// Asks for zeroed memory of the same kind, device and label as a view's.
ArrayRequest request_like(const View& view, Index* extents);
void check_element_count(const View& view, Index given);
void print(std::ostream& stream, const View& view, void (*print_element)(std::ostream&, const void*));

}  // namespace weft::detail
