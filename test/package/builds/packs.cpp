// One program has this file twice, for two widths of registers.
#include <cstring>
#include <weft/core.hpp>

using Floats = weft::Pack<float, 8>;

inline Floats three() { return Floats(3.F); }
inline Floats twice(Floats x) { return x + x; }

#ifdef WITH_kernels
struct State {
  char flag;
  Floats value;
};
inline Floats value_of(State state) { return state.value; }
#endif

static bool is_right() {
#ifdef WITH_kernels
  const weft::Array<float> a(8);
  weft::for_packs<8>(8, WEFT_KERNEL(weft::PackIndex<8> i) { a(i) = value_of({0, three()}); });
#endif
  const Floats six = twice(three());
  float lanes[8];
  std::memcpy(lanes, &six, sizeof lanes);
  return lanes[0] == 6 && lanes[7] == 6;
}

bool is_right_when_wide();
#ifdef __AVX2__
bool is_right_when_wide() { return is_right(); }
#else
int main() { return is_right() && is_right_when_wide() ? 0 : 1; }
#endif
