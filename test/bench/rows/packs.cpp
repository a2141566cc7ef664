// What a pack kernel pays or gains for each kind of operation, beside the same source as a plain kernel.
#include <weft/weft.hpp>

#include "harness/bench.hpp"

namespace {

using weft::Array;
using weft::Index;

constexpr Index n = 32768;

template <class T, class I>
using Like = decltype(weft::cast<T>(std::declval<I>()));

template <class T>
Array<T> ramp() {
  const Array<T> values("ramp", n);
  weft::for_each(n, WEFT_KERNEL(Index i) { values(i) = static_cast<T>(1 + i % 97); });
  return values;
}

struct Functions {
  using Value = double;
  Array<double> x = ramp<double>(), out{"out", n};
  template <class I>
  void operator()(I i) const {
    out(i) = weft::exp(-0.1 * x(i)) * weft::log(x(i)) + weft::sin(x(i));
  }
};

struct Limiter {
  using Value = float;
  Array<float> x = ramp<float>(), out{"out", n};
  template <class I>
  void operator()(I i) const {
    out(i) = weft::max(weft::floor(x(i) / 3), weft::min(weft::abs(x(i) - 50), weft::sqrt(x(i))));
  }
};

struct Lengths {
  using Value = float;
  Array<weft::Vec<float, 3>> points{"points", n};
  Array<float> out{"out", n};
  template <class I>
  void operator()(I i) const {
    out(i) = weft::norm(points(i) - weft::Vec<float, 3>{1, 2, 3});
  }
};

struct Pixels {
  using Value = std::int32_t;
  Array<std::uint8_t> x = ramp<std::uint8_t>(), out{"out", n};
  template <class I>
  void operator()(I i) const {
    out(i) = weft::cast<std::uint8_t>(weft::min(3 * x(i) + 7, 255));
  }
};

struct RandomWalk {
  using Value = float;
  Array<float> out{"out", n};
  int steps = 8;
  template <class I>
  void operator()(I i) const {
    std::conditional_t<std::is_integral_v<I>, weft::Random, weft::PackRandom<weft::pack_size<float>>> random(
        1, i);
    Like<float, I> place = 0;
    for (int step = 0; step < steps; ++step) place += random.template uniform<float>();
    out(i) = place;
  }
};

template <class Kernel>
void both_ways(bench::Row& row) {
  const Kernel packed, plain;
  const auto agree = [&] {
    weft::for_each(n, plain);
    return bench::all_of(n, [&](long i) { return weft::abs(packed.out(i) - plain.out(i)) < 1e-4; });
  };
  const auto in_packs = [&] { weft::for_packs<weft::pack_size<typename Kernel::Value>>(n, packed); };
  in_packs();
  row.add({.name = "weft", .run = in_packs, .check = agree});
  row.add({.name = "plain weft", .target = 0.9, .run = [&] { weft::for_each(n, plain); }, .check = agree});
  row.measure();
}

// The two kinds of walk draw different numbers, so each is checked by its variance.
void walk_in_loop(bench::Row& row) {
  constexpr int width = weft::pack_size<float>;
  using Floats = weft::Pack<float, width>;
  int steps = 16;
  bench::clobber(&steps);
  const Array<float> place("place", n);
  const auto add = [&](const char* name, double target, const std::function<void()>& run) {
    const auto check = [&] { return std::abs(12.0 * weft::variance(place) / steps - 1) < 0.05; };
    row.add(
        {.name = name, .target = target, .reset = [&] { weft::fill(place, 0); }, .run = run, .check = check});
  };
  add("weft", 0, [&] {
    weft::for_packs<width>(n, [=](weft::PackIndex<width> i) {
      weft::Random random(1, i);
      Floats here = place(i);
      for (int step = 0; step < steps; ++step) here += random.uniform<Floats>();
      place(i) = here;
    });
  });
  add("a launch a step", 1, [&] {
    for (int step = 0; step < steps; ++step)
      weft::for_each(n, [=](int i) { place(i) += weft::Random(1, i, step).uniform<float>(); });
  });
  add("the same in packs", 1, [&] {
    for (int step = 0; step < steps; ++step) {
      weft::for_packs<width>(
          n, [=](weft::PackIndex<width> i) { place(i) += weft::Random(1, i, step).uniform<Floats>(); });
    }
  });
  row.measure();
}

void dot(bench::Row& row) {
  const Array<double> x = ramp<double>(), y = ramp<double>();
  double expected = 0, packed = 0, plain = 0;
  for (Index i = 0; i < n; ++i) expected += x(i) * y(i);
  const auto product = [=](auto i) { return x(i) * y(i); };
  row.add({.name = "weft",
           .run = [&] { packed = weft::reduce_packs<weft::pack_size<double>>(n, 0.0, weft::plus, product); },
           .check = [&] { return packed == expected; }});
  row.add({.name = "plain weft",
           .target = 0.9,
           .run = [&] { plain = weft::reduce(n, 0.0, weft::plus, product); },
           .check = [&] { return plain == expected; }});
  row.measure();
}

const bench::Registration rows{
    {"packs/functions", "exp, log and sin of doubles", both_ways<Functions>},
    {"packs/limiter", "min, max, abs, floor and sqrt of floats", both_ways<Limiter>},
    {"packs/lengths", "norms in an array of Vec", both_ways<Lengths>},
    {"packs/pixels", "bytes in and out", both_ways<Pixels>},
    {"packs/random-walk", "eight uniform floats for each item", both_ways<RandomWalk>},
    {"packs/walk-in-loop", "16 steps of a weft::Random in one kernel", walk_in_loop},
    {"packs/dot", "a reduction of products", dot}};

}  // namespace
