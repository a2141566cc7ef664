// expect: holds no packs
#include <weft/core.hpp>

void launch(const weft::Array<float>& a) { const weft::Array<weft::Pack<float, 4>> packs(a.size()); }
