// The part of matmul that needs no element type: its checks, and how strides map onto a BLAS's arguments.
#include <algorithm>
#include <climits>
#include <optional>
#include <utility>
#include <weft/algorithms/linalg/library.hpp>
#include <weft/core/error.hpp>

namespace weft::detail {

namespace {

// The matrices of a rank-3 view as a BLAS takes them, with rows and columns exchanged if `flipped`.
std::optional<Gemm::Matrices> matrices_of(const View& view, bool flipped) {
  for (const bool transposed : {false, true}) {
    const int inner = flipped == transposed ? 1 : 2;
    const int outer = 3 - inner;
    const Index leading = view.extents[outer] == 1 ? view.extents[inner] : view.strides[outer];
    if ((view.extents[inner] == 1 || view.strides[inner] == 1) && leading >= view.extents[inner] &&
        leading <= INT_MAX) {
      return Gemm::Matrices{view.data, static_cast<int>(leading), view.extents[0] == 1 ? 0 : view.strides[0],
                            transposed};
    }
  }
  return {};
}

std::string product_text(const View& a, const View& b) {
  return "matmul of " + a.describe() + " and " + b.describe();
}

// With an extent of 1 for each axis that it lacks.
Domain of_rank_three(const Domain& domain, ProductAxes present) {
  Domain full{3, {}, {1, 1, 1}};
  for (int axis = 0, own = 0; axis < 3; ++axis) {
    if (!present.has[axis]) continue;
    full.origin[axis] = domain.origin[own];
    full.extents[axis] = domain.extents[own++];
  }
  return full;
}

// Whether the rows of a batch's matrices follow one another as those of one tall matrix do.
bool stacks(const View& batch) {
  return batch.strides[0] == batch.extents[1] * batch.strides[1] && batch.extents[1] > 1;
}

View stacked(View batch) {
  batch.extents[1] *= std::exchange(batch.extents[0], 1);
  return batch;
}

}  // namespace

Domain product_of(const View& a, const View& b) {
  const Domain left = of_rank_three(a, left_axes(a.rank)), right = of_rank_three(b, right_axes(b.rank));
  if (left.extents[2] != right.extents[1]) {
    throw ShapeMismatch(product_text(a, b) +
                        ": the first needs as many columns as the second has rows. Swap or transpose them.");
  }
  // The one that is not repeated.
  const Domain& batch = a.rank < 3 || (left.extents[0] == 1 && right.extents[0] != 1) ? right : left;
  if (right.extents[0] != 1 && right.extents[0] != batch.extents[0]) {
    throw ShapeMismatch(product_text(a, b) +
                        ": the batches, along the first axis, differ in length. Slice the longer one.");
  }
  const bool batches_meet = a.rank == 3 && b.rank == 3 && left.extents[0] == right.extents[0];
  if (left.origin[2] != right.origin[1] || (batches_meet && left.origin[0] != right.origin[0])) {
    throw ShapeMismatch(
        product_text(a, b) +
        ": the axes that meet have different indices. Give them one origin, or pass each one's base().");
  }
  const Domain* const sources[] = {&batch, &left, &right};
  Domain product;
  for (int axis = 0; axis < 3; ++axis) {
    if (!result_axes(a.rank, b.rank).has[axis]) continue;
    product.origin[product.rank] = sources[axis]->origin[axis];
    product.extents[product.rank++] = sources[axis]->extents[axis];
  }
  return product;
}

void check_product(const View& a, const View& b, const View& c) {
  const Domain wanted = product_of(a, b);
  const bool same_origin = std::equal(c.origin, c.origin + c.rank, wanted.origin);
  if (same_origin && std::equal(c.extents, c.extents + c.rank, wanted.extents)) return;
  throw ShapeMismatch(product_text(a, b) + " cannot go into " + c.describe() + ". Give the result the " +
                      (same_origin ? "extents " + extents_text(wanted.rank, wanted.extents)
                                   : "indices " + bounds_text(wanted.rank, wanted.origin, wanted.extents)) +
                      ".");
}

bool suits_library(const View& matrices) { return matrices_of(matrices, false).has_value(); }

bool fits_library(const View& a, const View& c) {
  return c.extents[0] <= INT_MAX && c.extents[1] <= INT_MAX && c.extents[2] <= INT_MAX &&
         a.extents[2] <= INT_MAX && a.extents[2] > 0;
}

Gemm gemm_of(Gemm::Element element, const View& a, const View& b, const View& c) {
  // One tall product is faster than many small ones.
  if (b.extents[0] == 1 && c.extents[0] > 1 && stacks(a) && stacks(c) &&
      c.extents[0] * c.extents[1] <= INT_MAX && suits_library(stacked(a)) && suits_library(stacked(c)))
    return gemm_of(element, stacked(a), b, stacked(c));
  // A BLAS writes a column-major result. A row-major one is the product of the transposes, in reverse.
  const auto operand = [](const View& view, bool flipped) {
    return matrices_of(view, flipped).value_or(Gemm::Matrices{});
  };
  const bool flipped = operand(c, false).transposed;
  const auto extent = [](const View& view, int axis) { return static_cast<int>(view.extents[axis]); };
  Gemm gemm{element,      extent(c, 1),        extent(c, 2),        extent(a, 2),
            extent(c, 0), operand(a, flipped), operand(b, flipped), operand(c, flipped)};
  if (flipped) {
    std::swap(gemm.m, gemm.n);
    std::swap(gemm.a, gemm.b);
  }
  return gemm;
}

}  // namespace weft::detail
