// Three bugs that a CPU can hide and a GPU will not. Build with -DWEFT_BACKEND=checked to see them reported;
// other back ends run only the mended kernels.
#include <cstdio>
#include <weft/core.hpp>

#include "../options.hpp"

using weft::Index;

bool differences(bool buggy) {
  const weft::Array<int, 2> u("u", 4, 8), step("step", 4, 8);
  weft::for_each(weft::indices(u), WEFT_KERNEL(Index i, Index j) { u(i, j) = static_cast<int>(j); });
  const weft::Range range{3, buggy ? 8 : 7};  // column 8 would be the next row's column 0
  weft::for_each("differences", range, WEFT_KERNEL(Index i, Index j) { step(i, j) = u(i, j + 1) - u(i, j); });
  return weft::to_vector(step)[6] == 1;
}

// [race]
bool histogram(bool buggy) {
  const weft::Array<int> bins("bins", 10);
  weft::for_each(
      "histogram", 1000, WEFT_KERNEL(Index i) {
        if (buggy) bins(i % 10) += 1;  // a hundred items write each bin
        if (!buggy) weft::atomic_add(bins(i % 10), 1);
      });
  return weft::to_vector(bins)[3] == 100;
}
// [/race]

bool group_sums(bool buggy) {
  const weft::Array<int> sums("sums", 2);
  weft::for_groups<64>(
      "group sums", 128, WEFT_KERNEL(weft::Group<64> g) {
        auto value = g.per_item(1);
        int sum = 0;
        if (buggy) g.each([&](auto it) { sum += value(it); });  // on a GPU each item has its own `sum`
        if (!buggy) sum = g.reduce(value, weft::plus);
        g.once([&] { sums(g.index()) = sum; });
      });
  return weft::to_vector(sums)[1] == 64;
}

int main(int argc, char** argv) {
  example::Options options("Shows three bugs, their reports on the checked back end, and their fixes.");
  return options.run(argc, argv, [] {
    const int bugs = std::string_view(weft::backend_name) == "checked" ? 3 : 0;
    int reported = 0, mended = 0;
    for (const auto kernel : {differences, histogram, group_sums}) {
      try {
        if (bugs > 0) kernel(true);
      } catch (const weft::KernelFault& fault) {
        std::printf("%s\n\n", fault.what());
        ++reported;
      }
      mended += kernel(false) ? 1 : 0;  // the program can go on after a fault
    }
    std::printf("%s back end: %d bugs reported, %d of 3 mended kernels right\n", weft::backend_name, reported,
                mended);
    return reported == bugs && mended == 3 ? 0 : 1;
  });
}
