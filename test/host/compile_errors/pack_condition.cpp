// expect: weft::select(mask, a, b)
#include <weft/core.hpp>

void launch(const weft::Array<float>& a) {
  weft::for_packs<4>(
      8, WEFT_KERNEL(weft::PackIndex<4> i) {
        if (a(i) < 0) a(i) = 0;
      });
}
