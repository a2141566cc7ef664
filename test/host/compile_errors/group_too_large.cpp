// expect: at most 1024 items
#include <weft/core.hpp>

void launch() { weft::for_groups<64, 32>(weft::Range{2, 3}, WEFT_KERNEL(weft::Group<64, 32>){}); }
