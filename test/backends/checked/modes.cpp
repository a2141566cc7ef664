// The program that test/backends/checked/modes.sh runs under each setting. It prints what is thrown.
#include <cstdio>
#include <string_view>
#include <weft/core.hpp>

namespace {

using weft::Array;
using weft::Index;

// Sound, but for a race in step `racy` and a bad index in step `stray`.
void run(int racy, int stray) {
  const Index n = 20000;
  const Array<int> x("x", n), sums("sums", n / 32 + 1);
  for (int step = 0; step < 5; ++step) {
    weft::for_each("flux", n, WEFT_KERNEL(Index i) { x(step == racy ? i / 2 : i) += 1; });
    weft::for_groups<32>(
        "tiles", n, WEFT_KERNEL(weft::Group<32> g) {
          WEFT_SHARED weft::Tile<int, 32> tile;
          g.each([&](auto it) { tile(it.local(0)) = x(it.global(0) + (step == stray ? 1 : 0)); });
          g.once([&] { sums(g.index()) = tile(0) + tile(31); });
        });
  }
  const int total = weft::reduce("total", n / 32, 0, weft::plus, WEFT_KERNEL(Index i) { return sums(i); });
  std::printf("total %d\n", total);
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count == 3) run(arguments[1][0] - '0', arguments[2][0] - '0');
  } catch (const weft::Error& error) {
    std::printf("threw: %s\n", error.what());
    return 2;
  }
  return 0;
}
