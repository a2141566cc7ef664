// expect: spelled weft::Team
#include <weft/core.hpp>

void launch() { weft::for_each(weft::with_scratch(4, 64), WEFT_KERNEL(int){}); }
