// expect: weft::cast<T>(index)
#include <weft/core.hpp>

void launch(const weft::Array<float>& a) {
  weft::for_packs<4>(8, WEFT_KERNEL(weft::PackIndex<4> i) { a(i) = static_cast<float>(i); });
}
