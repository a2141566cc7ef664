// expect: a power of two from 1 to 64
#include <weft/core.hpp>

void launch(const weft::Array<float>& a) {
  weft::for_packs<6>(8, WEFT_KERNEL(weft::PackIndex<6> i) { a(i) = 0; });
}
