// To combine one value from each item, return it from the kernel and give reduce an operator.
#include <cstdio>
#include <weft/weft.hpp>

#include "../options.hpp"

using weft::Index;

struct Peak {
  double height;
  Index place;
};

// An operator must be associative and commutative, so this one has a rule for ties.
WEFT_FUNCTION Peak higher(Peak a, Peak b) {
  return a.height > b.height || (a.height == b.height && a.place < b.place) ? a : b;
}

int lesson() {
  const Index n = 1001;
  const weft::Array<double> x("x", n);
  weft::for_each(n, WEFT_KERNEL(Index i) { x(i) = static_cast<double>(i * (1000 - i)); });

  // reduce waits, and returns the initial value combined with those of the items. The order of the additions
  // depends on n alone, so the bits are the same for any number of threads.
  const double total = weft::reduce(n, 0.0, weft::plus, WEFT_KERNEL(Index i) { return x(i); });

  // Any trivially copyable type can be reduced, with an operator of your own.
  const Peak peak = weft::reduce(
      n, Peak{-1, -1}, WEFT_KERNEL(Peak a, Peak b) { return higher(a, b); },
      WEFT_KERNEL(Index i) { return Peak{x(i), i}; });

  // The usual reductions are ready made, for arrays and expressions. `together` does several in one pass.
  const auto [sum, place] = weft::together(weft::sum_of(x), weft::argmax_of(x));

  std::printf("the sum is %.0f, and the peak %.0f at %td\n", total, peak.height, peak.place);
  return total == 166'666'500 && sum == total && peak.place == 500 && place == 500 ? 0 : 1;
}

int main(int argc, char** argv) {
  example::Options options("Finds a sum and a peak with reduce.");
  return options.device().run(argc, argv, lesson);
}
