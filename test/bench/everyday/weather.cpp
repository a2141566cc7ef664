// Kernels of a weather model, on levels of a grid.
#include "choices.hpp"

namespace EVERYDAY_NAMESPACE {
namespace {

using Block = Array<double, 3>;

Workload saturation() {
  const Int nz = sizes().levels, ny = sizes().rows, nx = sizes().columns;
  const Block temperature = noise(1, 250, 305, nz, ny, nx), pressure = noise(2, 5e4, 1e5, nz, ny, nx);
  const Block vapour = noise(3, 0, 0.02, nz, ny, nx), cloud("cloud", nz, ny, nx);
  const auto run = [=] {
    weft::for_each(
        "saturation", Range{nz, ny, nx}, WEFT_KERNEL(Int k, Int i, Int j) {
          const double t = temperature(k, i, j);
          const double most = 380 / pressure(k, i, j) * weft::exp(17.27 * (t - 273) / (t - 36));
          const double excess = (vapour(k, i, j) - most) / (1 + most * 1.02e7 / ((t - 36) * (t - 36)));
          cloud(k, i, j) = weft::max(excess, 0.0);
        });
  };
  return {run, values_of(cloud)};
}

void rain(const Rain& d) {
  weft::for_each(
      "fall speed", Range{d.nz, d.ny, d.nx}, WEFT_KERNEL(Int k, Int i, Int j) {
        if (d.water(k, i, j) > 1e-6F) {
          d.out(k, i, j) =
              14.34F * weft::pow(d.density(k) * d.water(k, i, j), 0.1346F) * weft::sqrt(1.15F / d.density(k));
        } else {
          d.out(k, i, j) = 0;
        }
      });
}

Workload hyperdiffusion() {
  const Int nz = sizes().levels, ny = sizes().rows, nx = sizes().columns;
  const auto q = noise<float>(1, 0, 1, nz, ny, nx);
  const Array<float, 3> next("next", nz, ny, nx);
  const auto run = [=] {
    weft::for_each(
        "hyperdiffusion", Range({0, 2, 2}, {nz, ny - 2, nx - 2}), WEFT_KERNEL(Int k, Int i, Int j) {
          const auto laplacian = [&](Int y, Int x) {
            return 4 * q(k, y, x) - q(k, y - 1, x) - q(k, y + 1, x) - q(k, y, x - 1) - q(k, y, x + 1);
          };
          const auto flux = [&](Int y, Int x) {
            const float full = laplacian(y, x) - laplacian(i, j);
            return full * (q(k, y, x) - q(k, i, j)) < 0 ? 0 : full;
          };
          next(k, i, j) =
              q(k, i, j) + 0.02F * (flux(i - 1, j) + flux(i + 1, j) + flux(i, j - 1) + flux(i, j + 1));
        });
  };
  return {run, values_of(next)};
}

const everyday::Registration weather_recipes{
    EVERYDAY_VARIANT,
    {{"saturation", "condensation, with an exp", saturation},
     {"rain", "fall speeds, with a pow under an if, in floats", workload_of<Rain, rain>},
     {"hyperdiffusion", "fourth order with limited fluxes, in floats", hyperdiffusion}}};

}  // namespace
}  // namespace EVERYDAY_NAMESPACE
