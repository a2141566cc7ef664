// Two ways to make a time loop faster than its kernels. On a CPU a chain takes part of a large array through
// many launches while it is in the cache. On a GPU a graph starts many launches for the price of one.
#include <cstdio>
#include <utility>
#include <weft/weft.hpp>

#include "../options.hpp"

using weft::Index;

// Ordinary code, which knows nothing of chains or graphs. Item i uses the elements i - 1 to i + 1.
void step(weft::Array<double>& u, weft::Array<double>& spare) {
  const weft::Array<const double> from = u;
  const weft::Array<double> to = spare;
  weft::for_each(
      "spread", weft::Range({1}, {u.size() - 1}),
      WEFT_KERNEL(Index i) { to(i) = 0.5 * from(i) + 0.25 * (from(i - 1) + from(i + 1)); });
  std::swap(u, spare);
}

int lesson() {
  const Index n = 201;
  weft::Array<double> u("u", n), spare("spare", n), total("total", 1);
  weft::fill(u.slice(weft::Span{100, 101}), 1);

  // [chain]
  weft::chain(weft::Reach{1}, [&] {
    for (int count = 0; count < 20; ++count) step(u, spare);
  });
  // [/chain]

  // [graph]
  // Two steps, so that the arrays end in the roles in which they began.
  const weft::Graph graph = weft::record([&] {
    step(u, spare);
    step(u, spare);
    weft::sum(u, total);
  });
  for (int count = 0; count < 10; ++count) graph.run();
  // [/graph]

  // Each step keeps the sum, and adds 1/2 to the variance.
  const double variance = weft::reduce(
      n, 0.0, weft::plus, WEFT_KERNEL(Index i) { return u(i) * static_cast<double>((i - 100) * (i - 100)); });
  const bool right = weft::abs(weft::to_vector(total)[0] - 1) < 1e-12 && weft::abs(variance - 20) < 1e-9;
  std::printf("after 40 steps the variance is %g: %s\n", variance, right ? "correct" : "WRONG");
  return right ? 0 : 1;
}

int main(int argc, char** argv) {
  example::Options options("Takes time steps in a chain and from a graph.");
  return options.device().run(argc, argv, lesson);
}
