// Five long kernels of a code for hexahedral meshes. Each gathers an element's eight corners.
#include <weft/core.hpp>

namespace solid {

using Field = weft::Array<double>;
using Corners = weft::Array<double, 2>;

struct Mesh {
  weft::Array<int, 2> nodes;
  Field x, y, z, u, v, w;
  Field pressure, stiffness, size, length, stretch_x, stretch_y, stretch_z;
  Corners force_x, force_y, force_z;
};

namespace {

// Where a corner lies along an axis of the reference cube.
WEFT_FUNCTION double side(int corner, int axis) { return (corner >> axis & 1) != 0 ? 1 : -1; }

WEFT_FUNCTION void gather(const Mesh& mesh, int element, const Field& a, const Field& b, const Field& c,
                          double (&to)[3][8]) {
  for (int corner = 0; corner < 8; ++corner) {
    const int node = mesh.nodes(element, corner);
    to[0][corner] = a(node);
    to[1][corner] = b(node);
    to[2][corner] = c(node);
  }
}

WEFT_FUNCTION void cross(const double (&a)[3], const double (&b)[3], double (&to)[3]) {
  to[0] = a[1] * b[2] - a[2] * b[1];
  to[1] = a[2] * b[0] - a[0] * b[2];
  to[2] = a[0] * b[1] - a[1] * b[0];
}

WEFT_FUNCTION double dot(const double (&a)[3], const double (&b)[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// A field's derivatives along the reference axes, at the centre.
WEFT_FUNCTION void slopes(const double (&at)[3][8], double (&along)[3][3]) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int k = 0; k < 3; ++k) {
      double sum = 0;
      for (int corner = 0; corner < 8; ++corner) sum += side(corner, axis) * at[k][corner];
      along[axis][k] = 0.125 * sum;
    }
  }
}

// Gives the gradients of the shape functions times the volume, and returns that.
WEFT_FUNCTION double shape_gradients(const double (&at)[3][8], double (&gradient)[3][8]) {
  double along[3][3], dual[3][3];
  slopes(at, along);
  cross(along[1], along[2], dual[0]);
  cross(along[2], along[0], dual[1]);
  cross(along[0], along[1], dual[2]);
  for (int k = 0; k < 3; ++k) {
    for (int corner = 0; corner < 8; ++corner)
      gradient[k][corner] =
          side(corner, 0) * dual[0][k] + side(corner, 1) * dual[1][k] + side(corner, 2) * dual[2][k];
  }
  return 8 * dot(along[0], dual[0]);
}

// The area vector of the face whose corners are a, b, c and d, in that order.
WEFT_FUNCTION void face(const double (&at)[3][8], int a, int b, int c, int d, double (&area)[3]) {
  const double one[3] = {at[0][c] - at[0][a], at[1][c] - at[1][a], at[2][c] - at[2][a]};
  const double other[3] = {at[0][d] - at[0][b], at[1][d] - at[1][b], at[2][d] - at[2][b]};
  cross(one, other, area);
  for (double& part : area) part *= 0.5;
}

WEFT_FUNCTION void share_face(const double (&at)[3][8], int a, int b, int c, int d, double (&normal)[3][8]) {
  double area[3];
  face(at, a, b, c, d, area);
  for (int k = 0; k < 3; ++k) {
    normal[k][a] += 0.25 * area[k];
    normal[k][b] += 0.25 * area[k];
    normal[k][c] += 0.25 * area[k];
    normal[k][d] += 0.25 * area[k];
  }
}

WEFT_FUNCTION void corner_normals(const double (&at)[3][8], double (&normal)[3][8]) {
  for (auto& row : normal) {
    for (double& part : row) part = 0;
  }
  share_face(at, 0, 2, 3, 1, normal);
  share_face(at, 4, 5, 7, 6, normal);
  share_face(at, 0, 1, 5, 4, normal);
  share_face(at, 2, 6, 7, 3, normal);
  share_face(at, 0, 4, 6, 2, normal);
  share_face(at, 1, 3, 7, 5, normal);
}

WEFT_FUNCTION double squared_area(const double (&at)[3][8], int a, int b, int c, int d) {
  double area[3];
  face(at, a, b, c, d, area);
  return dot(area, area);
}

WEFT_FUNCTION double largest_face(const double (&at)[3][8]) {
  double most = weft::max(squared_area(at, 0, 2, 3, 1), squared_area(at, 4, 5, 7, 6));
  most = weft::max(most, weft::max(squared_area(at, 0, 1, 5, 4), squared_area(at, 2, 6, 7, 3)));
  most = weft::max(most, weft::max(squared_area(at, 0, 4, 6, 2), squared_area(at, 1, 3, 7, 5)));
  return weft::sqrt(most);
}

}  // namespace

void pressure_forces(const Mesh& mesh, int elements) {
  weft::for_each(
      "pressure", elements, WEFT_KERNEL(int e) {
        double at[3][8], gradient[3][8], normal[3][8];
        gather(mesh, e, mesh.x, mesh.y, mesh.z, at);
        mesh.size(e) = shape_gradients(at, gradient);
        corner_normals(at, normal);
        for (int corner = 0; corner < 8; ++corner) {
          mesh.force_x(e, corner) = mesh.pressure(e) * normal[0][corner];
          mesh.force_y(e, corner) = mesh.pressure(e) * normal[1][corner];
          mesh.force_z(e, corner) = mesh.pressure(e) * normal[2][corner];
        }
      });
}

