// expect: takes one integer, such as weft::Index, for each axis
#include <weft/core.hpp>

void launch() { weft::for_each(weft::Range{2, 3}, WEFT_KERNEL(weft::Index){}); }
