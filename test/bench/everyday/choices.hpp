// The data of two kernels whose conditions keep one compiler from vectorising them. ./in_packs has each in
// packs.
#pragma once

#include "kernels.hpp"

namespace EVERYDAY_NAMESPACE {

struct Rain {
  Int nz = sizes().levels, ny = sizes().rows, nx = sizes().columns;
  Array<float, 3> water = noise<float>(1, -1e-3, 3e-3, nz, ny, nx), out{"speed", nz, ny, nx};
  Array<float> density = noise<float>(2, 0.4, 1.2, nz);
};

struct DonorCell {
  Int ny = sizes().ny, nx = sizes().nx;
  Array<double, 2> flow = noise(1, -0.4, 0.4, ny, nx), density = noise(2, 1, 2, ny, nx), out{"flux", ny, nx};
};

}  // namespace EVERYDAY_NAMESPACE
