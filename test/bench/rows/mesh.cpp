// The kernels of a Lagrangian code on an unstructured mesh of hexahedra, plain and tuned, beside Kokkos.
#include <weft/weft.hpp>

#include "harness/bench.hpp"
#include "peers/kokkos.hpp"

namespace {

using weft::Array;
using weft::Index;

template <class T>
using Point = weft::Vec<T, 3>;

// Bit k of a corner's number says on which side of axis k it lies.
constexpr int corners = 8;
constexpr double side_of(int corner, int axis) { return (corner >> axis & 1) != 0 ? 1 : -1; }

template <class T>
struct Corners {
  Point<T> at[corners];
};

template <class T, class Field, class Node>
WEFT_INLINE Corners<T> gathered(const Field (&field)[3], const Node& node) {
  Corners<T> values;
  WEFT_UNROLL
  for (int c = 0; c < corners; ++c) {
    const auto n = node(c);
    values.at[c] = Point<T>{T(field[0](n)), T(field[1](n)), T(field[2](n))};
  }
  return values;
}

// The sum of the corners' values, each with the sign of its sides along the axes in a mask.
template <class T>
WEFT_INLINE Point<T> mode(const Corners<T>& values, int axes) {
  Point<T> sum = values.at[corners - 1];
  WEFT_UNROLL
  for (int c = 0; c < corners - 1; ++c) sum += values.at[c] * (__builtin_parity(~c & axes) != 0 ? -1.0 : 1.0);
  return sum;
}

template <class T>
WEFT_INLINE T volume_of(const Corners<T>& x) {
  return weft::dot(mode(x, 1), weft::cross(mode(x, 2), mode(x, 4))) / 64;
}

// The pressure's push on each corner, and a drag on the four motions that leave the volume as it is.
template <class T, class Store>
WEFT_INLINE void find_forces(const Corners<T>& x, const Corners<T>& v, const T& pressure,
                             const Store& store) {
  const Point<T> a = mode(x, 1), b = mode(x, 2), c = mode(x, 4);
  const Point<T> faces[] = {weft::cross(b, c), weft::cross(c, a), weft::cross(a, b)};
  const T per_volume = 1 / weft::dot(a, faces[0]);
  Corners<T> slope, force;
  WEFT_UNROLL
  for (int k = 0; k < corners; ++k) {
    slope.at[k] = faces[0] * side_of(k, 0) + faces[1] * side_of(k, 1) + faces[2] * side_of(k, 2);
    force.at[k] = slope.at[k] * (pressure / 64);
  }
  WEFT_UNROLL
  for (int m = 0; m < 4; ++m) {
    const int axes = m == 0 ? 3 : 4 + m;
    const Point<T> warp = mode(x, axes) * per_volume;
    T shape[corners];
    Point<T> motion{};
    WEFT_UNROLL
    for (int k = 0; k < corners; ++k) {
      shape[k] = (__builtin_parity(~k & axes) != 0 ? -1.0 : 1.0) - weft::dot(slope.at[k], warp);
      motion += v.at[k] * shape[k];
    }
    WEFT_UNROLL
    for (int k = 0; k < corners; ++k) force.at[k] -= motion * (0.01 * shape[k]);
  }
  WEFT_UNROLL
  for (int k = 0; k < corners; ++k) store(k, force.at[k]);
}

enum class Step { volumes, forces, nodes };

// A cube, numbered as a generator would. No kernel knows that.
struct Mesh {
  int side, elements = side * side * side, nodes = (side + 1) * (side + 1) * (side + 1);
  Array<int, 2> node{elements, corners};
  Array<int> starts{nodes + 1}, corner{corners * elements};  // the corners at each node
  Array<double> x[3], v[3], pressure{elements};

  explicit Mesh(int count) : side(count) {
    const int row = side + 1, steps[] = {1, row, row * row};
    for (int axis = 0; axis < 3; ++axis) {
      x[axis] = Array<double>(nodes);
      v[axis] = Array<double>(nodes);
      for (int n = 0; n < nodes; ++n) {
        weft::Random random(static_cast<std::uint64_t>(axis), n);
        x[axis](n) = static_cast<double>(n / steps[axis] % row) + random.uniform(-0.2, 0.2);
        v[axis](n) = random.uniform(-1.0, 1.0);
      }
    }
    for (int e = 0; e < elements; ++e) {
      pressure(e) = 1 + e % 7;
      for (int c = 0; c < corners; ++c) {
        node(e, c) =
            (e % side + c % 2) + (e / side % side + c / 2 % 2) * row + (e / side / side + c / 4) * row * row;
        ++starts(node(e, c));
      }
    }
    for (int n = 0; n < nodes; ++n) starts(n + 1) += starts(n);
    for (int at = corners * elements - 1; at >= 0; --at) corner(--starts(node.data()[at])) = at;
  }
};

// The plain kernels, for weft's arrays or Kokkos's views.
template <class Library>
struct Plain {
  template <class T, int Rank = 1>
  using View = typename Library::template View<T, Rank>;

