// Kernels whose loops must vectorise. They are functors so that the check can find them by name.
#include <weft/core.hpp>

namespace kernels {

using weft::Array;
using weft::Index;

struct Triad {
  Array<double> a, b, c;
  void operator()(Index i) const { c(i) = a(i) + 3 * b(i); }
};

struct Stencil {
  Array<float, 3> u, v;
  void operator()(Index i, Index j, Index k) const {
    v(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) +
                 u(i, j, k + 1) - 6 * u(i, j, k);
  }
};

struct ColumnMajor {
  Array<double, 2, weft::ColMajor> u, v;
  void operator()(Index i, Index j) const { v(i, j) += 2 * u(i, j); }
};

struct Select {
  Array<float> x, y;
  void operator()(Index i) const { y(i) = x(i) > 0 ? 2 * x(i) : 0; }
};

struct Sine {
  Array<float> x, y;
  void operator()(Index i) const { y(i) = weft::sin(x(i)); }
};

struct Narrow {
  Array<double, 2> u, v;
  void operator()(int i, int j) const { v(i, j) = u(i, j - 1) + u(i, j + 1) + u(i - 1, j); }
};

struct Unsigned {
  Array<float> x, y;
  void operator()(unsigned i) const { y(i) = x(i - 1) + x(i + 1); }
};

struct Ramp {
  Array<double> y;
  void operator()(Index i) const { y(i) = 0.5 * static_cast<double>(i); }
};

struct Pieces {
  Array<double> x, y;
  void operator()(int i) const {
    const double t = x(i);
    y(i) = t < 2 ? 0 : t < 5 ? 2 * t : t < 8 ? t * t : t < 11 ? 1 - t : t < 14 ? 3 * t + 1 : t - 4;
  }
};

struct Directions {
  Array<float, 2> f;
  void operator()(int i) const {
    float density = 0;
    for (int q = 0; q < 19; ++q) density += f(q, i);
    f(0, i) = density * density;
  }
};

struct Nested {
  Array<double> x, y;
  void operator()(int i) const {
    const auto normal = [](double d) { return 0.5 + 0.5 * weft::erf(d); };
    y(i) = normal(x(i)) - normal(x(i) - 1);
  }
};

struct Dot {
  Array<double> x, y;
  double operator()(Index i) const { return x(i) * y(i); }
};

struct Product {
  Array<float, 2> a, b, c;
  void operator()(weft::Group<32, 32> g) const {
    weft::Tile<float, 32, 32> a_tile;
    weft::Tile<float, 32, 32> b_tile;
    auto sum = g.per_item(0.0F);
    for (Index start = 0; start < a.extent(1); start += 32) {
      g.each([&](auto it) {
        a_tile(it.local(0), it.local(1)) = a(it.global(0), start + it.local(1));
        b_tile(it.local(0), it.local(1)) = b(start + it.local(0), it.global(1));
      });
      g.each([&](auto it) {
        float partial = sum(it);
        WEFT_UNROLL
        for (int k = 0; k < 32; ++k) partial += a_tile(it.local(0), k) * b_tile(k, it.local(1));
        sum(it) = partial;
      });
    }
    g.each([&](auto it) { c(it.global(0), it.global(1)) = sum(it); });
  }
};

struct Iterate {
  bool operator()(float& z) const {
    z = z * z + 0.3F;
    return z < 2;
  }
};

struct PairForces {
  using Vector = weft::Vec<double, 3>;
  Array<Vector> x, force;
  Array<int, 2> near;
  void operator()(weft::Team team, int i) const {
    const Vector here = x(i);
    const Vector total = team.reduce(near.extent(1), Vector{}, weft::plus, [&](int k) {
      const Vector d = here - x(near(i, k));
      if (weft::dot(d, d) > 6) return Vector{};
      return d / weft::dot(d, d);
    });
    team.once([&] { force(i) = total; });
  }
};

struct Levels {
  Array<float, 2> u, v;
  void operator()(weft::Team team, Index i) const {
    team.each(u.extent(1), [&](Index k) { v(i, k) += u(i, k) * static_cast<float>(k); });
  }
};

float defined_elsewhere(float value);

struct Opaque {
  Array<float> x;
  void operator()(Index i) const { x(i) += 2 * defined_elsewhere(x(i)); }
};

double launch_all(Index n) {
  weft::for_each(n, Triad{});
  weft::for_each(weft::Range{n, n, n}, Stencil{});
  weft::for_each(weft::Range<2, weft::ColMajor>(n, n), ColumnMajor{});
  weft::for_each(n, Select{});
  weft::for_each(n, Sine{});
  weft::for_each(weft::Range{n, n}, Narrow{});
  weft::for_each(n, Unsigned{});
  weft::for_each(n, Ramp{});
  weft::for_each(n, Pieces{});
  weft::for_each(n, Directions{});
  weft::for_each(n, Nested{});
  weft::for_each(n, PairForces{});
  weft::for_each(n, Levels{});
  weft::for_each(n, Opaque{});
  const Array<float> starts;
  weft::for_lanes(n, [=](Index i) { return starts(i); }, Iterate{}, [=](Index i, float z) { starts(i) = z; });
  weft::for_groups<32, 32>(weft::Range{n, n}, Product{});
  return weft::reduce(n, 0.0, weft::plus, Dot{});
}

}  // namespace kernels
