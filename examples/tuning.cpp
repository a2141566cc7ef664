// One kernel, from slow to fast: docs/guide/5-speed.md explains the steps. All give the first one's answer.
// test-args: -n 40
#include <cmath>
#include <cstdio>
#include <weft/weft.hpp>

#include "options.hpp"
#include "stopwatch.hpp"

namespace {

using Image = weft::Array<float, 2>;

// The rows of `in` are longer than those of `out` by twice the radius.
void slow(const Image& in, const Image& out, int radius) {
  // [slow]
  weft::for_each(
      weft::Range{out.extent(1), out.extent(0)}, WEFT_KERNEL(int x, int y) {
        double sum = 0.0, weights = 0.0;
        for (int k = 0; k <= 2 * radius; ++k) {
          const double step = in(y, x + k) - in(y, x + radius), weight = std::exp(-0.5 * step * step);
          sum += weight * in(y, x + k);
          weights += weight;
        }
        out(y, x) = static_cast<float>(sum / weights);
      });
  // [/slow]
}

template <class Real>
void ordered(const Image& in, const Image& out, int radius) {
  // clang-format off
  weft::for_each(weft::indices(out), WEFT_KERNEL(int y, int x) {
    Real sum = 0, weights = 0;
    for (int k = 0; k <= 2 * radius; ++k) {
      const Real step = in(y, x + k) - in(y, x + radius), weight = std::exp(Real{-0.5} * step * step);
      sum += weight * in(y, x + k);
      weights += weight;
    }
    out(y, x) = static_cast<float>(sum / weights);
  });
  // clang-format on
}

// [packed]
constexpr int width = weft::pack_size<float>;
using Floats = weft::Pack<float, width>;

void packed(const Image& in, const Image& out, int radius) {
  weft::for_packs<width>(
      weft::indices(out), WEFT_KERNEL(int y, weft::PackIndex<width> x) {
        Floats sum = 0.0F, weights = 0.0F;
        for (int k = 0; k <= 2 * radius; ++k) {
          const Floats step = in(y, x + k) - in(y, x + radius), weight = weft::exp(-0.5F * step * step);
          sum += weight * in(y, x + k);
          weights += weight;
        }
        out(y, x) = sum / weights;
      });
}
// [/packed]

int compare(int n, int radius) {
  const Image in("in", n, n + 2 * radius), expected("expected", n, n), out("out", n, n);
  weft::fill_uniform(in, 1, 0.0F, 4.0F);
  slow(in, expected, radius);
  const struct {
    const char* name;
    decltype(&slow) smooth;
  } steps[] = {{"as first written", slow},
               {"along the rows", ordered<double>},
               {"in float", ordered<float>},
               {"in packs", packed}};
  bool right = true;
  std::printf("on %s\n", in.device().name().c_str());
  for (const auto& [name, smooth] : steps) {
    weft::fill(out, 0.0F);
    double best = HUGE_VAL;
    for (int run = 0; run < 3; ++run) {
      const example::Stopwatch stopwatch;
      smooth(in, out, radius);
      best = weft::min(best, stopwatch.seconds());
    }
    const bool agrees = weft::maximum(weft::abs(out - expected)) < 1e-4F;
    std::printf("%-17s %8.1f ms%s\n", name, 1e3 * best, agrees ? "" : "  WRONG");
    right = right && agrees;
  }
  return right ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  int n = 2048, radius = 3;
  example::Options options("Times one kernel at each step of its tuning.");
  options.integer("-n N", "the side of the image", n, 1, 1 << 20)
      .integer("--radius R", "the neighbours on each side", radius, 0, 100)
      .device();
  return options.run(argc, argv, [&] { return compare(n, radius); });
}
