// No compiler vectorises a kernel that holds a loop of its own. A pack kernel needs no help: it computes N
// neighbouring items at once. On a GPU each thread holds one of them, so it is an ordinary kernel there.
#include <cstdio>
#include <weft/core.hpp>

#include "../options.hpp"

using weft::Index;

// Smooths `in` with the weights, and takes the root of what is positive.
// [filter]
constexpr int width = weft::pack_size<float>;  // a good N for this build

void filter(weft::Array<const float> in, weft::Array<const float> weights, weft::Array<float> out) {
  weft::for_packs<width>(
      "filter", out.size(), WEFT_KERNEL(weft::PackIndex<width> i) {  // was Index i
        weft::Pack<float, width> sum = 0;                            // was float sum
        for (Index k = 0; k < weights.size(); ++k) sum += weights(k) * in(i + k);
        out(i) = weft::select(sum > 0, weft::sqrt(sum), 0);  // was sum > 0 ? ... : 0
      });
}
// [/filter]

// Each lane loops for as long as it needs. The pack goes on while any lane does, and the others stand still.
Index most_collatz_steps(Index n) {
  // [collatz]
  return weft::reduce_packs<width>(
      "Collatz", weft::Range({1}, {n}), 0, weft::max, WEFT_KERNEL(weft::PackIndex<width> start) {
        weft::Pack<int, width> x = start, steps = 0;
        while (weft::any_of(x != 1)) {
          steps += x != 1;
          x = weft::select(x == 1, x, weft::select(x % 2 == 0, x / 2, 3 * x + 1));
        }
        return steps;
      });
  // [/collatz]
}

int lesson() {
  // The last pack is not full. That is weft's concern, and not the kernel's.
  const Index n = 1003;
  const weft::Array<float> ramp("ramp", n + 2), out("out", n);
  weft::for_each(n + 2, WEFT_KERNEL(Index i) { ramp(i) = static_cast<float>(i - 500); });
  filter(ramp, weft::from_host(std::vector{0.25F, 0.5F, 0.25F}), out);
  const bool smooth = weft::reduce(
      n, true, weft::logical_and,
      WEFT_KERNEL(Index i) { return weft::abs(out(i) * out(i) - weft::max(ramp(i + 1), 0)) < 1e-3; });

  const Index steps = most_collatz_steps(n);
  const bool right = smooth && steps == 178;  // from 871
  std::printf("the longest walk below %td takes %td steps: %s\n", n, steps, right ? "correct" : "WRONG");
  return right ? 0 : 1;
}

int main(int argc, char** argv) {
  example::Options options("Runs loops in packs.");
  return options.device().run(argc, argv, lesson);
}
