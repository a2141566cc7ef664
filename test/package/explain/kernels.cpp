// Each `says:` comment is an expression that the report for the next line must match.
#include <cmath>
#include <weft/core.hpp>

using weft::Array;
using weft::Index;

double defined_elsewhere(double x);

struct Scale {
  Array<double, 2, weft::ColMajor> a;
  // says: vectorised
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
  weft::for_each(weft::indices(scale.a), scale);
  // says: vectorised
  const auto nested = WEFT_KERNEL(int i) {
    const auto normal = [](double d) { return 0.5 + 0.5 * weft::erf(d); };
    y(i) = normal(x(i)) - normal(x(i) - 1);
  };
  weft::for_each(n, nested);
  // says: vectorised as a copy or a fill
  weft::for_each(n, WEFT_KERNEL(int i) { y(i) = 0; });
  // says: vectorised
  const auto group = WEFT_KERNEL(weft::Group<64> g) {
    g.each([&](auto item) { y(item.global()) = x(item.global()) + 1; });
  };
  weft::for_groups<64>(n, group);
  // says: vectorised
  return weft::reduce(n, 0.0, weft::plus, WEFT_KERNEL(auto i) { return x(i) * x(i); });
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
  // says: scalar: it holds an inner loop, .*weft::for_packs.*WEFT_UNROLL
  const auto row_sum = WEFT_KERNEL(int i) {
    double sum = 0;
    for (int k = 0; k < n; ++k) sum += a(i, k);
    y(i) = sum;
  };
  weft::for_each(n, row_sum);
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
  // says: scalar: it divides integers
  weft::for_each(n, WEFT_KERNEL(int i) { y(i) = x((i + 1) % n); });
  // says: (scalar: it uses elements at a stride|vectorised .* one by one).* fastest index
  weft::for_each(weft::Range{n, n}, WEFT_KERNEL(int i, int j) { a(j, i) *= 2; });
}