  View<int, 2> node;
  View<int> starts, corner;
  View<double> x[3], v[3], pressure, volume, on_node[3];
  View<double, 2> on_corner[3];

  explicit Plain(const Mesh& mesh)
      : node(Library::of(mesh.node)),
        starts(Library::of(mesh.starts)),
        corner(Library::of(mesh.corner)),
        pressure(Library::of(mesh.pressure)),
        volume("volume", mesh.elements) {
    for (int axis = 0; axis < 3; ++axis) {
      x[axis] = Library::of(mesh.x[axis]);
      v[axis] = Library::of(mesh.v[axis]);
      on_node[axis] = View<double>("on node", mesh.nodes);
      on_corner[axis] = View<double, 2>("on corner", mesh.elements, corners);
    }
  }

  void run(Step step) const {
    const auto elements = static_cast<int>(volume.size()), nodes = static_cast<int>(x[0].size());
    if (step == Step::volumes) {
      Library::each(elements, [*this](int e) {
        volume(e) = volume_of(gathered<double>(x, [&](int c) { return node(e, c); }));
      });
    } else if (step == Step::forces) {
      Library::each(elements, [*this](int e) {
        const auto at = [&](int c) { return node(e, c); };
        find_forces(gathered<double>(x, at), gathered<double>(v, at), pressure(e),
                    [&](int c, const Point<double>& force) {
                      for (int axis = 0; axis < 3; ++axis) on_corner[axis](e, c) = force[axis];
                    });
      });
    } else {
      Library::each(nodes, [*this](int n) {
        Point<double> sum{};
        for (int k = starts(n); k < starts(n + 1); ++k) {
          for (int axis = 0; axis < 3; ++axis) sum[axis] += on_corner[axis].data()[corner(k)];
        }
        for (int axis = 0; axis < 3; ++axis) on_node[axis](n) = sum[axis];
      });
    }
  }
};

struct InWeft {
  template <class T, int Rank>
  using View = Array<T, Rank>;
  template <class A>
  static A of(const A& array) {
    return array;
  }
  template <class Kernel>
  static void each(int count, const Kernel& kernel) {
    weft::for_each(count, kernel);
  }
};

#ifdef BENCH_HAS_KOKKOS
struct InKokkos {
  template <class T, int Rank>
  using View = Kokkos::View<std::conditional_t<Rank == 1, T*, T**>, Kokkos::LayoutRight>;
  template <class T>
  static View<T, 1> of(const Array<T>& array) {
    return View<T, 1>(array.data(), array.size());
  }
  static View<int, 2> of(const Array<int, 2>& array) {
    return View<int, 2>(array.data(), array.extent(0), array.extent(1));
  }
  template <class Kernel>
  static void each(int count, const Kernel& kernel) {
    Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::IndexType<int>>(0, count),
                         [=](int i) __attribute__((flatten)) { kernel(i); });
  }
};
#endif

// In packs, with a pack's width of rows stored together. The last block repeats the last element.
struct Tuned {
  static constexpr int width = weft::pack_size<double>;
  using Lanes = weft::PackIndex<width>;
  using Doubles = weft::Pack<double, width>;
  using Ints = weft::Pack<int, width>;

  int blocks, nodes;
  Array<int, 3> node{blocks, corners, width};
  Array<int, 2> corner{corners, nodes};  // a node with fewer names a place that stays zero
  Array<double> x[3], v[3], pressure{blocks * width}, volume{blocks * width}, on_node[3], on_corner[3];

