// expect: This kernel captures a weft::Pack
#include <weft/core.hpp>

void scale(weft::Array<float> x, const weft::Pack<float, 2>& factor) {
  weft::for_packs<2>(x.size(), WEFT_KERNEL(weft::PackIndex<2> i) { x(i) *= factor; });
}
