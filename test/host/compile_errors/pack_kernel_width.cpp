// expect: with the N of its launch
#include <weft/core.hpp>

void launch(const weft::Array<float>& a) {
  weft::for_packs<4>(8, WEFT_KERNEL(weft::PackIndex<8> i) { a(i) = 0; });
}
