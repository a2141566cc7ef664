// Each `says:` comment is an expression that the report for the next line must match.
#include <cmath>
#include <cstdio>
#include <weft/core.hpp>

using weft::Array;
using weft::Index;

double defined_elsewhere(double x);

struct Scale {
  Array<double, 2, weft::ColMajor> a;
  // says: "scale": vectorised
  void operator()(int i, int j) const { a(i, j) *= 2; }
};

template <class T>
void triple(const Array<T>& x) {
  // says: vectorised
  weft::for_each(x.size(), WEFT_KERNEL(Index i) { x(i) *= 3; });
}

double fast(const Array<double>& x, const Array<double>& y, const Scale& scale, int n) {
  triple(x);
  triple(Array<float>(n));
  weft::for_each("scale", weft::indices(scale.a), scale);
  // says: "bins, \(normal\)": vectorised
  const auto nested = WEFT_KERNEL(int i) {
    const auto normal = [](double d) { return 0.5 + 0.5 * weft::erf(d); };
    y(i) = normal(x(i)) - normal(x(i) - 1);
  };
  weft::for_each("bins, (normal)", n, nested);
  // says: vectorised as a copy or a fill
  weft::for_each(n, WEFT_KERNEL(int i) { y(i) = 0; });
  // says: vectorised
  const auto group = WEFT_KERNEL(weft::Group<64> g) {
    g.each([&](auto item) { y(item.global()) = x(item.global()) + 1; });
  };
  weft::for_groups<64>(n, group);
  // says: "norm": vectorised
  return weft::reduce(weft::host(), "norm", n, 0.0, weft::plus, WEFT_KERNEL(auto i) { return x(i) * x(i); });
}

void lanes(const Array<double>& x, int n) {
  // says: vectorised
  const auto start = WEFT_KERNEL(int i) { return x(i); };
  const auto step = WEFT_KERNEL(double& z) { return (z = z * z + 0.3) < 2; };
  weft::for_lanes(n, start, step, WEFT_KERNEL(int i, double z) { x(i) = z; });
}

void slow(const Array<double>& x, const Array<double>& y, const Array<double, 2>& a, int n) {
  // says: scalar: it calls std::exp, .*\. Call weft::exp
  weft::for_each(n, WEFT_KERNEL(int i) { y(i) = std::exp(x(i)); });
  // says: scalar: it holds an inner sum, .*weft::Team
  const auto row_sum = WEFT_KERNEL(int i) {
    double sum = 0;
    for (int k = 0; k < n; ++k) sum += a(i, k);
    y(i) = sum;
  };
  weft::for_each(n, row_sum);
  // says: scalar: it holds an inner loop, .*weft::for_packs
  const auto iterate = WEFT_KERNEL(int i) {
    double z = x(i);
    for (int k = 0; k < n; ++k) z = z * a(k, i) + std::exp(z);
    y(i) = z;
  };
  weft::for_each(n, iterate);
  // says: vectorised in packs of 4 items
  const auto row_sums = WEFT_KERNEL(weft::PackIndex<4> i) {
    weft::Pack<double, 4> sum = 0;
    for (int k = 0; k < n; ++k) sum += a(i, k);
    y(i) = sum;
  };
  weft::for_packs<4>(n, row_sums);
  // says: scalar: it holds an atomic\. Use weft::reduce
  weft::for_each(n, WEFT_KERNEL(int i) { weft::atomic_add(y(0), x(i)); });
  // says: scalar: it calls defined_elsewhere, which is not inlined\. Define
  weft::for_each(n, WEFT_KERNEL(int i) { y(i) = defined_elsewhere(x(i)); });
  // says: scalar: it divides integers.*Write
  weft::for_each(n, WEFT_KERNEL(int i) { y(i) = x((i + 1) % n); });
  // says: (scalar: it uses elements at a stride|vectorised .* one by one).* fastest index
  weft::for_each(weft::Range{n, n}, WEFT_KERNEL(int i, int j) { a(j, i) *= 2; });
}

WEFT_FUNCTION double at_corner(const Array<double>& x, const Array<int, 2>& nodes, int element, int corner) {
  const int node = nodes(element, corner);
  return x(node);
}

// The remedies that suit other kernels would slow these.
void irregular(const Array<double>& x, const Array<double>& y, const Array<int, 2>& nodes, int n) {
  // says: scalar: it holds an inner loop, at line [0-9]+\. Leave it so
  const auto gathers = WEFT_KERNEL(int i) {
    double z = 1;
    for (int k = 0; k < n; ++k) z = z * at_corner(x, nodes, i, k) + 1;
    y(i) = z;
  };
  weft::for_each(n, gathers);
  // says: scalar: it holds an inner sum, .*weft::Team
  const auto neighbours = WEFT_KERNEL(int i) {
    double sum = 0;
    for (int k = 0; k < nodes(i, 0); ++k) sum += x(nodes(i, k + 1));
    y(i) = sum;
  };
  weft::for_each(n, neighbours);
  // says: vectorised
  const auto in_a_team = WEFT_KERNEL(weft::Team team, int i) {
    const double sum = team.reduce(n, 0.0, weft::plus, [&](int k) { return x(k) * x(k + i); });
    team.once([&] { y(i) = sum; });
  };
  weft::for_each(n, in_a_team);
  // says: scalar: it reads or writes through indices that it loads\. Leave it so
  weft::for_each(n, WEFT_KERNEL(int i) { y(nodes(0, i)) = x(i); });
  // says: scalar: it reads or writes through indices that it loads\. Leave it so
  weft::for_each(n, WEFT_KERNEL(int i) { y(nodes(0, i)) = std::cbrt(x(i)); });
  // says: scalar: it holds an atomic\.$
  weft::for_each(n, WEFT_KERNEL(int i) { weft::atomic_add(y(nodes(0, i)), x(i)); });
  // says: scalar: it calls printf, which takes one item at a time\. If that reports an error
  const auto prints = WEFT_KERNEL(int i) {
    if (x(i) < 0) std::printf("item %d is negative; for (each) see i / n", i);
  };
  weft::for_each(n, prints);
}

void flat(const Array<double>& x, const Array<double>& y, int n, int width) {
  // says: "interior": .*it splits its index with / and %\. Launch over a weft::Range of rank 2
  weft::for_each("interior", n, [=](int index) {
    const int column = index % width, row = index / width;
    if (column > 0 && row > 0) y(index) = x(index - 1) + x(index - width);
  });
  // says: .*it splits its index with / and %
  weft::for_each(n, WEFT_KERNEL(int i) { y(i) = x(i / 100) * x(i - i / 100 * 100); });
}
