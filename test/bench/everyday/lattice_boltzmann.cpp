// Kernels of the lattice Boltzmann method, D2Q9.
#include "kernels.hpp"

namespace EVERYDAY_NAMESPACE {
namespace {

Workload collide_and_stream() {
  const Int ny = sizes().ny / 2, nx = sizes().nx;
  const auto f = noise<float>(1, 0.05, 0.15, 9, ny, nx);
  const auto solid = noise<int>(2, 0, 1.05, ny, nx);
  const Array<float, 3> next("next", 9, ny, nx);
  const float omega = 1.6F;
  const auto run = [=] {
    weft::for_each(
        "collide and stream", Range({1, 1}, {ny - 1, nx - 1}), WEFT_KERNEL(Int i, Int j) {
          const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
          const int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
          const float weight[9] = {4.F / 9,  1.F / 9,  1.F / 9,  1.F / 9, 1.F / 9,
                                   1.F / 36, 1.F / 36, 1.F / 36, 1.F / 36};
          float in[9], density = 0, u = 0, v = 0;
          for (int q = 0; q < 9; ++q) {
            in[q] = f(q, i - cy[q], j - cx[q]);
            density += in[q];
            u += static_cast<float>(cx[q]) * in[q];
            v += static_cast<float>(cy[q]) * in[q];
          }
          u /= density;
          v /= density;
          for (int q = 0; q < 9; ++q) {
            const float along = 3 * (static_cast<float>(cx[q]) * u + static_cast<float>(cy[q]) * v);
            const float balance =
                weight[q] * density * (1 + along + 0.5F * along * along - 1.5F * (u * u + v * v));
            next(q, i, j) = solid(i, j) != 0 ? in[opposite[q]] : in[q] + omega * (balance - in[q]);
          }
        });
  };
  return {run, values_of(next)};
}

Workload mean_speed() {
  const Int ny = sizes().ny, nx = sizes().nx;
  const auto density = noise<float>(1, 0.9, 1.1, ny, nx);
  const auto jx = noise<float>(2, -0.1, 0.1, ny, nx), jy = noise<float>(3, -0.1, 0.1, ny, nx);
  const auto solid = noise<int>(4, 0, 1.05, ny, nx);
  const Array<float> total("total", 1);
  const auto run = [=] {
    total(0) = weft::reduce(
        "speed", Range({1, 1}, {ny - 1, nx - 1}), 0.F, weft::plus, WEFT_KERNEL(Int i, Int j) {
          if (solid(i, j) != 0) return 0.F;
          return weft::sqrt(jx(i, j) * jx(i, j) + jy(i, j) * jy(i, j)) / density(i, j);
        });
  };
  return {run, values_of(total)};
}

const everyday::Registration lattice_boltzmann_recipes{
    EVERYDAY_VARIANT,
    {{"collide-and-stream", "a step with obstacles, in floats", collide_and_stream},
     {"mean-speed", "a sum over the fluid cells, in floats", mean_speed}}};

}  // namespace
}  // namespace EVERYDAY_NAMESPACE
