// Heat spreading through a square plate whose edges are kept cool, by explicit finite differences.
// test-args: --size 40 --steps 30
#include <cstdio>
#include <numbers>
#include <utility>
#include <weft/weft.hpp>

#include "options.hpp"
#include "picture.hpp"
#include "stopwatch.hpp"

namespace {

using weft::Index;
using Plate = weft::Array<double, 2>;

constexpr double cool = 20, hot = 100;
constexpr double rate = 0.2;  // diffusivity * dt / dx^2; the method is stable up to 0.25

weft::Range<2> interior(const Plate& u) { return weft::Range({1, 1}, {u.extent(0) - 1, u.extent(1) - 1}); }

// A hot ring, disc and bar.
Plate first_temperatures(Index n) {
  const Plate u("u", n, n);
  weft::fill(u, cool);
  const double spacing = 1 / static_cast<double>(n - 1);
  weft::for_each(
      "shapes", interior(u), WEFT_KERNEL(Index i, Index j) {
        const double y = spacing * static_cast<double>(i), x = spacing * static_cast<double>(j);
        const bool ring = weft::abs(weft::hypot(x - 0.36, y - 0.36) - 0.2) < 0.04;
        const bool disc = weft::hypot(x - 0.75, y - 0.6) < 0.11;
        const bool bar = weft::abs(x - 0.4) < 0.3 && weft::abs(y - 0.82) < 0.02;
        if (ring || disc || bar) u(i, j) = hot;
      });
  return u;
}

void advance(weft::Array<const double, 2> u, Plate next) {
  weft::for_each(
      "diffuse", interior(next), WEFT_KERNEL(Index i, Index j) {
        next(i, j) = u(i, j) + rate * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4 * u(i, j));
      });
}

// The amount of the wave sin(angle i) sin(2 angle j). It is an eigenvector of a step, so whatever else the
// plate holds, each step shrinks it by a known factor.
double amplitude(const Plate& u, double angle) {
  const double total = weft::reduce(
      "amplitude", interior(u), 0.0, weft::plus, WEFT_KERNEL(Index i, Index j) {
        return (u(i, j) - cool) * weft::sin(angle * static_cast<double>(i)) *
               weft::sin(2 * angle * static_cast<double>(j));
      });
  return 4 * total / static_cast<double>((u.extent(0) - 1) * (u.extent(1) - 1));
}

void draw(const Plate& u, const std::string& path) {
  const weft::Array<example::Shade, 2> shades("shades", u.extents());
  weft::for_each(
      "shades", weft::indices(u), WEFT_KERNEL(Index i, Index j) {
        shades(i, j) = example::shade_of(static_cast<float>((u(i, j) - cool) / (hot - cool)));
      });
  example::write_png(path, shades);
}

int simulate(Index n, int steps, const std::string& output) {
  Plate u = first_temperatures(n), next = u.to(u.device());
  const double angle = std::numbers::pi / static_cast<double>(n - 1);
  const double factor = 1 - 2 * rate * (2 - weft::cos(angle) - weft::cos(2 * angle));
  const double expected = amplitude(u, angle) * weft::pow(factor, steps);

  const example::Stopwatch watch;
  // A cell depends on its nearest neighbours alone, so a CPU may take part of a large plate through many
  // steps.
  weft::chain(weft::Reach{1}, [&] {
    for (int step = 0; step < steps; ++step) {
      advance(u, next);
      std::swap(u, next);  // the handles, not the elements
    }
  });
  const double seconds = watch.seconds();

  const double found = amplitude(u, angle);
  const bool right = weft::abs(found - expected) < 1e-8;
  std::printf("device: %s\n", u.device().name().c_str());
  std::printf("%d steps of %td x %td cells in %.3g s: %.3g billion cell updates per second\n", steps, n, n,
              seconds, 1e-9 * steps * static_cast<double>((n - 2) * (n - 2)) / seconds);
  std::printf("a sine wave's amplitude is %.8f, and in theory %.8f: %s\n", found, expected,
              right ? "correct" : "WRONG");
  draw(u, output);
  std::printf("wrote %s\n", output.c_str());
  return right ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  // The checked back end follows every access, and so gets less to do.
  const bool checked = std::string_view(weft::backend_name) == "checked";
  Index size = checked ? 96 : 512;
  int steps = checked ? 20 : 500;
  std::string output = "heat.png";
  example::Options options("Lets three hot shapes cool on a plate, checks the result, and draws it.");
  options.integer("--size N", "the cells along each side", size, 8, 32768)
      .integer("--steps N", "the number of time steps", steps)
      .text("--output FILE", "where the PNG picture goes", output)
      .device();
  return options.run(argc, argv, [&] { return simulate(size, steps, output); });
}