void hourglass_forces(const Mesh& mesh, int elements) {
  weft::for_each(
      "hourglass", elements, WEFT_KERNEL(weft::Index index) {
        const int e = static_cast<int>(index);
        const double modes[4][8] = {{1, -1, -1, 1, 1, -1, -1, 1},
                                    {1, 1, -1, -1, -1, -1, 1, 1},
                                    {1, -1, 1, -1, -1, 1, -1, 1},
                                    {-1, 1, 1, -1, 1, -1, -1, 1}};
        double at[3][8], speed[3][8], normal[3][8], shape[4][8], force[3][8] = {};
        gather(mesh, e, mesh.x, mesh.y, mesh.z, at);
        gather(mesh, e, mesh.u, mesh.v, mesh.w, speed);
        corner_normals(at, normal);
        const double inverse = 1 / mesh.size(e);
        for (int mode = 0; mode < 4; ++mode) {
          double amount[3] = {};
          for (int k = 0; k < 3; ++k) {
            for (int corner = 0; corner < 8; ++corner) amount[k] += modes[mode][corner] * at[k][corner];
          }
          for (int corner = 0; corner < 8; ++corner)
            shape[mode][corner] = modes[mode][corner] -
                                  inverse * (normal[0][corner] * amount[0] + normal[1][corner] * amount[1] +
                                             normal[2][corner] * amount[2]);
        }
        for (int k = 0; k < 3; ++k) {
          for (const auto& pattern : shape) {
            double rate = 0;
            for (int corner = 0; corner < 8; ++corner) rate += pattern[corner] * speed[k][corner];
            for (int corner = 0; corner < 8; ++corner) force[k][corner] += rate * pattern[corner];
          }
        }
        for (int corner = 0; corner < 8; ++corner) {
          mesh.force_x(e, corner) -= mesh.stiffness(e) * force[0][corner];
          mesh.force_y(e, corner) -= mesh.stiffness(e) * force[1][corner];
          mesh.force_z(e, corner) -= mesh.stiffness(e) * force[2][corner];
        }
      });
}

void kinematics(const Mesh& mesh, int elements, double dt) {
  weft::for_each(
      "kinematics", elements, WEFT_KERNEL(weft::Index index) {
        const int e = static_cast<int>(index);
        double at[3][8], speed[3][8], gradient[3][8], stretch[3] = {};
        gather(mesh, e, mesh.x, mesh.y, mesh.z, at);
        gather(mesh, e, mesh.u, mesh.v, mesh.w, speed);
        mesh.length(e) = shape_gradients(at, gradient) / largest_face(at);
        for (int k = 0; k < 3; ++k) {
          for (int corner = 0; corner < 8; ++corner) at[k][corner] -= 0.5 * dt * speed[k][corner];
        }
        const double inverse = 1 / shape_gradients(at, gradient);
        for (int k = 0; k < 3; ++k) {
          for (int corner = 0; corner < 8; ++corner) stretch[k] += gradient[k][corner] * speed[k][corner];
        }
        mesh.stretch_x(e) = inverse * stretch[0];
        mesh.stretch_y(e) = inverse * stretch[1];
        mesh.stretch_z(e) = inverse * stretch[2];
      });
}

// The elements lie in rows here.
void viscosity(const Mesh& mesh, int rows, int columns) {
  weft::for_each(
      "viscosity", weft::Range{rows, columns}, WEFT_KERNEL(int i, int j) {
        const int e = i * columns + j;
        double at[3][8], speed[3][8], along[3][3], shear[3][3], squeeze = 0;
        gather(mesh, e, mesh.x, mesh.y, mesh.z, at);
        gather(mesh, e, mesh.u, mesh.v, mesh.w, speed);
        slopes(at, along);
        slopes(speed, shear);
        for (int axis = 0; axis < 3; ++axis) {
          double across[3];
          cross(along[(axis + 1) % 3], along[(axis + 2) % 3], across);
          const double jump = dot(across, shear[axis]) / weft::sqrt(dot(across, across));
          if (jump < 0) squeeze += jump * jump;
        }
        mesh.stiffness(e) = 0.01 + squeeze * largest_face(at);
      });
}

double time_step(const Mesh& mesh, int elements) {
  return weft::reduce(
      "time step", elements, 1e30, weft::min, WEFT_KERNEL(int e) {
        double at[3][8], speed[3][8], gradient[3][8], divergence = 0;
        gather(mesh, e, mesh.x, mesh.y, mesh.z, at);
        gather(mesh, e, mesh.u, mesh.v, mesh.w, speed);
        const double volume = shape_gradients(at, gradient);
        for (int k = 0; k < 3; ++k) {
          for (int corner = 0; corner < 8; ++corner) divergence += gradient[k][corner] * speed[k][corner];
        }
        return volume / (largest_face(at) * weft::sqrt(mesh.pressure(e)) + weft::abs(divergence));
      });
}

}  // namespace solid
