// A small OpenMP code on its way to weft, one loop at a time. Each stage gives the first one's answer.
// test-args: -n 1000
#include <cstdio>
#include <utility>
#include <vector>
#include <weft/weft.hpp>

#include "options.hpp"

namespace {

constexpr int sweeps = 20;

// A rod of n cells, with a ghost cell at each end.
double original(int n) {
  // [original]
  std::vector<double> u(n + 2), v(n + 2);
  u[0] = v[0] = 1;
  for (int sweep = 0; sweep < sweeps; ++sweep, std::swap(u, v)) {
    // #pragma omp parallel for
    for (int i = 1; i <= n; ++i) v[i] = (u[i - 1] + u[i + 1]) / 2;
  }
  double heat = 0;
  // #pragma omp parallel for reduction(+ : heat)
  for (int i = 1; i <= n; ++i) heat += u[i];
  // [/original]
  return heat;
}

double with_one_loop(int n) {
  std::vector<double> u(n + 2), v(n + 2);
  u[0] = v[0] = 1;
  for (int sweep = 0; sweep < sweeps; ++sweep, std::swap(u, v)) {
    // [one-loop]
    weft::for_each(weft::host(), weft::Range({1}, {n + 1}), [&](int i) { v[i] = (u[i - 1] + u[i + 1]) / 2; });
    // [/one-loop]
  }
  double heat = 0;
  for (int i = 1; i <= n; ++i) heat += u[i];
  return heat;
}

double with_mirrors(int n) {
  std::vector<double> old_u(n + 2), old_v(n + 2);
  old_u[0] = old_v[0] = 1;
  // [mirrors]
  auto u = weft::mirror(weft::wrap(old_u), weft::current_device());
  auto v = weft::mirror(weft::wrap(old_v), weft::current_device());
  for (int sweep = 0; sweep < sweeps; ++sweep, std::swap(u, v))
    weft::for_each(weft::Range({1}, {n + 1}), WEFT_KERNEL(int i) { v[i] = (u[i - 1] + u[i + 1]) / 2; });
  weft::copy(weft::wrap(old_u), u);
  // [/mirrors]
  double heat = 0;
  for (int i = 1; i <= n; ++i) heat += old_u[i];
  return heat;
}

double ported(int n) {
  // [ported]
  auto u = weft::with_origin(weft::Array<double>("u", n + 2), -1);
  weft::fill(u.slice(weft::Span{-1, 0}), 1.0);
  auto v = u.to(u.device());
  for (int sweep = 0; sweep < sweeps; ++sweep, std::swap(u, v))
    weft::for_each("sweep", n, WEFT_KERNEL(int i) { v[i] = (u[i - 1] + u[i + 1]) / 2; });
  const double heat = weft::sum(u.slice(weft::Span{0, n}));
  // [/ported]
  return heat;
}

}  // namespace

int main(int argc, char** argv) {
  int n = 100'000;
  example::Options options("Runs a small code at each stage of its port to weft, and compares the answers.");
  options.integer("-n N", "the number of cells", n, 1, 1 << 30).device();
  return options.run(argc, argv, [&] {
    const double expected = original(n);
    bool right = true;
    for (const double heat : {with_one_loop(n), with_mirrors(n), ported(n)}) {
      std::printf("the rod holds %.15g, and in the original %.15g\n", heat, expected);
      right = right && weft::abs(heat - expected) < 1e-13;
    }
    return right ? 0 : 1;
  });
}
