// Kernels of sparse and multigrid solvers.
#include "kernels.hpp"

namespace EVERYDAY_NAMESPACE {
namespace {

using Vector = Array<double>;
using Block = Array<double, 3>;

Workload cg_update() {
  const Int n = sizes().particles;
  const Vector x = noise(1, -1, 1, n), r = noise(2, -1, 1, n), p = noise(3, -1, 1, n), q = noise(4, -1, 1, n);
  const Vector norm("norm", 1);
  const double alpha = 1e-3;
  const auto run = [=] {
    norm(0) = weft::reduce(
        "update", n, 0.0, weft::plus, WEFT_KERNEL(Int i) {
          x(i) += alpha * p(i);
          r(i) -= alpha * q(i);
          return r(i) * r(i);
        });
  };
  return {run, values_of(x, r, norm)};
}

Workload flat_jacobi() {
  const Int ny = sizes().ny, nx = sizes().nx;
  const Vector u = noise(1, 0, 1, ny * nx), source = noise(2, 0, 1, ny * nx), next("next", ny * nx);
  const auto run = [=] {
    weft::for_each(
        "Jacobi", Range({1, 1}, {ny - 1, nx - 1}), WEFT_KERNEL(Int i, Int j) {
          const Int at = i * nx + j;
          next(at) = 0.25 * (u(at - 1) + u(at + 1) + u(at - nx) + u(at + nx) + source(at));
        });
  };
  return {run, values_of(next)};
}

Workload residual() {
  const Int nz = sizes().levels, ny = sizes().rows, nx = sizes().columns;
  const Block u = noise(1, 0, 1, nz, ny, nx), c = noise(2, 1, 2, nz, ny, nx), r("r", nz, ny, nx);
  const auto run = [=] {
    weft::for_each(
        "residual", Range({1, 1, 1}, {nz - 1, ny - 1, nx - 1}), WEFT_KERNEL(Int k, Int i, Int j) {
          const auto flow = [&](Int z, Int y, Int x) {
            return (c(k, i, j) + c(z, y, x)) * (u(z, y, x) - u(k, i, j));
          };
          r(k, i, j) = 0.5 * (flow(k - 1, i, j) + flow(k + 1, i, j) + flow(k, i - 1, j) + flow(k, i + 1, j) +
                              flow(k, i, j - 1) + flow(k, i, j + 1));
        });
  };
  return {run, values_of(r)};
}

Workload restriction() {
  const Int ny = sizes().ny, nx = sizes().nx;
  const auto fine = noise(1, 0, 1, ny + 1, nx + 1);
  const Array<double, 2> coarse("coarse", ny / 2 + 1, nx / 2 + 1);
  const auto run = [=] {
    weft::for_each(
        "restrict", Range({1, 1}, {ny / 2, nx / 2}), WEFT_KERNEL(Int i, Int j) {
          const Int y = 2 * i, x = 2 * j;
          const double edges = fine(y - 1, x) + fine(y + 1, x) + fine(y, x - 1) + fine(y, x + 1);
          const double corners =
              fine(y - 1, x - 1) + fine(y - 1, x + 1) + fine(y + 1, x - 1) + fine(y + 1, x + 1);
          coarse(i, j) = 0.25 * fine(y, x) + 0.125 * edges + 0.0625 * corners;
        });
  };
  return {run, values_of(coarse)};
}

Workload transposed_sweep() {
  const Int n = sizes().nx + 110;
  const auto u = noise(1, 0, 1, n, n);
  const Array<double, 2> turned("turned", n, n);
  const auto run = [=] {
    weft::for_each(
        "turn", Range({1, 0}, {n - 1, n}),
        WEFT_KERNEL(Int i, Int j) { turned(i, j) = 0.5 * u(j, i) + 0.25 * (u(j, i - 1) + u(j, i + 1)); });
  };
  return {run, values_of(turned)};
}

const everyday::Registration solvers_recipes{
    EVERYDAY_VARIANT,
    {{"cg-update", "two updates and a norm in one pass", cg_update},
     {"flat-jacobi", "a 5-point sweep with computed offsets", flat_jacobi},
     {"residual", "3-D diffusion with varying coefficients", residual},
     {"restriction", "full weighting to a coarser grid", restriction},
     {"transposed-sweep", "the transposed half step of ADI", transposed_sweep}}};

}  // namespace
}  // namespace EVERYDAY_NAMESPACE
