// Sequences of stencils in a chain, beside the same launches one by one, and a graph's replay on the host.
#include <cstring>
#include <utility>
#include <weft/core.hpp>

#include "harness/bench.hpp"

namespace {

using weft::Array;
using weft::Index;
using weft::Range;

template <int Rank>
Array<double, Rank> field(Index n) {
  weft::Extents<Rank> extents{};
  for (Index& extent : extents.values) extent = n;
  const Array<double, Rank> made("field", extents);
  const auto flat = weft::wrap(made.device(), made.data(), made.size());
  weft::for_each(flat.size(), WEFT_KERNEL(Index i) { flat(i) = 1 + static_cast<double>(i * i % 101); });
  return made;
}

struct Line {
  Array<double> u, next;
  explicit Line(Index n) : u(field<1>(n)), next(field<1>(n)) {}
  void step() {
    weft::for_each("line", Range({1}, {u.size() - 1}), [from = u, to = next](Index i) {
      to(i) = 0.5 * from(i) + 0.25 * (from(i - 1) + from(i + 1));
    });
    std::swap(u, next);
  }
};

struct Jacobi {
  Array<double, 2> u, next;
  explicit Jacobi(Index n) : u(field<2>(n)), next(field<2>(n)) {}
  void step() {
    const Index last = u.extent(0) - 1;
    weft::for_each("Jacobi", Range({1, 1}, {last, last}), [from = u, to = next](Index i, Index j) {
      to(i, j) = 0.25 * (from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1));
    });
    std::swap(u, next);
  }
};

// Pressure and velocity on a staggered grid, in two launches a step.
struct Wave {
  Array<double, 2> u, x, y;
  explicit Wave(Index n) : u(field<2>(n)), x("x", n, n), y("y", n, n) {}
  void step() const {
    const Index n = u.extent(0);
    weft::for_each("velocity", Range({1, 1}, {n, n}), [*this](Index i, Index j) {
      x(i, j) -= 0.5 * (u(i, j) - u(i, j - 1));
      y(i, j) -= 0.5 * (u(i, j) - u(i - 1, j));
    });
    weft::for_each("pressure", Range({1, 1}, {n - 1, n - 1}), [*this](Index i, Index j) {
      u(i, j) -= 0.5 * (x(i, j + 1) - x(i, j) + y(i + 1, j) - y(i, j));
    });
  }
};

struct Block {
  Array<double, 3> u, next;
  explicit Block(Index n) : u(field<3>(n)), next(field<3>(n)) {}
  void step() {
    const Index last = u.extent(0) - 1;
    weft::for_each(
        "block", Range({1, 1, 1}, {last, last, last}), [from = u, to = next](Index i, Index j, Index k) {
          to(i, j, k) =
              0.4 * from(i, j, k) + 0.1 * (from(i - 1, j, k) + from(i + 1, j, k) + from(i, j - 1, k) +
                                           from(i, j + 1, k) + from(i, j, k - 1) + from(i, j, k + 1));
        });
    std::swap(u, next);
  }
};

template <class State>
void take_steps(State& state, int steps) {
  for (int step = 0; step < steps; ++step) state.step();
}

template <class State>
bool have_same_bits(const State& a, const State& b) {
  return std::memcmp(a.u.data(), b.u.data(), sizeof(double) * a.u.size()) == 0;
}

template <class State>
auto in_a_chain(Index size, int steps, double target) {
  return [=](bench::Row& row) {
    const Index n = row.scaled(size, decltype(State::u)::rank);
    const auto chained = [=](State& state) {
      weft::chain(weft::Reach{1}, [&] { take_steps(state, steps); });
    };
    // Both contenders then work on one state, so that neither has the better memory.
    State state(n);
    const bool right = [&] {
      State other(n);
      chained(state);
      take_steps(other, steps);
      return have_same_bits(state, other);
    }();
    row.add({.name = "weft", .run = [&] { chained(state); }, .check = [=] { return right; }});
    row.add({.name = "weft without a chain",
             .target = target,
             .run = [&] { take_steps(state, steps); },
             .check = [=] { return right; }});
    row.measure();
  };
}

void replay(bench::Row& row) {
  Line recorded(64), direct(64);
  const weft::Graph graph = weft::record([&] { take_steps(recorded, 100); });
  graph.run();
  take_steps(direct, 100);
  const bool right = have_same_bits(recorded, direct);
  row.add({.name = "weft", .run = [&] { graph.run(); }, .check = [=] { return right; }});
  row.add({.name = "weft without a graph",
           .target = 1,
           .run = [&] { take_steps(direct, 100); },
           .check = [=] { return right; }});
  row.measure();
}

const bench::Registration rows{
    {"chains/line", "16 sweeps of 16 million doubles", in_a_chain<Line>(16'000'000, 16, 2)},
    {"chains/jacobi", "16 sweeps of 4000^2 doubles", in_a_chain<Jacobi>(4000, 16, 2)},
    {"chains/wave", "12 launches over three fields of 3000^2 doubles", in_a_chain<Wave>(3000, 6, 2)},
    {"chains/block", "8 sweeps of 300^3 doubles", in_a_chain<Block>(300, 8, 1.6)},
    {"chains/in-cache", "16 sweeps of 300^2 doubles", in_a_chain<Jacobi>(300, 16, 0.95)},
    {"chains/tiny", "16 sweeps of 48^2 doubles", in_a_chain<Jacobi>(48, 16, 0.95)},
    {"graph/replay", "100 launches of 62 items", replay}};

}  // namespace
