// expect: one positive size for each axis
#include <weft/core.hpp>

void launch() { weft::for_each(weft::with_blocks<64>(weft::Range{8, 8}), WEFT_KERNEL(int, int){}); }
