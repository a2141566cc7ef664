// expect: with the same sizes
#include <weft/core.hpp>

void launch() { weft::for_groups<64>(100, WEFT_KERNEL(weft::Group<32>){}); }
