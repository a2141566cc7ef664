// The data of the kernels that hold a loop of their own. Each kernel has a plain form, and in ./in_packs a
// form in packs and one in vector types.
#pragma once

#include "kernels.hpp"

namespace EVERYDAY_NAMESPACE {

struct PairForces {
  Int n = sizes().particles / 25, most = 48;
  Array<double> x = noise(1, 0, 4, n), y = noise(2, 0, 4, n), z = noise(3, 0, 4, n);
  Array<int> counts = noise<int>(4, 32, static_cast<double>(most), n);
  Array<int, 2> neighbours = noise<int>(5, 0, static_cast<double>(n), n, most);
  Array<double, 2> out{"force", n, 3};
};

struct CsrProduct {
  static Array<int> row_starts(Int rows) {
    const auto result = noise<int>(1, 5, 15, rows + 1);
    result(0) = 0;
    for (Int row = 0; row < rows; ++row) result(row + 1) += result(row);
    return result;
  }
  Int n = sizes().particles / 5;
  Array<int> starts = row_starts(n), columns = noise<int>(2, 0, static_cast<double>(n), starts(n));
  Array<double> values = noise(3, -1, 1, starts(n)), x = noise(4, -1, 1, n), out{"y", n};
};

struct EllProduct {
  Int n = sizes().particles / 5;
  Array<int, 2> columns = noise<int>(1, 0, static_cast<double>(n), 7, n);
  Array<double, 2> values = noise(2, -1, 1, 7, n);
  Array<double> x = noise(3, -1, 1, n), out{"y", n};
};

struct ColumnSolve {
  Int nz = sizes().levels, ny = sizes().rows, nx = sizes().columns;
  Array<double, 3> mixing = noise(1, 0.1, 1, nz, ny, nx), q = noise(2, 0, 1, nz, ny, nx);
  Array<double, 3> upper{"upper", nz, ny, nx}, out{"next", nz, ny, nx};
};

struct ColumnMass {
  Int nz = sizes().levels, ny = sizes().rows, nx = sizes().columns;
  Array<double, 3> density = noise(1, 0.4, 1.2, nz, ny, nx);
  Array<double> thickness = noise(2, 50, 400, nz);
  Array<double, 2> out{"mass", ny, nx};
};

struct Filter {
  Int n = sizes().particles / 2, taps = sizes().levels - 11;
  Array<float> weights = noise<float>(1, -0.2, 0.2, taps), signal = noise<float>(2, -1, 1, n + taps),
               out{"out", n};
};

struct Gravity {
  Int n = sizes().particles / 200;
  Array<float> x = noise<float>(1, -1, 1, n), y = noise<float>(2, -1, 1, n), z = noise<float>(3, -1, 1, n);
  Array<float> mass = noise<float>(4, 0.001, 0.003, n);
  Array<float, 2> out{"acceleration", 3, n};
};

struct EscapeTime {
  Int ny = sizes().rows, nx = sizes().nx, most = 48;
  double step_x = 2.6 / static_cast<double>(nx), step_y = 1.2 / static_cast<double>(ny);
  Array<int, 2> out{"steps", ny, nx};
};

struct MatrixProduct {
  Int n = sizes().columns + 30;
  Array<double, 2> a = noise(1, -1, 1, n, n), b = noise(2, -1, 1, n, n), out{"c", n, n};
};

}  // namespace EVERYDAY_NAMESPACE
