// The checks on origins, and on indices that count from one.
#include <algorithm>
#include <cstdlib>
#include <weft/core/array/view.hpp>
#include <weft/core/error.hpp>
#include <weft/core/launch/work.hpp>

namespace weft::detail {

namespace {

std::string with_bounds(const View& array) {
  return name_of(array.reference) + " (" + bounds_text(array.rank, array.origin, array.extents) + ")";
}

}  // namespace

Index offset_of_origin(const View& array, const Index* origin) {
  // With room for the products of every index and stride, and their sums, in bytes.
  constexpr double limit = 0x1p61;
  double bytes = 0;
  Index offset = 0;
  for (int axis = 0; axis < array.rank; ++axis) {
    bytes +=
        std::abs(static_cast<double>(origin[axis])) *
        std::max(1.0, static_cast<double>(array.strides[axis]) * static_cast<double>(array.element_size));
    if (bytes > limit) {
      throw Error("with_origin was given " + std::to_string(origin[axis]) + " on axis " +
                  std::to_string(axis) + " for " + array.describe() +
                  ", whose offsets would overflow. Give an origin nearer to 0.");
    }
    offset += origin[axis] * array.strides[axis];
  }
  return offset;
}

void check_same_indices(const char* operation, const View& a, const View& b) {
  if (!std::equal(a.origin, a.origin + a.rank, b.origin) ||
      !std::equal(a.extents, a.extents + a.rank, b.extents))
    reject_different_indices(operation, a, b);
}

void reject_different_indices(const char* operation, const View& a, const View& b) {
  throw ShapeMismatch(std::string(operation) + ": " + with_bounds(a) + " and " + with_bounds(b) +
                      " have different indices. Slice them to the same ones, or pair their first elements by "
                      "passing each one's base().");
}

void read_element(const View& array, const Index* indices, void* value) {
  const Index* const origin = array.origin;
  Index offset = 0;
  for (int axis = 0; axis < array.rank; ++axis) {
    if (indices[axis] < origin[axis] || indices[axis] >= origin[axis] + array.extents[axis]) {
      throw Error("value_at: index " + std::to_string(indices[axis]) + " is out of bounds on axis " +
                  std::to_string(axis) + " of " + with_bounds(array) + ". Give one within them.");
    }
    offset += (indices[axis] - origin[axis]) * array.strides[axis];
  }
  settle("weft::value_at");
  const Index one = 1;
  copy({Reference{0}, value, array.element_size, 1, &one, &one},
       {array.reference, array.data + offset * static_cast<Index>(array.element_size), array.element_size, 1,
        &one, &one});
}

}  // namespace weft::detail
