// Solves Poisson's equation on a cube by conjugate gradients, with the matrix in compressed sparse rows.
// test-args: --size 8
#include <cstdio>
#include <weft/weft.hpp>

#include "options.hpp"
#include "stopwatch.hpp"

namespace {

using weft::Index;
using Vector = weft::Array<double>;

// Row i has the entries from starts(i) up to starts(i + 1). The product is bound by memory, so the columns
// take 32 bits.
struct SparseMatrix {
  weft::Array<const Index> starts;
  weft::Array<const int> columns;
  weft::Array<const double> values;

  Index rows() const { return starts.size() - 1; }

  // One item for each row suits short rows. Long ones are better shared by a group: see weft::Groups.
  WEFT_FUNCTION double row_times(Index row, const Vector& x) const {
    double sum = 0;
    for (Index k = starts(row), end = starts(row + 1); k < end; ++k) sum += values(k) * x(columns(k));
    return sum;
  }
};

// Calls entry(column, value) along one row of the 7-point Laplacian on side^3 points.
template <class Entry>
WEFT_FUNCTION void visit_row(Index side, Index row, Entry entry) {
  for (Index stride = side * side; stride > 0; stride /= side) {
    if (row / stride % side > 0) entry(row - stride, -1.0);
  }
  entry(row, 6.0);
  for (Index stride = 1; stride <= side * side; stride *= side) {
    if (row / stride % side < side - 1) entry(row + stride, -1.0);
  }
}

// A scan of the rows' lengths gives their starts and the arrays' size. Then the rows are filled.
SparseMatrix laplacian(Index side) {
  const Index rows = side * side * side;
  const weft::Array<Index> starts("starts", rows + 1);
  const Index entries = weft::scan(
      "count", rows + 1, Index{0}, weft::plus,
      WEFT_KERNEL(Index row) {
        Index count = 0;
        if (row < rows) visit_row(side, row, [&](Index, double) { ++count; });
        return count;
      },
      WEFT_KERNEL(Index row, Index before) { starts(row) = before; });

  const weft::Array<int> columns(weft::uninitialized, "columns", entries);
  const Vector values(weft::uninitialized, "values", entries);
  weft::for_each(
      "fill", rows, WEFT_KERNEL(Index row) {
        Index k = starts(row);
        visit_row(side, row, [&](Index column, double value) {
          columns(k) = static_cast<int>(column);
          values(k++) = value;
        });
      });
  return {starts, columns, values};
}

// y = a x. Returns the dot product of x and y, which costs no second pass over them.
double multiply(const SparseMatrix& a, Vector x, Vector y) {
  return weft::reduce(
      "product", a.rows(), 0.0, weft::plus, WEFT_KERNEL(Index row) {
        y(row) = a.row_times(row, x);
        return x(row) * y(row);
      });
}

// Solves a x = b from x = 0, until the residual is `tolerance` times b or `limit` iterations have run.
// Returns how many did.
int solve(const SparseMatrix& a, Vector b, Vector x, double tolerance, int limit) {
  const Vector residual = b.to(b.device()), direction = b.to(b.device()), image("image", a.rows());
  double squared = weft::dot(residual, residual);
  const double goal = tolerance * tolerance * squared;
  int iterations = 0;
  for (; squared > goal && iterations < limit; ++iterations) {
    const double step = squared / multiply(a, direction, image), before = squared;
    squared = weft::reduce(
        "residual", a.rows(), 0.0, weft::plus, WEFT_KERNEL(Index i) {
          residual(i) -= step * image(i);
          return residual(i) * residual(i);
        });
    const double keep = squared / before;
    weft::for_each(
        "direction", a.rows(), WEFT_KERNEL(Index i) {
          x(i) += step * direction(i);
          direction(i) = residual(i) + keep * direction(i);
        });
  }
  return iterations;
}

int solve_and_check(Index side, double tolerance, int limit) {
  const SparseMatrix a = laplacian(side);
  const Vector answer("answer", a.rows()), b("b", a.rows()), x("x", a.rows());
  weft::fill_uniform(answer, 1);
  multiply(a, answer, b);

  const example::Stopwatch watch;
  const int iterations = solve(a, b, x, tolerance, limit);
  const double seconds = watch.seconds();

  // The error is at most the residual over the smallest eigenvalue, which is above 24 / (side + 1)^2.
  const double error = weft::norm(x - answer);
  const double bound = tolerance * weft::norm(b) * static_cast<double>((side + 1) * (side + 1)) / 24;
  const bool right = error <= bound;
  const auto flops = static_cast<double>(2 * a.values.size() + 10 * a.rows()) * iterations;
  std::printf("device: %s\n", x.device().name().c_str());
  std::printf("%td unknowns, %td entries: %d iterations in %.3g s, %.3g Gflop/s\n", a.rows(), a.values.size(),
              iterations, seconds, 1e-9 * flops / seconds);
  const char* const failure = iterations == limit ? "not converged; raise --limit" : "WRONG";
  std::printf("the error is %.1e, and may be %.1e: %s\n", error, bound, right ? "correct" : failure);
  return right ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  // The checked back end follows every access, and so gets less to do.
  const bool checked = std::string_view(weft::backend_name) == "checked";
  Index side = checked ? 16 : 64;
  double tolerance = 1e-10;
  int limit = 10'000;
  example::Options options("Solves a sparse system whose answer is known, by conjugate gradients.");
  options.integer("--size N", "the points along each side of the cube", side, 2, 1024)
      .real("--tolerance T", "the residual to reach, as a share of the first", tolerance, 1e-14, 0.1)
      .integer("--limit N", "the most iterations", limit, 1)
      .device();
  return options.run(argc, argv, [&] { return solve_and_check(side, tolerance, limit); });
}