  explicit Tuned(const Mesh& mesh) : blocks((mesh.elements + width - 1) / width), nodes(mesh.nodes) {
    for (int e = 0; e < blocks * width; ++e) {
      pressure(e) = mesh.pressure(weft::min(e, mesh.elements - 1));
      for (int c = 0; c < corners; ++c)
        node(e / width, c, e % width) = mesh.node(weft::min(e, mesh.elements - 1), c);
    }
    weft::fill(corner, blocks * corners * width);
    for (int n = 0; n < nodes; ++n) {
      for (int k = mesh.starts(n); k < mesh.starts(n + 1); ++k) {
        const int e = mesh.corner(k) / corners, c = mesh.corner(k) % corners;
        corner(k - mesh.starts(n), n) = (e / width * corners + c) * width + e % width;
      }
    }
    for (int axis = 0; axis < 3; ++axis) {
      x[axis] = mesh.x[axis];
      v[axis] = mesh.v[axis];
      on_node[axis] = Array<double>(nodes);
      on_corner[axis] = Array<double>(blocks * corners * width + 1);
    }
  }

  void run(Step step) const {
    if (step == Step::volumes) {
      weft::for_packs<width>(weft::Range{blocks, width}, [*this](int block, Lanes lane) {
        volume(lane + block * width) =
            volume_of(gathered<Doubles>(x, [&](int c) { return Ints(node(block, c, lane)); }));
      });
    } else if (step == Step::forces) {
      weft::for_packs<width>(weft::Range{blocks, width}, [*this](int block, Lanes lane) {
        const auto at = [&](int c) { return Ints(node(block, c, lane)); };
        find_forces(gathered<Doubles>(x, at), gathered<Doubles>(v, at),
                    Doubles(pressure(lane + block * width)), [&](int c, const Point<Doubles>& force) {
                      for (int axis = 0; axis < 3; ++axis)
                        on_corner[axis](lane + (block * corners + c) * width) = force[axis];
                    });
      });
    } else {
      weft::for_packs<width>(nodes, [*this](Lanes n) {
        Point<Doubles> sum{};
        for (int k = 0; k < corners; ++k) {
          const Ints at = corner(k, n);
          for (int axis = 0; axis < 3; ++axis) sum[axis] += on_corner[axis](at);
        }
        for (int axis = 0; axis < 3; ++axis) on_node[axis](n) = sum[axis];
      });
    }
  }
};

template <class Subject>
void compare(bench::Row& row, Step step, double target) {
  const Mesh mesh(static_cast<int>(row.scaled(30, 3)));
  row.work(mesh.elements, "elements");
  const Plain<InWeft> expected(mesh);
  const auto run_all = [](const auto& code) {
    for (const Step each : {Step::volumes, Step::forces, Step::nodes}) code.run(each);
  };
  run_all(expected);
  const auto add = [&](const char* name, double least, const auto& code) {
    run_all(code);
    const auto agrees = [&, code] {
      run_all(code);
      const auto near = [](double a, double b) { return weft::abs(a - b) < 1e-10; };
      return bench::all_of(mesh.elements, [&](long e) { return near(code.volume(e), expected.volume(e)); }) &&
             bench::all_of(3L * mesh.nodes, [&](long at) {
               return near(code.on_node[at % 3](at / 3), expected.on_node[at % 3](at / 3));
             });
    };
    row.add({.name = name, .target = least, .run = [code, step] { code.run(step); }, .check = agrees});
  };
  add("weft", 0, Subject(mesh));
#ifdef BENCH_HAS_KOKKOS
  bench::start_kokkos();
  add("Kokkos", target, Plain<InKokkos>(mesh));
#else
  bench::skip_kokkos(row, target);
#endif
  row.measure();
}

auto plain(Step step) {
  return [=](bench::Row& row) { compare<Plain<InWeft>>(row, step, 0.95); };
}
auto tuned(Step step) {
  return [=](bench::Row& row) { compare<Tuned>(row, step, 2); };
}

const bench::Registration rows{
    {"mesh/plain/volumes", "30^3 hexahedra gather their corners", plain(Step::volumes)},
    {"mesh/plain/forces", "a long element kernel that fills (n, 8) temporaries", plain(Step::forces)},
    {"mesh/plain/nodes", "each node sums its corners' forces", plain(Step::nodes)},
    {"mesh/tuned/volumes", "the first in packs", tuned(Step::volumes)},
    {"mesh/tuned/forces", "the second in packs, with their width of rows stored together",
     tuned(Step::forces)},
    {"mesh/tuned/nodes", "the third in packs", tuned(Step::nodes)}};

}  // namespace
